use reservo_domain::{Amount, BookingId, ChargeRequest, Decision, Desk, Error, Hundredths, LocalTime, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::views::Text;
use crate::write::Write;

/// Adds a line to a booking's bill, such as for cleaning, or credits it. Use it to correct a booking that is over. A
/// credit can be at most what the booking's lines come to.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    booking_id: String,
    /// Tax included, such as 15.00. A credit is negative.
    amount: String,
    /// The member sees it.
    reason: String,
    /// Default the booking's own. 0 for a deposit and its return.
    tax_percent: Option<f64>,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    booking_id: Text<BookingId>,
    amount: Text<Amount>,
    /// The part of it that is tax.
    tax: Text<Amount>,
    /// What it is billed under: now, or the booking's start if that is later.
    date: Text<LocalTime>,
    already_added: bool,
}

impl Write for Input {
    const NAME: &'static str = "add_charge";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let staff = desk.require_staff("add a charge")?;
        let booking = desk.read_booking_id(&self.booking_id)?;
        let amount = desk.read_money("amount", &self.amount)?;
        let percent = |number: f64| {
            Hundredths::parse_percent(&number.to_string())
                .ok_or_else(|| Error::argument("tax_percent", "must be from 0 to 100, with at most two decimals"))
        };
        let mut request = ChargeRequest::new(booking, amount, &self.reason);
        request.tax_percent = self.tax_percent.map(percent).transpose()?;
        Ok(desk.add_charge(staff, &request)?.map(|charge| Output {
            booking_id: Text(booking),
            amount: Text(desk.venue().amount(amount)),
            tax: Text(desk.venue().amount(charge.tax)),
            date: Text(charge.date),
            already_added: charge.already_added,
        }))
    }

    fn answer_again(&self, _: &Desk, answer: &mut Value) -> Result<()> {
        answer["already_added"] = true.into();
        Ok(())
    }
}
