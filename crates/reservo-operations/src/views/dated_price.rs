use reservo_domain::jiff::civil::Date;
use reservo_domain::{Amount, DatedPrice, Money, Venue};
use schemars::JsonSchema;
use serde::Serialize;

use super::Text;

/// Today's price, and any that are set ahead.
#[derive(Serialize, JsonSchema)]
pub(crate) struct DatedPriceView {
    price: Text<Amount>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    ahead: Vec<AheadView>,
}

impl DatedPriceView {
    pub(crate) fn new(venue: &Venue, price: &DatedPrice, today: Date) -> Self {
        Self { price: Text(venue.amount(price.on(today))), ahead: AheadView::all(venue, price, today) }
    }
}

/// The price for bookings that start on this date or later.
#[derive(Serialize, JsonSchema)]
pub(super) struct AheadView {
    from: Text<Date>,
    price: Text<Amount>,
}

impl AheadView {
    pub(super) fn all(venue: &Venue, price: &DatedPrice, today: Date) -> Vec<Self> {
        let view = |&(from, price): &(Date, Money)| Self { from: Text(from), price: Text(venue.amount(price)) };
        price.after(today).iter().map(view).collect()
    }
}
