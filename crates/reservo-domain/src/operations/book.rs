use jiff::civil::Date;

use super::change::REPEAT_NOTE;
use super::journal::Journal;
use super::listing::MAX_HISTORY;
use super::request::{self, Checked};
use super::{Desk, Period};
use crate::planning::{Dates, Draft, Outcome, Placement, Planner, Rates};
use crate::{
    Action, Booking, BookingId, Customer, Decision, Error, Event, Interval, Kind, Ledger, Money, Result, Room, Rule,
    Series, Subject, Unavailable, text,
};

/// What to book or quote. Start from [`new`](Self::new), and set what else is needed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BookingRequest<'a> {
    /// The room's id or name.
    pub room: &'a str,
    /// Its start and its end or length. For a series, those of the first date.
    pub period: Period,
    /// Whom staff book for. Otherwise members book for themselves, and the front desk for a nameless guest.
    pub customer: Option<Customer<'a>>,
    /// What it is for.
    pub title: Option<&'a str>,
    /// How many people are expected.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// Which one of such a room, by its number or name. Otherwise it is the lowest that is free.
    pub unit: Option<&'a str>,
    /// The ids of the extras to order with it.
    pub extras: &'a [String],
    /// Makes it a series. The rule must have `COUNT` or `UNTIL`.
    pub repeat: Option<&'a Rule>,
    /// Dates to leave out of the series.
    pub except: &'a [Date],
    /// Books the dates of a series that can be had, where otherwise none is booked.
    pub skip_unavailable: bool,
    /// Staff's price for each date, tax included, in place of the venue's rates.
    pub price: Option<Money>,
    /// The total that was agreed, of all dates. Any other is refused.
    pub expected_total: Option<Money>,
    /// Staff lift the venue's rules, but never the grid or a clash.
    pub overriding: bool,
}

impl<'a> BookingRequest<'a> {
    /// A plain booking for the caller.
    pub fn new(room: &'a str, period: Period) -> Self {
        Self {
            room,
            period,
            customer: None,
            title: None,
            attendees: None,
            quantity: None,
            unit: None,
            extras: &[],
            repeat: None,
            except: &[],
            skip_unavailable: false,
            price: None,
            expected_total: None,
            overriding: false,
        }
    }
}

/// The answer to booking or blocking.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Booked {
    /// The booking, or the first of the series.
    pub booking: Booking,
    /// Whether the request repeated an earlier one, so that nothing was booked.
    pub already_booked: bool,
    /// The series, if one was asked for.
    pub series: Option<SeriesOutcome>,
    /// The bookings that a block cancelled.
    pub cancelled: Vec<BookingId>,
}

/// The sum of a series.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SeriesOutcome {
    /// How many dates it has.
    pub count: usize,
    /// What they cost together.
    pub total: Money,
    /// The dates that were asked for, and that it does not have.
    pub unavailable: Vec<Unavailable>,
    /// The dates in `except` that the rule does not name anyway. They may be slips.
    pub not_in_rule: Vec<Date>,
}

/// The parts of a request that a draft borrows, once they are checked.
pub(super) struct Resolved<'a> {
    pub room: &'a Room,
    customer: Checked<'a>,
    pub quantity: u32,
    unit: Option<u32>,
    pub attendees: Option<u32>,
    pub extras: Vec<String>,
    pub rates: Rates<'a>,
    overriding: bool,
}

impl Resolved<'_> {
    pub(super) fn customer(&self) -> Customer<'_> {
        self.customer.customer()
    }

    pub(super) fn draft(&self, interval: Interval) -> Draft<'_> {
        let Self { quantity, unit, attendees, rates, overriding, .. } = *self;
        let plain = Draft::new(Kind::Booking, self.room, interval, self.customer());
        Draft { quantity, unit, attendees, rates, overriding, extras: &self.extras, ..plain }
    }
}

/// New bookings or blocks on one or many dates.
pub(super) struct Order<'a> {
    pub draft: Draft<'a>,
    pub title: Option<String>,
    pub rule: Option<&'a Rule>,
    pub except: &'a [Date],
    pub dates: Dates,
}

/// Which series the bookings of an order belong to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grouping {
    Alone,
    NewSeries,
    Joining(BookingId),
}

impl Order<'_> {
    pub(super) fn sum(&self, count: usize, total: Money, unavailable: Vec<Unavailable>) -> Option<SeriesOutcome> {
        let not_in_rule = self.except.iter().copied().filter(|day| !self.dates.left_out.contains(day));
        self.rule.map(|_| SeriesOutcome { count, total, unavailable, not_in_rule: not_in_rule.collect() })
    }

    /// Whether the series was booked with this order's rule, start and exceptions.
    pub(super) fn has_dates_of(&self, series: &Series) -> bool {
        series.rule == self.rule.map(Rule::to_string)
            && series.first_start == self.dates.first.start()
            && series.except == self.dates.left_out
    }

    /// Adds the bookings to the journal as the grouping says, and gives the first.
    pub(super) fn write<'d>(
        &self,
        journal: &mut Journal,
        placed: impl IntoIterator<Item = (Draft<'d>, Placement)>,
        grouping: Grouping,
    ) -> Result<Booking> {
        let mut first_id = None;
        for (draft, placement) in placed {
            let id = journal.ledger.fresh_id()?;
            let first_id = *first_id.get_or_insert(id);
            let series = match grouping {
                Grouping::Alone => None,
                Grouping::NewSeries => Some(first_id),
                Grouping::Joining(series) => Some(series),
            };
            journal.add(id, &draft, placement, self.title.clone(), series)?;
        }
        let first = first_id.and_then(|id| journal.changes().bookings.get(&id).cloned());
        let first = first.ok_or_else(|| Error::argument("repeat", "has no dates"))?;
        if grouping == Grouping::NewSeries {
            let series = Series::new(first.id, self.rule, self.dates.first.start(), self.dates.left_out.clone());
            journal.changes().series.insert(first.id, series);
        }
        Ok(first)
    }
}

impl Desk<'_> {
    /// Books a room, once or as a series. A request that repeats a confirmed booking gives that one back.
    ///
    /// # Errors
    ///
    /// The first of the venue's rules that it breaks, or [`Error::SeriesUnavailable`] with that of each date.
    pub fn book(&self, request: &BookingRequest) -> Result<Decision<Booked>> {
        let resolved = self.resolve(request)?;
        let title = text::clean("title", request.title)?;
        let draft = resolved.draft(request.period.interval(self.venue.zone())?);
        let order = self.order(draft, title, request.repeat, request.except)?;
        let mut planner = self.planner_of(&order)?;
        if let Some(earlier) = self.booked_before(&mut planner, &order)? {
            return Ok(Decision::unchanged(earlier));
        }
        let outcome =
            self.accept(planner.decide_dates(&draft, &order.dates.each)?, &order, request.skip_unavailable)?;
        self.check_total(request.expected_total, outcome.total())?;
        self.write_order(Journal::new(self), &order, outcome)
    }

    pub(super) fn resolve<'r>(&'r self, request: &BookingRequest<'r>) -> Result<Resolved<'r>> {
        if request.overriding {
            self.require_staff("override the venue's rules")?;
        }
        if request.price.is_some() {
            self.check_set_price(request.price)?;
        }
        let customer = self.customer(request.customer)?;
        self.refuse_leaver(request.customer.filter(|_| !request.overriding))?;
        let room = self.venue.room(request.room)?;
        let attendees = request::attendees(request.attendees)?;
        let quantity = request::quantity(room, request.quantity)?;
        Ok(Resolved {
            room,
            customer,
            quantity,
            unit: room.pick_unit(request.unit, quantity)?,
            attendees,
            extras: self.extras(request.extras, attendees)?,
            rates: request.price.map_or(Rates::Own, Rates::Set),
            overriding: request.overriding,
        })
    }

    pub(super) fn order<'o>(
        &self,
        draft: Draft<'o>,
        title: Option<String>,
        rule: Option<&'o Rule>,
        except: &'o [Date],
    ) -> Result<Order<'o>> {
        Ok(Order { dates: Dates::new(&self.scene(), &draft, rule, except)?, draft, title, rule, except })
    }

    /// A planner for the order's dates, unless they are too much for one call.
    pub(super) fn planner_of<'p>(&'p self, Order { draft, dates, .. }: &Order<'p>) -> Result<Planner<'p>> {
        self.bounds.check_units(dates.each.iter().map(|_| draft.units_needed()))?;
        Planner::new(self.scene(), [draft.room], dates.span(), draft.customer)
    }

    /// The outcome, if it may be booked as it is.
    pub(super) fn accept<T>(&self, outcome: Outcome<T>, order: &Order, skip_unavailable: bool) -> Result<Outcome<T>> {
        if !outcome.can_be_booked(skip_unavailable) {
            return Err(self.refusal(order, outcome.unavailable)?);
        }
        Ok(outcome)
    }

    /// The refusal of an order in which some date failed, as far as the caller may see it.
    pub(super) fn refusal(&self, order: &Order, mut unavailable: Vec<Unavailable>) -> Result<Error> {
        match unavailable.pop_if(|_| order.rule.is_none()) {
            Some(only) => self.explain(only.error, &order.draft),
            None => {
                Ok(Error::SeriesUnavailable { count: order.dates.each.len(), unavailable: self.redact(unavailable) })
            }
        }
    }

    pub(super) fn write_order(
        &self,
        mut journal: Journal,
        order: &Order,
        outcome: Outcome,
    ) -> Result<Decision<Booked>> {
        let series = order.sum(outcome.placed.len(), outcome.total(), self.redact(outcome.unavailable));
        let grouping = if order.rule.is_some() { Grouping::NewSeries } else { Grouping::Alone };
        let placed = outcome.placed.into_iter().map(|(interval, it)| (Draft { interval, ..order.draft }, it));
        let booking = order.write(&mut journal, placed, grouping)?;
        journal.close(Booked { booking, already_booked: false, series, cancelled: Vec::new() })
    }

    /// What an earlier copy of this order booked, if any of it is still confirmed.
    pub(super) fn booked_before(&self, planner: &mut Planner, order: &Order) -> Result<Option<Booked>> {
        if self.is_new_wish {
            return Ok(None);
        }
        let Order { draft, dates, .. } = order;
        let found = |booking, series| Booked { booking, already_booked: true, series, cancelled: Vec::new() };
        let mut twins = planner.twins(draft, order.title.as_deref(), dates.intervals())?;
        twins.retain(|twin| self.may_see(twin));
        if let Rates::Set(total) = draft.rates {
            twins.retain(|twin| twin.price.total == total);
        }
        if order.rule.is_none() {
            for twin in twins {
                if self.was_booked_alone(&twin)? {
                    return Ok(Some(found(twin, None)));
                }
            }
            return Ok(None);
        }
        let mut candidates: Vec<_> = twins.iter().filter_map(|twin| twin.series).collect();
        candidates.dedup();
        for id in candidates {
            if self.ledger().series(id)?.is_some_and(|series| order.has_dates_of(&series)) {
                let mut booked = self.visible_in_series(id)?;
                booked.retain(|booking| booking.status.occupies());
                let total = booked.iter().map(|booking| booking.price.total).sum();
                let series = order.sum(booked.len(), total, self.dates_not_held(planner, order, &booked)?);
                return Ok(booked.into_iter().next().map(|first| found(first, series)));
            }
        }
        Ok(None)
    }

    /// Dates may have been added to it since.
    fn was_booked_alone(&self, booking: &Booking) -> Result<bool> {
        let Some(series) = booking.series else { return Ok(true) };
        let is_first_repeat = |event: &Event| {
            matches!(event.subject, Subject::Booking { action: Action::Changed, .. })
                && event.note.as_deref() == Some(REPEAT_NOTE)
        };
        Ok(series == booking.id && self.ledger().history(series, MAX_HISTORY)?.iter().any(is_first_repeat))
    }

    /// Each date of the order that none of these bookings holds, with what stands in its way now.
    fn dates_not_held(&self, planner: &mut Planner, order: &Order, booked: &[Booking]) -> Result<Vec<Unavailable>> {
        let mut others = order.dates.each.clone();
        others.retain(|(_, time)| !booked.iter().any(|booking| time.as_ref() == Ok(&booking.interval)));
        let Outcome { placed, mut unavailable } = planner.decide_dates(&order.draft, &others)?;
        unavailable.extend(placed.iter().map(|(time, _)| self.scene().unavailable(time.start(), Error::NotBooked)));
        unavailable.sort_by(|a, b| a.start.cmp(&b.start));
        Ok(self.redact(unavailable))
    }
}
