use reservo_domain::jiff::civil::Date;
use reservo_domain::{Amount, DatedPrice, Hundredths, Notice, Room, Session, TierId, Venue, Weekly};
use schemars::JsonSchema;
use serde::Serialize;

use super::dated_price::{AheadView, DatedPriceView};
use super::site::next_closures;
use super::{Text, percent, unless_zero};

#[derive(Serialize, JsonSchema)]
pub(crate) struct RoomView {
    id: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    capacity: u32,
    /// Left out if the room is let by package or session only.
    #[serde(skip_serializing_if = "Option::is_none")]
    hourly_rate: Option<Text<Amount>>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    hourly_rate_ahead: Vec<AheadView>,
    amenities: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    /// In the order of their numbers, from 1.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    unit_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    joins: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    packages: Vec<PackageView>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    tier_rates: Vec<TierRateView>,
    /// Bookings that a tier's members have free in each month.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    free_uses: Vec<FreeUsesView>,
    /// Billed beside the price, and refundable.
    #[serde(skip_serializing_if = "Option::is_none")]
    deposit: Option<Text<Amount>>,
    /// In place of the venue's.
    #[serde(skip_serializing_if = "Option::is_none")]
    rate_bands: Option<Vec<BandView>>,
    /// It is let only for these times, one or several in a row.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    sessions: Vec<SessionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tiers: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hours: Option<String>,
    /// Its next closed days, besides its site's and the venue's.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    closed: Vec<String>,
    /// What an hour here counts for in the weekly limit, if not 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    quota_weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice_working_days: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer_minutes: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct PackageView {
    minutes: u32,
    #[serde(flatten)]
    price: DatedPriceView,
}

#[derive(Serialize, JsonSchema)]
struct TierRateView {
    tier: String,
    hourly_rate: Text<Amount>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    hourly_rate_ahead: Vec<AheadView>,
}

#[derive(Serialize, JsonSchema)]
struct FreeUsesView {
    tier: String,
    uses: u32,
}

#[derive(Serialize, JsonSchema)]
struct BandView {
    hours: String,
    /// Of the hourly rate.
    percent: f64,
}

#[derive(Serialize, JsonSchema)]
struct SessionView {
    name: String,
    hours: String,
    #[serde(flatten)]
    price: DatedPriceView,
}

impl RoomView {
    /// Limits that are the defaults are left out.
    pub(crate) fn new(venue: &Venue, room: &Room, today: Date) -> Self {
        let amount = |price: &DatedPrice| Text(venue.amount(price.on(today)));
        let ahead = |price: &DatedPrice| AheadView::all(venue, price, today);
        let unless = |value: u32, default: u32| (value != default).then_some(value);
        let tier_rate = |(tier, rate): &(TierId, _)| TierRateView {
            tier: tier.to_string(),
            hourly_rate: amount(rate),
            hourly_rate_ahead: ahead(rate),
        };
        let band =
            |(hours, share): &(Weekly, Hundredths)| BandView { hours: hours.to_string(), percent: percent(*share) };
        let session = |it: &Session| SessionView {
            name: it.name.clone(),
            hours: it.hours.to_string(),
            price: DatedPriceView::new(venue, &it.price, today),
        };
        let (notice_minutes, notice_working_days) = match room.notice {
            Some(Notice::Minutes(minutes)) => (Some(minutes), None),
            Some(Notice::WorkingDays(days)) => (None, Some(days)),
            None => (None, None),
        };
        Self {
            id: room.id.to_string(),
            name: room.name.clone(),
            description: room.description.clone(),
            site: room.site_id().map(str::to_owned),
            capacity: room.capacity,
            hourly_rate: room.hourly_rate.as_ref().map(amount),
            hourly_rate_ahead: room.hourly_rate.as_ref().map(ahead).unwrap_or_default(),
            amenities: room.amenities.clone(),
            count: room.count,
            unit_names: room.unit_names.clone(),
            joins: room.joins.iter().map(ToString::to_string).collect(),
            packages: room
                .packages
                .iter()
                .map(|it| PackageView { minutes: it.minutes, price: DatedPriceView::new(venue, &it.price, today) })
                .collect(),
            tier_rates: room.tier_rates.iter().map(tier_rate).collect(),
            free_uses: room
                .free_uses
                .iter()
                .map(|(tier, uses)| FreeUsesView { tier: tier.to_string(), uses: *uses })
                .collect(),
            deposit: unless_zero(venue, room.deposit),
            rate_bands: room.rate_bands.as_ref().map(|bands| bands.iter().map(band).collect()),
            sessions: room.sessions.iter().map(session).collect(),
            tiers: room.tiers.as_ref().map(|tiers| tiers.iter().map(ToString::to_string).collect()),
            hours: room.hours.as_ref().map(ToString::to_string),
            closed: next_closures(&room.closed, today),
            quota_weight: (room.quota_weight != Hundredths(100)).then(|| percent(room.quota_weight)),
            min_minutes: unless(room.min_minutes, venue.slot_minutes()),
            max_minutes: unless(room.max_minutes, reservo_domain::MAX_BOOKING_MINUTES),
            notice_minutes,
            notice_working_days,
            buffer_minutes: unless(room.buffer_minutes, 0),
        }
    }
}
