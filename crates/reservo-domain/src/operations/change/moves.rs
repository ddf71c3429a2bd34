//! Decides the dates of a change together, as each may take or free another's place.

use std::collections::{BTreeMap, BTreeSet};

use super::ChangeRequest;
use crate::operations::{Desk, Update, request};
use crate::planning::{Draft, Placement, Planner, Rates};
use crate::{Booking, Customer, Interval, Member, MemberId, Result, Room};

/// For so long after its end, a meeting that runs over can still be extended.
pub const OVERRUN_MINUTES: u32 = 30;

/// One booking as it is, and as it should be but for its units, its company and its price.
pub(super) struct Move<'a> {
    pub before: &'a Booking,
    pub after: Booking,
    room: &'a Room,
    /// The number of the one unit that it must have.
    unit: Option<u32>,
}

pub(super) type Holders = BTreeMap<MemberId, Member>;

impl Move<'_> {
    pub(super) fn keeps_its_units(&self) -> bool {
        let Self { before, after, .. } = self;
        after.room == before.room
            && after.interval == before.interval
            && after.quantity == before.quantity
            && self.unit.is_none()
    }

    pub(super) fn draft<'d>(&'d self, holders: &'d Holders, request: &ChangeRequest) -> Draft<'d> {
        let Booking { kind, interval, quantity, attendees, ref holder, ref extras, .. } = self.after;
        let member = holder.member_id().and_then(|id| holders.get(&id));
        let customer = member.map_or(Customer::Guest(holder.guest()), Customer::Member);
        Draft {
            quantity,
            unit: self.unit,
            attendees,
            extras,
            rates: match request.price {
                Update::Keep => Rates::Own,
                Update::Clear => Rates::Unset,
                Update::Set(total) => Rates::Set(total),
            },
            overriding: request.overriding,
            replacing: Some(self.before),
            ..Draft::new(kind, self.room, interval, customer)
        }
    }
}

impl Desk<'_> {
    pub(super) fn prepare<'m>(
        &'m self,
        before: &'m Booking,
        after: Booking,
        request: &ChangeRequest,
    ) -> Result<Move<'m>> {
        let only_runs_over = self.now <= before.interval.end().plus(OVERRUN_MINUTES)
            && after.interval.start() == before.interval.start()
            && after.interval.end() > before.interval.end()
            && after == Booking { interval: after.interval, offsets: after.offsets, ..before.clone() };
        if before.has_ended(self.now) && !only_runs_over {
            return Err(self.booking_over(before));
        }
        if !request.overriding {
            self.check_clock(before)?;
        }
        let room = self.venue.room(&after.room)?;
        request::quantity(room, Some(after.quantity))?;
        // An extra that the venue has dropped since stays as it was ordered.
        let offered: Vec<_> = after.extras.iter().filter(|id| self.venue.extra(id).is_some()).cloned().collect();
        if after.extras != before.extras || after.attendees != before.attendees {
            self.extras(&offered, after.attendees)?;
        }
        let unit = room.pick_unit(request.unit, after.quantity)?.or_else(|| room.unit_blocked_by(before));
        Ok(Move { before, after, room, unit })
    }

    pub(super) fn holders_of(&self, moves: &[Move]) -> Result<Holders> {
        let ids: BTreeSet<_> = moves.iter().filter_map(|it| it.after.holder.member_id()).collect();
        Ok(self.ledger().members_by_id(&Vec::from_iter(ids))?.into_iter().map(|member| (member.id, member)).collect())
    }

    /// A planner for the rooms and times of these drafts, unless there are none.
    pub(super) fn planner_for<'d>(&'d self, drafts: &[Draft<'d>]) -> Result<Option<Planner<'d>>> {
        let window = drafts.iter().map(|draft| draft.interval).reduce(Interval::spanning);
        // A draft that needs no more than its booking has is not checked for clashes.
        let needing_more = drafts.iter().filter(|draft| draft.needs_no_more().is_none());
        let rooms: BTreeMap<_, _> = needing_more.map(|draft| (&draft.room.id, draft.room)).collect();
        window.map(|window| Planner::new(self.scene(), rooms.into_values(), window, Customer::Guest(None))).transpose()
    }

    /// For each draft, its placement or its refusal. A skipped one stays in the others' way, so they are decided again
    /// until none fails.
    pub(super) fn decide_moves(&self, drafts: &[Draft], skip_unavailable: bool) -> Result<Vec<Result<Placement>>> {
        let Some(mut stored) = self.planner_for(drafts)? else { return Ok(Vec::new()) };
        stored.check_work(drafts.iter().map(|draft| draft.interval), 0)?;
        drafts.iter().try_for_each(|draft| stored.meet(draft.customer))?;
        let mut outcomes: BTreeMap<usize, Result<Placement>> = BTreeMap::new();
        for round in 0.. {
            let mut planner = stored.clone();
            let mut moving: Vec<_> =
                drafts.iter().enumerate().filter(|(index, _)| outcomes.get(index).is_none_or(Result::is_ok)).collect();
            // When each skipped one blocks the one before it, going backwards finds them all in one round.
            let is_backwards = round > 0 && round % 2 == 0;
            if is_backwards {
                moving.reverse();
            }
            // Those that give time up go first, so that the others can have it.
            moving.sort_by_key(|(_, draft)| draft.needs_no_more().is_none());
            moving.iter().for_each(|(_, draft)| planner.release(draft));
            let mut is_settled = !is_backwards;
            for (index, draft) in moving {
                let outcome = planner.decide(draft);
                match &outcome {
                    Ok(placement) => planner.take(draft, placement, draft.replacing.map(|old| old.id)),
                    Err(_) if skip_unavailable => {
                        planner.put_back(draft);
                        is_settled = false;
                    }
                    Err(_) => {}
                }
                outcomes.insert(index, outcome);
            }
            if is_settled {
                break;
            }
        }
        Ok(outcomes.into_values().collect())
    }
}
