//! The operations, and who may do them.

mod apply;
mod billing;
mod block;
mod book;
mod cancel;
mod change;
mod import;
mod journal;
mod listing;
mod members;
mod quote;
mod report;
pub(crate) mod request;
mod schedule;
mod search;

pub use apply::Applied;
pub use billing::{Account, AddedCharge, BillLine};
pub use block::BlockRequest;
pub use book::{Booked, BookingRequest, SeriesOutcome};
pub use cancel::{CancelRequest, Cancelled};
pub use change::{ChangeRequest, Changed, OVERRUN_MINUTES};
pub use import::{BookingRow, Importer, RowOutcome};
pub use listing::{Details, ListRequest, Page};
pub use members::{MemberUpdate, Saved};
pub use quote::Quote;
pub use report::{Report, RoomUse};
pub use request::{Period, Scope, Whom};
pub use schedule::{Busy, RoomSchedule};
pub use search::{Found, SearchRequest};

use crate::time::{Reading, YEARS, named_days};
use crate::{
    Booking, BookingId, Email, Error, Identity, Interval, Ledger, LocalTime, Member, Moment, Result, Role, TimeProblem,
    Venue, text,
};

/// The clocks of a venue's machines may differ by this much.
const CLOCK_TOLERANCE_MINUTES: u32 = 1;

/// Answers one caller at one moment.
///
/// Each operation fails with an [`Error`] that says why, and none of them writes anything.
pub struct Desk<'a> {
    pub(crate) venue: &'a Venue,
    pub(crate) ledger: &'a dyn Ledger,
    /// `None` is the front desk.
    caller: Option<Member>,
    pub(crate) now: Moment,
}

/// Proof that the caller is staff, for what a ledger does past the desk, such as a backup.
#[derive(Clone, Copy, Debug)]
pub struct Staff(());

impl<'a> Desk<'a> {
    /// Looks the caller up.
    ///
    /// # Errors
    ///
    /// [`Error::NotAMember`] if they are unknown or inactive.
    pub fn open(venue: &'a Venue, ledger: &'a dyn Ledger, identity: &Identity, now: Moment) -> Result<Self> {
        let mut desk = Self { venue, ledger, caller: None, now };
        if let Identity::Member(email) = identity {
            let member = desk.member(email)?.filter(|member| member.active);
            desk.caller = Some(member.ok_or_else(|| Error::NotAMember { email: email.to_string() })?);
        }
        Ok(desk)
    }

    /// The rules that it applies.
    pub fn venue(&self) -> &'a Venue {
        self.venue
    }

    /// The moment at which it answers.
    pub fn now(&self) -> Moment {
        self.now
    }

    /// The calling member. The front desk is none.
    pub fn caller(&self) -> Option<&Member> {
        self.caller.as_ref()
    }

    /// Whether the caller may act for anyone.
    pub fn is_staff(&self) -> bool {
        self.caller.as_ref().is_none_or(|member| member.role == Role::Staff)
    }

    /// Refuses anyone but staff. The action completes "Only staff can …".
    pub fn require_staff(&self, action: &'static str) -> Result<Staff> {
        if self.is_staff() { Ok(Staff(())) } else { Err(Error::StaffOnly { action }) }
    }

    /// Reads a `start` or an `end`: `2027-03-01T10:00` or `tomorrow 10:00` on the venue's clock, an instant with an
    /// offset, or `now`, which is the start of the current slot.
    pub fn read_time(&self, argument: &'static str, text: &str) -> Result<Moment> {
        match self.read(argument, text)? {
            Reading::Instant(moment) => Ok(moment),
            Reading::Day(_) => Err(invalid_time(argument, text, TimeProblem::DateOnly)),
        }
    }

    /// Reads the start of a window. A bare date, a weekday, `this week` and `next week` stand for their start.
    pub fn read_from(&self, text: &str) -> Result<Moment> {
        self.read_edge("from", text, Interval::start)
    }

    /// Reads the end of a window. A bare date, a weekday, `this week` and `next week` stand for their end.
    pub fn read_to(&self, text: &str) -> Result<Moment> {
        self.read_edge("to", text, Interval::end)
    }

    fn read_edge(&self, argument: &'static str, text: &str, edge: fn(Interval) -> Moment) -> Result<Moment> {
        let zone = self.venue.zone();
        if let Some((first, last)) = named_days(text, zone.date(self.now)) {
            return Ok(edge(zone.days(first, last)));
        }
        Ok(match self.read(argument, text)? {
            Reading::Instant(moment) => moment,
            Reading::Day(date) => edge(zone.days(date, date)),
        })
    }

    fn read(&self, argument: &'static str, text: &str) -> Result<Reading> {
        Reading::parse(text, self.venue, self.now).map_err(|problem| invalid_time(argument, text, problem))
    }

    /// Reads a month such as `2027-03`, and gives its first day.
    pub fn read_month(&self, text: &str) -> Result<jiff::civil::Date> {
        let first = format!("{}-01", text.trim()).parse::<jiff::civil::Date>().ok();
        (first.filter(|date| YEARS.contains(&date.year())))
            .ok_or_else(|| Error::argument("month", "must be a year and a month, such as 2027-03"))
    }

    /// The window from one time to another, of at most so many days.
    pub fn window(&self, from: Moment, to: Moment, max_days: Option<i64>) -> Result<Interval> {
        if let Some(days) = max_days.filter(|days| to > self.venue.zone().days_later(from, *days)) {
            return Err(Error::argument("to", format!("may be at most {days} days after `from`")));
        }
        Interval::new(from, to)
            .ok_or_else(|| Error::argument("to", format!("must be after `from`, which is {}", self.local(from))))
    }

    pub(crate) fn local(&self, moment: Moment) -> LocalTime {
        self.venue.zone().local(moment)
    }

    pub(crate) fn current_slot(&self) -> Moment {
        self.venue.slot_at(self.now)
    }

    fn identity(&self) -> Identity {
        self.caller.as_ref().map_or(Identity::FrontDesk, |member| Identity::Member(member.email.clone()))
    }

    fn member(&self, email: &Email) -> Result<Option<Member>> {
        Ok(self.ledger.members_by_email(&[email])?.pop())
    }

    pub(crate) fn may_see(&self, booking: &Booking) -> bool {
        self.is_staff() || booking.holder.member() == self.caller.as_ref().map(|member| &member.email)
    }

    /// Someone else's booking is answered like one that does not exist.
    fn visible_booking(&self, id: &str) -> Result<Booking> {
        let found = self.ledger.bookings_by_id(BookingId::parse(id).as_slice())?.pop();
        found.filter(|booking| self.may_see(booking)).ok_or_else(|| Error::UnknownBooking { given: text::echo(id) })
    }

    /// A clock that was set back would give refunds and dates that the booking's own history contradicts.
    fn check_clock(&self, booking: &Booking) -> Result<()> {
        if booking.updated_at > self.now.plus(CLOCK_TOLERANCE_MINUTES) {
            return Err(Error::ClockBehind { now: self.local(self.now), written: self.local(booking.updated_at) });
        }
        Ok(())
    }

    fn booking_over(&self, booking: &Booking) -> Error {
        Error::BookingOver { id: booking.id, end: self.local(booking.interval.end()) }
    }
}

fn invalid_time(argument: &'static str, text: &str, problem: TimeProblem) -> Error {
    Error::InvalidTime { argument, given: text::echo(text), problem }
}
