use crate::time::MINUTES_PER_DAY;
use crate::{Hundredths, Money, Terms, Weekly, text};

/// No booking is longer than 31 days.
pub const MAX_BOOKING_MINUTES: u32 = 31 * MINUTES_PER_DAY;

/// The smallest thing that can be occupied. Conflicts are only ever about units.
///
/// A plain room is one, a room with a `count` has so many, and a joined room is its parts' units.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// The id of the room that it belongs to.
    pub room: String,
    /// Its number there, from 1.
    pub number: u32,
}

/// Something that can be booked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Room {
    /// Its key in the venue file.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// How many people one of it holds.
    pub capacity: u32,
    /// Its rate. A room that has only packages has none.
    pub hourly_rate: Option<Money>,
    /// Hourly rates by tier id, which get no discount on top.
    pub tier_rates: Vec<(String, Money)>,
    /// Fixed prices for longer stays.
    pub packages: Vec<Package>,
    /// How many included minutes one minute here uses.
    pub included_weight: Hundredths,
    /// What it has.
    pub amenities: Vec<String>,
    /// The shortest booking.
    pub min_minutes: u32,
    /// The longest booking.
    pub max_minutes: u32,
    /// How long before its start a booking must be made.
    pub notice_minutes: Option<u32>,
    /// How long it is kept free after each booking.
    pub buffer_minutes: u32,
    /// The ids of the tiers that may book it, if not all may.
    pub tiers: Option<Vec<String>>,
    /// Its own opening hours.
    pub hours: Option<Weekly>,
    /// The ids of the rooms that it is made of.
    pub joins: Vec<String>,
    /// How many identical ones there are.
    pub count: Option<u32>,
    /// Its units, each with the buffer that a booking of this room leaves there.
    pub(crate) units: Vec<(Unit, u32)>,
}

impl Room {
    pub(crate) fn tier_rate(&self, tier: &Tier) -> Option<Money> {
        self.tier_rates.iter().find(|(id, _)| *id == tier.id).map(|(_, rate)| *rate)
    }

    pub(crate) fn has_amenities(&self, wanted: &[String]) -> bool {
        wanted.iter().all(|wanted| self.amenities.iter().any(|own| text::search_key(own) == text::search_key(wanted)))
    }

    /// How many of its units a booking of this quantity takes.
    pub(crate) fn units_needed(&self, quantity: u32) -> usize {
        if self.count.is_some() { quantity as usize } else { self.units.len() }
    }
}

/// A fixed price for up to so many minutes in a row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Package {
    /// What it covers.
    pub minutes: u32,
    /// What it costs.
    pub price: Money,
}

/// A kind of membership.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tier {
    /// Its key in the venue file.
    pub id: String,
    /// The percentage off the room's price.
    pub discount: Hundredths,
    /// How many days ahead a booking may start.
    pub horizon_days: u32,
    /// The most that a member may book in a week.
    pub max_minutes_per_week: Option<u32>,
    /// The allowance for each calendar month.
    pub included_minutes: u32,
    /// The terms that its new bookings get.
    pub terms: Terms,
    /// Those terms in words, written once because every quote repeats them.
    pub policy: String,
}

/// What an extra's price is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    /// Nothing.
    Booking,
    /// The length.
    Hour,
    /// The head count.
    Attendee,
}

impl Per {
    /// The word for it in the venue file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booking => "booking",
            Self::Hour => "hour",
            Self::Attendee => "attendee",
        }
    }
}

/// Something to order with a room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extra {
    /// Its key in the venue file.
    pub id: String,
    /// What one costs.
    pub price: Money,
    /// What it is counted by.
    pub per: Per,
}
