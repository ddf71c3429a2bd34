use std::collections::BTreeSet;

use super::journal::Journal;
use super::{Booked, Desk, Period};
use crate::planning::admission::Wish;
use crate::planning::planner::Planner;
use crate::{Decision, Hundredths, Kind, Result, text};

/// What to take out of use.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockRequest<'a> {
    /// The room's id or name. All of its units are blocked.
    pub room: &'a str,
    /// When.
    pub period: Period,
    /// Why. Only staff see it.
    pub title: Option<&'a str>,
    /// An RFC 5545 rule with `COUNT` or `UNTIL`.
    pub repeat: Option<&'a str>,
    /// Cancels the bookings in its way, with a full refund. Other blocks are never cancelled.
    pub cancel_conflicts: bool,
    /// Blocks the dates of a series that can be had, where otherwise none is blocked.
    pub skip_unavailable: bool,
}

impl Desk<'_> {
    /// Takes a room out of use, whatever its hours, limits and buffers. For staff.
    pub fn block(&self, request: &BlockRequest) -> Result<Decision<Booked>> {
        self.require_staff("block a room")?;
        let (room, title, nobody) =
            (self.venue.room(request.room)?, text::clean("title", request.title)?, self.guest_party(None));
        let wish = Wish::new(Kind::Block, room, request.period.interval()?, &nobody);
        let dates = self.dates(&wish, request.repeat)?;
        let mut planner = Planner::new(self, [room], dates.span())?;
        if let Some(earlier) = self.booked_before(&mut planner, &wish, title.as_deref(), &dates)? {
            return Ok(Decision::unchanged(earlier));
        }

        let holds = |time| room.units.iter().map(move |(unit, _)| (unit, time));
        let in_the_way = (dates.intervals().filter(|_| request.cancel_conflicts).flat_map(holds))
            .flat_map(|(unit, time)| planner.holds(unit, time))
            .filter_map(|taken| taken.booking.filter(|_| taken.kind == Kind::Booking));
        let in_the_way = self.ledger.bookings_by_id(&Vec::from_iter(BTreeSet::from_iter(in_the_way)))?;
        in_the_way.iter().for_each(|booking| planner.vacate(booking));
        let plan = self.accept(planner.plan(&wish, &dates.occurrences)?, &wish, &dates, request.skip_unavailable)?;

        let mut journal = Journal::new(self);
        for booking in in_the_way {
            if plan.placed.iter().any(|(blocked, _)| blocked.overlaps(booking.interval)) {
                let cancellation = booking.cancellation_refunding(Hundredths::HUNDRED, self.now);
                journal.cancel(booking, cancellation, Some("The venue took the room out of use".into()))?;
            }
        }
        self.write_plan(journal, &wish, title, dates, plan)
    }
}
