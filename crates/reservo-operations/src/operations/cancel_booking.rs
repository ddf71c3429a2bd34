use reservo_domain::{Amount, CancelRequest, Decision, Desk, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::Scope;
use crate::operation::Call;
use crate::views::{BookingView, Text};

/// Cancels a booking, or part of its series. If that costs anything, the call is refused with the fee and changes
/// nothing, until the person agrees and you send `accept_fee`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// From list_bookings.
    booking_id: String,
    /// The person has agreed to the fee.
    #[serde(default)]
    accept_fee: bool,
    /// In a series: this one (default), this and the later ones, or all that have not begun.
    #[serde(default)]
    scope: Scope,
    reason: Option<String>,
    /// Refund everything, whatever the terms.
    #[serde(default)]
    #[schemars(extend("restricted" = true))]
    waive_fee: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    booking: BookingView,
    /// How many. The figures are their sums.
    cancelled: usize,
    refund: Text<Amount>,
    fee: Text<Amount>,
    included_minutes_returned: u32,
    already_cancelled: bool,
}

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    let venue = desk.venue();
    let decision = desk.cancel(&CancelRequest {
        booking: &input.booking_id,
        scope: input.scope.into(),
        reason: input.reason.as_deref(),
        accept_fee: input.accept_fee,
        waive_fee: input.waive_fee,
    })?;
    Ok(decision.map(|done| Output {
        booking: BookingView::new(venue, done.booking),
        cancelled: done.count,
        refund: Text(venue.amount(done.refund)),
        fee: Text(venue.amount(done.fee)),
        included_minutes_returned: done.included_minutes_returned,
        already_cancelled: done.already_cancelled,
    }))
}
