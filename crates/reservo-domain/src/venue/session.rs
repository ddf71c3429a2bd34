//! Rooms that are let for fixed times of the day: which bookings are whole sessions, and what they cost.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use jiff::civil::Date;

use crate::time::MINUTES_PER_DAY;
use crate::{DatedPrice, Interval, Moment, Money, Room, Venue, Weekly};

/// A session lasts a day at most, and the clocks change by no more than two hours in a day.
pub(crate) const LONGEST_SESSION_MINUTES: u32 = MINUTES_PER_DAY + 120;

/// The longest break between two sessions that a booking may run through for nothing.
pub(crate) const LONGEST_BREAK_MINUTES: u32 = 120;

/// A fixed time for which a room is let at a fixed price, such as the morning or the whole day.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Session {
    /// What people call it.
    pub name: String,
    /// Its time on each day of the week that has it.
    pub hours: Weekly,
    /// What it costs.
    pub price: DatedPrice,
}

/// One room's sessions in and around a window.
///
/// A break runs from one session's end to another's start. It lasts two hours at most, and has no whole session in it.
/// It costs nothing, even where a longer session runs through it.
pub(crate) struct SessionTimes<'a> {
    /// Each time that a session takes place, by start.
    times: Vec<(Interval, &'a Session)>,
    /// The stretches between all starts and ends that lie in a session and are not breaks, in order.
    paid: Vec<Interval>,
    /// For each end of a session, the latest start of any session that is over by then.
    latest_starts: BTreeMap<Moment, Moment>,
}

impl Venue {
    /// The room's sessions in and around the window, if it is let by sessions.
    pub(crate) fn sessions<'a>(&self, room: &'a Room, window: Interval) -> Option<SessionTimes<'a>> {
        if room.sessions.is_empty() {
            return None;
        }
        let around = window.widened(LONGEST_SESSION_MINUTES, LONGEST_SESSION_MINUTES);
        let times =
            |session: &'a Session| session.hours.each_range(&self.zone, around).map(move |time| (time, session));
        Some(SessionTimes::new(room.sessions.iter().flat_map(times).collect()))
    }
}

impl<'a> SessionTimes<'a> {
    fn new(mut times: Vec<(Interval, &'a Session)>) -> Self {
        times.sort_by_key(|(time, _)| *time);
        let starts = BTreeSet::from_iter(times.iter().map(|(time, _)| time.start()));
        let ends = BTreeSet::from_iter(times.iter().map(|(time, _)| time.end()));
        let edges = Vec::from_iter(starts.union(&ends).copied());
        let stretches = edges.array_windows().filter_map(|[start, end]| Interval::new(*start, *end));
        let in_session = Interval::merge(times.iter().map(|(time, _)| *time).collect());
        let is_break = |it: &Interval| {
            !starts.contains(&it.start()) && !ends.contains(&it.end()) && it.minutes() <= LONGEST_BREAK_MINUTES
        };
        let paid = stretches.filter(|it| !is_break(it) && !overlapping(&in_session, *it).is_empty()).collect();
        let mut latest_starts = BTreeMap::from_iter(times.iter().map(|(time, _)| (time.end(), time.start())));
        let mut so_far = None;
        for start in latest_starts.values_mut() {
            *start = so_far.unwrap_or(*start).max(*start);
            so_far = Some(*start);
        }
        Self { times, paid, latest_starts }
    }

    /// When a session must end for one with this start to follow it, at once or after a break.
    fn ends_before(&self, start: Moment) -> RangeInclusive<Moment> {
        let earliest = start.minus(LONGEST_BREAK_MINUTES);
        let last_begun = self.latest_starts.range(..=start).next_back();
        last_begun.map_or(earliest, |(_, begun)| earliest.max(begun.plus(1))).min(start)..=start
    }

    /// The sessions that start at this moment or later, by start.
    fn since(&self, moment: Moment) -> impl Iterator<Item = Interval> {
        self.times[self.times.partition_point(|(time, _)| time.start() < moment)..].iter().map(|(time, _)| *time)
    }

    /// The first start of a session that is not before this moment.
    pub(crate) fn next_start(&self, moment: Moment) -> Option<Moment> {
        self.since(moment).next().map(Interval::start)
    }

    /// The moments inside the window at which a session starts, in order.
    pub(crate) fn starts_within(&self, window: Interval) -> BTreeSet<Moment> {
        self.since(window.start()).map(Interval::start).take_while(|start| *start < window.end()).collect()
    }

    /// Whether a session ends at this moment.
    pub(crate) fn has_end(&self, moment: Moment) -> bool {
        self.times.iter().any(|(time, _)| time.end() == moment)
    }

    /// The sessions that lie wholly inside the interval, by start.
    pub(crate) fn inside(&self, interval: Interval) -> impl Iterator<Item = Interval> {
        let begun = self.since(interval.start()).take_while(move |time| time.start() < interval.end());
        begun.filter(move |time| time.end() <= interval.end())
    }

    /// The shortest run of sessions in a row that begins with this start and lasts at least until then.
    pub(crate) fn shortest_run(&self, start: Moment, until: Moment) -> Option<Interval> {
        let mut ends = BTreeSet::new();
        for time in self.since(start) {
            let before = self.ends_before(time.start());
            let earliest = *before.start();
            if time.start() == start || ends.range(before).next().is_some_and(|end| *end < until) {
                ends.insert(time.end());
            } else if earliest >= until || ends.last().is_none_or(|last| earliest > *last) {
                break;
            }
        }
        Interval::new(start, *ends.range(until..).next()?)
    }

    /// Whether the interval is one session, or several in a row.
    pub(crate) fn is_whole(&self, interval: Interval) -> bool {
        self.shortest_run(interval.start(), interval.end()) == Some(interval)
    }

    /// The least that sessions cost which cover all of the interval but its breaks, at the prices of that day.
    pub(crate) fn price(&self, interval: Interval, day: Date) -> Money {
        let paid = overlapping(&self.paid, interval);
        // `best[n]` is the least that covers the first n stretches.
        let mut best = vec![None; paid.len() + 1];
        best[0] = Some(Money::ZERO);
        // The least that covers all up to each end, with a session that has this end.
        let mut by_end = BTreeMap::<Moment, Money>::new();
        for (time, session) in self.times.iter().filter(|(time, _)| time.overlaps(interval)) {
            let first = paid.partition_point(|stretch| stretch.end() <= time.start());
            let after_break = by_end.range(self.ends_before(time.start())).map(|(_, cost)| *cost);
            let Some(before) = after_break.chain(best[first]).min() else { continue };
            let cost = before + session.price.on(day);
            by_end.entry(time.end()).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
            for known in best.iter_mut().skip(first + 1).take(overlapping(paid, *time).len()) {
                *known = Some(known.map_or(cost, |known| cost.min(known)));
            }
        }
        best.pop().flatten().unwrap_or_default()
    }
}

/// Those of the stretches that overlap the interval. They must be in order, and not overlap each other.
fn overlapping(stretches: &[Interval], interval: Interval) -> &[Interval] {
    let later = &stretches[stretches.partition_point(|stretch| stretch.end() <= interval.start())..];
    &later[..later.partition_point(|stretch| stretch.start() < interval.end())]
}
