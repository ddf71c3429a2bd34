//! Finds times that could be booked. Free time only proposes them: each is then decided like any booking.

use super::planner::Planner;
use super::request::{self, Party};
use super::rules::{MAX_BLOCK_MINUTES, Wish};
use super::{Desk, Period, Whom};
use crate::time::MINUTES_PER_DAY;
use crate::{DailyHours, Error, Interval, Kind, Moment, Money, Result, Room, Terms, Weekly};

const MAX_ALTERNATIVES: usize = 5;
/// How many alternatives are other rooms, if the same room has enough other times.
const OTHER_ROOMS: usize = 3;
const NEARBY_MINUTES: u32 = 7 * MINUTES_PER_DAY;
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

/// When one room is free, unit by unit.
struct Openings {
    by_unit: Vec<Vec<Interval>>,
    needed: usize,
}

impl Openings {
    fn new(planner: &Planner, room: &Room, quantity: u32, allowed: &[Interval]) -> Self {
        Self { by_unit: planner.free_by_unit(room, allowed), needed: room.units_needed(quantity) }
    }

    /// The runs of starts from which enough units stay free for so long.
    fn starts(&self, minutes: u32) -> Vec<Interval> {
        let past_last_start = |free: &Interval| Moment::from_seconds(free.end().minus(minutes).seconds() + 1);
        let by_unit =
            self.by_unit.iter().flatten().filter_map(|free| Interval::new(free.start(), past_last_start(free)));
        let enough = Interval::coverage(by_unit).into_iter().filter(|(_, units)| *units as usize >= self.needed);
        Interval::merge(enough.map(|(run, _)| run).collect())
    }

    fn free_until(&self, start: Moment) -> Moment {
        let mut ends: Vec<_> =
            self.by_unit.iter().flatten().filter(|it| it.contains(start)).map(|it| it.end()).collect();
        ends.sort_unstable();
        ends.into_iter().nth_back(self.needed - 1).unwrap_or(start)
    }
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

    /// Adds alternatives to a refusal that has them, and hides the bookings that the caller may not see.
    pub(super) fn explain(&self, mut refusal: Error, wish: &Wish) -> Result<Error> {
        if let Error::RoomTaken { conflicts, .. } = &mut refusal
            && !self.is_staff()
        {
            *conflicts =
                self.ledger.bookings_by_id(conflicts)?.iter().filter(|it| self.may_see(it)).map(|it| it.id).collect();
        }
        if let Error::RoomTaken { alternatives, .. } | Error::Closed { alternatives, .. } = &mut refusal
            && wish.kind == Kind::Booking
        {
            *alternatives = self.alternatives(&Wish { overriding: false, ..*wish })?;
        }
        Ok(refusal)
    }

    fn alternatives(&self, wish: &Wish) -> Result<Vec<Offer>> {
        // A locked booking cannot move, but its meeting can go on in another room.
        if let Some(old) = wish.stays().filter(|old| old.is_locked(self.now)) {
            let added = Interval::new(old.interval.end().max(self.current_slot()), wish.interval.end());
            let further = added.map(|interval| Wish { interval, extras: &[], replacing: None, ..*wish });
            return further.map_or(Ok(Vec::new()), |wish| self.other_rooms(&wish, MAX_ALTERNATIVES));
        }
        let other_times = self.other_times(wish)?;
        let mut offers = self.other_rooms(wish, OTHER_ROOMS.max(MAX_ALTERNATIVES - other_times.len()))?;
        offers.extend(other_times);
        offers.truncate(MAX_ALTERNATIVES);
        Ok(offers)
    }

    /// The rooms most like the wished one, at the wished time.
    fn other_rooms(&self, wish: &Wish, wanted: usize) -> Result<Vec<Offer>> {
        let fits = |room: &&Room| {
            room.id != wish.room.id
                && wish.quantity <= room.count.unwrap_or(1)
                && wish.attendees.unwrap_or(0) <= room.capacity * wish.quantity
        };
        let mut rooms: Vec<&Room> = self.venue.rooms().iter().filter(fits).collect();
        rooms.sort_by_key(|room| (room.capacity < wish.room.capacity, room.capacity.abs_diff(wish.room.capacity)));
        let mut offers = Vec::new();
        for some in rooms.chunks(MAX_ALTERNATIVES) {
            let open: Vec<&Room> =
                some.iter().copied().filter(|room| self.venue.is_open(room, wish.interval)).collect();
            let mut planner = Planner::new(self, open.iter().copied(), wish.interval)?;
            for room in open {
                offers.extend(planner.offer(&Wish { room, ..*wish })?.ok());
                if offers.len() == wanted {
                    return Ok(offers);
                }
            }
        }
        Ok(offers)
    }

    /// The wished room at the nearest times.
    fn other_times(&self, wish: &Wish) -> Result<Vec<Offer>> {
        let (window, wanted) = (wish.interval.widened(NEARBY_MINUTES, NEARBY_MINUTES), wish.interval.start());
        let mut planner = Planner::new(self, [wish.room], window)?;
        wish.old().inspect(|old| planner.vacate(old));
        let openings = Openings::new(&planner, wish.room, wish.quantity, &self.venue.open_within(wish.room, window));
        let nearest_in = |run: Interval| {
            let first = self.venue.slot_from(run.start().max(planner.earliest_start(wish.room)));
            let last = self.venue.slot_at(Moment::from_seconds(run.end().seconds() - 1));
            (first <= last).then(|| wanted.clamp(first, last))
        };
        let mut starts: Vec<Moment> =
            openings.starts(wish.interval.minutes()).into_iter().filter_map(nearest_in).collect();
        starts.sort_by_key(|start| start.seconds().abs_diff(wanted.seconds()));
        let mut offers = Vec::new();
        for start in starts {
            let interval = Period::lasting(start, wish.interval.minutes()).interval()?;
            if wish.old().is_none_or(|old| (old.interval, &old.room) != (interval, &wish.room.id)) {
                offers.extend(planner.offer(&Wish { interval, ..*wish })?.ok());
            }
            if offers.len() == MAX_ALTERNATIVES {
                break;
            }
        }
        Ok(offers)
    }
}

impl Planner<'_> {
    fn offer(&mut self, wish: &Wish) -> Result<Result<Offer>> {
        let (interval, is_move) = (wish.interval, wish.replacing.is_some());
        let outcome = match self.decide(wish) {
            Err(Error::AmountTooLarge) => Err(Error::AmountTooLarge),
            verdict => verdict?.outcome,
        };
        Ok(outcome.map(|placement| Offer {
            room: wish.room.id.clone(),
            interval,
            total: placement.price.total,
            included_minutes: placement.price.included_minutes,
            is_move,
        }))
    }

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
