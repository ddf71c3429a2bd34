//! Times as people and models write them.

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;

use super::{Moment, Zone, add_days};
use crate::{TimeProblem, Venue};

pub(crate) const YEARS: std::ops::RangeInclusive<i16> = 1980..=2999;

/// What a text names. What a whole day means depends on the argument that it was given for.
pub(crate) enum Reading {
    Instant(Moment),
    Day(Date),
}

/// The first and last day of `monday` (the next one, or today), `this week` or `next week`.
///
/// These serve only to look things up, where a wrong guess shows in the answer and books nothing.
pub(crate) fn named_days(text: &str, today: Date) -> Option<(Date, Date)> {
    let weekday = i64::from(today.weekday().to_monday_zero_offset());
    let (first, last) = match text.trim().to_ascii_lowercase().as_str() {
        "this week" => (-weekday, 6 - weekday),
        "next week" => (7 - weekday, 13 - weekday),
        name if name.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            let ahead = (i64::try_from(*super::parse_days(name)?.first()?).ok()? - weekday).rem_euclid(7);
            (ahead, ahead)
        }
        _ => return None,
    };
    Some((add_days(today, first), add_days(today, last)))
}

impl Reading {
    pub(crate) fn parse(text: &str, venue: &Venue, now: Moment) -> Result<Self, TimeProblem> {
        let (text, zone) = (text.trim(), venue.zone());
        if text.eq_ignore_ascii_case("now") {
            return Ok(Self::Instant(venue.slot_at(now)));
        }
        // The usual form needs no rewriting.
        if let Ok(pieces) = Pieces::parse(text) {
            return Self::resolve(&pieces, zone);
        }
        let at_letter_t = || text.rsplit_once('T').filter(|(_, clock)| clock.contains(':'));
        let (day, clock) = text.split_once(' ').or_else(at_letter_t).unwrap_or((text, ""));
        let date = match day.to_ascii_lowercase().as_str() {
            "today" => zone.date(now),
            "tomorrow" => add_days(zone.date(now), 1),
            _ => day.parse().map_err(|_| TimeProblem::Unreadable)?,
        };
        let clock = clock.trim().trim_start_matches("at ").trim_start();
        let iso = match clock.split_once(':') {
            _ if clock.is_empty() => date.to_string(),
            Some(("24", "00" | "00:00")) => format!("{}T00:00", add_days(date, 1)),
            Some((hour, rest)) => format!("{date}T{hour:0>2}:{rest}"),
            None => return Err(TimeProblem::Unreadable),
        };
        Self::resolve(&Pieces::parse(&iso).map_err(|_| TimeProblem::Unreadable)?, zone)
    }

    fn resolve(pieces: &Pieces, zone: &Zone) -> Result<Self, TimeProblem> {
        if !YEARS.contains(&pieces.date().year()) {
            return Err(TimeProblem::OutOfRange);
        }
        // A zone in brackets could contradict both the offset and the venue.
        if pieces.time_zone_annotation().is_some() {
            return Err(TimeProblem::Unreadable);
        }
        let Some(time) = pieces.time() else { return Ok(Self::Day(pieces.date())) };
        let wall = pieces.date().to_datetime(time);
        match pieces.to_numeric_offset() {
            Some(offset) => offset.to_timestamp(wall).map(Moment::from).map_err(|_| TimeProblem::OutOfRange),
            None => zone.resolve(wall),
        }
        .map(Self::Instant)
    }
}
