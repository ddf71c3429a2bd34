use reservo_domain::{Amount, ChangeRequest, Decision, Desk, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Scope, period};
use crate::operation::Call;
use crate::views::{BookingView, Text, UnavailableView};

/// Moves, extends, shortens or edits a booking, or its series. Give only what changes. A meeting that runs over can be
/// extended until 30 minutes after its end. Once cancelling would cost a fee, the start and the room are locked.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// From list_bookings.
    booking_id: String,
    room: Option<String>,
    /// The new start, with its date, on the venue's clock. Alone, it keeps the length.
    start: Option<String>,
    /// The new end, such as "today 11:30", or "now" to end early.
    end: Option<String>,
    /// The new whole length.
    duration_minutes: Option<u32>,
    title: Option<String>,
    attendees: Option<u32>,
    /// Replaces them. [] clears them.
    extras: Option<Vec<String>>,
    /// The agreed new total, of all in scope. If it would differ, nothing changes and you are told it. So send the
    /// present total first.
    expected_total: Option<String>,
    /// In a series: this one (default), this and the later ones ("from now on"), or all that have not begun.
    #[serde(default)]
    scope: Scope,
    /// Leave the dates that cannot be changed as they are.
    #[serde(default)]
    skip_unavailable: bool,
    /// Lift the lock, hours, limits and notice. It never lifts a clash.
    #[serde(default, rename = "override")]
    #[schemars(extend("restricted" = true))]
    overriding: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    booking: BookingView,
    /// How many. It is 0 if they already were as asked.
    changed: usize,
    /// The dates that were skipped.
    unavailable: Vec<UnavailableView>,
    price_difference: Text<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

const REPEATED: &str = "This was the last change of its series, so nothing more was done. Any dates that it skipped can \
be changed one by one.";

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    let decision = desk.change(&ChangeRequest {
        booking: &input.booking_id,
        scope: input.scope.into(),
        room: input.room.as_deref(),
        period: period(desk, input.start.as_deref(), input.end.as_deref(), input.duration_minutes)?,
        title: input.title.as_deref(),
        attendees: input.attendees,
        extras: input.extras.as_deref(),
        expected_total: input.expected_total.as_deref(),
        skip_unavailable: input.skip_unavailable,
        overriding: input.overriding,
    })?;
    Ok(decision.map(|done| Output {
        booking: BookingView::new(desk.venue(), done.booking),
        changed: done.count,
        note: done.is_repeat.then_some(REPEATED),
        unavailable: UnavailableView::all(&done.unavailable),
        price_difference: Text(desk.venue().amount(done.price_difference)),
    }))
}
