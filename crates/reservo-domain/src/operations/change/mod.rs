//! Changes a booking or part of its series.

mod each;
mod edit;
mod more_dates;
mod moves;

use jiff::civil::Date;

use self::edit::Edit;
use self::moves::Move;
pub use self::moves::OVERRUN_MINUTES;
use super::journal::{Journal, Record};
use super::{Desk, Period, Repriced, Scope, SeriesOutcome, Update};
use crate::planning::{Draft, Placement, Planner};
use crate::{
    Action, Booking, BookingId, Customer, Decision, Error, FreeExit, Money, Result, Rule, Series, Unavailable,
};

/// The note on the event by which a single booking became a series.
pub(super) const REPEAT_NOTE: &str = "repeat";

/// What to change. Start from [`new`](Self::new): whatever is not set stays as it is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChangeRequest<'a> {
    /// The booking that the request names.
    pub booking: BookingId,
    /// How much of its series changes with it.
    pub scope: Scope,
    /// The new room's id or name.
    pub room: Option<&'a str>,
    /// The new time. A start alone keeps the length.
    pub period: Period,
    /// What it is for.
    pub title: Update<&'a str>,
    /// How many people are expected.
    pub attendees: Update<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// Which one of such a room, by its number or name. Otherwise it keeps its units where they are free.
    pub unit: Option<&'a str>,
    /// The ids of the extras that replace its present ones. An empty list clears them.
    pub extras: Option<&'a [String]>,
    /// Staff hand it to someone else, under whose plan it is then priced.
    pub customer: Option<Customer<'a>>,
    /// Staff's price for each date, tax included. Clearing it brings the venue's rates back.
    pub price: Update<Money>,
    /// Adds the dates of this rule, counted from the named booking, that its series never had. Nothing else can change
    /// in the same request, and `price` and `unit` are then those of the added dates.
    pub repeat: Option<&'a Rule>,
    /// Dates of that rule to leave out.
    pub except: &'a [Date],
    /// The new total that was agreed, of all that the scope covers or of the added dates. Any other is refused.
    pub expected_total: Option<Money>,
    /// Leaves out the dates that cannot be changed or added, where otherwise none is.
    pub skip_unavailable: bool,
    /// Staff lift the venue's rules and the lock, but never the grid or a clash.
    pub overriding: bool,
}

impl ChangeRequest<'_> {
    /// A request that changes nothing about this booking yet.
    pub fn new(booking: BookingId) -> Self {
        Self {
            booking,
            scope: Scope::One,
            room: None,
            period: Period::default(),
            title: Update::Keep,
            attendees: Update::Keep,
            quantity: None,
            unit: None,
            extras: None,
            customer: None,
            price: Update::Keep,
            repeat: None,
            except: &[],
            expected_total: None,
            skip_unavailable: false,
            overriding: false,
        }
    }
}

/// The answer to changing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changed {
    /// The named booking, as it is now.
    pub booking: Booking,
    /// How many bookings were changed or added.
    pub count: usize,
    /// The dates that were skipped, by the start that they would have had.
    pub unavailable: Vec<Unavailable>,
    /// What is owed more, or less, for all that the request covers.
    pub price_difference: Money,
    /// The sum of what it covers, if that is more than the named booking.
    pub series: Option<SeriesOutcome>,
    /// The holder's other bookings that got included minutes which the change set free.
    pub repriced: Vec<Repriced>,
    /// Whether the request repeated the last change of its series, and was not looked at again.
    pub is_repeat: bool,
}

impl Changed {
    fn nothing(booking: Booking) -> Self {
        Self {
            booking,
            count: 0,
            unavailable: Vec::new(),
            price_difference: Money::ZERO,
            series: None,
            repriced: Vec::new(),
            is_repeat: false,
        }
    }
}

/// What comes of a request that makes sense.
pub(super) enum Attempt {
    Allowed(Box<Decision<Changed>>),
    /// It breaks a rule. `asked` is the named booking as it would have been, which a quote still shows.
    Refused {
        refusal: Error,
        asked: Box<Booking>,
        price_difference: Money,
    },
}

impl Desk<'_> {
    /// Moves, extends, shortens or edits a booking, or part of its series. Asking for what already is changes nothing.
    ///
    /// # Errors
    ///
    /// The first of the venue's rules that it breaks, [`Error::BookingLocked`], [`Error::BookingOver`] or
    /// [`Error::BookingCancelled`].
    pub fn change(&self, request: &ChangeRequest) -> Result<Decision<Changed>> {
        match self.attempt_change(request)? {
            Attempt::Refused { refusal, .. } => Err(refusal),
            Attempt::Allowed(decision) => {
                let Changed { booking, series, count, .. } = &decision.answer;
                let total = series.as_ref().map_or(booking.price.total, |series| series.total);
                self.check_total(request.expected_total.filter(|_| *count > 0), total)?;
                Ok(*decision)
            }
        }
    }

    pub(super) fn attempt_change(&self, request: &ChangeRequest) -> Result<Attempt> {
        let named = self.changeable(request)?;
        let series = named.series.map(|id| self.ledger().series(id)).transpose()?.flatten();
        if let Some(rule) = request.repeat {
            return self.add_dates(named, series, rule, request);
        }
        let edit = Edit::new(self, &named, request)?;
        // Moving by days is not the same the second time, so a series remembers its last change.
        let last_change = Some(edit.digest(request));
        if !self.is_new_wish && series.as_ref().is_some_and(|series| series.last_change == last_change) {
            return Ok(Attempt::Allowed(
                Decision::unchanged(Changed { is_repeat: true, ..Changed::nothing(named) }).into(),
            ));
        }

        let mut targets = self.in_scope(&named, request.scope)?;
        targets.retain(|booking| booking.id == named.id || booking.is_live(self.now));
        let mut moves = Vec::new();
        let mut unavailable = Vec::new();
        let mut skipped = Vec::new();
        for before in &targets {
            match edit.apply(self.venue.zone(), before) {
                Ok(after) if after == *before && !edit.sets_price_of(before) && request.unit.is_none() => {}
                Ok(after) => moves.push(self.prepare(before, after, request)?),
                Err(date) => {
                    skipped.push(before.id);
                    unavailable.push(*date);
                }
            }
        }
        let holders = self.holders_of(&moves)?;
        let drafts: Vec<Draft> = moves.iter().map(|it| it.draft(&holders, request)).collect();
        drafts.iter().try_for_each(|draft| draft.check_size(&self.scene(), drafts.len() > 1))?;
        let moved = moves.iter().zip(&drafts).filter(|(it, _)| !it.keeps_its_units());
        self.bounds.check_units(moved.map(|(it, draft)| draft.units_needed().max(it.before.units.len())))?;
        let outcomes = self.decide_moves(&drafts, request.skip_unavailable)?;

        let mut placed = Vec::new();
        let mut refusal_of_named = None;
        for ((asked, draft), outcome) in moves.iter().zip(&drafts).zip(outcomes) {
            match outcome {
                Ok(placement) => placed.push((asked, draft, placement)),
                Err(refusal) => {
                    skipped.push(asked.before.id);
                    refusal_of_named =
                        refusal_of_named.or((asked.before.id == named.id).then(|| (refusal.clone(), draft)));
                    unavailable.push(self.scene().unavailable(draft.interval.start(), refusal));
                }
            }
        }
        unavailable.sort_by(|a, b| a.start.cmp(&b.start));
        let unavailable = self.redact(unavailable);
        let refusal = match refusal_of_named {
            Some((refusal, draft)) if targets.len() == 1 => self.explain(refusal, draft)?,
            None if unavailable.is_empty() || request.skip_unavailable => {
                let series = series.map(|series| Series { last_change, ..series });
                let covered: Vec<_> = targets.iter().filter(|booking| !skipped.contains(&booking.id)).collect();
                return Ok(Attempt::Allowed(self.write_change(&named, &covered, placed, unavailable, series)?.into()));
            }
            _ => Error::SeriesUnavailable { count: targets.len(), unavailable },
        };
        let asked = match moves.iter().zip(&drafts).find(|(asked, _)| asked.before.id == named.id) {
            Some((asked, draft)) => {
                let priced = Planner::new(self.scene(), [], draft.interval, draft.customer)?.price(draft)?;
                self.placed(asked, draft, Placement { units: named.units.clone(), priced })
            }
            None => named.clone(),
        };
        Ok(Attempt::Refused { refusal, price_difference: asked.price.total - named.price.total, asked: asked.into() })
    }

    /// The named booking, if the caller may ask this of it.
    fn changeable(&self, request: &ChangeRequest) -> Result<Booking> {
        if request.overriding {
            self.require_staff("override the venue's rules")?;
        }
        if request.customer.is_some() {
            self.require_staff("hand a booking to someone else")?;
        }
        if request.price != Update::Keep {
            self.check_set_price(request.price.applied_to(&None))?;
        }
        let named = self.booking(request.booking)?;
        if !named.status.occupies() {
            return Err(Error::BookingCancelled { id: named.id });
        }
        // More dates would be bookings for someone who has been erased.
        if named.holder.member().is_some_and(|member| member.email.is_of_erased_member()) {
            return Err(self.booking_over(&named));
        }
        Ok(named)
    }

    fn placed(
        &self,
        Move { before, after, .. }: &Move,
        draft: &Draft,
        Placement { units, priced }: Placement,
    ) -> Booking {
        let takes_more = draft.is_no_larger().is_none() || priced.price.extras > before.price.extras;
        let free_exit = if takes_more && (self.is_admin() || self.actor.is(before.holder.member_id())) {
            None
        } else if after.has_place_of(before) {
            before.free_exit
        } else {
            before.free_exit.map(FreeExit::once_usable)
        };
        Booking { units, company: draft.company(&self.scene()), free_exit, ..after.at_price(priced) }
    }

    /// Records one date's change, and says whether there was any.
    fn write_move(&self, asked: &Move, draft: &Draft, placement: Placement, journal: &mut Journal) -> Result<bool> {
        let after = self.placed(asked, draft, placement);
        if after == *asked.before {
            return Ok(false);
        }
        let note = Some(what_changed(asked.before, &after));
        let by = self.actor.reference();
        let record = Record { by, action: Action::Changed, note, on_the_bill: "Change after the start" };
        journal.update(asked.before.clone(), after, record)?;
        Ok(true)
    }

    fn write_change(
        &self,
        named: &Booking,
        covered: &[&Booking],
        placed: Vec<(&Move, &Draft, Placement)>,
        unavailable: Vec<Unavailable>,
        series: Option<Series>,
    ) -> Result<Decision<Changed>> {
        let mut journal = Journal::new(self);
        journal.read_ahead(placed.iter().map(|(asked, ..)| asked.before))?;
        let mut count = 0;
        for (asked, draft, placement) in placed {
            count += usize::from(self.write_move(asked, draft, placement, &mut journal)?);
        }
        if let Some(series) = series.filter(|_| count > 0) {
            journal.changes().series.insert(series.id, series);
        }
        journal.place_deposits()?;
        journal.share_minutes()?;

        let total: Money = covered.iter().map(|booking| journal.latest(booking).price.total).sum();
        let mut repriced = std::mem::take(&mut journal.repriced);
        repriced.retain(|other| covered.iter().all(|booking| booking.id != other.booking.id));
        let sum =
            SeriesOutcome { count: covered.len(), total, unavailable: unavailable.clone(), not_in_rule: Vec::new() };
        let answer = Changed {
            count,
            unavailable,
            price_difference: total - covered.iter().map(|booking| booking.price.total).sum(),
            series: (covered.len() > 1 || !sum.unavailable.is_empty()).then_some(sum),
            repriced,
            ..Changed::nothing(journal.latest(named).clone())
        };
        journal.close(answer)
    }
}

fn what_changed(before: &Booking, after: &Booking) -> String {
    let keeps_size_and_place =
        before.room == after.room && before.interval == after.interval && before.quantity == after.quantity;
    let differences = [
        ("room", before.room != after.room),
        ("start", before.interval.start() != after.interval.start()),
        ("length", before.interval.minutes() != after.interval.minutes()),
        ("quantity", before.quantity != after.quantity),
        ("unit", keeps_size_and_place && before.units != after.units),
        ("holder", before.holder != after.holder),
        ("title", before.title != after.title),
        ("attendees", before.attendees != after.attendees),
        ("extras", before.extras != after.extras),
        ("price", before.agreement.set_price != after.agreement.set_price),
    ];
    differences.iter().filter(|(_, differs)| *differs).map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}
