//! Rooms that are let for fixed times of the day: which bookings are whole sessions, and what they cost.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use crate::time::MINUTES_PER_DAY;
use crate::{DatedPrice, Interval, Moment, Money, Room, Venue, Weekly};

/// A session lasts a day at most, and the clocks change by no more than two hours in a day.
pub(crate) const LONGEST_SESSION_MINUTES: u32 = MINUTES_PER_DAY + 120;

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
/// A break is the time from one session's end to the next one's start, during which no other begins or ends. It costs
/// nothing, even where a longer session runs through it.
pub(crate) struct SessionTimes<'a> {
    /// Each time that a session takes place, by start.
    times: Vec<(Interval, &'a Session)>,
    /// The stretches between all starts and ends that are not breaks, in order.
    paid: Vec<Interval>,
    /// Each break that a booking may run through, by its end.
    breaks: BTreeMap<Moment, Interval>,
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
        let (paid, breaks): (Vec<_>, Vec<_>) =
            stretches.partition(|it| starts.contains(&it.start()) || ends.contains(&it.end()));
        // Otherwise two Saturdays' sessions would hold the room for the week between them.
        let short = breaks.into_iter().filter(|it| it.minutes() < MINUTES_PER_DAY);
        Self { times, paid, breaks: short.map(|it| (it.end(), it)).collect() }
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
            let follows = self.breaks.get(&time.start()).map_or(time.start(), |pause| pause.start());
            if time.start() == start || (follows < until && ends.contains(&follows)) {
                ends.insert(time.end());
            } else if follows >= until || ends.last().is_none_or(|last| follows > *last) {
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
        for (time, session) in &self.times {
            let first = paid.partition_point(|stretch| stretch.end() <= time.start());
            let Some(cost) = best[first].map(|before| before + session.price.on(day)) else { continue };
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
