use jiff::civil::Date;

use crate::time::add_days;
use crate::{LocalTime, Moment, Month, TierId, Venue, Zone, ZoneRules};

/// No two zones are further apart than this. A month stays closed for a clock that shows it by so many days at most.
///
/// Beyond that the present clock is believed, so that one which once ran years ahead does not close the books for good.
const ZONE_SPREAD_DAYS: i64 = 2;

/// How far a venue's records have been brought up to date.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Books {
    /// The first month that is not over. No line is ever added to an earlier one, or changed there.
    pub open_month: Month,
    /// The rules by which the bookings to come were turned from wall-clock times into instants.
    pub zone_rules: ZoneRules,
}

impl Books {
    /// The first open month on this date, given what was last recorded.
    pub(crate) fn open_month_on(recorded: Option<&Self>, today: Date) -> Month {
        let recorded = recorded.map(|books| books.open_month);
        let ahead = |month: &Month| month.first() > today && month.first() <= add_days(today, ZONE_SPREAD_DAYS);
        recorded.filter(ahead).unwrap_or(Month::of(today))
    }
}

/// What is kept of the venue's rules when months end, so that their accounts never change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Closing {
    /// It covers the months before this one, back to the closing before it.
    pub before: Month,
    /// The included minutes that each tier had. A tier without any is left out.
    pub allowances: Vec<(TierId, u32)>,
}

impl Closing {
    pub(crate) fn new(before: Month, venue: &Venue) -> Self {
        let with_minutes = venue.tiers().iter().filter(|tier| tier.included_minutes > 0);
        Self { before, allowances: with_minutes.map(|tier| (tier.id.clone(), tier.included_minutes)).collect() }
    }

    pub(crate) fn allowance(&self, tier: &TierId) -> u32 {
        self.allowances.iter().find(|(id, _)| id == tier).map_or(0, |(_, minutes)| *minutes)
    }
}

/// The present as bills see it, which is never in a month that is over.
#[derive(Clone, Copy)]
pub(crate) struct Today {
    pub time: LocalTime,
    pub open_month: Month,
}

impl Today {
    pub(crate) fn new(zone: &Zone, now: Moment, open_month: Month) -> Self {
        let time = zone.local(now);
        let is_over = time.date() < open_month.first();
        Self { time: if is_over { zone.local(zone.start_of(open_month.first())) } else { time }, open_month }
    }

    pub(super) fn is_open(self, date: LocalTime) -> bool {
        date.date() >= self.open_month.first()
    }

    pub(super) fn is_to_come(self, date: LocalTime) -> bool {
        date.moment > self.time.moment && self.is_open(date)
    }
}
