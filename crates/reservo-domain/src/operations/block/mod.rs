//! Takes a room, one of its units or a whole site out of use.

mod site;

use std::collections::BTreeSet;

use jiff::civil::Date;

pub(super) use self::site::are_side_by_side;
use super::journal::Journal;
use super::{Booked, Desk, Period};
use crate::planning::{Dates, Draft, Planner};
use crate::{Booking, BookingId, Customer, Decision, Interval, Kind, Result, Rule, Staff, text};

/// What a block takes out of use. Rooms and sites go by their id or name.
#[derive(Clone, Copy, Debug)]
pub enum BlockTarget<'a> {
    /// All units of this room are blocked.
    Room(&'a str),
    /// One unit is blocked, and the room's others stay in use.
    Unit {
        /// The room, which must have a `count`.
        room: &'a str,
        /// The unit's number or name.
        unit: &'a str,
    },
    /// Each room at this site gets blocks for what is not blocked yet, and together they are one series.
    Site(&'a str),
}

/// What to take out of use. Start from [`new`](Self::new), and set what else is needed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BlockRequest<'a> {
    /// The room, the unit or the site.
    pub target: BlockTarget<'a>,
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
    /// A single block of a whole room that cancels nothing.
    pub fn new(room: &'a str, period: Period) -> Self {
        Self::of(BlockTarget::Room(room), period)
    }

    /// The same for any target.
    pub fn of(target: BlockTarget<'a>, period: Period) -> Self {
        Self {
            target,
            period,
            title: None,
            repeat: None,
            except: &[],
            cancel_conflicts: false,
            skip_unavailable: false,
        }
    }
}

impl Desk<'_> {
    /// Takes a room, a unit or a site out of use, whatever its hours, limits and buffers.
    ///
    /// # Errors
    ///
    /// [`Error::RoomTaken`](crate::Error::RoomTaken), with the bookings that are in the way.
    pub fn block(&self, _: Staff, request: &BlockRequest) -> Result<Decision<Booked>> {
        match request.target {
            BlockTarget::Room(room) => self.block_room(room, None, request),
            BlockTarget::Unit { room, unit } => self.block_room(room, Some(unit), request),
            BlockTarget::Site(site) => self.block_site(self.venue.site(site)?, request),
        }
    }

    fn block_room(&self, room: &str, unit: Option<&str>, request: &BlockRequest) -> Result<Decision<Booked>> {
        let room = self.venue.room(room)?;
        let title = text::clean("title", request.title)?;
        let draft = Draft::new(Kind::Block, room, request.period.interval(self.venue.zone())?, Customer::Guest(None));
        let draft = Draft { unit: room.pick_unit(unit, 1)?, ..draft };
        let order = self.order(draft, title, request.repeat, request.except)?;
        let mut planner = self.planner_of(&order)?;
        if let Some(earlier) = self.booked_before(&mut planner, &order)? {
            return Ok(Decision::unchanged(earlier));
        }

        let in_the_way = self.make_way(&mut planner, &[draft], &order.dates, request)?;
        let outcome =
            self.accept(planner.decide_dates(&draft, &order.dates.each)?, &order, request.skip_unavailable)?;
        let mut journal = Journal::new(self);
        let blocked: Vec<_> = outcome.placed.iter().map(|(interval, _)| *interval).collect();
        let cancelled = withdraw(&mut journal, in_the_way, &blocked)?;
        Ok(self.write_order(journal, &order, outcome)?.map(|booked| Booked { cancelled, ..booked }))
    }

    /// The bookings that the request may cancel to make way for these blocks. The planner no longer counts them.
    fn make_way(
        &self,
        planner: &mut Planner,
        drafts: &[Draft],
        dates: &Dates,
        request: &BlockRequest,
    ) -> Result<Vec<Booking>> {
        let timetable = &planner.timetable;
        let units = || drafts.iter().flat_map(Draft::possible_units);
        let times = dates.intervals().filter(|_| request.cancel_conflicts);
        let claims = times.flat_map(|time| units().flat_map(move |(unit, _)| timetable.claims(unit, time)));
        let by_unit: Vec<_> = claims.filter(|it| it.kind == Kind::Booking).filter_map(|it| it.booking).collect();
        self.bounds.check_units(by_unit.iter().map(|_| 1))?;
        let in_the_way = self.ledger().bookings_by_id(&Vec::from_iter(BTreeSet::from_iter(by_unit)))?;
        in_the_way.iter().for_each(|booking| planner.timetable.vacate(booking));
        Ok(in_the_way)
    }
}

/// Cancels those of the bookings that overlap one of the blocked times, and gives their ids.
fn withdraw(journal: &mut Journal, mut bookings: Vec<Booking>, blocked: &[Interval]) -> Result<Vec<BookingId>> {
    bookings.retain(|booking| blocked.iter().any(|time| time.overlaps(booking.interval)));
    let cancelled = bookings.iter().map(|booking| booking.id).collect();
    for booking in bookings {
        journal.withdraw(booking, "The venue took the room out of use")?;
    }
    Ok(cancelled)
}
