//! Adding and updating members, and what a new plan does to their bookings.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::journal::Journal;
use super::sharing::used_minutes;
use super::{Desk, Repriced, Update};
use crate::pricing::Tariff;
use crate::{
    Booking, BookingFilter, Decision, Email, EntryFilter, Error, Interval, Ledger, Member, MemberId, Moment, Month,
    Plan, Plans, Result, Role, Staff, StatusFilter, Subject, Tier, Venue,
};

/// A member to create or update. Start from [`new`](Self::new): whatever is not set stays, or gets its default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberUpdate<'a> {
    /// The address of the member to update, or of the new one.
    pub email: Email,
    /// Their full name.
    pub name: Update<&'a str>,
    /// Whether they are staff.
    pub role: Option<Role>,
    /// The id of their tier.
    pub tier: Option<&'a str>,
    /// The company that stands beside their bookings on the bill.
    pub company: Update<&'a str>,
    /// Whether they may call at all.
    pub active: Option<bool>,
    /// The day from whose start `tier`, `company` and `active` hold: any from the first of this month on. Without it
    /// they hold from now, and bookings that have begun are left alone.
    pub from: Option<Date>,
    /// With `active` set to false, cancels their bookings from then on for nothing.
    pub cancel_bookings: bool,
}

impl MemberUpdate<'_> {
    /// An update that only makes sure that there is a member with this address.
    pub fn new(email: Email) -> Self {
        Self {
            email,
            name: Update::Keep,
            role: None,
            tier: None,
            company: Update::Keep,
            active: None,
            from: None,
            cancel_bookings: false,
        }
    }
}

/// The answer to saving a member.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// The member as they are now.
    pub member: Member,
    /// Whether they are new.
    pub created: bool,
    /// Their bookings whose price followed the new plan.
    pub repriced: Vec<Repriced>,
    /// If they were deactivated, the bookings that they still have from then on.
    pub upcoming: Vec<Booking>,
    /// The bookings that `cancel_bookings` cancelled.
    pub cancelled: Vec<Booking>,
}

/// What an update does to a member's plans.
pub(super) struct Amendment<'a> {
    since: Moment,
    /// The first start of a booking that it touches.
    first_start: Moment,
    tier: Option<&'a Tier>,
    company: Update<String>,
    active: Option<bool>,
}

impl Amendment<'_> {
    fn apply(&self, plan: &mut Plan) {
        plan.tier = self.tier.map_or(&plan.tier, |tier| &tier.id).clone();
        plan.company = self.company.applied_to(&plan.company);
        plan.active = self.active.unwrap_or(plan.active);
    }

    fn touches(&self, booking: &Booking) -> bool {
        booking.interval.start() >= self.first_start
    }

    /// Puts the bookings of one month, which are in the order of their making, under the new plan.
    ///
    /// Each keeps the included minutes that it has as far as the new allowance goes, so none loses them to another.
    fn apply_to_month(&self, venue: &Venue, bookings: &mut [Booking]) -> Result<()> {
        for booking in bookings.iter_mut().filter(|booking| self.touches(booking)) {
            booking.company = self.company.applied_to(&booking.company);
        }
        let Some(tier) = self.tier else { return Ok(()) };
        let changes_tier =
            |it: &Booking| self.touches(it) && it.status.can_be_repriced() && it.agreement.tier != tier.id;
        let mut used = used_minutes(bookings.iter().filter(|booking| !changes_tier(booking)));
        for booking in bookings.iter_mut().filter(|booking| changes_tier(booking)) {
            let today = venue.room_by_id(&booking.room).map(|room| Tariff {
                venue,
                room,
                tier,
                start: Some(booking.interval.start()),
                day: booking.local_start().date(),
                size: booking.agreement.paid,
                attendees: None,
                extras: &[],
            });
            let kept = booking.used_minutes().min(tier.included_minutes.saturating_sub(used));
            *booking = booking.at_price(booking.priced().for_tier(tier, today.as_ref(), kept)?);
            used = used.saturating_add(booking.used_minutes());
        }
        Ok(())
    }
}

impl<'a> Desk<'a> {
    /// Creates or updates a member. Their bookings under a new plan are priced again, at the rates that were agreed.
    ///
    /// # Errors
    ///
    /// If the tier is unknown, or `from` lies in a month that is over.
    pub fn save_member(&self, _: Staff, update: &MemberUpdate) -> Result<Decision<Saved>> {
        let before = self.ledger().member(&update.email)?;
        let mut journal = Journal::new(self);
        let (member, amendment) = self.updated_member(&journal, before.as_ref(), update)?;
        if update.cancel_bookings && member.plans.at(amendment.since).active {
            return Err(Error::argument("cancel_bookings", "goes only with `active: false`"));
        }
        let mut upcoming = Vec::new();
        if update.active == Some(false) || update.cancel_bookings {
            let window = Interval::since(amendment.first_start);
            upcoming =
                self.ledger().bookings(&BookingFilter { window, member: Some(member.id), ..BookingFilter::ALL })?;
            upcoming.retain(|it| it.status.occupies() && amendment.touches(it) && !it.has_begun(self.now));
        }
        let cancelled = if update.cancel_bookings { std::mem::take(&mut upcoming) } else { Vec::new() };
        for booking in &cancelled {
            journal.withdraw(booking.clone(), "The membership ended")?;
        }
        journal.put_member(before.as_ref(), &member, &amendment)?;
        journal.share_minutes()?;
        let latest = |bookings: Vec<Booking>| bookings.iter().map(|booking| journal.latest(booking).clone()).collect();
        let answer = Saved {
            member,
            created: before.is_none(),
            repriced: journal.repriced.clone(),
            upcoming: latest(upcoming),
            cancelled: latest(cancelled),
        };
        journal.close(answer)
    }

    /// The member as the update leaves them, and what it does to their plans.
    pub(super) fn updated_member(
        &self,
        journal: &Journal,
        before: Option<&Member>,
        update: &MemberUpdate,
    ) -> Result<(Member, Amendment<'a>)> {
        if before.is_none() {
            refuse_lookalike(&journal.ledger, &update.email)?;
        }
        let amendment = self.amendment(update)?;
        let plans = match before {
            Some(before) => before.plans.amended(amendment.since, |plan| amendment.apply(plan)),
            None => {
                let since = amendment.since.min(self.now);
                let mut first = Plan { since, tier: self.venue.default_tier().id.clone(), company: None, active: true };
                if since == amendment.since {
                    amendment.apply(&mut first);
                }
                Plans::new(first).amended(amendment.since, |plan| amendment.apply(plan))
            }
        };
        let member = Member {
            id: match before {
                Some(before) => before.id,
                None => MemberId(journal.ledger.last_member()?.map_or(1, |last| last.0 + 1)),
            },
            email: update.email.clone(),
            name: update.name.cleaned("name")?.applied_to(&before.and_then(|before| before.name.clone())),
            role: update.role.or(before.map(|before| before.role)).unwrap_or(Role::Member),
            plans,
        };
        Ok((member, amendment))
    }

    fn amendment(&self, update: &MemberUpdate) -> Result<Amendment<'a>> {
        let first_day = self.open_month.first();
        if update.from.is_some_and(|day| day < first_day) {
            let problem = format!("may be {first_day} at the earliest, as a month that is over never changes");
            return Err(Error::argument("from", problem + ". add_charge corrects a bill"));
        }
        if update.from.is_some() && update.tier.is_none() && update.company == Update::Keep && update.active.is_none() {
            return Err(Error::argument("from", "dates a change of `tier`, `company` or `active`. Give one of them"));
        }
        let from = update.from.map(|day| self.venue.zone().start_of(day));
        Ok(Amendment {
            since: from.unwrap_or(self.now),
            first_start: from.unwrap_or(Moment::from_seconds(self.now.seconds() + 1)),
            tier: update.tier.map(|tier| self.venue.tier(tier)).transpose()?,
            company: update.company.cleaned("company")?,
            active: update.active,
        })
    }
}

/// `Ülla@example.com` is another address than `ülla@example.com`, but far more likely means her than a new member.
fn refuse_lookalike(ledger: &dyn Ledger, email: &Email) -> Result<()> {
    let in_lower_case = email.as_str().to_lowercase();
    if in_lower_case == email.as_str() || in_lower_case.is_ascii() {
        return Ok(());
    }
    let Some(member) = ledger.member(&Email::unchecked(&in_lower_case))? else { return Ok(()) };
    Err(Error::argument("email", format!("differs from {} only in its capitals. Give that address", member.email)))
}

impl Journal<'_> {
    /// Stores a member, and brings their bookings and lines in step.
    pub(super) fn put_member(&mut self, before: Option<&Member>, member: &Member, amendment: &Amendment) -> Result<()> {
        if before != Some(member) {
            self.changes().members.insert(member.id, member.clone());
            self.event(self.desk.actor.reference(), Subject::Member(member.id), None)?;
        }
        let Some(before) = before else { return Ok(()) };
        let is_renamed = before.name != member.name;
        let reaches_bookings = amendment.tier.is_some() || amendment.company != Update::Keep;
        if !is_renamed && !reaches_bookings {
            return Ok(());
        }
        let venue = self.desk.venue;
        for month in self.open_months_of(member.id)? {
            if reaches_bookings {
                self.revise_month(member.id, month, |bookings| amendment.apply_to_month(venue, bookings))?;
            }
            if is_renamed {
                self.rename_lines(member, month)?;
            }
        }
        Ok(())
    }

    /// This month, and each later one in which the member has a booking.
    fn open_months_of(&self, member: MemberId) -> Result<BTreeSet<Month>> {
        let open_month = self.desk.open_month;
        let usage = self.ledger.usage(member, open_month.first()..=Date::MAX)?;
        let mut months = BTreeSet::from_iter(usage.iter().map(|usage| Month::of(usage.day)).chain([open_month]));
        // A cancelled booking may use nothing, and still have a fee on the bill.
        let window = Interval::anywhere_on(&(open_month.next().first()..=Date::MAX));
        let filter =
            BookingFilter { window, member: Some(member), status: StatusFilter::Cancelled, ..BookingFilter::ALL };
        months
            .extend(self.ledger.bookings(&filter)?.iter().map(|booking| booking.local_start().month().max(open_month)));
        Ok(months)
    }

    /// A name is no amount, so a month that is still open is billed under one name, and the right one.
    fn rename_lines(&mut self, member: &Member, month: Month) -> Result<()> {
        let mut stored = Vec::new();
        self.ledger.entries(&EntryFilter::account(member.id, month), &mut |line| stored.push(line))?;
        let mut renamed = stored.clone();
        renamed.iter_mut().for_each(|line| line.payer.name.clone_from(&member.name));
        self.put_lines(stored, renamed);
        Ok(())
    }
}
