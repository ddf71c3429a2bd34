//! How much one call may do where many people share a ledger, and how to make do with less.

use crate::{Error, Interval, Result};

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// The claims that one timetable may read.
    pub claims: u32,
    /// The units that one request may take or free, over all its dates.
    pub units: usize,
    /// The days that one search may look through, over all units.
    pub search_days: u64,
}

impl Bounds {
    pub(crate) const NONE: Self = Self { claims: u32::MAX, units: usize::MAX, search_days: u64::MAX };
    pub(crate) const MEMBER: Self = Self { claims: 20_000, units: 2000, search_days: 100_000 };
    pub(crate) const STAFF: Self = Self { claims: 200_000, units: 20_000, search_days: 1_000_000 };

    /// Takes the number of units on each date. One date always passes, since it cannot be split.
    pub(crate) fn check_units(self, by_date: impl IntoIterator<Item = usize>) -> Result<()> {
        let (dates, wanted) = by_date.into_iter().fold((0, 0), |(dates, sum), units| (dates + 1, sum + units));
        if dates > 1 && wanted > self.units { Err(Error::TooMuchAtOnce { wanted, limit: self.units }) } else { Ok(()) }
    }
}

/// `None` in place of [`Error::TooManyToRead`].
pub(crate) fn if_it_fits<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::TooManyToRead) => Ok(None),
        other => other.map(Some),
    }
}

/// What the first of the attempts gives that does not have too much to read.
pub(crate) fn first_that_fits<T>(attempts: impl IntoIterator<Item = Result<T>>) -> Result<T> {
    let mut fitting = attempts.into_iter().filter_map(|outcome| if_it_fits(outcome).transpose());
    fitting.next().unwrap_or(Err(Error::TooManyToRead))
}

/// The window, and then ever shorter beginnings of it, in whole hours.
pub(crate) fn ever_shorter(window: Interval) -> impl Iterator<Item = Interval> {
    let shorter = |last: &Interval| Interval::new(last.start(), last.start().plus(last.minutes() / 60 / 4 * 60));
    std::iter::successors(Some(window), shorter)
}
