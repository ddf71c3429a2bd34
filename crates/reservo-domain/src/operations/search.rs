//! Finds the earliest times that could be booked.

use super::request::{self, Party};
use super::{Desk, Period, Whom};
use crate::planning::admission::{MAX_BLOCK_MINUTES, Wish};
use crate::planning::offer::{Offer, Openings};
use crate::planning::planner::Planner;
use crate::time::DailyHours;
use crate::{Error, Interval, Kind, Moment, Money, Result, Room, Terms, Weekly};

/// A search first looks this far, and then six times as far each time that it has found too little.
const FIRST_LOOK_MINUTES: u32 = 4 * 60;

/// What to look for.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchRequest<'a> {
    /// How long.
    pub duration_minutes: u32,
    /// From when. The default is now.
    pub from: Option<Moment>,
    /// Until when. The default is 14 days on, and the most is 366.
    pub to: Option<Moment>,
    /// Only in these hours of each day, such as `08:00-12:00`.
    pub hours: Option<&'a str>,
    /// For how many people.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// What the room must have.
    pub amenities: &'a [String],
    /// Only this room.
    pub room: Option<&'a str>,
    /// At most so many options. The default is 5.
    pub limit: Option<u32>,
    /// The member whom staff search for.
    pub member: Option<&'a str>,
}

/// The answer to a search.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The earliest booking in each free stretch, with the latest end that the stretch allows.
    /// They are ordered by start, total, capacity and the venue's order.
    pub options: Vec<(Offer, Moment)>,
    /// How many rooms have the size and the amenities.
    pub fitting_rooms: usize,
    /// Why free time was passed over, if any was.
    pub obstacle: Option<Error>,
    /// The terms that each option would be booked with.
    pub terms: Terms,
}

struct Search<'a> {
    rooms: Vec<&'a Room>,
    hours: Option<Weekly>,
    party: Party<'a>,
    minutes: u32,
    quantity: u32,
    attendees: Option<u32>,
    limit: usize,
}

impl<'a> Desk<'a> {
    /// The rooms that hold so many people and have these amenities, in the venue's order.
    pub fn fitting_rooms(&self, attendees: Option<u32>, amenities: &[String]) -> Result<Vec<&'a Room>> {
        let attendees = request::attendees(attendees)?.unwrap_or(0);
        if amenities.len() > 50 {
            return Err(Error::argument("amenities", "may have at most 50 entries"));
        }
        Ok(self
            .venue
            .rooms()
            .iter()
            .filter(|room| room.capacity >= attendees && room.has_amenities(amenities))
            .collect())
    }

    /// For each stretch in which a fitting room is open and free, the earliest booking that the caller could make.
    pub fn find(&self, request: &SearchRequest) -> Result<Found> {
        let search = self.search(request)?;
        let from = request.from.unwrap_or_else(|| self.current_slot());
        let to = request.to.unwrap_or_else(|| self.venue.zone().days_later(from, 14));
        self.window(from, to, Some(366))?;
        let Some(window) = Interval::new(from.max(self.current_slot()), to) else {
            return Err(Error::InThePast { given: self.local(to), earliest: self.local(self.current_slot()) });
        };
        let mut look_minutes = FIRST_LOOK_MINUTES;
        loop {
            let near = Period::lasting(window.start(), look_minutes + search.minutes).interval()?;
            let near = near.intersect(window).unwrap_or(window);
            let mut found = self.find_within(&search, near)?;
            if near == window {
                return Ok(found);
            }
            if found.options.len() == search.limit {
                for (offer, free_until) in found.options.iter_mut().filter(|it| it.1 >= self.venue.slot_at(near.end()))
                {
                    let (room, start) = (self.venue.room(&offer.room)?, offer.interval.start());
                    let rest = Interval::new(start, window.end()).unwrap_or(window);
                    let planner = Planner::new(self, [room], rest)?;
                    let openings = Openings::new(&planner, room, search.quantity, &self.allowed(&search, room, rest));
                    *free_until = self.venue.slot_at(openings.free_until(start));
                }
                return Ok(found);
            }
            look_minutes *= 6;
        }
    }

    fn search(&self, request: &SearchRequest) -> Result<Search<'a>> {
        let party = self.party(Whom { member: request.member, guest: None })?;
        let (minutes, slot_minutes) = (request.duration_minutes, self.venue.slot_minutes());
        request::positive("duration_minutes", Some(minutes))?;
        if minutes % slot_minutes != 0 {
            return Err(Error::OffGrid { slot_minutes });
        }
        if minutes > MAX_BLOCK_MINUTES {
            return Err(Error::TooLong { minutes, max_minutes: crate::venue::MAX_BOOKING_MINUTES });
        }
        let attendees = request::attendees(request.attendees)?;
        let quantity = request::positive("quantity", request.quantity)?.unwrap_or(1);
        let mut rooms = self.fitting_rooms(attendees.map(|heads| heads.div_ceil(quantity)), request.amenities)?;
        let only = request.room.map(|room| self.venue.room(room)).transpose()?;
        rooms.retain(|room| quantity <= room.count.unwrap_or(1) && only.is_none_or(|only| only.id == room.id));
        let hours = request.hours.map(|hours| {
            DailyHours::parse(hours).ok_or_else(|| Error::argument("hours", format!("must be {}", DailyHours::FORM)))
        });
        let hours = hours.transpose()?.map(|hours| Weekly::every_day(&hours));
        let limit = request::limit(request.limit, 5)? as usize;
        Ok(Search { rooms, hours, party, minutes, quantity, attendees, limit })
    }

    fn allowed(&self, search: &Search, room: &Room, window: Interval) -> Vec<Interval> {
        let open = self.venue.open_within(room, window);
        match &search.hours {
            Some(hours) => open.into_iter().flat_map(|open| hours.by_day(self.venue.zone(), open)).collect(),
            None => open,
        }
    }

    fn find_within(&self, search: &Search, window: Interval) -> Result<Found> {
        let rooms = search.rooms.iter().map(|room| (*room, self.allowed(search, room, window)));
        let rooms: Vec<_> =
            rooms.filter(|(_, allowed)| allowed.iter().any(|it| it.minutes() >= search.minutes)).collect();
        let mut planner = Planner::new(self, rooms.iter().map(|(room, _)| *room), window)?;
        let mut found =
            Found { fitting_rooms: search.rooms.len(), terms: search.party.tier.terms.clone(), ..Found::default() };
        let mut best: Vec<((Moment, Money, u32), Offer, Moment)> = Vec::new();
        for (room, allowed) in &rooms {
            let openings = Openings::new(&planner, room, search.quantity, allowed);
            for run in openings.starts(search.minutes) {
                if best.get(search.limit - 1).is_some_and(|(last, ..)| last.0 < run.start()) {
                    break;
                }
                let wish = Wish::new(Kind::Booking, room, run, &search.party);
                let wish = Wish { quantity: search.quantity, attendees: search.attendees, ..wish };
                match planner.earliest_offer(&wish, run, search.minutes)? {
                    Ok(offer) => {
                        let rank = (offer.interval.start(), offer.total, room.capacity);
                        let free_until = self.venue.slot_at(openings.free_until(rank.0));
                        best.insert(best.partition_point(|(other, ..)| *other <= rank), (rank, offer, free_until));
                        best.truncate(search.limit);
                    }
                    Err(obstacle) => found.obstacle = found.obstacle.or(obstacle),
                }
            }
        }
        found.options = best.into_iter().map(|(_, offer, free_until)| (offer, free_until)).collect();
        Ok(found)
    }
}

impl Planner<'_> {
    /// The first start of the run that is allowed, or else what refused the last one that was tried.
    fn earliest_offer(
        &mut self,
        wish: &Wish,
        run: Interval,
        minutes: u32,
    ) -> Result<std::result::Result<Offer, Option<Error>>> {
        let (venue, mut obstacle) = (self.desk.venue, None);
        let mut start = venue.slot_from(run.start());
        while start < run.end() {
            let refusal = match self.offer(&Wish { interval: Period::lasting(start, minutes).interval()?, ..*wish })? {
                Ok(offer) => return Ok(Ok(offer)),
                Err(refusal) => obstacle.insert(refusal),
            };
            start = venue.slot_from(match refusal {
                Error::TooSoon { earliest, .. } => earliest.moment,
                Error::QuotaExceeded { .. } => venue.zone().week(venue.zone().date(start)).end(),
                // Where the clocks change by less than a slot, the grid shifts.
                Error::OffGrid { .. } => start.plus(1),
                _ => break,
            });
        }
        Ok(Err(obstacle))
    }
}
