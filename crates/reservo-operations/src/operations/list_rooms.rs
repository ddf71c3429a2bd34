use reservo_domain::{Page, Result, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::operation::Call;
use crate::views::{DatedPriceView, MemberView, NowView, RoomView, SiteView, Written};

/// Lists the rooms with their size, rates and amenities, and gives the venue's hours, extras and today's date. It does
/// not say what is free: use find_rooms for that.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// Only rooms for so many people.
    attendees: Option<u32>,
    /// Only rooms with all of these.
    #[serde(default)]
    amenities: Vec<String>,
    site: Option<String>,
    /// Default 40, at most 200.
    limit: Option<u32>,
    /// The last `next_cursor`.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    venue: String,
    timezone: String,
    currency: &'static str,
    #[serde(flatten)]
    now: NowView,
    hours: String,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    tier_hours: Vec<TierHoursView>,
    slot_minutes: u32,
    prices_include_tax: bool,
    /// The caller. The front desk is no member.
    #[serde(skip_serializing_if = "Option::is_none")]
    you: Option<MemberView>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    sites: Vec<SiteView>,
    #[schemars(with = "Vec<RoomView>")]
    rooms: Vec<Box<RawValue>>,
    extras: Vec<ExtraView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ExtraView {
    id: String,
    #[serde(flatten)]
    price: DatedPriceView,
    per: &'static str,
}

/// A tier that does not book in just the opening hours.
#[derive(Serialize, JsonSchema)]
struct TierHoursView {
    tier: String,
    books: String,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let venue = desk.venue();
    let today = venue.zone().date(desk.now());
    let only = input.site.as_deref().map(|site| venue.site(site)).transpose()?;
    let sites = venue.sites().filter(|site| only.is_none_or(|only| only.id == site.id));
    let rooms =
        desk.fitting_rooms(venue.rooms_among(input.site.as_deref(), None)?, input.attendees, &input.amenities)?;
    let page = Page::of(rooms, |room| room.id.to_string(), input.cursor.as_deref(), input.limit, 40)?;
    let page = Written::new(page, |room| RoomView::new(venue, room, today));
    let tier_hours = |tier: &Tier| Some(TierHoursView { books: tier.hours_in_words()?, tier: tier.id.to_string() });
    let extras = venue.extras().iter();
    Ok(Output {
        venue: venue.name().to_owned(),
        timezone: venue.zone().name().to_owned(),
        currency: venue.currency().code(),
        now: NowView::new(desk),
        hours: venue.hours().to_string(),
        tier_hours: venue.tiers().iter().filter_map(tier_hours).collect(),
        slot_minutes: venue.slot_minutes(),
        prices_include_tax: venue.tax().is_included,
        you: desk.actor().member().map(|member| MemberView::new(desk, member)).transpose()?,
        sites: sites.map(|site| SiteView::new(site, today)).collect(),
        rooms: page.items,
        extras: extras
            .map(|it| ExtraView {
                id: it.id.clone(),
                price: DatedPriceView::new(venue, &it.price, today),
                per: it.per.as_str(),
            })
            .collect(),
        next_cursor: page.next_cursor,
    })
}
