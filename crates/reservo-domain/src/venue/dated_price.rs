use jiff::civil::Date;

use crate::Money;

/// An amount in the venue file, which may be set ahead: one price at first, and others from given dates on.
///
/// ```
/// use reservo_domain::{Money, Venue, jiff::civil::date};
///
/// let venue = Venue::parse(
///     "name = 'Hall'\ntimezone = 'UTC'\ncurrency = 'EUR'\n[rooms.hall]\ncapacity = 80\n\
///      [extras.cleaning]\nprice = { before = 40, 2027-03-01 = 45 }",
/// )?;
/// let cleaning = &venue.extras()[0].price;
/// assert_eq!(cleaning.on(date(2027, 2, 28)), Money::from_minor(4000));
/// assert_eq!(cleaning.on(date(2027, 3, 1)), Money::from_minor(4500));
/// # Ok::<(), reservo_domain::VenueError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DatedPrice {
    pub(super) first: Money,
    /// Each later price with its first day, the earliest first.
    pub(super) later: Vec<(Date, Money)>,
}

impl DatedPrice {
    /// The price that holds on this local date.
    pub fn on(&self, date: Date) -> Money {
        self.later.iter().rfind(|(from, _)| *from <= date).map_or(self.first, |(_, price)| *price)
    }

    /// The prices that begin after this date, each with its first day, the earliest first.
    pub fn after(&self, date: Date) -> &[(Date, Money)] {
        &self.later[self.later.partition_point(|(from, _)| *from <= date)..]
    }

    pub(super) fn is_always_zero(&self) -> bool {
        self.first == Money::ZERO && self.later.iter().all(|(_, price)| *price == Money::ZERO)
    }
}
