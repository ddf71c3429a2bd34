use reservo_domain::{BlockRequest, BookingId, Decision, Desk, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::period;
use crate::operation::Call;
use crate::views::{BookingView, SeriesView, Text};

/// Takes a room out of use, such as for repairs, for up to 366 days. If bookings are in the way, it is refused with
/// their ids. cancel_booking ends a block.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The room's id or name.
    room: String,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: String,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    /// Why. Only staff see it.
    title: Option<String>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10.
    repeat: Option<String>,
    /// Cancel the bookings in the way, with a full refund. Other blocks stay. Nobody is told, so ask first.
    #[serde(default)]
    cancel_conflicts: bool,
    /// Block the series without the dates that cannot be had.
    #[serde(default)]
    skip_unavailable: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    booking: BookingView,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    /// The bookings that were in the way.
    cancelled: Vec<Text<BookingId>>,
    already_booked: bool,
}

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    let decision = desk.block(&BlockRequest {
        room: &input.room,
        period: period(desk, Some(&input.start), input.end.as_deref(), input.duration_minutes)?,
        title: input.title.as_deref(),
        repeat: input.repeat.as_deref(),
        cancel_conflicts: input.cancel_conflicts,
        skip_unavailable: input.skip_unavailable,
    })?;
    Ok(decision.map(|blocked| Output {
        series: blocked.series.map(|series| SeriesView::new(desk.venue(), blocked.booking.series, &series)),
        cancelled: blocked.cancelled.into_iter().map(Text).collect(),
        already_booked: blocked.already_booked,
        booking: BookingView::new(desk.venue(), blocked.booking),
    }))
}
