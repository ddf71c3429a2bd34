use reservo_domain::{Amount, BookingId, Decision, Desk, LocalTime, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::{Text, time};

/// Adds a line to a booking's bill, such as for cleaning, or credits it. Use it to correct a booking that is over. The
/// same call within ten minutes adds nothing.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    booking_id: String,
    /// Tax included, such as 15.00. A credit is negative.
    amount: String,
    /// The member sees it.
    reason: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    booking_id: Text<BookingId>,
    amount: Text<Amount>,
    /// What it is billed under: now, or the booking's start if that is later.
    date: Text<LocalTime>,
    already_added: bool,
}

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    Ok(desk.add_charge(&input.booking_id, &input.amount, &input.reason)?.map(|charge| Output {
        booking_id: Text(charge.booking),
        amount: Text(desk.venue().amount(charge.amount)),
        date: time(desk.venue(), charge.at),
        already_added: charge.already_added,
    }))
}
