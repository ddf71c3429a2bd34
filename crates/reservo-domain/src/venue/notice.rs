//! How long before its start a booking must be made.

use std::fmt;

use jiff::civil::{Date, Weekday};

use crate::time::add_days;
use crate::{Moment, Room, Venue};

/// Working days are looked for no further than this, however long a room stays closed.
const MAX_DAYS: i64 = 2 * 366;

/// The notice that a room needs. It displays as `90 minutes' notice`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    /// So many minutes must pass.
    Minutes(u32),
    /// So many days must pass, not counting Saturdays, Sundays and the room's closed days.
    WorkingDays(u32),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minutes(minutes) => write!(f, "{minutes} minutes' notice"),
            Self::WorkingDays(1) => f.write_str("1 working day's notice"),
            Self::WorkingDays(days) => write!(f, "{days} working days' notice"),
        }
    }
}

impl Venue {
    /// The first start that the clock and the room's notice allow.
    pub(crate) fn earliest_start(&self, room: &Room, now: Moment) -> Moment {
        match room.notice {
            None => self.slot_at(now),
            Some(Notice::Minutes(minutes)) => self.slot_from(now.plus(minutes)),
            Some(Notice::WorkingDays(days)) => self.slot_from(self.working_days_later(room, now, days)),
        }
    }

    /// When so many days have passed on a clock that runs only on working days.
    fn working_days_later(&self, room: &Room, now: Moment, days: u32) -> Moment {
        let today = self.zone.date(now);
        let is_working = |date: Date| {
            !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday) && !self.is_closed_on(room, date)
        };
        let mut working = (1..MAX_DAYS).filter(|ahead| is_working(add_days(today, *ahead)));
        let ahead = working.nth(days.saturating_sub(1) as usize).unwrap_or(MAX_DAYS);
        if is_working(today) {
            self.zone.days_later(now, ahead)
        } else {
            self.zone.start_of(add_days(today, ahead + 1))
        }
    }
}
