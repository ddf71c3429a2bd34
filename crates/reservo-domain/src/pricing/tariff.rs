//! Prices at the rates that the venue now has for a booking's date.

use jiff::civil::Date;

use super::price::RoomLines;
use super::{Agreement, ListPrice, Price, Priced, Size};
use crate::time::MINUTES_PER_DAY;
use crate::{Hundredths, Interval, Moment, Money, Result, Room, Tier, TierId, Venue};

/// A rate for an hour, times minutes, times a band's percentage, is so many times too large.
const EXACT_PER_MINOR: i128 = 60 * Hundredths::HUNDRED.0 as i128;

/// One booking under the rates that the venue now has for its date.
#[derive(Clone, Copy)]
pub(crate) struct Tariff<'a> {
    pub venue: &'a Venue,
    pub room: &'a Room,
    pub tier: &'a Tier,
    /// An estimate has no start, and so no rate bands.
    pub start: Option<Moment>,
    /// The local date whose prices apply: that of its start, or today for an estimate.
    pub day: Date,
    pub size: Size,
    pub attendees: Option<u32>,
    pub extras: &'a [String],
}

impl Tariff<'_> {
    /// The price of a new booking that may take so many included minutes.
    pub(crate) fn afresh(&self, free_minutes: u32) -> Result<Priced> {
        let rates = std::iter::once(None).chain(self.room.tier_rates.iter().map(|(tier, _)| Some(tier)));
        let lists: Vec<_> =
            rates.map(|rate| ListPrice { rate: rate.cloned(), list: self.list_at(rate, self.size) }).collect();
        let list = lists.iter().find(|it| it.rate.as_ref() == self.rate()).map_or(Money::ZERO, |it| it.list);
        let extras = self.extras_after(&[], self.venue.tax(), false)?;
        let agreement = Agreement { lists, extras, ..self.for_nothing().agreement };
        let room = RoomLines::new(list, agreement.wanted_minutes(list, self.size), free_minutes, agreement.discount);
        let price = Price::default().with_lines(room, super::extras::sum(&agreement.extras), agreement.tax)?;
        Ok(Priced { price, agreement })
    }

    /// What a block has in place of a price.
    pub(crate) fn for_nothing(&self) -> Priced {
        let agreement = Agreement {
            tier: self.tier.id.clone(),
            company: None,
            draws: Vec::new(),
            discount: self.discount(),
            tax: self.venue.tax(),
            included_weight: self.room.included_weight,
            quota_weight: self.room.quota_weight,
            paid: self.size,
            lists: Vec::new(),
            extras: Vec::new(),
            set_price: None,
        };
        Priced { price: Price::default(), agreement }
    }

    /// The tier, if it has a rate of its own in this room.
    pub(super) fn rate(&self) -> Option<&TierId> {
        self.room.tier_rate(&self.tier.id).map(|_| &self.tier.id)
    }

    pub(super) fn discount(&self) -> Hundredths {
        if self.rate().is_some() { Hundredths(0) } else { self.tier.discount }
    }

    /// The list price of so much from the start, for this tier.
    pub(super) fn list(&self, size: Size) -> Money {
        self.list_at(self.rate(), size)
    }

    /// The same at a tier's own rate or, with `None`, at the usual one.
    pub(super) fn list_at(&self, rate: Option<&TierId>, size: Size) -> Money {
        let interval = self.start.and_then(|start| Interval::new(start, start.plus(size.minutes)));
        if let Some((time, sessions)) = interval.and_then(|time| Some((time, self.venue.sessions(self.room, time)?))) {
            return sessions.price(time, self.day).times(size.quantity);
        }
        let hourly_rate = rate.and_then(|tier| self.room.tier_rate(tier)).or(self.room.hourly_rate.as_ref());
        let hourly_rate = hourly_rate.map(|rate| rate.on(self.day));
        let runs = interval.map_or_else(|| vec![(size.minutes, Hundredths::HUNDRED)], |it| self.runs(it));
        let by_the_hour =
            |minutes: u32, band: Hundredths| Some(hourly_rate?.minor() * i128::from(minutes) * i128::from(band.0));
        let exact = if self.room.packages.is_empty() {
            runs.iter().filter_map(|&(minutes, band)| by_the_hour(minutes, band)).sum()
        } else {
            let midnights = interval.map(|it| self.venue.zone().midnights(it)).unwrap_or_default();
            self.cheapest_cover(&runs, &midnights, by_the_hour)
        };
        Money::rounded(exact * i128::from(size.quantity), EXACT_PER_MINOR)
    }

    /// The interval as runs of minutes, each with its percentage of the hourly rate.
    fn runs(&self, interval: Interval) -> Vec<(u32, Hundredths)> {
        let bands = self.room.rate_bands.as_deref().unwrap_or(self.venue.rate_bands());
        let mut banded: Vec<_> = (bands.iter())
            .flat_map(|(hours, percent)| hours.within(self.venue.zone(), interval).into_iter().map(|it| (it, *percent)))
            .collect();
        banded.sort_unstable();
        let minutes_until = |moment| Interval::new(interval.start(), moment).map_or(0, Interval::minutes);
        let mut runs = Vec::new();
        let mut done = 0;
        for (band, percent) in banded {
            let from = minutes_until(band.start());
            let until = minutes_until(band.end());
            runs.extend([(from.saturating_sub(done), Hundredths::HUNDRED), (until - from, percent)]);
            done = until;
        }
        runs.push((interval.minutes() - done, Hundredths::HUNDRED));
        runs
    }

    /// The least that the runs cost, by packages and by the hour.
    fn cheapest_cover(
        &self,
        runs: &[(u32, Hundredths)],
        midnights: &[u32],
        by_the_hour: impl Fn(u32, Hundredths) -> Option<i128>,
    ) -> i128 {
        let packages = &self.room.packages;
        let prices = Vec::from_iter(packages.iter().map(|it| it.price.on(self.day).minor() * EXACT_PER_MINOR));
        // A best cover changes its way of paying only at multiples of this step.
        let lengths = runs.iter().map(|run| run.0).chain(packages.iter().map(|it| it.minutes));
        let step = lengths.chain(midnights.iter().copied()).fold(0, gcd);
        // `best[n]` is the least that the first n steps cost.
        let mut best = vec![0];
        let mut reached = 0;
        for &(minutes, band) in runs {
            for _ in 0..minutes / step {
                reached += step;
                let before = |minute: u32| best[(minute / step) as usize];
                let packaged = packages
                    .iter()
                    .zip(&prices)
                    .map(|(it, price)| before(earliest_start(reached, it.minutes, midnights)) + price);
                let cheapest = packaged.chain(by_the_hour(step, band).map(|cost| before(reached - step) + cost)).min();
                best.push(cheapest.unwrap_or_default());
            }
        }
        best.pop().unwrap_or_default()
    }
}

/// The earliest minute from which a package reaches to `end`. One of whole days covers them however long they are.
fn earliest_start(end: u32, package_minutes: u32, midnights: &[u32]) -> u32 {
    let by_elapsed_time = end.saturating_sub(package_minutes);
    if !package_minutes.is_multiple_of(MINUTES_PER_DAY) {
        return by_elapsed_time;
    }
    let last_day = midnights.partition_point(|midnight| *midnight < end);
    let first_day = last_day.checked_sub((package_minutes / MINUTES_PER_DAY) as usize);
    first_day.filter(|_| last_day < midnights.len()).map_or(by_elapsed_time, |day| midnights[day].min(by_elapsed_time))
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
