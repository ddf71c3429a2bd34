//! The shapes that several tools answer with. They are the wire format, kept apart from the domain's types.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use arrayvec::ArrayString;
use reservo_domain::{
    Amount, Booking, BookingId, Desk, Error, Hundredths, Interval, Kind, LocalTime, Member, Moment, Offer, Price, Room,
    SeriesOutcome, Status, Unavailable, Venue,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

/// A value that goes out as its text, of at most 64 bytes: an amount, a time or an id.
pub(crate) struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Escaping the whole is much quicker than escaping each piece that `Display` writes.
        let mut text = ArrayString::<64>::new();
        write!(text, "{}", self.0).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&text)
    }
}

impl<T> JsonSchema for Text<T> {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

pub(crate) fn time(venue: &Venue, moment: Moment) -> Text<LocalTime> {
    Text(venue.zone().local(moment))
}

pub(crate) fn percent(value: Hundredths) -> f64 {
    f64::from(value.0) / 100.0
}

/// Models often do not know the date, and attach the wrong weekday to one.
#[derive(Serialize, JsonSchema)]
pub(crate) struct NowView {
    now: Text<LocalTime>,
    today: String,
}

impl NowView {
    pub(crate) fn new(desk: &Desk) -> Self {
        let now = time(desk.venue(), desk.now());
        Self { today: now.0.day().to_string(), now }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SpanView {
    start: Text<LocalTime>,
    end: Text<LocalTime>,
}

impl SpanView {
    pub(crate) fn new(venue: &Venue, interval: Interval) -> Self {
        Self { start: time(venue, interval.start()), end: time(venue, interval.end()) }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct WhenView {
    #[serde(flatten)]
    span: SpanView,
    when: String,
}

impl WhenView {
    pub(crate) fn new(venue: &Venue, interval: Interval) -> Self {
        Self { span: SpanView::new(venue, interval), when: venue.zone().describe(interval) }
    }
}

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
    units: Option<Vec<u32>>,
    #[serde(flatten)]
    when: WhenView,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guest: Option<String>,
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
        let has_units = venue.room_by_id(&booking.room).map_or(booking.quantity > 1, |room| room.count.is_some());
        Self {
            id: Text(booking.id),
            kind: booking.kind.into(),
            status: match booking.status {
                Status::Confirmed => StatusView::Confirmed,
                Status::Cancelled(_) => StatusView::Cancelled,
            },
            units: has_units.then(|| booking.units.iter().map(|unit| unit.number).collect()),
            when: WhenView::new(venue, booking.interval),
            member: booking.holder.member().map(|email| email.as_str().to_owned()),
            guest: booking.holder.guest().map(str::to_owned),
            series: booking.series.map(Text),
            price: (booking.kind == Kind::Booking).then(|| PriceView::new(venue, &booking.price)),
            room: booking.room,
            title: booking.title,
            attendees: booking.attendees,
            extras: booking.extras,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct OfferView {
    room: String,
    #[serde(flatten)]
    when: WhenView,
    total: Text<Amount>,
}

impl OfferView {
    pub(crate) fn new(venue: &Venue, offer: &Offer) -> Self {
        Self {
            room: offer.room.clone(),
            when: WhenView::new(venue, offer.interval),
            total: Text(venue.amount(offer.total)),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct UnavailableView {
    start: String,
    error: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    conflicts: Vec<Text<BookingId>>,
}

impl UnavailableView {
    pub(crate) fn all(dates: &[Unavailable]) -> Vec<Self> {
        let view = |Unavailable { start, error }: &Unavailable| {
            let conflicts = if let Error::RoomTaken { conflicts, .. } = error { &conflicts[..] } else { &[] };
            Self { start: start.clone(), error: error.code(), conflicts: conflicts.iter().copied().map(Text).collect() }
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
}

impl SeriesView {
    pub(crate) fn new(venue: &Venue, id: Option<BookingId>, series: &SeriesOutcome) -> Self {
        let (total, unavailable) = (Text(venue.amount(series.total)), UnavailableView::all(&series.unavailable));
        Self { id: id.map(Text), count: series.count, total, unavailable }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct MemberView {
    email: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<String>,
    tier: String,
    role: &'static str,
    active: bool,
}

impl From<Member> for MemberView {
    fn from(Member { email, name, company, tier, role, active }: Member) -> Self {
        Self { email: email.to_string(), name, company, tier, role: role.as_str(), active }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RoomView {
    id: String,
    name: String,
    capacity: u32,
    /// Left out if the room is let by package only.
    #[serde(skip_serializing_if = "Option::is_none")]
    hourly_rate: Option<Text<Amount>>,
    amenities: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    joins: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    packages: Vec<PackageView>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    tier_rates: Vec<TierRateView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tiers: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hours: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer_minutes: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct PackageView {
    minutes: u32,
    price: Text<Amount>,
}

#[derive(Serialize, JsonSchema)]
struct TierRateView {
    tier: String,
    hourly_rate: Text<Amount>,
}

impl RoomView {
    /// Limits that are the defaults are left out.
    pub(crate) fn new(venue: &Venue, room: &Room) -> Self {
        let amount = |money| Text(venue.amount(money));
        let unless = |value: u32, default: u32| (value != default).then_some(value);
        let tier_rate = |(tier, rate): &(String, _)| TierRateView { tier: tier.clone(), hourly_rate: amount(*rate) };
        Self {
            id: room.id.clone(),
            name: room.name.clone(),
            capacity: room.capacity,
            hourly_rate: room.hourly_rate.map(amount),
            amenities: room.amenities.clone(),
            count: room.count,
            joins: room.joins.clone(),
            packages: room
                .packages
                .iter()
                .map(|it| PackageView { minutes: it.minutes, price: amount(it.price) })
                .collect(),
            tier_rates: room.tier_rates.iter().map(tier_rate).collect(),
            tiers: room.tiers.clone(),
            hours: room.hours.as_ref().map(ToString::to_string),
            min_minutes: unless(room.min_minutes, venue.slot_minutes()),
            max_minutes: unless(room.max_minutes, reservo_domain::MAX_BOOKING_MINUTES),
            notice_minutes: room.notice_minutes,
            buffer_minutes: unless(room.buffer_minutes, 0),
        }
    }
}
