//! The times that a schedule shows as open and free. Members see what they could book. Staff, who book for anyone, see
//! the room's own hours.

use crate::operations::Desk;
use crate::planning::Timetable;
use crate::venue::LONGEST_SESSION_MINUTES;
use crate::{Customer, Interval, Member, Notice, Room};

/// The window, with the whole of each of the rooms' sessions that reaches into it.
pub(super) fn with_whole_sessions(rooms: &[&Room], window: Interval) -> Interval {
    let reach = if rooms.iter().all(|room| room.sessions.is_empty()) { 0 } else { LONGEST_SESSION_MINUTES };
    window.widened(reach, reach)
}

impl Desk<'_> {
    fn plain_member(&self) -> Option<&Member> {
        self.actor.member().filter(|_| !self.is_staff())
    }

    pub(super) fn open_to_caller(&self, room: &Room, window: Interval) -> Vec<Interval> {
        match self.plain_member() {
            Some(member) => self.scene().open_to(Customer::Member(member), room, window),
            None => self.venue.open_within(room, window),
        }
    }

    /// The parts of the window's open times that could be booked, each with how many of the room are free.
    pub(super) fn free(
        &self,
        timetable: &Timetable,
        room: &Room,
        open: &[Interval],
        window: Interval,
    ) -> Vec<(Interval, u32)> {
        let earliest = match (room.notice, self.plain_member()) {
            (Some(Notice::WorkingDays(_)), Some(_)) => self.venue.earliest_start(room, self.now),
            _ => self.current_slot(),
        };
        let on_grid = |free: Interval| {
            Interval::new(self.venue.slot_from(free.start()).max(earliest), self.venue.slot_at(free.end()))
        };
        let pieces = match self.venue.sessions(room, window) {
            None => {
                Interval::coverage(timetable.free_by_unit(&room.units, open).into_iter().flatten().filter_map(on_grid))
            }
            Some(sessions) => {
                let open = self.open_to_caller(room, with_whole_sessions(&[room], window));
                let free = timetable.free_by_unit(&room.units, &open).into_iter().flatten().filter_map(on_grid);
                let whole = free.flat_map(|free| Interval::merge(sessions.inside(free).collect()));
                Interval::coverage(whole.filter_map(|time| time.intersect(window)))
            }
        };
        let whole_rooms = |(piece, units): (Interval, u32)| (piece, units / room.units_needed(1) as u32);
        pieces.into_iter().map(whole_rooms).filter(|(_, rooms)| *rooms > 0).collect()
    }
}
