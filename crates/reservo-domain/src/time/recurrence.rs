//! RFC 5545 recurrence rules.
//!
//! The `rrule` crate finds the dates, on a wall clock that it takes for UTC. Zones, `COUNT` and `UNTIL` are applied
//! here, and chrono stays inside this module.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use rrule::{Frequency, NWeekday, RRule, Tz, Unvalidated};

use super::{Moment, add_days};

const PARTS: [&str; 14] = [
    "FREQ",
    "INTERVAL",
    "COUNT",
    "UNTIL",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "WKST",
    "BYHOUR",
    "BYMINUTE",
    "BYSECOND",
];
const CLOCK_PARTS: [&str; 3] = ["BYHOUR", "BYMINUTE", "BYSECOND"];
const MAX_RULE_BYTES: usize = 500;

#[derive(Clone, Copy, Debug)]
enum Until {
    Wall(DateTime),
    Instant(Moment),
}

/// A recurrence rule, daily or slower. It displays in one spelling, whatever the order and case of its parts.
#[derive(Clone, Debug)]
pub struct Rule {
    parts: BTreeMap<usize, String>,
    pattern: RRule<Unvalidated>,
    count: Option<usize>,
    until: Option<Until>,
}

impl Rule {
    /// Reads a rule such as `FREQ=WEEKLY;BYDAY=TU;COUNT=10`.
    ///
    /// # Errors
    ///
    /// What is wrong with it, worded to follow the rule's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_RULE_BYTES {
            return Err(format!("is longer than {MAX_RULE_BYTES} characters"));
        }
        let text = text.to_ascii_uppercase().replace(char::is_whitespace, "");
        let mut parts = BTreeMap::new();
        for part in text.trim_start_matches("RRULE:").split(';').filter(|part| !part.is_empty()) {
            let known = part.split_once('=').and_then(|(name, value)| Some((index_of(name)?, value)));
            let (index, value) = known.filter(|(_, value)| value.is_ascii() && !value.is_empty()).ok_or_else(|| {
                format!("is no RFC 5545 rule such as FREQ=WEEKLY;COUNT=4: \"{}\" is unknown", crate::text::echo(part))
            })?;
            if parts.insert(index, value.to_owned()).is_some() {
                return Err(format!("has {} twice", PARTS[index]));
            }
        }
        let part = |name| parts.get(&index_of(name)?).map(String::as_str);
        if !matches!(part("FREQ"), Some("DAILY" | "WEEKLY" | "MONTHLY" | "YEARLY")) {
            return Err("needs FREQ=DAILY, WEEKLY, MONTHLY or YEARLY".into());
        }
        let has_zero =
            |list: &str| list.split(',').any(|item| item.trim_end_matches(char::is_alphabetic).parse() == Ok(0));
        if ["BYDAY", "BYMONTHDAY"].into_iter().filter_map(part).any(has_zero) {
            return Err("counts days from 1, or from -1 at the end, and never 0".into());
        }
        if matches!(part("FREQ"), Some("DAILY" | "WEEKLY"))
            && part("BYDAY").is_some_and(|days| days.contains(char::is_numeric))
        {
            return Err("can number a weekday only with FREQ=MONTHLY or YEARLY".into());
        }
        let positive = |name| {
            let number = |value: &str| value.parse::<u16>().ok().filter(|number| *number > 0).map(usize::from);
            part(name).map(|value| number(value).ok_or(format!("needs {name} to be from 1 to 65535"))).transpose()
        };
        positive("INTERVAL")?;
        let (count, until) = (positive("COUNT")?, part("UNTIL").map(parse_until).transpose()?);
        let is_pattern =
            |index: usize| !["COUNT", "UNTIL"].iter().chain(&CLOCK_PARTS).any(|name| *name == PARTS[index]);
        let pattern = join(parts.iter().filter(|(index, _)| is_pattern(**index)));
        let pattern = number_every_weekday(pattern.parse().map_err(not_valid)?);
        Ok(Self { parts, pattern, count, until })
    }

    /// Whether it has `COUNT` or `UNTIL`.
    pub fn ends(&self) -> bool {
        self.count.is_some() || self.until.is_some()
    }

    /// Whether it asks for more dates than these, which happens when the calendar ends before it does.
    pub(crate) fn falls_short(&self, found: usize) -> bool {
        self.until.is_none() && self.count > Some(found)
    }

    /// Whether the rule, begun at `start`, names `start` itself. This is quick even if the rule names no date at all.
    ///
    /// # Errors
    ///
    /// If the rule's parts contradict each other.
    pub fn begins_at(&self, start: DateTime) -> Result<bool, String> {
        // The first period does not depend on the interval, and a huge one leaves few others to search.
        Ok(self.dates(self.pattern.clone().interval(u16::MAX), start)?.next() == Some(start.date()))
    }

    /// The wall-clock starts in order. The first is `start`, which RFC 5545 counts whether or not the rule names it.
    ///
    /// `instant` places a wall-clock time, to compare it with an `UNTIL` in UTC.
    ///
    /// # Errors
    ///
    /// If the rule's parts contradict each other.
    pub fn starts(
        &self,
        start: DateTime,
        instant: impl Fn(DateTime) -> Moment,
    ) -> Result<impl Iterator<Item = DateTime>, String> {
        let later = self.dates(self.pattern.clone(), start)?.filter(move |date| *date > start.date());
        let starts = std::iter::once(start).chain(later.map(move |date| date.to_datetime(start.time())));
        let until = self.until;
        Ok(starts.take(self.count.unwrap_or(usize::MAX)).take_while(move |wall| match until {
            Some(Until::Wall(last)) => *wall <= last,
            Some(Until::Instant(last)) => instant(*wall) <= last,
            None => true,
        }))
    }

    fn part(&self, name: &str) -> Option<&str> {
        self.parts.get(&index_of(name)?).map(String::as_str)
    }

    fn dates(
        &self,
        pattern: RRule<Unvalidated>,
        start: DateTime,
    ) -> Result<impl Iterator<Item = Date> + use<>, String> {
        for (name, own) in CLOCK_PARTS.into_iter().zip([start.hour(), start.minute(), start.second()]) {
            if self.part(name).is_some_and(|value| value.parse() != Ok(own)) {
                return Err(format!("cannot use {name}: each occurrence keeps the time of day of the first"));
            }
        }
        let mut first = start.date();
        // RFC 5545 counts BYSETPOS in the whole week, but the library counts the first week from the start on.
        if self.part("FREQ") == Some("WEEKLY") && self.part("BYSETPOS").is_some() && self.part("BYDAY").is_some() {
            let week_start = i64::from(pattern.get_week_start().num_days_from_monday());
            first = add_days(first, -(i64::from(first.weekday().to_monday_zero_offset()) - week_start).rem_euclid(7));
        }
        let midnight = Offset::UTC.to_timestamp(first.into()).map_err(not_valid)?;
        let midnight = chrono::DateTime::from_timestamp(midnight.as_second(), 0).ok_or("starts out of range")?;
        let set = pattern.build(midnight.with_timezone(&Tz::UTC)).map_err(not_valid)?.limit();
        let date =
            |found: chrono::DateTime<Tz>| Offset::UTC.to_datetime(Moment::from_seconds(found.timestamp()).timestamp());
        Ok((&set).into_iter().map(move |found| date(found).date()).skip_while(move |date| *date < start.date()))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(self.parts.iter()))
    }
}

/// `BYDAY=1MO,FR` is the first Monday and each Friday, but the library would look for days that are both.
fn number_every_weekday(pattern: RRule<Unvalidated>) -> RRule<Unvalidated> {
    let days = pattern.get_by_weekday();
    if days.iter().all(|day| matches!(day, NWeekday::Every(_))) {
        return pattern;
    }
    let weeks = if pattern.get_freq() == Frequency::Yearly && pattern.get_by_month().is_empty() { 53 } else { 5 };
    let numbered = |day: &NWeekday| match *day {
        NWeekday::Every(weekday) => (1..weeks).chain([-1]).map(|nth| NWeekday::Nth(nth, weekday)).collect(),
        numbered => vec![numbered],
    };
    let days = days.iter().flat_map(numbered).collect();
    pattern.by_weekday(days)
}

fn index_of(name: &str) -> Option<usize> {
    PARTS.iter().position(|known| *known == name)
}

fn join<'a>(parts: impl Iterator<Item = (&'a usize, &'a String)>) -> String {
    parts.map(|(index, value)| format!("{}={value}", PARTS[*index])).collect::<Vec<_>>().join(";")
}

fn not_valid(cause: impl fmt::Display) -> String {
    format!("is not a valid rule: {}", cause.to_string().trim_end_matches('.'))
}

fn parse_until(value: &str) -> Result<Until, String> {
    let pieces = Pieces::parse(value).map_err(|_| "needs UNTIL to be a date such as 20270630")?;
    let wall = pieces.date().to_datetime(pieces.time().unwrap_or(jiff::civil::Time::MAX));
    Ok(match pieces.to_numeric_offset() {
        Some(offset) => Until::Instant(offset.to_timestamp(wall).map_or(Moment::MAX, Moment::from)),
        None => Until::Wall(wall),
    })
}
