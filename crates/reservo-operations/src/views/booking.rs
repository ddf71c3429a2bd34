//! Bookings, series and offers, with their prices.

use reservo_domain::{
    Amount, Booking, BookingId, Error, Kind, Offer, Price, Repriced, Room, SeriesOutcome, Status, Unavailable, Venue,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Text, WhenView, unless_zero};

#[derive(Serialize, JsonSchema)]
pub(crate) struct PriceView {
    list: Text<Amount>,
    included: Text<Amount>,
    discount: Text<Amount>,
    extras: Text<Amount>,
    tax: Text<Amount>,
    total: Text<Amount>,
    currency: &'static str,
    included_minutes: u32,
    /// Billed beside the total, and refundable.
    #[serde(skip_serializing_if = "Option::is_none")]
    deposit: Option<Text<Amount>>,
}

impl PriceView {
    pub(crate) fn new(venue: &Venue, price: &Price) -> Self {
        let amount = |money| Text(venue.amount(money));
        Self {
            list: amount(price.list),
            included: amount(price.included),
            discount: amount(price.discount),
            extras: amount(price.extras),
            tax: amount(price.tax),
            total: amount(price.total),
            currency: venue.currency().code(),
            included_minutes: price.included_minutes,
            deposit: unless_zero(venue, price.deposit),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum KindView {
    Booking,
    Block,
}

impl From<Kind> for KindView {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Booking => Self::Booking,
            Kind::Block => Self::Block,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StatusView {
    Confirmed,
    Cancelled,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct BookingView {
    id: Text<BookingId>,
    kind: KindView,
    status: StatusView,
    room: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    unit_names: Vec<String>,
    #[serde(flatten)]
    when: WhenView,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guest_email: Option<String>,
    /// The company that pays.
    #[serde(skip_serializing_if = "Option::is_none")]
    paid_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attendees: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    extras: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<Text<BookingId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<PriceView>,
}

impl BookingView {
    pub(crate) fn new(venue: &Venue, booking: Booking) -> Self {
        let room = venue.room_by_id(&booking.room);
        let unit_names = booking.units.iter().filter_map(|unit| room?.unit_name(unit.number));
        let has_units = room.map_or(booking.quantity > 1, |room| room.count.is_some());
        Self {
            id: Text(booking.id),
            kind: booking.kind.into(),
            status: match booking.status {
                Status::Confirmed => StatusView::Confirmed,
                Status::Cancelled(_) => StatusView::Cancelled,
            },
            units: has_units.then(|| booking.units.iter().map(|unit| unit.number).collect()),
            unit_names: unit_names.map(str::to_owned).collect(),
            site: room.and_then(Room::site_id).map(str::to_owned),
            when: WhenView::new(venue, booking.interval),
            member: booking.holder.member().map(|member| member.email.as_str().to_owned()),
            guest: booking.holder.guest().map(str::to_owned),
            guest_email: booking.holder.guest_email().map(ToString::to_string),
            series: booking.series.map(Text),
            price: (booking.kind == Kind::Booking).then(|| PriceView::new(venue, &booking.price)),
            room: booking.room.to_string(),
            paid_by: booking.agreement.company.and(booking.company),
            title: booking.title,
            attendees: booking.attendees,
            extras: booking.extras,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct OfferView {
    room: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<u32>,
    #[serde(flatten)]
    when: WhenView,
    total: Text<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposit: Option<Text<Amount>>,
}

impl OfferView {
    pub(crate) fn new(venue: &Venue, offer: &Offer) -> Self {
        Self {
            room: offer.room.to_string(),
            site: venue.room_by_id(&offer.room).and_then(Room::site_id).map(str::to_owned),
            unit: offer.unit,
            when: WhenView::new(venue, offer.interval),
            total: Text(venue.amount(offer.total)),
            deposit: unless_zero(venue, offer.deposit),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct UnavailableView {
    start: String,
    error: &'static str,
    #[serde(flatten)]
    conflicts: ConflictsView,
}

/// The bookings that are in the way.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ConflictsView {
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    conflicts: Vec<Text<BookingId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflicts_left_out: Option<usize>,
}

impl ConflictsView {
    /// A refusal names no more than this, over all its dates.
    pub(crate) const MAX: usize = 2000;

    pub(crate) fn new(error: &Error, max: usize) -> Self {
        let all = if let Error::RoomTaken { conflicts, .. } = error { &conflicts[..] } else { &[] };
        Self {
            conflicts: all.iter().copied().take(max).map(Text).collect(),
            conflicts_left_out: all.len().checked_sub(max).filter(|more| *more > 0),
        }
    }
}

impl UnavailableView {
    pub(crate) fn all(dates: &[Unavailable]) -> Vec<Self> {
        let view = |Unavailable { start, error, .. }: &Unavailable| Self {
            start: start.clone(),
            error: error.code(),
            conflicts: ConflictsView::new(error, ConflictsView::MAX / dates.len()),
        };
        dates.iter().map(view).collect()
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SeriesView {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Text<BookingId>>,
    count: usize,
    total: Text<Amount>,
    unavailable: Vec<UnavailableView>,
    /// The dates in `except` that the rule does not name anyway. Check them.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    not_in_rule: Vec<String>,
}

impl SeriesView {
    pub(crate) fn new(venue: &Venue, id: Option<BookingId>, series: &SeriesOutcome) -> Self {
        Self {
            id: id.map(Text),
            count: series.count,
            total: Text(venue.amount(series.total)),
            unavailable: UnavailableView::all(&series.unavailable),
            not_in_rule: series.not_in_rule.iter().map(ToString::to_string).collect(),
        }
    }
}

/// A booking that a call touched besides the one that it named.
#[derive(Serialize, JsonSchema)]
pub(crate) struct BriefView {
    id: Text<BookingId>,
    room: String,
    when: String,
    total: Text<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_before: Option<Text<Amount>>,
}

impl BriefView {
    pub(crate) fn new(venue: &Venue, booking: &Booking) -> Self {
        Self {
            id: Text(booking.id),
            room: booking.room.to_string(),
            when: venue.zone().describe(booking.interval),
            total: Text(venue.amount(booking.price.total)),
            total_before: None,
        }
    }

    /// A pool or a pack may reprice thousands, so a reply lists no more than this.
    const MAX_REPRICED: usize = 100;

    /// The first of them, and how many are left out.
    pub(crate) fn some_repriced(venue: &Venue, all: &[Repriced]) -> (Vec<Self>, Option<usize>) {
        let left_out = all.len().checked_sub(Self::MAX_REPRICED).filter(|more| *more > 0);
        (Self::repriced(venue, &all[..all.len().min(Self::MAX_REPRICED)]), left_out)
    }

    pub(crate) fn repriced(venue: &Venue, all: &[Repriced]) -> Vec<Self> {
        let view = |it: &Repriced| Self {
            total_before: Some(Text(venue.amount(it.total_before))),
            ..Self::new(venue, &it.booking)
        };
        all.iter().map(view).collect()
    }
}
