//! Among many moves, one that is refused stays where another wanted to go, which then stays too.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::{Draft, Planner};
use crate::{Booking, Error};

impl Planner<'_> {
    /// The moves that cannot have their place, by their index. It follows each refusal to the moves that it touches,
    /// so a long chain costs no more than its length. It counts no minutes, and so is only for moves with `override`.
    pub(crate) fn refused_moves(mut self, drafts: &[Draft]) -> BTreeMap<usize, Error> {
        drafts.iter().for_each(|draft| self.release(draft));
        let mut refused = BTreeMap::new();
        let mut moved = HashMap::new();
        // Those that give time up go first, so that the others can have it.
        let mut order = Vec::from_iter(drafts.iter().enumerate());
        order.sort_by_key(|(_, draft)| draft.needs_no_more().is_none());
        let mut queue = VecDeque::from(order);
        while let Some((index, draft)) = queue.pop_front() {
            let Some(old) = draft.replacing else { continue };
            match self.admit(draft) {
                Ok(units) => {
                    self.timetable.occupy(draft.room, &units, Some(old.id), draft.kind, draft.interval);
                    moved.insert(old.id, (index, Booking { units, interval: draft.interval, ..old.clone() }));
                }
                Err(refusal) => {
                    refused.insert(index, refusal);
                    let room = self.scene.venue.room_by_id(&old.room).unwrap_or(draft.room);
                    let units = room.units_among(&old.units);
                    let in_its_place = units.flat_map(|unit| self.timetable.obstacles(unit, old.kind, old.interval));
                    let displaced: Vec<_> =
                        in_its_place.filter_map(|(claim, _)| moved.remove(&claim.booking?)).collect();
                    for (other, booking) in displaced {
                        self.timetable.vacate(&booking);
                        queue.push_back((other, &drafts[other]));
                    }
                    self.put_back(draft);
                }
            }
        }
        refused
    }
}
