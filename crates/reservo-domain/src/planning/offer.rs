//! What searches and alternatives share. Free time only proposes a start, which is then decided like any booking.

use crate::planning::admission::Wish;
use crate::planning::planner::Planner;
use crate::{Error, Interval, Moment, Money, Result, Room};

/// Something that the caller could have as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The room's id.
    pub room: String,
    /// When.
    pub interval: Interval,
    /// What it would cost.
    pub total: Money,
    /// What it would take from the allowance.
    pub included_minutes: u32,
    /// It is a new place for the booking that was to be changed, and not a further booking.
    pub is_move: bool,
}

/// When one room is free, unit by unit.
pub(crate) struct Openings {
    by_unit: Vec<Vec<Interval>>,
    needed: usize,
}

impl Openings {
    pub(crate) fn new(planner: &Planner, room: &Room, quantity: u32, allowed: &[Interval]) -> Self {
        Self { by_unit: planner.free_by_unit(room, allowed), needed: room.units_needed(quantity) }
    }

    /// The runs of starts from which enough units stay free for so long.
    pub(crate) fn starts(&self, minutes: u32) -> Vec<Interval> {
        let past_last_start = |free: &Interval| Moment::from_seconds(free.end().minus(minutes).seconds() + 1);
        let by_unit =
            self.by_unit.iter().flatten().filter_map(|free| Interval::new(free.start(), past_last_start(free)));
        let enough = Interval::coverage(by_unit).into_iter().filter(|(_, units)| *units as usize >= self.needed);
        Interval::merge(enough.map(|(run, _)| run).collect())
    }

    pub(crate) fn free_until(&self, start: Moment) -> Moment {
        let mut ends: Vec<_> =
            self.by_unit.iter().flatten().filter(|it| it.contains(start)).map(|it| it.end()).collect();
        ends.sort_unstable();
        ends.into_iter().nth_back(self.needed - 1).unwrap_or(start)
    }
}

impl Planner<'_> {
    /// The inner error is why the wish is not allowed.
    pub(crate) fn offer(&mut self, wish: &Wish) -> Result<Result<Offer>> {
        let (interval, is_move) = (wish.interval, wish.replacing.is_some());
        let outcome = match self.decide(wish) {
            Err(Error::AmountTooLarge) => Err(Error::AmountTooLarge),
            decided => decided?,
        };
        Ok(outcome.map(|placement| Offer {
            room: wish.room.id.clone(),
            interval,
            total: placement.price.total,
            included_minutes: placement.price.included_minutes,
            is_move,
        }))
    }
}
