//! When rooms are open, free and busy.

mod free;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use self::free::with_whole_sessions;
use super::Desk;
use crate::planning::{Timetable, ever_shorter, first_that_fits};
use crate::{Booking, BookingId, Interval, Kind, MemberId, Moment, Result, Room, Venue};

/// The most that one part of a schedule reads and holds.
const PART_UNITS: usize = 1000;
const PART_CLAIMS: u32 = 10_000;
const PART_BOOKINGS: usize = 1500;

/// A place in one room's schedule. Its bookings are ordered by these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    /// A booking's start.
    pub start: Moment,
    /// The first of the room's units that it takes, counted from 0.
    pub unit: usize,
}

type Holders = Vec<(Mark, BookingId)>;

/// One room during a window.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomSchedule<'a> {
    /// The room that it is about.
    pub room: &'a Room,
    /// When it is open. A member gets the hours of their tier.
    pub open: Vec<Interval>,
    /// When it could still be booked, buffers counted, with how many of it are free then.
    pub free: Vec<(Interval, u32)>,
    /// What holds it, by start. A booking of a part holds the joined room, and the other way round.
    pub busy: Vec<Busy>,
    /// Where it goes on, if this is not all of it. `open` and `free` then end there too.
    pub rest: Option<Mark>,
}

impl RoomSchedule<'_> {
    /// Keeps only so many of `busy`, and leaves the rest for another part.
    pub fn truncate(&mut self, venue: &Venue, count: usize) {
        if let Some(first_left_out) = self.busy.get(count).map(|busy| busy.mark) {
            self.busy.truncate(count);
            self.end_at(venue, first_left_out);
        }
    }

    fn end_at(&mut self, venue: &Venue, mark: Mark) {
        let before = |span: Interval| Interval::new(span.start(), span.end().min(venue.slot_at(mark.start)));
        self.open = self.open.iter().copied().filter_map(before).collect();
        self.free = self.free.iter().filter_map(|(span, count)| Some((before(*span)?, *count))).collect();
        self.rest = Some(mark);
    }
}

/// A booking or a block, as far as the caller may see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Busy {
    /// Its time, without the buffer.
    pub interval: Interval,
    /// Whether someone uses the room, or it is out of use.
    pub kind: Kind,
    /// Which units, in a room with a `count`.
    pub units: Vec<u32>,
    /// The holder's name, for staff and at a venue that shows names.
    pub name: Option<String>,
    /// The whole booking, for its member and for staff.
    pub booking: Option<Booking>,
    pub(super) mark: Mark,
}

impl Desk<'_> {
    /// The window of a schedule. It is today unless told otherwise, and at most 31 days.
    pub fn schedule_window(&self, from: Option<Moment>, to: Option<Moment>) -> Result<Interval> {
        let zone = self.venue.zone();
        let day = zone.date(from.unwrap_or(self.now));
        let whole_day = zone.days(day, day);
        self.window(from.unwrap_or(whole_day.start()), to.unwrap_or(whole_day.end()), Some(31))
    }

    /// When these rooms are open, free and busy.
    pub fn schedule<'r>(&self, rooms: &[&'r Room], window: Interval) -> Result<Vec<RoomSchedule<'r>>> {
        self.refuse_visitors()?;
        let timetable = Timetable::read(&self.scene(), rooms.iter().copied(), with_whole_sessions(rooms, window))?;
        self.draw_up(&timetable, rooms, window, None, usize::MAX)
    }

    /// The same for the first few of these rooms, at a cost that does not grow with them or their bookings.
    ///
    /// Only the last may have a [`rest`](RoomSchedule::rest). With that as `from`, it gives the first room alone.
    pub fn schedule_part<'r>(
        &self,
        rooms: &[&'r Room],
        window: Interval,
        from: Option<Mark>,
    ) -> Result<Vec<RoomSchedule<'r>>> {
        self.refuse_visitors()?;
        let start = from.map_or(window.start(), |mark| self.venue.slot_at(mark.start).max(window.start()));
        let left = Interval::new(start, window.end()).ok_or_else(super::listing::bad_cursor)?;
        let mut units = 0;
        let fitting = rooms.iter().take_while(|room| {
            units += room.units.len();
            from.is_none() && units <= PART_UNITS
        });
        let counts = std::iter::successors(Some(fitting.count()), |count| Some(count / 4)).take_while(|it| *it > 1);
        let tries = counts.map(|count| (&rooms[..count], left));
        let tries = tries.chain(ever_shorter(left).map(|span| (&rooms[..rooms.len().min(1)], span)));
        let scene = self.scene().reading_at_most(PART_CLAIMS);
        first_that_fits(tries.map(|(rooms, span)| {
            let timetable = Timetable::read(&scene, rooms.iter().copied(), with_whole_sessions(rooms, span))?;
            let mut parts = self.draw_up(&timetable, rooms, span, from, PART_BOOKINGS)?;
            for part in parts.iter_mut().filter(|part| span != left && part.rest.is_none()) {
                part.end_at(self.venue, Mark { start: span.end(), unit: 0 });
            }
            Ok(parts)
        }))
    }

    /// It ends before the room in which it would pass so many bookings, or within that one if it is the first.
    fn draw_up<'r>(
        &self,
        timetable: &Timetable,
        rooms: &[&'r Room],
        window: Interval,
        from: Option<Mark>,
        mut max_bookings: usize,
    ) -> Result<Vec<RoomSchedule<'r>>> {
        let mut listed = Vec::new();
        let mut rest = None;
        for room in rooms {
            let mut holders = holders(timetable, room, window);
            holders.retain(|(mark, _)| Some(*mark) >= from);
            if let Some((first_left_out, _)) = holders.get(max_bookings).copied() {
                if listed.is_empty() {
                    holders.truncate(max_bookings);
                    listed.push((*room, holders));
                    rest = Some(first_left_out);
                }
                break;
            }
            max_bookings -= holders.len();
            listed.push((*room, holders));
        }
        let schedule = |((room, _), busy): (&(&'r Room, Holders), Vec<Busy>)| {
            let open = self.open_to_caller(room, window);
            let free = self.free(timetable, room, &open, window);
            let mut schedule = RoomSchedule { room, free, open, busy, rest: None };
            rest.into_iter().for_each(|mark| schedule.end_at(self.venue, mark));
            schedule
        };
        Ok(listed.iter().zip(self.busy_in(&listed)?).map(schedule).collect())
    }

    /// For each room, its holders as the caller may see them.
    pub(super) fn busy_in(&self, rooms: &[(&Room, Holders)]) -> Result<Vec<Vec<Busy>>> {
        let ids: BTreeSet<_> = rooms.iter().flat_map(|(_, holders)| holders).map(|(_, id)| *id).collect();
        let bookings = self.ledger().bookings_by_id(&Vec::from_iter(ids))?;
        let names = self.names_of(&bookings)?;
        let bookings: BTreeMap<_, _> = bookings.iter().map(|booking| (booking.id, booking)).collect();
        let busy = |(room, holders): &(&Room, Holders)| {
            holders.iter().filter_map(|(mark, id)| Some(self.busy(room, *mark, bookings.get(id)?, &names))).collect()
        };
        Ok(rooms.iter().map(busy).collect())
    }

    fn shows_names(&self) -> bool {
        self.is_staff() || self.venue.shows_names()
    }

    fn names_of(&self, bookings: &[Booking]) -> Result<BTreeMap<MemberId, String>> {
        let ids = bookings.iter().filter(|_| self.shows_names()).filter_map(|booking| booking.holder.member_id());
        let members = self.ledger().members_by_id(&Vec::from_iter(BTreeSet::from_iter(ids)))?;
        Ok(members.into_iter().filter_map(|member| Some((member.id, member.name?))).collect())
    }

    fn busy(&self, room: &Room, mark: Mark, booking: &Booking, names: &BTreeMap<MemberId, String>) -> Busy {
        let name = booking.holder.member_id().and_then(|id| names.get(&id)).map(String::as_str);
        Busy {
            interval: booking.interval,
            kind: booking.kind,
            units: booking.units.iter().filter(|_| room.count.is_some()).map(|unit| unit.number).collect(),
            name: name.or(booking.holder.guest()).filter(|_| self.shows_names()).map(str::to_owned),
            booking: self.may_see(booking).then(|| booking.clone()),
            mark,
        }
    }
}

/// The bookings that hold any of the room during the window, in order.
pub(super) fn holders(timetable: &Timetable, room: &Room, window: Interval) -> Holders {
    let mut seen = HashSet::new();
    let mut holders = Vec::new();
    for (place, (unit, _)) in room.units.iter().enumerate() {
        for claim in timetable.claims(unit, window) {
            let mark = Mark { start: claim.interval.start(), unit: place };
            holders.extend(claim.booking.filter(|id| seen.insert(*id)).map(|id| (mark, id)));
        }
    }
    holders.sort_unstable();
    holders
}
