use std::collections::BTreeSet;

use jiff::civil::Date;

use super::journal::Journal;
use super::{Booked, Desk, Period};
use crate::planning::Draft;
use crate::{Customer, Decision, Kind, Result, Rule, Staff, text};

/// What to take out of use. Start from [`new`](Self::new), and set what else is needed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BlockRequest<'a> {
    /// The room's id or name. All of its units are blocked.
    pub room: &'a str,
    /// Its start and its end or length. For a series, those of the first date.
    pub period: Period,
    /// Why the room is out of use. Only staff see it.
    pub title: Option<&'a str>,
    /// Makes it a series. The rule must have `COUNT` or `UNTIL`.
    pub repeat: Option<&'a Rule>,
    /// Dates to leave out of the series.
    pub except: &'a [Date],
    /// Cancels the bookings in its way, with a full refund. Other blocks are never cancelled.
    pub cancel_conflicts: bool,
    /// Blocks the dates of a series that can be had, where otherwise none is blocked.
    pub skip_unavailable: bool,
}

impl<'a> BlockRequest<'a> {
    /// A single block that cancels nothing.
    pub fn new(room: &'a str, period: Period) -> Self {
        Self { room, period, title: None, repeat: None, except: &[], cancel_conflicts: false, skip_unavailable: false }
    }
}

impl Desk<'_> {
    /// Takes a room out of use, whatever its hours, limits and buffers.
    ///
    /// # Errors
    ///
    /// [`Error::RoomTaken`](crate::Error::RoomTaken), with the bookings that are in the way.
    pub fn block(&self, _: Staff, request: &BlockRequest) -> Result<Decision<Booked>> {
        let room = self.venue.room(request.room)?;
        let title = text::clean("title", request.title)?;
        let draft = Draft::new(Kind::Block, room, request.period.interval(self.venue.zone())?, Customer::Guest(None));
        let order = self.order(draft, title, request.repeat, request.except)?;
        let mut planner = self.planner_of(&order)?;
        if let Some(earlier) = self.booked_before(&mut planner, &order)? {
            return Ok(Decision::unchanged(earlier));
        }

        let times = order.dates.intervals().filter(|_| request.cancel_conflicts);
        let claims = times.flat_map(|time| planner.timetable.claims_on(room, time));
        let by_unit: Vec<_> = claims.filter(|it| it.kind == Kind::Booking).filter_map(|it| it.booking).collect();
        self.bounds.check_units(by_unit.iter().map(|_| 1))?;
        let mut in_the_way = self.ledger().bookings_by_id(&Vec::from_iter(BTreeSet::from_iter(by_unit)))?;
        in_the_way.iter().for_each(|booking| planner.timetable.vacate(booking));
        let outcome =
            self.accept(planner.decide_dates(&draft, &order.dates.each)?, &order, request.skip_unavailable)?;

        in_the_way.retain(|booking| outcome.placed.iter().any(|(blocked, _)| blocked.overlaps(booking.interval)));
        let cancelled = in_the_way.iter().map(|booking| booking.id).collect();
        let mut journal = Journal::new(self);
        for booking in in_the_way {
            journal.withdraw(booking, "The venue took the room out of use")?;
        }
        Ok(self.write_order(journal, &order, outcome)?.map(|booked| Booked { cancelled, ..booked }))
    }
}
