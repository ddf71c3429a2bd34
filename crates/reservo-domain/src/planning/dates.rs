//! The dates that a request asks for, and what becomes of each. A single booking is a series with one date.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::{Date, Time};

use super::{Draft, Placement, Planner, Scene};
use crate::{Booking, Error, Interval, Moment, Money, Result, Rule, TimeProblem, Unavailable, Zone};

pub(crate) const MAX_DATES: usize = 366;
const MAX_YEARS: i16 = 100;

/// One date's time, or why it has none.
pub(crate) type Occurrence = std::result::Result<Interval, Box<Unavailable>>;

/// What a booking keeps when it is put on another date: its wall-clock start and its length.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    /// `None` for whole days, which begin whenever their first day does.
    time: Option<Time>,
    minutes: u32,
}

impl Pattern {
    /// From this start, for so many minutes as limits count them.
    pub(crate) fn new(zone: &Zone, start: Moment, minutes: u32) -> Self {
        let whole_days = Interval::new(start, zone.end_after(start, minutes)).and_then(|it| zone.whole_days(it));
        Self { time: whole_days.is_none().then(|| zone.local(start).wall().time()), minutes }
    }

    pub(crate) fn on(self, zone: &Zone, date: Date) -> Occurrence {
        let wall = date.to_datetime(self.time.unwrap_or_default());
        let start = if self.time.is_some() { zone.resolve(wall) } else { Ok(zone.start_of(date)) };
        let lasting = |start| Interval::new(start, zone.end_after(start, self.minutes)).ok_or(TimeProblem::OutOfRange);
        start.and_then(lasting).map_err(|problem| {
            let error = Error::InvalidTime { argument: "start", given: wall.to_string(), problem };
            Box::new(Unavailable { start: wall.to_string(), error })
        })
    }
}

/// The dates that a request asks for.
pub(crate) struct Dates {
    /// The time that the request gave.
    pub first: Interval,
    pub each: Vec<(Date, Occurrence)>,
    /// The dates of the rule that were left out on request, in order.
    pub left_out: Vec<Date>,
}

impl Dates {
    /// The draft's own date or, with a rule, each date of the rule but for the exceptions.
    pub(crate) fn new(scene: &Scene, draft: &Draft, rule: Option<&Rule>, except: &[Date]) -> Result<Self> {
        draft.check_size(scene, rule.is_some())?;
        let zone = scene.venue.zone();
        let first = draft.interval;
        let first_day = zone.date(first.start());
        let Some(rule) = rule else {
            if !except.is_empty() {
                return Err(Error::argument("except", "needs `repeat`, as it leaves dates out of a series"));
            }
            return Ok(Self { first, each: vec![(first_day, Ok(first))], left_out: Vec::new() });
        };
        if except.len() > MAX_DATES {
            return Err(Error::argument("except", format!("may have at most {MAX_DATES} dates")));
        }
        let (left_out, days): (Vec<_>, Vec<_>) =
            Self::days_of(zone, rule, first.start())?.into_iter().partition(|day| except.contains(day));
        if days.is_empty() {
            return Err(Error::argument("except", "leaves no date to book"));
        }
        let pattern = Pattern::new(zone, first.start(), zone.counted_minutes(first));
        let dated = |day| (day, if day == first_day { Ok(first) } else { pattern.on(zone, day) });
        Ok(Self { first, each: days.into_iter().map(dated).collect(), left_out })
    }

    /// The dates of a rule that begins with this start.
    pub(crate) fn days_of(zone: &Zone, rule: &Rule, start: Moment) -> Result<Vec<Date>> {
        let invalid = |problem: String| Error::argument("repeat", problem);
        let start = zone.local(start);
        if !rule.ends() {
            return Err(invalid("needs COUNT or UNTIL, as in FREQ=WEEKLY;COUNT=10".into()));
        }
        if !rule.begins_on(start.date()) {
            return Err(invalid(format!("must have `start` as its first date, but does not name {}", start.day())));
        }
        let too_many = || invalid(format!("may have at most {MAX_DATES} dates, within {MAX_YEARS} years"));
        // A rule that names few days or none is followed no further than this.
        let last = start.date().last_of_year().saturating_add(MAX_YEARS.years());
        if rule.count().is_none() && rule.last_day() > Some(last) {
            return Err(too_many());
        }
        let last = rule.last_day().map_or(last, |until| until.min(last));
        let mut days = Vec::new();
        for wall in rule.starts(start.wall(), last, |wall| zone.at_or_after(wall)).map_err(invalid)? {
            if days.len() == MAX_DATES {
                return Err(too_many());
            }
            days.push(wall.date());
        }
        if rule.falls_short(days.len()) {
            return Err(too_many());
        }
        if days.is_empty() {
            return Err(invalid("has an UNTIL that is before `start`".into()));
        }
        Ok(days)
    }

    pub(crate) fn intervals(&self) -> impl Iterator<Item = Interval> {
        intervals_of(&self.each)
    }

    pub(crate) fn span(&self) -> Interval {
        self.intervals().reduce(Interval::spanning).unwrap_or(self.first)
    }
}

fn intervals_of(dates: &[(Date, Occurrence)]) -> impl Iterator<Item = Interval> {
    dates.iter().filter_map(|(_, occurrence)| occurrence.as_ref().ok().copied())
}

/// Which dates can be had, each with what it gets, and which cannot.
pub(crate) struct Outcome<T = Placement> {
    pub placed: Vec<(Interval, T)>,
    pub unavailable: Vec<Unavailable>,
}

impl<T> Outcome<T> {
    pub(crate) fn can_be_booked(&self, skip_unavailable: bool) -> bool {
        !self.placed.is_empty() && (self.unavailable.is_empty() || skip_unavailable)
    }
}

impl Outcome {
    pub(crate) fn total(&self) -> Money {
        self.placed.iter().map(|(_, placement)| placement.priced.price.total).sum()
    }
}

impl Planner<'_> {
    /// Decides the draft on each date in order, each against those before it, unless that is too much work.
    pub(crate) fn decide_dates(&mut self, draft: &Draft, dates: &[(Date, Occurrence)]) -> Result<Outcome> {
        let last = intervals_of(dates).last();
        self.decide_each(dates, draft.units_needed(), |planner, interval| {
            let draft = Draft { interval, ..*draft };
            let placement = planner.decide(&draft)?;
            if Some(interval) != last {
                planner.take(&draft, &placement, None);
            }
            Ok(placement)
        })
    }

    /// Decides each date in order, unless that is too much work at so many units for each.
    pub(crate) fn decide_each<T>(
        &mut self,
        dates: &[(Date, Occurrence)],
        units: usize,
        mut decide: impl FnMut(&mut Self, Interval) -> Result<T>,
    ) -> Result<Outcome<T>> {
        self.check_work(intervals_of(dates), dates.len() * units)?;
        let mut outcome = Outcome { placed: Vec::new(), unavailable: Vec::new() };
        for (_, occurrence) in dates {
            match occurrence {
                Ok(interval) => match decide(self, *interval) {
                    Ok(placed) => outcome.placed.push((*interval, placed)),
                    Err(refusal) => outcome.unavailable.push(self.scene.unavailable(interval.start(), refusal)),
                },
                Err(unavailable) => outcome.unavailable.push((**unavailable).clone()),
            }
        }
        Ok(outcome)
    }

    /// The stored bookings that are this very draft, with this title, at any of these times.
    pub(crate) fn twins(
        &self,
        draft: &Draft,
        title: Option<&str>,
        times: impl Iterator<Item = Interval>,
    ) -> Result<Vec<Booking>> {
        let times = BTreeSet::from_iter(times);
        let span = times.iter().copied().fold(draft.interval, Interval::spanning);
        let claims = self.timetable.claims_on(draft.room, span).filter(|claim| times.contains(&claim.interval));
        let same_time: BTreeMap<_, _> = claims.filter_map(|claim| Some((claim.booking?, claim.interval))).collect();
        let Some(window) = same_time.values().copied().reduce(Interval::spanning) else { return Ok(Vec::new()) };
        // In a room of many desks, other people have far more bookings at these times than a member has in all.
        let mut twins = match draft.customer.member() {
            Some(member) => self.scene.held_by(member.id, window)?,
            None => self.scene.ledger.bookings_by_id(&Vec::from_iter(same_time.keys().copied()))?,
        };
        twins.retain(|booking| same_time.contains_key(&booking.id) && draft.is_twin_of(booking, title));
        twins.sort_by_key(|booking| booking.id);
        Ok(twins)
    }
}
