//! What to offer in place of a room that is taken or closed.

use super::openings::Openings;
use super::{Draft, Planner, Rates, Scene, first_that_fits, if_it_fits};
use crate::time::MINUTES_PER_DAY;
use crate::venue::SessionTimes;
use crate::{Interval, Moment, Offer, Result, Room};

const MAX_ALTERNATIVES: usize = 5;
/// How many alternatives are other rooms, if the same room has enough other times.
const OTHER_ROOMS: usize = 3;
/// How far from the wanted time others are looked for. The second is for a room with too many bookings to read.
const NEARBY_MINUTES: [u32; 2] = [7 * MINUTES_PER_DAY, MINUTES_PER_DAY];
/// Alternatives are a courtesy, so they look at no more other units than this, and read few claims.
const MAX_OTHER_UNITS: usize = 1000;
const MAX_CLAIMS: u32 = 10_000;

type Offers = Result<Vec<Offer>>;

impl<'a> Scene<'a> {
    /// Up to five bookings like the draft that its customer could have under the venue's own rules.
    pub(crate) fn alternatives(self, draft: &Draft<'a>) -> Offers {
        let scene = self.reading_at_most(MAX_CLAIMS);
        let draft = Draft { overriding: false, ..*draft };
        // A locked booking cannot move, but its meeting can go on at another desk or in another room.
        if let Some(old) = draft.stays().filter(|old| old.is_locked(self.now)) {
            let added = Interval::new(old.interval.end().max(self.current_slot()), draft.interval.end());
            let Some(interval) = added else { return Ok(Vec::new()) };
            let further = Draft { interval, extras: &[], rates: Rates::Own, replacing: None, ..draft };
            let mut offers = Vec::from_iter(if_it_fits(scene.other_unit(&further))?.flatten());
            offers.extend(scene.other_rooms(&further, MAX_ALTERNATIVES - offers.len())?);
            return Ok(offers);
        }
        let other_times = first_that_fits(NEARBY_MINUTES.into_iter().map(|minutes| scene.other_times(&draft, minutes)));
        let other_times = if_it_fits(other_times)?.unwrap_or_default();
        let other_unit = draft.unit.map(|_| if_it_fits(scene.other_unit(&draft))).transpose()?;
        let mut offers = Vec::from_iter(other_unit.flatten().flatten());
        let wanted = OTHER_ROOMS.max(MAX_ALTERNATIVES - other_times.len()) - offers.len();
        offers.extend(scene.other_rooms(&draft, wanted)?);
        offers.extend(other_times);
        offers.truncate(MAX_ALTERNATIVES);
        Ok(offers)
    }

    /// The draft's time with any units of its room that are free, if that has a `count`.
    fn other_unit(self, draft: &Draft<'a>) -> Result<Option<Offer>> {
        if draft.room.count.is_none() {
            return Ok(None);
        }
        let mut planner = Planner::new(self, [draft.room], draft.interval, draft.customer)?;
        planner.release(draft);
        let any = planner.admit(&Draft { unit: None, ..*draft }).unwrap_or_default();
        let is_as_it_is = draft.stays().is_some_and(|old| old.interval == draft.interval && old.units == any);
        let unit = any.first().filter(|_| draft.quantity == 1).map(|unit| unit.number);
        Ok(planner.offer(&Draft { unit, ..*draft }).ok().filter(|_| !is_as_it_is))
    }

    /// The rooms at the same site that are most like the draft's, at its time.
    fn other_rooms(self, draft: &Draft<'a>, wanted: usize) -> Offers {
        let fits = |room: &&Room| {
            room.id != draft.room.id
                && room.site_id() == draft.room.site_id()
                && draft.quantity <= room.count.unwrap_or(1)
                && draft.attendees.unwrap_or(0) <= room.capacity * draft.quantity
        };
        let mut rooms: Vec<&Room> = self.venue.rooms().iter().filter(fits).collect();
        rooms.sort_by_key(|room| (room.capacity < draft.room.capacity, room.capacity.abs_diff(draft.room.capacity)));
        let mut units = 0;
        let is_in_reach = |room: &&Room| {
            units += room.units.len();
            units <= MAX_OTHER_UNITS
        };
        let tier = Draft { replacing: None, ..*draft }.tier(&self);
        let is_open = |room: &&Room| self.venue.open_to_tier(tier, room, draft.interval) == [draft.interval];
        let mut rooms = rooms.into_iter().take_while(is_in_reach).filter(is_open);
        let mut offers = Vec::new();
        // The first few mostly do, and the others are then not read.
        for count in [MAX_ALTERNATIVES, 50, MAX_OTHER_UNITS] {
            let open: Vec<&Room> = rooms.by_ref().take(count).collect();
            if open.is_empty() {
                break;
            }
            let planner = Planner::new(self, open.iter().copied(), draft.interval, draft.customer);
            let Some(mut planner) = if_it_fits(planner)? else { break };
            planner.release(draft);
            for room in open {
                offers.extend(planner.offer(&Draft { room, unit: None, ..*draft }).ok());
                if offers.len() == wanted {
                    return Ok(offers);
                }
            }
        }
        Ok(offers)
    }

    /// The draft's room at the nearest times.
    fn other_times(self, draft: &Draft<'a>, nearby_minutes: u32) -> Offers {
        let window = draft.interval.widened(nearby_minutes, nearby_minutes);
        let mut planner = Planner::new(self, [draft.room], window, draft.customer)?;
        planner.release(draft);
        let open = match draft.rates {
            Rates::OfTier(tier) => self.venue.open_to_tier(tier, draft.room, window),
            _ => self.open_to(draft.customer, draft.room, window),
        };
        let openings = Openings::for_draft(&planner.timetable, draft, &open);
        let times = match self.venue.sessions(draft.room, window) {
            Some(sessions) => self.nearest_sessions(draft, &sessions, &openings, window),
            None => self.nearest_times(draft, &openings),
        };
        let is_new =
            |time: &Interval| draft.replacing.is_none_or(|old| old.interval != *time || old.room != draft.room.id);
        // The planner knows nothing of what lies past its window.
        let times = times.into_iter().filter(|time| time.end() <= window.end()).filter(is_new);
        Ok(times
            .filter_map(|interval| planner.offer(&Draft { interval, ..*draft }).ok())
            .take(MAX_ALTERNATIVES)
            .collect())
    }

    /// In each free stretch, the time of the draft's length that is nearest to its own. The nearest comes first.
    fn nearest_times(self, draft: &Draft, openings: &Openings) -> Vec<Interval> {
        let wanted = draft.interval.start();
        let minutes = draft.counted_minutes(&self);
        let earliest = self.venue.earliest_start(draft.room, self.now);
        let nearest_in = |run: Interval| {
            let first = self.venue.slot_from(run.start().max(earliest));
            let last = self.venue.slot_at(Moment::from_seconds(run.end().seconds() - 1));
            (first <= last).then(|| wanted.clamp(first, last))
        };
        let mut starts: Vec<Moment> = openings.starts(minutes).into_iter().filter_map(nearest_in).collect();
        starts.sort_by_key(|start| start.seconds().abs_diff(wanted.seconds()));
        starts
            .into_iter()
            .filter_map(|start| Interval::new(start, self.venue.zone().end_after(start, minutes)))
            .collect()
    }

    /// Free sessions that last as long as the draft or longer. First come those around its own time, then those of
    /// just its length, and then the others, each by nearness.
    fn nearest_sessions(
        self,
        draft: &Draft,
        sessions: &SessionTimes,
        openings: &Openings,
        window: Interval,
    ) -> Vec<Interval> {
        let wanted = draft.interval;
        let minutes = draft.counted_minutes(&self);
        let starts = sessions.starts_within(window);
        let last_before = starts.range(..=wanted.start()).next_back();
        let around = last_before.and_then(|start| sessions.shortest_run(*start, wanted.end()));
        let as_long = |start: &Moment| sessions.shortest_run(*start, self.venue.zone().end_after(*start, minutes));
        let mut runs: Vec<_> = starts.iter().filter_map(as_long).filter(|run| Some(*run) != around).collect();
        let is_whole = around == Some(wanted);
        runs.sort_by_key(|run| {
            (is_whole && run.minutes() != wanted.minutes(), run.start().seconds().abs_diff(wanted.start().seconds()))
        });
        around.into_iter().chain(runs).filter(|run| run.end() <= openings.free_until(run.start())).collect()
    }
}
