//! What searches and alternatives share. Free time only proposes a start, which is then decided like any booking.

use super::{Draft, Timetable};
use crate::{Interval, Moment, Room};

/// When one room is free, unit by unit.
pub(super) struct Openings {
    by_unit: Vec<Vec<Interval>>,
    needed: usize,
}

impl Openings {
    pub(super) fn new(timetable: &Timetable, room: &Room, quantity: u32, allowed: &[Interval]) -> Self {
        Self { by_unit: timetable.free_by_unit(&room.units, allowed), needed: room.units_needed(quantity) }
    }

    /// The same for the units that would do for the draft.
    pub(super) fn for_draft(timetable: &Timetable, draft: &Draft, allowed: &[Interval]) -> Self {
        Self { by_unit: timetable.free_by_unit(draft.possible_units(), allowed), needed: draft.units_needed() }
    }

    /// The runs of starts from which enough units stay free for so long.
    pub(super) fn starts(&self, minutes: u32) -> Vec<Interval> {
        let past_last_start = |free: &Interval| Moment::from_seconds(free.end().minus(minutes).seconds() + 1);
        let by_unit =
            self.by_unit.iter().flatten().filter_map(|free| Interval::new(free.start(), past_last_start(free)));
        let enough = Interval::coverage(by_unit).into_iter().filter(|(_, units)| *units as usize >= self.needed);
        Interval::merge(enough.map(|(run, _)| run).collect())
    }

    pub(super) fn free_until(&self, start: Moment) -> Moment {
        let mut ends: Vec<_> =
            self.by_unit.iter().flatten().filter(|it| it.contains(start)).map(|it| it.end()).collect();
        ends.sort_unstable();
        ends.into_iter().nth_back(self.needed - 1).unwrap_or(start)
    }
}
