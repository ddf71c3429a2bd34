//! Finds the earliest times that could be booked.

use std::borrow::Cow;

use super::openings::Openings;
use super::{Draft, Planner, Scene, Timetable, ever_shorter, first_that_fits, if_it_fits};
use crate::time::{MINUTES_PER_DAY, add_days, week_of};
use crate::venue::{LONGEST_BREAK_MINUTES, LONGEST_SESSION_MINUTES, SessionTimes};
use crate::{Customer, Error, Interval, Kind, Moment, Money, Offer, Result, Room, Terms, TierId, Weekly};

/// A search first looks this far, and then six times as far each time that it has found too little.
const FIRST_LOOK_MINUTES: u32 = 4 * 60;
/// Pricing one day of one room costs about as much as looking through so many days of one unit.
const DAYS_FOR_PRICING: u64 = 10;
/// Whole sessions may add a break and a session to the length that was asked for.
const SESSION_OVERRUN_MINUTES: u32 = LONGEST_BREAK_MINUTES + LONGEST_SESSION_MINUTES;

/// The answer to a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The earliest booking in each free stretch, with the latest end that the stretch allows, as far as it was read.
    /// They are ordered by start, total, capacity and the venue's order.
    pub options: Vec<(Offer, Moment)>,
    /// How many rooms have the size and the amenities.
    pub fitting_rooms: usize,
    /// Why free time was passed over, if any was.
    pub obstacle: Option<Error>,
    /// The terms that the first option would be booked with.
    pub terms: Terms,
    /// The tier whose rules and prices were applied to the first option, or at the start of the window.
    pub tier: Option<TierId>,
    /// Where the search stopped, if the window was too much for one call. Later starts have not been looked at.
    pub searched_until: Option<Moment>,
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

/// One room, with what proposes its times.
struct Candidate<'a> {
    room: &'a Room,
    /// When it is free in the window and the hours that were asked for.
    openings: Openings,
    /// Its sessions, and when it is free at all, as they may run on past that window and those hours.
    sessions: Option<(SessionTimes<'a>, Openings)>,
}

impl Search<'_> {
    pub(crate) fn run(&self, window: Interval) -> Result<Found> {
        let reach = self.reach(window)?;
        let mut look_minutes = FIRST_LOOK_MINUTES;
        let mut so_far = None;
        loop {
            let near = Interval::new(reach.start(), reach.start().plus(look_minutes + self.minutes).min(reach.end()));
            let near = near.unwrap_or(reach);
            let Some(found) = if_it_fits(self.within(near, window.end()))? else { break };
            let is_done = near == reach || found.options.len() == self.limit;
            so_far = Some((found, near.end()));
            if is_done {
                break;
            }
            look_minutes *= 6;
        }
        let (mut found, end) = so_far.ok_or(Error::TooManyToRead)?;
        if end < reach.end() {
            self.follow_stretches(&mut found, end, reach)?;
        }
        let is_cut_short = end < window.end() && found.options.len() < self.limit;
        found.searched_until = is_cut_short.then(|| self.scene.venue.slot_at(end.minus(self.minutes)));
        Ok(found)
    }

    /// As much of the window as the bounds allow to be searched.
    fn reach(&self, window: Interval) -> Result<Interval> {
        let length_days = u64::from(self.minutes.div_ceil(MINUTES_PER_DAY));
        // Each session is a start that may have to be followed to its end.
        let work = |room: &&Room| room.units.len() as u64 + room.sessions.len() as u64 * length_days;
        let units: u64 = self.rooms.iter().map(work).sum();
        let pricing = self.rooms.len() as u64 * length_days * DAYS_FOR_PRICING;
        let days = self.scene.bounds.search_days.saturating_sub(pricing) / units.max(1);
        if days <= length_days {
            return Err(Error::TooManyToSearch);
        }
        let minutes = u32::try_from(days).unwrap_or(u32::MAX).saturating_mul(MINUTES_PER_DAY);
        Ok(Interval::new(window.start(), window.start().plus(minutes).min(window.end())).unwrap_or(window))
    }

    /// Finds the ends of the options' stretches that go on past the part of the window which was searched, as
    /// far as the bounds allow.
    fn follow_stretches(&self, found: &mut Found, searched_until: Moment, window: Interval) -> Result<()> {
        let venue = self.scene.venue;
        let edge = venue.slot_at(searched_until);
        let open_ended = found.options.iter_mut().filter(|(_, free_until)| *free_until >= edge);
        let open_ended: Vec<_> =
            open_ended.filter_map(|option| Some((venue.room_by_id(&option.0.room)?, option))).collect();
        let read = |span| Ok((Timetable::read(&self.scene, open_ended.iter().map(|(room, _)| *room), span)?, span));
        let spans = ever_shorter(window).take_while(|span| span.end() > searched_until);
        let Some((timetable, window)) = if_it_fits(first_that_fits(spans.map(read)))? else { return Ok(()) };
        for (room, (offer, free_until)) in open_ended {
            let openings = Openings::new(&timetable, room, self.quantity, &self.allowed(room, window));
            *free_until = venue.slot_at(openings.free_until(offer.interval.start())).max(offer.interval.end());
        }
        Ok(())
    }

    fn allowed(&self, room: &Room, window: Interval) -> Vec<Interval> {
        let venue = self.scene.venue;
        let open = self.scene.open_to(self.customer, room, window);
        match &self.hours {
            Some(hours) => open.into_iter().flat_map(|open| hours.by_day(venue.zone(), open)).collect(),
            None => open,
        }
    }

    /// How many minutes of a booking must lie inside the window and the hours. A session need only start there.
    fn minutes_inside(&self, room: &Room) -> u32 {
        if room.sessions.is_empty() { self.minutes } else { 1 }
    }

    /// Searches the first part of a window that goes on until that end.
    fn within(&self, window: Interval, whole_end: Moment) -> Result<Found> {
        let usual = self.rooms.iter().find(|room| room.opens_with_venue()).map(|room| self.allowed(room, window));
        let allowed = |room: &Room| match usual.as_deref().filter(|_| room.opens_with_venue()) {
            Some(usual) => Cow::Borrowed(usual),
            None => Cow::Owned(self.allowed(room, window)),
        };
        let rooms = self.rooms.iter().map(|room| (*room, allowed(room)));
        let rooms: Vec<_> = rooms
            .filter(|(room, allowed)| allowed.iter().any(|it| it.minutes() >= self.minutes_inside(room)))
            .collect();
        let has_sessions = rooms.iter().any(|(room, _)| !room.sessions.is_empty());
        let wider = window.widened(0, if has_sessions { self.minutes + SESSION_OVERRUN_MINUTES } else { 0 });
        // A later session must wait for the next part, in which other rooms may yet start before it.
        let last_start = if window.end() < whole_end { window.end().minus(self.minutes) } else { window.end() };
        let starts = Interval::new(window.start(), last_start.plus(1));
        let planner = Planner::new(self.scene, rooms.iter().map(|(room, _)| *room), wider, self.customer)?;
        let mut found = Found { fitting_rooms: self.rooms.len(), ..Found::default() };
        let mut best: Vec<((Moment, Money, u32), Offer, Moment)> = Vec::new();
        for (room, allowed) in &rooms {
            let openings = Openings::new(&planner.timetable, room, self.quantity, allowed);
            let sessions = self.scene.venue.sessions(room, wider).map(|times| {
                let open = self.scene.open_to(self.customer, room, wider);
                (times, Openings::new(&planner.timetable, room, self.quantity, &open))
            });
            let candidate = Candidate { room, openings, sessions };
            let mut not_before = window.start();
            let limit = if room.sessions.is_empty() { window.end() } else { wider.end() };
            let runs = candidate.openings.starts(self.minutes_inside(room));
            for run in runs.into_iter().filter_map(|run| run.intersect(starts?)) {
                if best.get(self.limit - 1).is_some_and(|(last, ..)| last.0 < run.start()) {
                    break;
                }
                match self.earliest_offer(&planner, &candidate, run, limit, &mut not_before) {
                    Ok(offer) => {
                        let rank = (offer.interval.start(), offer.total, room.capacity);
                        let free_until =
                            self.scene.venue.slot_at(candidate.openings.free_until(rank.0)).max(offer.interval.end());
                        best.insert(best.partition_point(|(other, ..)| *other <= rank), (rank, offer, free_until));
                        best.truncate(self.limit);
                    }
                    Err(obstacle) => found.obstacle = found.obstacle.or(obstacle),
                }
            }
        }
        let first_start = best.first().map_or(window.start(), |(rank, ..)| rank.0);
        let tier = self.scene.tier_for(self.customer, first_start);
        found.terms = tier.terms.clone();
        found.tier = Some(tier.id.clone());
        found.options = best.into_iter().map(|(_, offer, free_until)| (offer, free_until)).collect();
        Ok(found)
    }

    /// The first of these starts that is allowed, or else what refused the last one that was tried.
    ///
    /// `not_before` is what the room's refusals so far have shown: no earlier start can be allowed.
    fn earliest_offer(
        &self,
        planner: &Planner,
        Candidate { room, sessions, .. }: &Candidate,
        starts: Interval,
        limit: Moment,
        not_before: &mut Moment,
    ) -> std::result::Result<Offer, Option<Error>> {
        let venue = self.scene.venue;
        let mut obstacle = None;
        while *not_before < starts.end() {
            let start = venue.slot_from(starts.start().max(*not_before));
            let start = sessions.as_ref().map_or(start, |(times, _)| times.next_start(start).unwrap_or(Moment::MAX));
            if start >= starts.end() {
                break;
            }
            // A whole day of 25 hours may reach past the window, where the planner knows nothing.
            let end = Some(venue.zone().end_after(start, self.minutes)).filter(|end| *end <= limit);
            let Some(interval) = end.and_then(|end| Interval::new(start, end)) else { break };
            let interval =
                match sessions.as_ref().map(|(times, free)| (times.shortest_run(start, interval.end()), free)) {
                    None => interval,
                    Some((Some(run), free)) if run.end() <= free.free_until(start) => run,
                    Some(_) => {
                        *not_before = start.plus(1);
                        continue;
                    }
                };
            let plain = Draft::new(Kind::Booking, room, interval, self.customer);
            let refusal = match planner.offer(&Draft { quantity: self.quantity, attendees: self.attendees, ..plain }) {
                Ok(offer) => return Ok(offer),
                Err(refusal) => obstacle.insert(refusal),
            };
            let Some(next) = self.next_chance(refusal, room, interval) else { break };
            *not_before = next;
        }
        Err(obstacle)
    }

    /// The first later start at which this refusal might not apply, if it tells that.
    fn next_chance(&self, refusal: &Error, room: &Room, refused: Interval) -> Option<Moment> {
        let start = refused.start();
        let zone = self.scene.venue.zone();
        let next_plan = || {
            let plan = self.customer.member().and_then(|member| member.plans.after(start).next());
            plan.map_or(Moment::MAX, |plan| plan.since)
        };
        match refusal {
            Error::TooSoon { earliest, .. } => Some(earliest.moment),
            // The next sessions may be shorter.
            Error::TooLong { .. } | Error::QuotaExceeded { .. }
                if !room.sessions.is_empty() && refused.minutes() > self.minutes =>
            {
                Some(start.plus(1))
            }
            // It ran on into the hours of the next plan's tier.
            Error::Closed { .. } => Some(next_plan()).filter(|since| *since < refused.end()),
            Error::QuotaExceeded { .. } => {
                let next_week = zone.start_of(add_days(*week_of(zone.date(start)).end(), 1));
                Some(next_plan().min(next_week))
            }
            Error::Inactive { .. }
            | Error::TierNotAllowed { .. }
            | Error::TooFarAhead { .. }
            | Error::TooManyUpcoming { .. } => Some(next_plan()),
            Error::TooShort { .. } | Error::TooLong { .. } | Error::OverCapacity { .. } => Some(Moment::MAX),
            // Where the clocks change by less than a slot, the grid shifts.
            Error::OffGrid { .. } => Some(start.plus(1)),
            _ => None,
        }
    }
}
