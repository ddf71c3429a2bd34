//! The lines of a price. Sums are exact until each line is rounded, once.

use crate::{Error, Extra, Hundredths, Interval, Money, Per, Result, Room, Tier, Venue};

/// A rate for an hour, times minutes, times a band's percentage, is so many times too large.
const EXACT_PER_MINOR: i128 = 60 * Hundredths::HUNDRED.0 as i128;

/// What a booking costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Price {
    /// The room, by the cheapest mix of packages and hours.
    pub list: Money,
    /// The part of `list` that the member's monthly allowance covers.
    pub included: Money,
    /// The tier's discount on the rest.
    pub discount: Money,
    /// The extras.
    pub extras: Money,
    /// The tax that is added or, if prices include it, contained.
    pub tax: Money,
    /// What is owed.
    pub total: Money,
    /// The minutes that it takes from the allowance.
    pub included_minutes: u32,
}

impl Price {
    /// Line by line.
    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        Self {
            list: self.list + other.list,
            included: self.included + other.included,
            discount: self.discount + other.discount,
            extras: self.extras + other.extras,
            tax: self.tax + other.tax,
            total: self.total + other.total,
            included_minutes: self.included_minutes.saturating_add(other.included_minutes),
        }
        .within_limit()
    }

    fn within_limit(self) -> Result<Self> {
        if self.list.max(self.extras).max(self.total) > Money::MAX { Err(Error::AmountTooLarge) } else { Ok(self) }
    }
}

/// The rates of one room for one tier.
pub(crate) struct Tariff<'a> {
    pub venue: &'a Venue,
    pub room: &'a Room,
    pub tier: &'a Tier,
    pub quantity: u32,
}

impl Tariff<'_> {
    pub(crate) fn list(&self, interval: Interval) -> Money {
        let mut banded: Vec<_> = (self.venue.rate_bands().iter())
            .flat_map(|(hours, percent)| hours.within(self.venue.zone(), interval).into_iter().map(|it| (it, *percent)))
            .collect();
        banded.sort_unstable();
        let (mut runs, mut done) = (Vec::new(), 0);
        let minutes_until = |moment| Interval::new(interval.start(), moment).map_or(0, Interval::minutes);
        for (band, percent) in banded {
            let (from, until) = (minutes_until(band.start()), minutes_until(band.end()));
            runs.extend([(from - done, Hundredths::HUNDRED), (until - from, percent)]);
            done = until;
        }
        runs.push((interval.minutes() - done, Hundredths::HUNDRED));
        self.cheapest(&runs)
    }

    pub(crate) fn list_without_bands(&self, minutes: u32) -> Money {
        self.cheapest(&[(minutes, Hundredths::HUNDRED)])
    }

    /// The cheapest cover of these runs of minutes, each at its percentage of the hourly rate.
    fn cheapest(&self, runs: &[(u32, Hundredths)]) -> Money {
        let rate = self.room.tier_rate(self.tier).or(self.room.hourly_rate);
        let by_the_hour =
            |minutes: u32, band: Hundredths| Some(rate?.minor() * i128::from(minutes) * i128::from(band.0));
        let packages = &self.room.packages;
        let exact = if packages.is_empty() {
            runs.iter().filter_map(|&(minutes, band)| by_the_hour(minutes, band)).sum()
        } else {
            // A best cover changes its way of paying only at multiples of this step.
            let step = runs.iter().map(|run| run.0).chain(packages.iter().map(|it| it.minutes)).fold(0, gcd);
            let mut best = vec![0];
            for &(minutes, band) in runs {
                for _ in 0..minutes / step {
                    let before = |length: u32| best[best.len().saturating_sub((length / step) as usize)];
                    let packaged = packages.iter().map(|it| before(it.minutes) + it.price.minor() * EXACT_PER_MINOR);
                    let cheapest = packaged.chain(by_the_hour(step, band).map(|cost| before(step) + cost)).min();
                    best.push(cheapest.unwrap_or_default());
                }
            }
            best.pop().unwrap_or_default()
        };
        Money::rounded(exact * i128::from(self.quantity), EXACT_PER_MINOR)
    }

    /// The remaining lines, given `list` and `extras` for so many minutes, and what is left of the allowance.
    pub(crate) fn price(&self, list: Money, extras: Money, minutes: u32, allowance_left: u32) -> Result<Price> {
        let weighted = u64::from(minutes) * u64::from(self.quantity) * u64::from(self.room.included_weight.0);
        let wanted = if list == Money::ZERO { 0 } else { weighted.div_ceil(100) };
        let included_minutes = u32::try_from(wanted).unwrap_or(u32::MAX).min(allowance_left);
        let included = list.share(included_minutes, wanted);
        let discount = match self.room.tier_rate(self.tier) {
            Some(_) => Money::ZERO,
            None => (list - included).percent(self.tier.discount),
        };
        let sum = list - included - discount + extras;
        let (tax, total) = match self.venue.tax_percent() {
            percent if self.venue.prices_include_tax() => (sum.included_tax(percent), sum),
            percent => (sum.percent(percent), sum + sum.percent(percent)),
        };
        Price { list, included, discount, extras, tax, total, included_minutes }.within_limit()
    }
}

pub(crate) fn extras_line(extras: &[&Extra], minutes: u32, attendees: Option<u32>) -> Money {
    let sixtieths = |extra: &&Extra| match extra.per {
        Per::Booking => extra.price.minor() * 60,
        Per::Hour => extra.price.minor() * i128::from(minutes),
        Per::Attendee => extra.price.minor() * 60 * i128::from(attendees.unwrap_or(0)),
    };
    Money::rounded(extras.iter().map(sixtieths).sum(), 60)
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
