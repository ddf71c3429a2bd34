//! What to offer in place of a room that is taken or closed.

use crate::planning::admission::Wish;
use crate::planning::offer::{Offer, Openings};
use crate::planning::planner::Planner;
use crate::time::MINUTES_PER_DAY;
use crate::{Desk, Period};
use crate::{Error, Interval, Kind, Moment, Result, Room};

const MAX_ALTERNATIVES: usize = 5;
/// How many alternatives are other rooms, if the same room has enough other times.
const OTHER_ROOMS: usize = 3;
const NEARBY_MINUTES: u32 = 7 * MINUTES_PER_DAY;

impl Desk<'_> {
    /// Adds alternatives to a refusal that has them, and hides the bookings that the caller may not see.
    pub(crate) fn explain(&self, mut refusal: Error, wish: &Wish) -> Result<Error> {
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
