//! Finds the earliest times that could be booked.

use super::openings::Openings;
use super::{Draft, Planner, Scene, Timetable};
use crate::time::{add_days, week_of};
use crate::{Customer, Error, Interval, Kind, LedgerError, Moment, Money, Offer, Room, Terms, Weekly};

/// A search first looks this far, and then six times as far each time that it has found too little.
const FIRST_LOOK_MINUTES: u32 = 4 * 60;

/// The answer to a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The earliest booking in each free stretch, with the latest end that the stretch allows.
    /// They are ordered by start, total, capacity and the venue's order.
    pub options: Vec<(Offer, Moment)>,
    /// How many rooms have the size and the amenities.
    pub fitting_rooms: usize,
    /// Why free time was passed over, if any was.
    pub obstacle: Option<Error>,
    /// The terms that the first option would be booked with.
    pub terms: Terms,
}

pub(crate) struct Search<'a> {
    pub scene: Scene<'a>,
    pub rooms: Vec<&'a Room>,
    pub hours: Option<Weekly>,
    pub customer: Customer<'a>,
    pub minutes: u32,
    pub quantity: u32,
    pub attendees: Option<u32>,
    pub limit: usize,
}

impl Search<'_> {
    pub(crate) fn run(&self, window: Interval) -> Result<Found, LedgerError> {
        let mut look_minutes = FIRST_LOOK_MINUTES;
        loop {
            let near =
                Interval::new(window.start(), window.start().plus(look_minutes + self.minutes).min(window.end()));
            let near = near.unwrap_or(window);
            let mut found = self.within(near)?;
            if near == window {
                return Ok(found);
            }
            if found.options.len() == self.limit {
                let edge = self.scene.venue.slot_at(near.end());
                for (offer, free_until) in found.options.iter_mut().filter(|(_, free_until)| *free_until >= edge) {
                    *free_until = self.free_until(offer, window.end())?;
                }
                return Ok(found);
            }
            look_minutes *= 6;
        }
    }

    /// Follows an option's stretch past the part of the window that was searched.
    fn free_until(&self, offer: &Offer, limit: Moment) -> Result<Moment, LedgerError> {
        let start = offer.interval.start();
        let (Some(room), Some(rest)) = (self.scene.venue.room_by_id(&offer.room), Interval::new(start, limit)) else {
            return Ok(offer.interval.end());
        };
        let timetable = Timetable::read(&self.scene, [room], rest)?;
        let openings = Openings::new(&timetable, room, self.quantity, &self.allowed(room, rest));
        Ok(self.scene.venue.slot_at(openings.free_until(start)))
    }

    fn allowed(&self, room: &Room, window: Interval) -> Vec<Interval> {
        let venue = self.scene.venue;
        let open = venue.open_within(room, window);
        match &self.hours {
            Some(hours) => open.into_iter().flat_map(|open| hours.by_day(venue.zone(), open)).collect(),
            None => open,
        }
    }

    fn within(&self, window: Interval) -> Result<Found, LedgerError> {
        let rooms = self.rooms.iter().map(|room| (*room, self.allowed(room, window)));
        let rooms: Vec<_> =
            rooms.filter(|(_, allowed)| allowed.iter().any(|it| it.minutes() >= self.minutes)).collect();
        let planner = Planner::new(self.scene, rooms.iter().map(|(room, _)| *room), window, self.customer)?;
        let mut found = Found { fitting_rooms: self.rooms.len(), ..Found::default() };
        let mut best: Vec<((Moment, Money, u32), Offer, Moment)> = Vec::new();
        for (room, allowed) in &rooms {
            let openings = Openings::new(&planner.timetable, room, self.quantity, allowed);
            for run in openings.starts(self.minutes) {
                if best.get(self.limit - 1).is_some_and(|(last, ..)| last.0 < run.start()) {
                    break;
                }
                match self.earliest_offer(&planner, room, run, window.end()) {
                    Ok(offer) => {
                        let rank = (offer.interval.start(), offer.total, room.capacity);
                        let free_until = self.scene.venue.slot_at(openings.free_until(rank.0));
                        best.insert(best.partition_point(|(other, ..)| *other <= rank), (rank, offer, free_until));
                        best.truncate(self.limit);
                    }
                    Err(obstacle) => found.obstacle = found.obstacle.or(obstacle),
                }
            }
        }
        let first_start = best.first().map_or(window.start(), |(rank, ..)| rank.0);
        found.terms = self.scene.tier_for(self.customer, first_start).terms.clone();
        found.options = best.into_iter().map(|(_, offer, free_until)| (offer, free_until)).collect();
        Ok(found)
    }

    /// The first of these starts that is allowed, or else what refused the last one that was tried.
    fn earliest_offer(
        &self,
        planner: &Planner,
        room: &Room,
        starts: Interval,
        limit: Moment,
    ) -> Result<Offer, Option<Error>> {
        let venue = self.scene.venue;
        let mut obstacle = None;
        let mut start = venue.slot_from(starts.start());
        while start < starts.end() {
            // A whole day of 25 hours may reach past the window, where the planner knows nothing.
            let end = Some(venue.zone().end_after(start, self.minutes)).filter(|end| *end <= limit);
            let Some(interval) = end.and_then(|end| Interval::new(start, end)) else { break };
            let plain = Draft::new(Kind::Booking, room, interval, self.customer);
            let refusal = match planner.offer(&Draft { quantity: self.quantity, attendees: self.attendees, ..plain }) {
                Ok(offer) => return Ok(offer),
                Err(refusal) => obstacle.insert(refusal),
            };
            let Some(next) = self.next_chance(refusal, start) else { break };
            start = venue.slot_from(next);
        }
        Err(obstacle)
    }

    /// The first later start at which this refusal might not apply.
    fn next_chance(&self, refusal: &Error, start: Moment) -> Option<Moment> {
        let zone = self.scene.venue.zone();
        let next_plan = || Some(self.customer.member()?.plans.after(start).next()?.since);
        match refusal {
            Error::TooSoon { earliest, .. } => Some(earliest.moment),
            Error::QuotaExceeded { .. } => {
                let next_week = zone.start_of(add_days(*week_of(zone.date(start)).end(), 1));
                Some(next_plan().map_or(next_week, |since| since.min(next_week)))
            }
            Error::Inactive { .. } | Error::TierNotAllowed { .. } | Error::TooFarAhead { .. } => next_plan(),
            // Where the clocks change by less than a slot, the grid shifts.
            Error::OffGrid { .. } => Some(start.plus(1)),
            _ => None,
        }
    }
}
