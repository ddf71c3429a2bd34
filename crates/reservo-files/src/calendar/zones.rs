//! What a TZID means: an IANA zone, else the file's own VTIMEZONE, else a name from Windows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use calcard::common::timezone::Tz;
use calcard::icalendar::ICalendarComponent;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use reservo_domain::{Moment, Zone};

use super::components::{self, Outline, Part, entries};

/// Outlook's rules begin in 1601, and change the clocks twice a year.
const MAX_CHANGES: usize = 3000;

/// Places wall-clock times. As RFC 5545 asks, a skipped or repeated one takes the offset from before the change.
#[derive(Clone)]
pub(super) enum Clock {
    Known(TimeZone),
    /// The first offset, then each later one with the wall-clock time from which it applies.
    Described(Rc<(Offset, Vec<(DateTime, Offset)>)>),
}

impl Clock {
    pub(super) fn instant(&self, wall: DateTime) -> Moment {
        let timestamp = match self {
            Self::Known(zone) => zone.to_timestamp(wall),
            Self::Described(zone) => {
                let (first, changes) = &**zone;
                changes[..changes.partition_point(|(from, _)| *from <= wall)]
                    .last()
                    .map_or(*first, |it| it.1)
                    .to_timestamp(wall)
            }
        };
        timestamp.map_or(Moment::MAX, Moment::from)
    }
}

pub(super) struct Zones<'a> {
    described: HashMap<String, &'a Part<'a>>,
    last_day: Date,
    resolved: RefCell<HashMap<String, Option<Clock>>>,
}

impl<'a> Zones<'a> {
    pub(super) fn new(outline: &'a Outline<'a>, last_day: Date) -> Self {
        let named = |part: &'a Part| Some((components::text(part.parse().first()?, "TZID")?.to_owned(), part));
        Self {
            described: outline.named("VTIMEZONE").filter_map(named).collect(),
            last_day,
            resolved: RefCell::default(),
        }
    }

    pub(super) fn clock(&self, id: &str) -> Option<Clock> {
        let known = |name: &str| Zone::named(name).map(|zone| Clock::Known(zone.rules().clone()));
        let resolve = || {
            let described = || described(&self.described.get(id)?.parse(), self.last_day);
            // For a name that it does not know, calcard takes the offset in brackets, which would miss summer time.
            let without_offset =
                id.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(id, |(_, name)| name.trim());
            let from_windows = || known(&without_offset.parse::<Tz>().ok()?.name()?);
            id.contains('/').then(|| known(id)).flatten().or_else(described).or_else(|| known(id)).or_else(from_windows)
        };
        self.resolved.borrow_mut().entry(id.to_owned()).or_insert_with(resolve).clone()
    }
}

fn described(components: &[ICalendarComponent], last_day: Date) -> Option<Clock> {
    let mut changes = Vec::new();
    for observance in components.iter().skip(1) {
        let time = |name| components::value(observance, name)?.as_partial_date_time();
        let offset = |name| {
            let (time, sign) = time(name).map(|time| (time, if time.tz_minus { -1 } else { 1 }))?;
            Offset::from_seconds(sign * (3600 * i32::from(time.tz_hour?) + 60 * i32::from(time.tz_minute.unwrap_or(0))))
                .ok()
        };
        let (start, before, after) =
            (components::wall(time("DTSTART")?)?, offset("TZOFFSETFROM")?, offset("TZOFFSETTO")?);
        let listed = entries(observance, "RDATE").flat_map(|entry| &entry.values);
        let mut onsets: Vec<_> =
            listed.filter_map(|it| components::wall(it.as_partial_date_time()?)).chain([start]).collect();
        for rule in components::rules(observance).ok()? {
            let starts = rule
                .starts(start, last_day, |wall| before.to_timestamp(wall).map_or(Moment::MAX, Moment::from))
                .ok()?;
            onsets.extend(starts.take(MAX_CHANGES + 1));
        }
        let gap = SignedDuration::from_secs((after.seconds() - before.seconds()).max(0).into());
        changes.extend(onsets.into_iter().map(|onset| (onset.saturating_add(gap), before, after)));
        if changes.len() > MAX_CHANGES {
            return None;
        }
    }
    changes.sort_by_key(|change| change.0);
    Some(Clock::Described(Rc::new((
        changes.first()?.1,
        changes.into_iter().map(|(from, _, after)| (from, after)).collect(),
    ))))
}
