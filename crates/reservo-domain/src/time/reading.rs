//! Times as people and models write them.

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;

use super::{LocalTime, Moment, Zone, add_days};

pub(crate) const YEARS: std::ops::RangeInclusive<i16> = 1980..=2999;

/// Why a text names no instant. The message follows the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimeProblem {
    /// It has no known form, or no such date exists.
    #[error(
        "is not a time that can be read. Write it like 2027-03-01T10:00 or \"tomorrow 10:00\", on the venue's clock"
    )]
    Unreadable,
    /// It is a day, where an instant is needed.
    #[error("has no time of day. Add one, like 2027-03-01T10:00")]
    DateOnly,
    /// Its year is out of range.
    #[error("is outside the years 1980 to 2999")]
    OutOfRange,
    /// The clocks jump over it. These are the times on either side.
    #[error("does not exist, because the clocks go forward. Choose {} or {}", .0[0], .0[1])]
    Skipped([LocalTime; 2]),
    /// The clocks show it at these two instants.
    #[error("happens twice, because the clocks go back. Choose {} or {}", .0[0], .0[1])]
    Repeated([LocalTime; 2]),
}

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
    pub(crate) fn parse(text: &str, zone: &Zone, now: Moment) -> Result<Self, TimeProblem> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("now") {
            return Ok(Self::Instant(now));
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
