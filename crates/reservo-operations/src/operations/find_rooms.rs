use reservo_domain::{Error, Found, LocalTime, Moment, Offer, Result, SearchRequest, Site, Venue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use std::collections::BTreeSet;

use crate::arguments::{bounds, member};
use crate::operation::Call;
use crate::views::{NowView, OfferView, Text, time};

/// Finds free rooms and times, with prices and terms, soonest first. Start here when the person has not fixed both the room and
/// the time. Each option is the earliest start of a free stretch, which lasts at least to `free_until`. It can be booked as it is, with no
/// quote.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    duration_minutes: u32,
    /// A date, "today", "tomorrow", "wednesday", "next week", or a time such as "tomorrow 13:00". Default now.
    from: Option<String>,
    /// Like `from`. A day or a week is included whole. Default 14 days on.
    to: Option<String>,
    /// Only these hours of each day, such as 08:00-12:00 for mornings.
    hours: Option<String>,
    /// How many people.
    attendees: Option<u32>,
    /// How many identical desks or rooms at once.
    quantity: Option<u32>,
    /// Only rooms with all of these.
    #[serde(default)]
    amenities: Vec<String>,
    /// Only this room.
    room: Option<String>,
    site: Option<String>,
    /// Default 5.
    limit: Option<u32>,
    /// Search for this member: an email or a full name.
    #[schemars(extend("restricted" = "trusted"))]
    member: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    options: Vec<Opening>,
    currency: &'static str,
    cancellation_policy: String,
    /// The venue's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    terms: Option<String>,
    #[serde(flatten)]
    now: NowView,
    /// Why there are no options.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// If there are none, the first after `to`.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    later: Vec<Opening>,
    /// The window was too much for one call. Search on with this as `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    searched_until: Option<Text<LocalTime>>,
}

#[derive(Serialize, JsonSchema)]
struct Opening {
    #[serde(flatten)]
    offer: OfferView,
    free_until: Text<LocalTime>,
    capacity: u32,
    included_minutes: u32,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let venue = desk.venue();
    let (from, to) = bounds(desk, input.from.as_deref(), input.to.as_deref())?;
    let member = member(desk, input.member.as_ref())?;
    let mut request = SearchRequest::new(input.duration_minutes);
    request.from = from;
    request.to = to;
    request.hours = input.hours.as_deref();
    request.attendees = input.attendees;
    request.quantity = input.quantity;
    request.amenities = &input.amenities;
    request.room = input.room.as_deref();
    request.site = input.site.as_deref();
    request.limit = input.limit;
    request.member = member.as_ref();
    let found = desk.find(&request)?;
    let mut later = Found::default();
    if to.is_some() && found.options.is_empty() && found.searched_until.is_none() {
        request.from = request.to.take();
        request.limit = Some(3);
        later = match desk.find(&request) {
            Err(Error::TooManyToRead) => Found::default(),
            other => other?,
        };
    }
    let site = request.site.map(|site| venue.site(site)).transpose()?;
    let opening = |(offer, until): &(Offer, Moment)| Opening {
        offer: OfferView::new(venue, offer),
        free_until: time(venue, *until),
        capacity: venue.room_by_id(&offer.room).map_or(0, |room| room.capacity),
        included_minutes: offer.included_minutes,
    };
    Ok(Output {
        options: found.options.iter().map(opening).collect(),
        currency: venue.currency().code(),
        cancellation_policy: found.terms.to_string(),
        terms: venue.terms().map(str::to_owned),
        now: NowView::new(desk),
        note: found.options.is_empty().then(|| why_none(venue, site, &found)),
        later: later.options.iter().map(opening).collect(),
        searched_until: found.searched_until.map(|until| time(venue, until)),
    })
}

fn why_none(venue: &Venue, site: Option<&Site>, found: &Found) -> String {
    if found.fitting_rooms == 0 {
        let rooms = || venue.rooms().iter().filter(|room| site.is_none_or(|site| room.is_at(site)));
        let amenities = BTreeSet::from_iter(rooms().flat_map(|room| &room.amenities).map(String::as_str));
        let largest = rooms().map(|room| room.capacity).max().unwrap_or(0);
        let amenities = Vec::from_iter(amenities.into_iter().take(50)).join(", ");
        return format!(
            "No room has that size, quantity and amenities. The largest holds {largest}. Amenities: [{amenities}]."
        );
    }
    match &found.obstacle {
        None if found.searched_until.is_some() => {
            "Nothing fits up to `searched_until`. Search on from there, or among fewer rooms.".into()
        }
        Some(obstacle) => format!("There is free time, but it cannot be booked. {obstacle}"),
        None => {
            let hours = site.and_then(|site| site.hours.as_ref()).unwrap_or(venue.hours());
            let tier = found.tier.as_ref().and_then(|id| venue.tier_by_id(id));
            let own = tier.and_then(|tier| Some(format!(" The tier {} books {}.", tier.id, tier.hours_in_words()?)));
            format!(
                "No fitting room is open and free for so long. Try other days or hours. Open: {hours}.{}",
                own.unwrap_or_default()
            )
        }
    }
}
