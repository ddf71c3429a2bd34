use reservo_domain::{Amount, BookingRequest, ChangeRequest, Desk, Error, LocalTime, Quote, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Refusal;
use crate::arguments::{Scope, customer, member, money, period, series};
use crate::operation::Call;
use crate::views::{PriceView, SeriesView, Text, WhenView, time};

/// Prices a booking without making it, with its cancellation terms. Use it once the room and the time are known. With
/// `booking_id` it prices a change instead: give only what would change. If `bookable` is false, `problem` says why and
/// has alternatives. Without `start`, a new booking gets an estimate.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The room's id or name.
    room: Option<String>,
    booking_id: Option<String>,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: Option<String>,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    /// How many people.
    attendees: Option<u32>,
    /// How many of a room that has a `count`, such as desks.
    quantity: Option<u32>,
    unit: Option<String>,
    /// Ids from list_rooms.
    extras: Option<Vec<String>>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10.
    repeat: Option<String>,
    /// Dates to leave out of the series.
    #[serde(default)]
    except: Vec<String>,
    /// As in change_booking.
    #[serde(default)]
    scope: Scope,
    #[serde(default)]
    skip_unavailable: bool,
    /// Only to ask what another tier would pay.
    tier: Option<String>,
    /// Quote for this member: an email or a full name.
    #[schemars(extend("restricted" = "trusted"))]
    member: Option<String>,
    /// Quote for an outsider with this name.
    #[schemars(extend("restricted" = true))]
    guest: Option<String>,
    /// In place of the rates: the total for each date, tax included.
    #[schemars(extend("restricted" = true))]
    price: Option<String>,
    /// Quote as if the rules and the lock were lifted.
    #[serde(default, rename = "override")]
    #[schemars(extend("restricted" = true))]
    overriding: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    room: String,
    #[serde(flatten)]
    when: Option<WhenView>,
    tier: String,
    /// For a series, that of the first date or of the named booking.
    price: PriceView,
    /// For a change: what would be owed more, or less, for all in scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    price_difference: Option<Text<Amount>>,
    /// For a change: whether the booking would then keep its start, its room and its price.
    #[serde(skip_serializing_if = "Option::is_none")]
    locked: Option<bool>,
    /// There was no start, so rate bands and included hours are not counted.
    estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bookable: Option<bool>,
    /// The refusal that book_room or change_booking would give: `{error, message, …}`.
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
    /// If it were booked or changed now.
    #[serde(skip_serializing_if = "Option::is_none")]
    free_until: Option<Text<LocalTime>>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let venue = desk.venue();
    let quote = quote(desk, input)?;
    Ok(Output {
        room: quote.room.to_string(),
        when: quote.interval.map(|interval| WhenView::new(venue, interval)),
        tier: quote.tier.to_string(),
        price: PriceView::new(venue, &quote.price),
        price_difference: quote.change.map(|change| Text(venue.amount(change.price_difference))),
        locked: quote.change.map(|change| change.is_locked),
        estimate: quote.interval.is_none(),
        bookable: quote.interval.map(|_| quote.problem.is_none()),
        problem: quote.problem.map(|problem| Refusal::of(&problem, venue, desk.now())),
        series: quote.series.map(|series| SeriesView::new(venue, None, &series)),
        cancellation: Cancellation {
            policy: quote.policy.into_owned(),
            free_until: quote.free_until.map(|until| time(venue, until)),
        },
        terms: venue.terms().map(str::to_owned),
    })
}

fn quote<'a>(desk: &Desk<'a>, input: &Input) -> Result<Quote<'a>> {
    let period = period(desk, input.start.as_deref(), input.end.as_deref(), input.duration_minutes)?;
    let member = member(desk, input.member.as_ref())?;
    let customer = customer(member.as_ref(), input.guest.as_ref())?;
    let (rule, except) = series(desk, input.repeat.as_ref(), &input.except)?;
    let price = money(desk, "price", input.price.as_ref())?;
    let Some(id) = &input.booking_id else {
        let room = input
            .room
            .as_deref()
            .ok_or_else(|| Error::argument("room", "is required, or `booking_id` for a change"))?;
        let mut request = BookingRequest::new(room, period);
        request.customer = customer;
        request.attendees = input.attendees;
        request.quantity = input.quantity;
        request.unit = input.unit.as_deref();
        request.extras = input.extras.as_deref().unwrap_or_default();
        request.repeat = rule.as_ref();
        request.except = &except;
        request.skip_unavailable = input.skip_unavailable;
        request.price = price;
        request.overriding = input.overriding;
        return desk.quote(&request, input.tier.as_deref().map(|tier| desk.venue().tier(tier)).transpose()?);
    };
    if input.tier.is_some() {
        return Err(Error::argument("tier", "cannot go with `booking_id`, as a booking follows its holder's plan"));
    }
    let mut request = ChangeRequest::new(desk.read_booking_id(id)?);
    request.scope = input.scope.into();
    request.room = input.room.as_deref();
    request.period = period;
    request.customer = customer;
    request.attendees = input.attendees.into();
    request.quantity = input.quantity;
    request.unit = input.unit.as_deref();
    request.extras = input.extras.as_deref();
    request.repeat = rule.as_ref();
    request.except = &except;
    request.skip_unavailable = input.skip_unavailable;
    request.price = price.into();
    request.overriding = input.overriding;
    desk.quote_change(&request)
}
