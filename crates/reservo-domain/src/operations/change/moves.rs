//! Decides the occurrences of a change together, as each may take or free another's place.

use std::collections::BTreeMap;

use crate::operations::{Desk, request};
use crate::planning::admission::{Placement, Replacing, Wish};
use crate::planning::planner::Planner;
use crate::{Booking, Error, Extra, Interval, Result, Room};

/// For so long after its end, a meeting that runs over can still be extended.
pub const OVERRUN_MINUTES: u32 = 30;

/// One occurrence as it is, and as it should be but for its units and price.
pub(super) struct Move<'a> {
    pub before: Booking,
    pub after: Booking,
    room: &'a Room,
    extras: Vec<&'a Extra>,
}

/// For each move, by its place in the list.
type Outcomes = (BTreeMap<usize, Placement>, BTreeMap<usize, Error>);

impl<'a> Move<'a> {
    pub(super) fn wish(&'a self, party: &'a request::Party<'a>, overriding: bool) -> Wish<'a> {
        let Booking { kind, interval, quantity, attendees, .. } = self.after;
        let replacing = Some(Replacing { old: &self.before, other_extras: self.before.extras != self.after.extras });
        Wish {
            quantity,
            attendees,
            extras: &self.extras,
            overriding,
            replacing,
            ..Wish::new(kind, self.room, interval, party)
        }
    }
}

impl<'a> Desk<'a> {
    pub(super) fn prepare(&self, before: Booking, after: Booking, overriding: bool) -> Result<Move<'a>> {
        let only_runs_over = self.now <= before.interval.end().plus(OVERRUN_MINUTES)
            && after.interval.start() == before.interval.start()
            && after.interval.end() > before.interval.end()
            && after == Booking { interval: after.interval, ..before.clone() };
        if before.has_ended(self.now) && !only_runs_over {
            return Err(self.booking_over(&before));
        }
        if !overriding {
            self.check_clock(&before)?;
        }
        let room = self.venue.room(&after.room)?;
        request::quantity(room, Some(after.quantity))?;
        // An old extra that today's rules cannot price stays paid for, as long as the booking is not priced afresh.
        let stays = (&after.room, after.interval.start()) == (&before.room, before.interval.start());
        let is_same_size = (after.interval, after.attendees) == (before.interval, before.attendees);
        let keeps_price = stays && (before.is_locked(self.now) || is_same_size);
        let is_dropped =
            |id: &String| before.extras.contains(id) && self.extras(std::slice::from_ref(id), after.attendees).is_err();
        let ids: Vec<_> = after.extras.iter().filter(|id| !(keeps_price && is_dropped(id))).cloned().collect();
        let extras = self.extras(&ids, after.attendees)?;
        Ok(Move { before, after, room, extras })
    }

    /// Decides the moves together. A skipped one stays in the others' way, so they are decided again until none fails.
    pub(super) fn decide_moves(&self, wishes: &[Wish], skip_unavailable: bool) -> Result<Outcomes> {
        wishes.iter().try_for_each(|wish| wish.check_size(wishes.len() > 1))?;
        let Some(window) = wishes.iter().map(|wish| wish.interval).reduce(Interval::spanning) else {
            return Ok(Outcomes::default());
        };
        let stored = Planner::new(self, wishes.iter().map(|wish| wish.room), window)?;
        let (mut failures, mut round) = (BTreeMap::new(), 0);
        loop {
            let (mut planner, mut placements) = (stored.clone(), BTreeMap::new());
            let mut moving: Vec<_> =
                wishes.iter().enumerate().filter(|(index, _)| !failures.contains_key(index)).collect();
            // When each skipped one blocks the one before it, going backwards finds them all in one round.
            let is_backwards = round > 0 && round % 2 == 0;
            if is_backwards {
                moving.reverse();
            }
            // Those that give time up go first, so that the others can have it.
            moving.sort_by_key(|(_, wish)| wish.needs_no_new_time().is_none());
            for (_, wish) in moving.iter().filter(|(_, wish)| wish.needs_no_new_time().is_none()) {
                planner.release(wish)?;
            }
            for &(index, wish) in &moving {
                match planner.decide(wish)? {
                    Ok(placement) => {
                        planner.take(wish, &placement, wish.old().map(|old| old.id))?;
                        placements.insert(index, placement);
                    }
                    Err(error) => {
                        failures.insert(index, error);
                        if skip_unavailable {
                            planner.put_back(wish)?;
                        }
                    }
                }
            }
            if (placements.len() == moving.len() && !is_backwards) || !skip_unavailable {
                return Ok((placements, failures));
            }
            round += 1;
        }
    }
}
