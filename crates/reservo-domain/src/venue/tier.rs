use jiff::civil::Date;

use crate::{DatedPrice, Hundredths, Money, Terms, TierId, Weekly};

/// A kind of membership.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tier {
    /// Its key in the venue file.
    pub id: TierId,
    /// The percentage off the room's price.
    pub discount: Hundredths,
    /// How many days ahead a booking may start.
    pub horizon_days: u32,
    /// The most that a member may book in a week.
    pub max_minutes_per_week: Option<u32>,
    /// How many bookings a member may have to come, each counted by its [`unit_days`](crate::Booking::unit_days).
    pub max_upcoming: u32,
    /// The allowance: how many minutes of room time are free in each calendar month.
    pub included_minutes: u32,
    /// What a whole month of it costs, if it costs anything on any date.
    pub monthly_fee: Option<DatedPrice>,
    /// The part of the opening hours in which it can book, if not all.
    pub hours: Option<Weekly>,
    /// The hours in which it can book although the venue or the site is closed to others.
    pub extra_hours: Option<Weekly>,
    /// The terms that its new bookings get.
    pub terms: Terms,
    /// Those terms in words, written once because every quote repeats them.
    pub policy: String,
}

impl Tier {
    pub(crate) fn has_own_hours(&self) -> bool {
        self.hours.is_some() || self.extra_hours.is_some()
    }

    /// How its hours differ from the opening hours, if they do, in words that can follow "It books".
    pub fn hours_in_words(&self) -> Option<String> {
        let narrower = self.hours.as_ref().map(|hours| format!("only {hours}"));
        let wider =
            self.extra_hours.as_ref().map(|hours| format!("also {hours}, unless the room has hours of its own"));
        narrower.into_iter().chain(wider).reduce(|narrower, wider| format!("{narrower}, and {wider}"))
    }

    /// What a whole month of it costs, at the price that holds on this day.
    pub fn monthly_fee_on(&self, date: Date) -> Money {
        self.monthly_fee.as_ref().map_or(Money::ZERO, |fee| fee.on(date))
    }
}
