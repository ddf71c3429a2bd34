use reservo_domain::{BookingRequest, Decision, Desk, Result, Whom};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::period;
use crate::operation::Call;
use crate::views::{BookingView, SeriesView};

/// Books a room, once or as a series, after the person has agreed to the time and the price. Sending the same call
/// again books nothing twice.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The room's id or name.
    room: String,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: String,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    title: Option<String>,
    /// How many people.
    attendees: Option<u32>,
    /// How many of a room that has a `count`, such as desks.
    quantity: Option<u32>,
    /// Ids from list_rooms.
    #[serde(default)]
    extras: Vec<String>,
    /// The agreed total, of the whole series. Any other price is refused.
    expected_total: Option<String>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10. `start` is its first date.
    repeat: Option<String>,
    /// Book the series without the dates that cannot be had.
    #[serde(default)]
    skip_unavailable: bool,
    /// Book for this member: an email or a full name.
    #[schemars(extend("restricted" = true))]
    member: Option<String>,
    /// Book for an outsider with this name.
    #[schemars(extend("restricted" = true))]
    guest: Option<String>,
    /// Lift hours, limits and notice. It never lifts a clash.
    #[serde(default, rename = "override")]
    #[schemars(extend("restricted" = true))]
    overriding: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The first one, for a series.
    booking: BookingView,
    already_booked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

const ALREADY_BOOKED: &str =
    "This was already booked, so nothing was added. To book another, give another title or guest.";

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    let decision = desk.book(&BookingRequest {
        room: &input.room,
        period: period(desk, Some(&input.start), input.end.as_deref(), input.duration_minutes)?,
        whom: Whom { member: input.member.as_deref(), guest: input.guest.as_deref() },
        title: input.title.as_deref(),
        attendees: input.attendees,
        quantity: input.quantity,
        extras: &input.extras,
        repeat: input.repeat.as_deref(),
        skip_unavailable: input.skip_unavailable,
        expected_total: input.expected_total.as_deref(),
        overriding: input.overriding,
    })?;
    Ok(decision.map(|booked| Output {
        already_booked: booked.already_booked,
        series: booked.series.map(|series| SeriesView::new(desk.venue(), booked.booking.series, &series)),
        note: booked.already_booked.then_some(ALREADY_BOOKED),
        booking: BookingView::new(desk.venue(), booked.booking),
    }))
}
