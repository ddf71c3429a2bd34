use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::civil::Date;

use crate::time::MINUTES_PER_DAY;
use crate::{DatedPrice, Hundredths, Money, Notice, RoomId, Session, Site, TierId, Unit, Weekly, text};

/// No booking is longer than 31 days.
pub const MAX_BOOKING_MINUTES: u32 = 31 * MINUTES_PER_DAY;

/// Something that can be booked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Room {
    /// Its key in the venue file.
    pub id: RoomId,
    /// What people call it.
    pub name: String,
    /// What people should know before they choose it.
    pub description: Option<String>,
    /// The building that it is in, if the venue has several.
    pub site: Option<Arc<Site>>,
    /// How many people one of it holds.
    pub capacity: u32,
    /// Its usual price for an hour. A room that has only packages or sessions has none.
    pub hourly_rate: Option<DatedPrice>,
    /// Hourly rates by tier id, which get no discount on top.
    pub tier_rates: Vec<(TierId, DatedPrice)>,
    /// Fixed prices for longer stays.
    pub packages: Vec<Package>,
    /// Its own rate bands, if the venue's do not apply here.
    pub rate_bands: Option<Vec<(Weekly, Hundredths)>>,
    /// The fixed times for which it is let. If it has any, it has no rates or packages.
    pub sessions: Vec<Session>,
    /// How many included minutes one minute here uses.
    pub included_weight: Hundredths,
    /// How many minutes of the weekly quota one minute here uses.
    pub quota_weight: Hundredths,
    /// By tier id, how many bookings of it a member has for nothing in each month.
    pub free_uses: Vec<(TierId, u32)>,
    /// What is billed beside a booking, without tax, until it is returned.
    pub deposit: Money,
    /// What it is equipped with, such as `screen`.
    pub amenities: Vec<String>,
    /// How long a booking must be at least.
    pub min_minutes: u32,
    /// How long a booking may be at most.
    pub max_minutes: u32,
    /// How long before its start a booking must be made.
    pub notice: Option<Notice>,
    /// How long it is kept free after each booking.
    pub buffer_minutes: u32,
    /// The ids of the tiers that may book it, if not all may.
    pub tiers: Option<Vec<TierId>>,
    /// Its opening hours, if they are not its site's or the venue's.
    pub hours: Option<Weekly>,
    /// The days on which it is closed, besides its site's and the venue's. A joined room has its parts' too.
    pub closed: Vec<RangeInclusive<Date>>,
    /// The ids of the rooms that it is made of.
    pub joins: Vec<RoomId>,
    /// How many identical ones there are.
    pub count: Option<u32>,
    /// What each of those is called, in order. It is empty if they have only numbers.
    pub unit_names: Vec<String>,
    /// Its units in order, each with the buffer that a booking of this room leaves there.
    pub(crate) units: Vec<(Unit, u32)>,
}

impl Room {
    /// The hourly rate that the tier has here in place of the usual one.
    pub fn tier_rate(&self, tier: &TierId) -> Option<&DatedPrice> {
        self.tier_rates.iter().find(|(id, _)| id == tier).map(|(_, rate)| rate)
    }

    /// Takes the [`search_key`](text::search_key) of each.
    pub(crate) fn has_amenities(&self, wanted: &[String]) -> bool {
        let own: Vec<_> = self.amenities.iter().filter(|_| !wanted.is_empty()).map(|it| text::search_key(it)).collect();
        wanted.iter().all(|wanted| own.contains(wanted))
    }
}

/// A fixed price for up to so many minutes in a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Package {
    /// The most minutes in a row that it covers.
    pub minutes: u32,
    /// What it costs, however few of those minutes are used.
    pub price: DatedPrice,
}
