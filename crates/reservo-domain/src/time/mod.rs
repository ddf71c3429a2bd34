//! Instants, the venue's wall clock, weekly hours and recurrence.

mod interval;
mod local;
mod month;
mod reading;
mod recurrence;
mod weekly;
mod whole_days;
mod zone;
mod zone_rules;

pub use interval::{Interval, Moment};
pub use local::LocalTime;
pub use month::Month;
pub use reading::TimeProblem;
pub(crate) use reading::{Reading, YEARS, named_days};
pub use recurrence::Rule;
pub use weekly::Weekly;
pub(crate) use weekly::{DailyHours, parse_days};
pub use zone::Zone;
pub use zone_rules::ZoneRules;

pub(crate) const MINUTES_PER_DAY: u32 = 24 * 60;

/// The date so many days later, or earlier.
pub(crate) fn add_days(date: jiff::civil::Date, days: i64) -> jiff::civil::Date {
    date.saturating_add(jiff::SignedDuration::from_hours(24 * days.clamp(-4_000_000, 4_000_000)))
}

/// The days from Monday to Sunday around the date.
pub(crate) fn week_of(date: jiff::civil::Date) -> std::ops::RangeInclusive<jiff::civil::Date> {
    let monday = first_of_week(date, jiff::civil::Weekday::Monday);
    monday..=add_days(monday, 6)
}

/// The first day of the week that holds the date, where weeks begin on that weekday.
fn first_of_week(date: jiff::civil::Date, week_start: jiff::civil::Weekday) -> jiff::civil::Date {
    add_days(date, -i64::from(date.weekday().since(week_start)))
}
