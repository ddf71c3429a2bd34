use std::collections::{BTreeMap, BTreeSet};

use super::Desk;
use crate::planning::Timetable;
use crate::{Booking, BookingId, Interval, Kind, MemberId, Moment, Result, Room};

/// One room during a window.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomSchedule<'a> {
    /// The room that it is about.
    pub room: &'a Room,
    /// When it is open.
    pub open: Vec<Interval>,
    /// When it could still be booked, buffers counted, with how many of it are free then.
    pub free: Vec<(Interval, u32)>,
    /// What holds it, by start. A booking of a part holds the joined room, and the other way round.
    pub busy: Vec<Busy>,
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
        let timetable = Timetable::read(&self.scene(), rooms.iter().copied(), window)?;
        let holders = |room: &Room| -> BTreeSet<BookingId> {
            timetable.claims_on(room, window).filter_map(|it| it.booking).collect()
        };
        let ids: BTreeSet<_> = rooms.iter().flat_map(|room| holders(room)).collect();
        let bookings = self.ledger().bookings_by_id(&Vec::from_iter(ids))?;
        let names = self.names_of(&bookings)?;
        let bookings: BTreeMap<_, _> = bookings.iter().map(|booking| (booking.id, booking)).collect();

        let schedule = |room: &&'r Room| {
            let open = self.venue.open_within(room, window);
            let mut busy: Vec<_> =
                holders(room).iter().filter_map(|id| bookings.get(id)).map(|it| self.busy(room, it, &names)).collect();
            busy.sort_by_key(|busy| busy.interval);
            RoomSchedule { room, free: self.free(&timetable, room, &open), open, busy }
        };
        Ok(rooms.iter().map(schedule).collect())
    }

    fn free(&self, timetable: &Timetable, room: &Room, open: &[Interval]) -> Vec<(Interval, u32)> {
        let on_grid = |free: Interval| {
            Interval::new(self.venue.slot_from(free.start()).max(self.current_slot()), self.venue.slot_at(free.end()))
        };
        let pieces = Interval::coverage(timetable.free_by_unit(room, open).into_iter().flatten().filter_map(on_grid));
        let whole_rooms = |(piece, units): (Interval, u32)| (piece, units / room.units_needed(1) as u32);
        pieces.into_iter().map(whole_rooms).filter(|(_, rooms)| *rooms > 0).collect()
    }

    fn shows_names(&self) -> bool {
        self.is_staff() || self.venue.shows_names()
    }

    fn names_of(&self, bookings: &[Booking]) -> Result<BTreeMap<MemberId, String>> {
        let ids = bookings.iter().filter(|_| self.shows_names()).filter_map(|booking| booking.holder.member_id());
        let members = self.ledger().members_by_id(&Vec::from_iter(BTreeSet::from_iter(ids)))?;
        Ok(members.into_iter().filter_map(|member| Some((member.id, member.name?))).collect())
    }

    fn busy(&self, room: &Room, booking: &Booking, names: &BTreeMap<MemberId, String>) -> Busy {
        let name = booking.holder.member_id().and_then(|id| names.get(&id)).map(String::as_str);
        Busy {
            interval: booking.interval,
            kind: booking.kind,
            units: booking.units.iter().filter(|_| room.count.is_some()).map(|unit| unit.number).collect(),
            name: name.or(booking.holder.guest()).filter(|_| self.shows_names()).map(str::to_owned),
            booking: self.may_see(booking).then(|| booking.clone()),
        }
    }
}
