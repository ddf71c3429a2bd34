use reservo_domain::{BookingRequest, LocalTime, Result, Whom};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Refusal;
use crate::arguments::period;
use crate::operation::Call;
use crate::views::{PriceView, SeriesView, Text, WhenView, time};

/// Prices a booking without making it, with its cancellation terms. Use it once the room and the time are known. If `bookable` is false,
/// `problem` says why and has alternatives. Without `start` it gives an estimate.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The room's id or name.
    room: String,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: Option<String>,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    /// How many people.
    attendees: Option<u32>,
    /// How many of a room that has a `count`, such as desks.
    quantity: Option<u32>,
    /// Ids from list_rooms.
    #[serde(default)]
    extras: Vec<String>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10.
    repeat: Option<String>,
    /// Only to ask what another tier would pay.
    tier: Option<String>,
    /// Quote for this member: an email or a full name.
    #[schemars(extend("restricted" = true))]
    member: Option<String>,
    /// Quote for an outsider with this name.
    #[schemars(extend("restricted" = true))]
    guest: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    room: String,
    #[serde(flatten)]
    when: Option<WhenView>,
    tier: String,
    /// Of the first date, for a series.
    price: PriceView,
    /// There was no start, so rate bands and included hours are not counted.
    estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bookable: Option<bool>,
    /// The refusal that book_room would give: `{error, message, …}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    problem: Option<Refusal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    cancellation: Cancellation,
    /// The venue's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    terms: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Cancellation {
    policy: String,
    /// If it were booked now.
    #[serde(skip_serializing_if = "Option::is_none")]
    free_until: Option<Text<LocalTime>>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let request = BookingRequest {
        whom: Whom { member: input.member.as_deref(), guest: input.guest.as_deref() },
        attendees: input.attendees,
        quantity: input.quantity,
        extras: &input.extras,
        repeat: input.repeat.as_deref(),
        ..BookingRequest::new(
            &input.room,
            period(desk, input.start.as_deref(), input.end.as_deref(), input.duration_minutes)?,
        )
    };
    let (quote, venue, now) = (desk.quote(&request, input.tier.as_deref())?, desk.venue(), desk.now());
    let free_until = quote.interval.and_then(|interval| quote.tier.terms.free_until(interval.start(), now, now));
    Ok(Output {
        room: quote.room.id.clone(),
        when: quote.interval.map(|interval| WhenView::new(venue, interval)),
        tier: quote.tier.id.clone(),
        price: PriceView::new(venue, &quote.price),
        estimate: quote.interval.is_none(),
        bookable: quote.interval.map(|_| quote.problem.is_none()),
        problem: quote.problem.map(|problem| Refusal::of(&problem, venue, now)),
        series: quote.series.map(|series| SeriesView::new(venue, None, &series)),
        cancellation: Cancellation {
            policy: quote.tier.policy.clone(),
            free_until: free_until.map(|until| time(venue, until)),
        },
        terms: venue.terms().map(str::to_owned),
    })
}
