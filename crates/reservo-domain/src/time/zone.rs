use std::fmt::Write;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::{Interval, LocalTime, Moment, Month, TimeProblem, add_days};

/// The copy inside the binary, so that all machines of a venue agree whatever their systems hold.
static ZONES: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

/// An IANA time zone.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

/// Part of one local day, during which the offset does not change.
pub(crate) struct DayPart {
    pub date: Date,
    pub interval: Interval,
    /// When a clock with this offset shows 00:00 on that date.
    pub midnight: Moment,
}

impl Zone {
    /// The zone with this name, such as `Europe/Madrid`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        ZONES.get(name).ok().filter(|zone| !zone.is_unknown()).map(Self)
    }

    pub(crate) fn names() -> Vec<String> {
        ZONES.available().map(|name| name.to_string()).collect()
    }

    /// Its IANA name, such as `Europe/Madrid`.
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// Its rules, for jiff.
    pub fn rules(&self) -> &TimeZone {
        &self.0
    }

    /// The instant on this zone's clocks.
    pub fn local(&self, moment: Moment) -> LocalTime {
        LocalTime { moment, offset_seconds: self.0.to_offset(moment.timestamp()).seconds() }
    }

    /// The local date at that instant.
    pub fn date(&self, moment: Moment) -> Date {
        self.local(moment).date()
    }

    /// The one instant at which the clocks show this.
    ///
    /// # Errors
    ///
    /// If the clocks skip it or show it twice. The error has the choices.
    pub fn resolve(&self, wall: DateTime) -> Result<Moment, TimeProblem> {
        let at = |offset: Offset| offset.to_timestamp(wall).map(Moment::from).map_err(|_| TimeProblem::OutOfRange);
        match self.0.to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => at(offset),
            AmbiguousOffset::Gap { before, after, .. } => {
                Err(TimeProblem::Skipped([self.local(at(after)?), self.local(at(before)?)]))
            }
            AmbiguousOffset::Fold { before, after, .. } => {
                Err(TimeProblem::Repeated([self.local(at(before)?), self.local(at(after)?)]))
            }
        }
    }

    /// The first instant of that date.
    pub fn start_of(&self, date: Date) -> Moment {
        self.at_or_after(date.into())
    }

    /// From the start of one date to the end of another.
    pub fn days(&self, first: Date, last: Date) -> Interval {
        let start = self.start_of(first);
        Interval::new(start, self.start_of(add_days(last, 1)).max(start.plus(1))).unwrap_or(Interval::ALL)
    }

    /// From the first instant of the month to the first of the next.
    pub fn month(&self, month: Month) -> Interval {
        self.days(month.first(), *month.days().end())
    }

    /// The same time on the wall, so many days later.
    pub fn days_later(&self, moment: Moment, days: i64) -> Moment {
        let wall = self.local(moment).wall();
        self.at_or_after(add_days(wall.date(), days).to_datetime(wall.time()))
    }

    /// The interval for people to read: `Tue 2 Mar 2027 10:00-11:00 (Europe/Madrid)`.
    pub fn describe(&self, interval: Interval) -> String {
        let (start, end) = (self.local(interval.start()), self.local(interval.end()));
        let mut text = String::with_capacity(64);
        // Writing into memory cannot fail.
        let _ = if start.wall().date() == end.wall().date() {
            write!(text, "{} {}-{}", start.day(), start.clock(), end.clock())
        } else {
            write!(text, "{} to {}", start.readable(), end.readable())
        };
        let note = if start.offset_seconds == end.offset_seconds { "" } else { ", the clocks change in between" };
        text.extend([" (", self.name(), note, ")"]);
        text
    }

    /// The instant at which the clocks first show this, or would have if they had not skipped it.
    pub(crate) fn at_or_after(&self, wall: DateTime) -> Moment {
        let out_of_range = if wall.year() < 0 { Moment::MIN } else { Moment::MAX };
        self.0.to_timestamp(wall).map_or(out_of_range, Moment::from)
    }

    /// Cuts a window at each local midnight and each change of the clocks.
    pub(crate) fn day_parts(&self, window: Interval) -> impl Iterator<Item = DayPart> {
        let mut next = window.start();
        std::iter::from_fn(move || {
            let local = self.local(Interval::new(next, window.end())?.start());
            let since_midnight = local.wall_seconds().rem_euclid(86_400);
            let midnight = Moment::from_seconds(next.seconds() - since_midnight);
            let mut end = midnight.plus(super::MINUTES_PER_DAY).min(window.end());
            if self.local(end).offset_seconds != local.offset_seconds {
                end =
                    self.0.following(next.timestamp()).next().map_or(end, |change| end.min(change.timestamp().into()));
            }
            let interval = Interval::new(std::mem::replace(&mut next, end), end)?;
            Some(DayPart { date: local.wall().date(), interval, midnight })
        })
    }
}
