use std::fmt;
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::add_days;

/// A calendar month. It displays as `2027-03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(from = "Date"))]
pub struct Month(Date);

impl Month {
    /// The month that holds the date.
    pub fn of(date: Date) -> Self {
        Self(date.first_of_month())
    }

    /// Its first day.
    pub fn first(self) -> Date {
        self.0
    }

    /// Its first and its last day.
    pub fn days(self) -> RangeInclusive<Date> {
        self.0..=self.0.last_of_month()
    }

    /// The month after it.
    pub fn next(self) -> Self {
        Self::of(add_days(self.0, 31))
    }
}

impl From<Date> for Month {
    fn from(date: Date) -> Self {
        Self::of(date)
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.0.year(), self.0.month())
    }
}
