//! From events to the bookings that they stand for.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;
use jiff::tz::Offset;
use reservo_domain::{BookingRow, Interval, Moment};

use super::components::Outline;
use super::event::{Context, Event, Length, When};
use super::zones::{Clock, Zones};
use crate::bookings::OUTSIDE;
use crate::rows::Rows;
use crate::{BookingOptions, Problem};

/// How far past the window a series is followed, in case a change to "this and future" pulls later dates into it.
const PULL_MINUTES: u32 = 366 * 24 * 60;

pub(crate) fn read(text: &str, options: &BookingOptions) -> Result<Rows<BookingRow>, Problem> {
    let outline = Outline::read(text)?;
    let (zones, venue) = (
        Zones::new(&outline, options.zone.date(options.window.end().plus(2 * PULL_MINUTES))),
        Clock::Known(options.zone.rules().clone()),
    );
    let floating = outline.property("X-WR-TIMEZONE").and_then(|id| zones.clock(id)).unwrap_or_else(|| venue.clone());
    let context = Context { zones, venue, floating, room: options.room };
    let is_withdrawal = outline.property("METHOD").is_some_and(|method| method.eq_ignore_ascii_case("CANCEL"));

    let mut collector = Collector { rows: Rows::new(Vec::new()), window: options.window, cancelled: 0, outside: 0 };
    let (mut families, mut by_uid) = (Vec::<Vec<Event>>::new(), HashMap::new());
    for part in outline.named("VEVENT") {
        let event = part
            .parse()
            .first()
            .ok_or("the event cannot be read".into())
            .and_then(|it| Event::read(part.line, it, &context));
        match event {
            Ok(mut event) => {
                event.is_cancelled |= is_withdrawal;
                let family =
                    event.uid.take().map_or(families.len(), |uid| *by_uid.entry(uid).or_insert(families.len()));
                match families.get_mut(family) {
                    Some(family) => family.push(event),
                    None => families.push(vec![event]),
                }
            }
            Err(message) => collector.rows.push(part.line, Err(message))?,
        }
    }
    families.into_iter().try_for_each(|family| collector.family(family))?;
    let Collector { mut rows, cancelled, outside, .. } = collector;
    rows.note_left_out(cancelled, "are cancelled");
    rows.note_left_out(outside, OUTSIDE);
    rows.problems.dedup();
    Ok(rows)
}

/// Occurrences are named by their instant, or by their day where either side is a whole day.
#[derive(Default)]
struct Named {
    instants: HashSet<Moment>,
    days: HashSet<Date>,
}

impl Named {
    fn insert(&mut self, when: &When, series: &When) {
        if when.is_date || series.is_date {
            self.days.insert(when.wall.date());
        } else {
            self.instants.insert(when.instant());
        }
    }

    fn contains(&self, when: &When, instant: Moment) -> bool {
        self.instants.contains(&instant) || self.days.contains(&when.wall.date())
    }
}

struct Collector {
    rows: Rows<BookingRow>,
    window: Interval,
    cancelled: usize,
    outside: usize,
}

impl Collector {
    /// The events that share a UID: a series, and what stands in for some of its occurrences.
    fn family(&mut self, mut events: Vec<Event>) -> Result<(), Problem> {
        events.sort_by_key(|event| event.sequence);
        let newest = events.iter().filter(|event| event.replaces.is_none()).map(|event| event.sequence).max();
        // Of several versions the newest counts. Events that merely share a UID by mistake all count.
        let series: Vec<_> = events.iter().filter(|it| it.replaces.is_none() && Some(it.sequence) == newest).collect();
        let stand_ins: BTreeMap<Moment, &Event> =
            events.iter().filter_map(|event| Some((event.replaces.as_ref()?.0.instant(), event))).collect();
        let is_cancelled = !series.is_empty() && series.iter().all(|event| event.is_cancelled);
        for event in stand_ins.values() {
            self.add(event, &event.start, event.length, is_cancelled)?;
        }
        series.into_iter().try_for_each(|event| self.series(event, &stand_ins))
    }

    fn series(&mut self, event: &Event, stand_ins: &BTreeMap<Moment, &Event>) -> Result<(), Problem> {
        let (mut passed_over, mut onwards) = (Named::default(), BTreeMap::new());
        event.left_out.iter().for_each(|when| passed_over.insert(when, &event.start));
        for (instant, stand_in) in stand_ins {
            if let Some((when, is_onwards)) = &stand_in.replaces {
                passed_over.insert(when, &event.start);
                onwards.extend(is_onwards.then_some((*instant, (when, *stand_in))));
            }
        }
        let last = self.window.end().plus(if onwards.is_empty() { 0 } else { PULL_MINUTES });
        // No clock is a whole day ahead of UTC.
        let last_day = Offset::UTC.to_datetime(last.plus(24 * 60).timestamp()).date();
        let mut starts: BTreeMap<Moment, (When, Option<Length>)> = BTreeMap::new();
        starts.insert(event.start.instant(), (event.start.clone(), None));
        for rule in &event.rules {
            let walls = match rule.starts(event.start.wall, last_day, |wall| event.start.clock.instant(wall)) {
                Ok(walls) => walls,
                Err(problem) => return self.rows.push(event.line, Err(format!("its RRULE {problem}"))),
            };
            let placed = walls.map(|wall| (event.start.clock.instant(wall), (event.start.at(wall), None)));
            starts.extend(placed.take_while(|(instant, _)| *instant < last));
        }
        starts.extend(event.more_dates.iter().map(|date| (date.0.instant(), date.clone())));

        for (instant, (when, length)) in
            starts.iter().filter(|(instant, (when, _))| !passed_over.contains(when, **instant))
        {
            match onwards.range(..=instant).next_back() {
                Some((_, (original, stand_in))) => {
                    // Later dates keep their distance on the wall clock from the one that was changed.
                    let seen_from_series =
                        original.instant().seconds() - event.start.clock.instant(original.wall).seconds();
                    let since =
                        when.wall.duration_since(original.wall) - jiff::SignedDuration::from_secs(seen_from_series);
                    let same_clock =
                        stand_in.start.instant().seconds() - event.start.clock.instant(stand_in.start.wall).seconds();
                    let wall = stand_in.start.wall.saturating_add(since + jiff::SignedDuration::from_secs(same_clock));
                    self.add(stand_in, &when.at(wall), stand_in.length, event.is_cancelled)?;
                }
                None => self.add(event, when, length.unwrap_or(event.length), false)?,
            }
        }
        Ok(())
    }

    fn add(&mut self, event: &Event, start: &When, length: Length, is_cancelled: bool) -> Result<(), Problem> {
        let (from, until) = (start.instant(), length.end(start));
        if from >= self.window.end() || until.max(from) <= self.window.start() {
            self.outside += 1;
        } else if is_cancelled || event.is_cancelled {
            self.cancelled += 1;
        } else {
            let interval = Interval::new(from, until).ok_or("the event does not end after its start".to_owned());
            self.rows.push(
                event.line,
                interval.and_then(|interval| Ok(BookingRow { interval, ..event.booking.clone()? })),
            )?;
        }
        Ok(())
    }
}
