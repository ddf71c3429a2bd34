use jiff::ToSpan;
use jiff::civil::Date;

use crate::people::Days;
use crate::time::add_days;
use crate::{LocalTime, Member, Moment, Money, Month, Tier, TierId, Venue, Zone, ZoneRules};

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
    /// How many companies and packs there are.
    pub counts: Counts,
}

/// How many companies and packs there are. They number the next one, and spare a venue without any every query for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Counts {
    /// The highest id that a company has, or 0.
    pub companies: i64,
    /// The highest id that a pack has, or 0.
    pub packs: i64,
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
    pub allowances: Vec<TierHours>,
    /// For each tier, the highest fee that was set for the month that began then.
    pub fees: Vec<(TierId, Money)>,
}

/// The included minutes that one tier had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TierHours {
    /// The tier that had them.
    pub tier: TierId,
    /// How many a whole month had.
    pub minutes: u32,
    /// Whether they were shared by days, as those of a tier with a monthly fee are.
    pub is_by_days: bool,
}

impl Closing {
    pub(crate) fn new(before: Month, venue: &Venue) -> Self {
        let days = || before.first().series(1.day()).take_while(move |day| before.days().contains(day));
        let highest_fee = |tier: &Tier| days().map(|day| tier.monthly_fee_on(day)).max().unwrap_or_default();
        Self {
            before,
            allowances: venue.tiers().iter().filter_map(|tier| TierHours::today(venue, &tier.id)).collect(),
            fees: venue.tiers().iter().map(|tier| (tier.id.clone(), highest_fee(tier))).collect(),
        }
    }
}

impl TierHours {
    fn today(venue: &Venue, id: &TierId) -> Option<Self> {
        let tier = venue.tier_by_id(id).filter(|tier| tier.included_minutes > 0)?;
        Some(Self { tier: id.clone(), minutes: tier.included_minutes, is_by_days: tier.monthly_fee.is_some() })
    }
}

impl Member {
    /// Their allowance for a month, as a booking under this tier has it. A month that is over goes by its closing.
    ///
    /// Under a tier with a fee, it is what all their days under such tiers have earned.
    pub(crate) fn allowance(&self, venue: &Venue, closing: Option<&Closing>, tier: &TierId, month: Month) -> u32 {
        let hours = |tier: &TierId| match closing {
            Some(closing) => closing.allowances.iter().find(|hours| hours.tier == *tier).cloned(),
            None => TierHours::today(venue, tier),
        };
        match hours(tier) {
            None => 0,
            Some(TierHours { minutes, is_by_days: false, .. }) => minutes,
            Some(_) => {
                let days = Days::new(venue.zone(), month);
                let earning = days.of(self).filter_map(|(_, plan)| hours(&plan.tier)).filter(|it| it.is_by_days);
                let earned: u64 = earning.map(|hours| u64::from(hours.minutes)).sum();
                (earned / u64::from(days.count())).try_into().unwrap_or(u32::MAX)
            }
        }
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
