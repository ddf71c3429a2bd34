//! Which plan each day of a month belongs to, for what is shared by days.

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Member, Plan};
use crate::{Moment, Month, Zone};

/// One day, with its last second.
#[derive(Clone, Copy)]
pub(crate) struct Day {
    pub date: Date,
    pub last_second: Moment,
}

/// The days of one month.
pub(crate) struct Days(Vec<Day>);

impl Days {
    pub(crate) fn new(zone: &Zone, month: Month) -> Self {
        let dates = month.first().series(1.day()).take_while(|date| month.days().contains(date));
        let day = |date| Day { date, last_second: Moment::from_seconds(zone.days(date, date).end().seconds() - 1) };
        Self(dates.map(day).collect())
    }

    pub(crate) fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The days on which they are an active member. Each belongs to the plan that it ends with.
    pub(crate) fn of<'m>(&self, member: &'m Member) -> impl Iterator<Item = (Day, &'m Plan)> {
        let since_joining = self.0.iter().filter(|day| day.last_second >= member.joined);
        since_joining.map(|day| (*day, member.plans.at(day.last_second))).filter(|(_, plan)| plan.active)
    }
}
