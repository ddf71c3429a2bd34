use std::fmt::{self, Display};

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use super::{Moment, Month};

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// An instant as the venue's clocks show it. It displays as `2027-03-01T10:00:00+01:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalTime {
    /// The instant itself, whatever the zone.
    pub moment: Moment,
    /// How far the venue's clocks are from UTC then, in seconds to the east.
    pub offset_seconds: i32,
}

impl LocalTime {
    /// The date and time on the wall.
    pub fn wall(self) -> DateTime {
        self.offset().to_datetime(self.moment.timestamp())
    }

    /// The date on the wall.
    pub fn date(self) -> Date {
        self.wall().date()
    }

    /// The month on the wall.
    pub fn month(self) -> Month {
        Month::of(self.date())
    }

    /// The seconds from 1970 to the time on the wall, as if the clocks never changed.
    pub fn wall_seconds(self) -> i64 {
        self.moment.seconds() + i64::from(self.offset_seconds)
    }

    fn offset(self) -> Offset {
        Offset::from_seconds(self.offset_seconds).unwrap_or(Offset::UTC)
    }

    /// The date for people to read: `Mon 1 Mar 2027`.
    pub fn day(self) -> impl Display {
        let wall = self.wall();
        let weekday = WEEKDAYS[wall.weekday().to_monday_zero_offset() as usize];
        fmt::from_fn(move |f| {
            write!(f, "{weekday} {} {} {}", wall.day(), MONTHS[wall.month() as usize - 1], wall.year())
        })
    }

    /// The time of day for people to read: `10:00`.
    pub fn clock(self) -> impl Display {
        let wall = self.wall();
        fmt::from_fn(move |f| write!(f, "{:02}:{:02}", wall.hour(), wall.minute()))
    }

    /// The date and time for people to read: `Mon 1 Mar 2027 10:00`.
    pub fn readable(self) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.day(), self.clock()))
    }
}

impl Display for LocalTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.moment.timestamp().display_with_offset(self.offset()))
    }
}
