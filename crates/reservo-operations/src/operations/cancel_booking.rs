use reservo_domain::{Amount, CancelRequest, Decision, Desk, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{Scope, money};
use crate::views::{BookingView, BriefView, Text};
use crate::write::{Write, refresh_booking};

/// Cancels a booking, or part of its series. If that costs anything, the call is refused with the fee and changes
/// nothing, until the person agrees and you send `accept_fee` with `expected_fee`.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// From list_bookings.
    booking_id: String,
    /// The person has agreed to the fee.
    #[serde(default)]
    accept_fee: bool,
    /// The fee that they agreed to. Any other is refused.
    expected_fee: Option<String>,
    /// In a series: this one (default), this and the later ones, or all that have not begun.
    #[serde(default)]
    scope: Scope,
    reason: Option<String>,
    /// Refund everything, whatever the terms.
    #[serde(default)]
    #[schemars(extend("restricted" = true))]
    waive_fee: bool,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    booking: BookingView,
    /// How many. The figures are their sums.
    cancelled: usize,
    refund: Text<Amount>,
    fee: Text<Amount>,
    included_minutes_returned: u32,
    /// The holder's other bookings that got the included minutes which came free.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    repriced: Vec<BriefView>,
    already_cancelled: bool,
}

impl Write for Input {
    const NAME: &'static str = "cancel_booking";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let venue = desk.venue();
        let mut request = CancelRequest::new(desk.read_booking_id(&self.booking_id)?);
        request.scope = self.scope.into();
        request.reason = self.reason.as_deref();
        request.accept_fee = self.accept_fee;
        request.expected_fee = money(desk, "expected_fee", self.expected_fee.as_ref())?;
        request.waive_fee = self.waive_fee;
        Ok(desk.cancel(&request)?.map(|done| Output {
            booking: BookingView::new(venue, done.booking),
            cancelled: done.count,
            refund: Text(venue.amount(done.refund)),
            fee: Text(venue.amount(done.fee)),
            included_minutes_returned: done.included_minutes_returned,
            repriced: BriefView::repriced(venue, &done.repriced),
            already_cancelled: done.already_cancelled,
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        answer["already_cancelled"] = true.into();
        refresh_booking(desk, answer)
    }
}
