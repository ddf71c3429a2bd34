use std::fmt::{self, Display};

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::Moment;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// An instant as the venue's clocks show it. It displays as `2027-03-01T10:00:00+01:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalTime {
    /// The instant.
    pub moment: Moment,
    /// How far the venue's clocks are from UTC then.
    pub offset: Offset,
}

impl LocalTime {
    /// The date and time on the wall.
    pub fn wall(self) -> DateTime {
        self.offset.to_datetime(self.moment.timestamp())
    }

    /// `Mon 1 Mar 2027`.
    pub fn day(self) -> impl Display {
        let wall = self.wall();
        let weekday = WEEKDAYS[wall.weekday().to_monday_zero_offset() as usize];
        fmt::from_fn(move |f| {
            write!(f, "{weekday} {} {} {}", wall.day(), MONTHS[wall.month() as usize - 1], wall.year())
        })
    }

    /// `10:00`.
    pub fn clock(self) -> impl Display {
        let wall = self.wall();
        fmt::from_fn(move |f| write!(f, "{:02}:{:02}", wall.hour(), wall.minute()))
    }

    /// `Mon 1 Mar 2027 10:00`.
    pub fn readable(self) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.day(), self.clock()))
    }
}

impl Display for LocalTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.moment.timestamp().display_with_offset(self.offset))
    }
}
