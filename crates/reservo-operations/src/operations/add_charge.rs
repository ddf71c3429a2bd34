use reservo_domain::{
    Amount, BookingId, ChargeRequest, Decision, Desk, Error, Hundredths, LocalTime, Result, SaleRequest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{account_holder, company, member};
use crate::views::Text;
use crate::write::Write;

/// Adds a line to the bill of a booking, a member or a company, such as for cleaning or printing, or credits it. Use it
/// to correct a booking that is over. A booking's credit can be at most what its lines come to.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    booking_id: Option<String>,
    /// In place of `booking_id`: an email or a full name.
    member: Option<String>,
    /// In place of `booking_id`.
    company: Option<String>,
    /// Tax included, such as 15.00. A credit is negative.
    amount: String,
    /// The member sees it.
    reason: String,
    /// Default the booking's own, or the venue's.
    tax_percent: Option<f64>,
    /// It is an untaxed deposit or, if negative, its return.
    #[serde(default)]
    deposit: bool,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    booking_id: Option<Text<BookingId>>,
    /// The company that owes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    paid_by: Option<String>,
    amount: Text<Amount>,
    /// The part of it that is tax.
    tax: Text<Amount>,
    /// What it is billed under: now, or the booking's start if that is later and it is no deposit.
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
        let booking = self.booking_id.as_deref().map(|id| desk.read_booking_id(id)).transpose()?;
        let member = member(desk, self.member.as_ref())?;
        let company = company(desk, self.company.as_ref())?;
        let amount = desk.read_money("amount", &self.amount)?;
        let percent = |number: f64| {
            Hundredths::parse_percent(&number.to_string())
                .ok_or_else(|| Error::argument("tax_percent", "must be from 0 to 100, with at most two decimals"))
        };
        let tax_percent = self.tax_percent.map(percent).transpose()?;
        let decision = match (booking, account_holder(member.as_ref(), company.as_ref())?) {
            (Some(booking), None) => {
                let mut request = ChargeRequest::new(booking, amount, &self.reason);
                request.tax_percent = tax_percent;
                request.is_deposit = self.deposit;
                desk.add_charge(staff, &request)?
            }
            (None, Some(holder)) => {
                let mut request = SaleRequest::new(holder, amount, &self.reason);
                request.tax_percent = tax_percent;
                request.is_deposit = self.deposit;
                desk.add_sale(staff, &request)?
            }
            _ => {
                return Err(Error::argument(
                    "booking_id",
                    "or `member` or `company` is required, and only one of them",
                ));
            }
        };
        Ok(decision.map(|charge| Output {
            booking_id: booking.map(Text),
            paid_by: charge.paid_by,
            amount: Text(desk.venue().amount(amount)),
            tax: Text(desk.venue().amount(charge.tax)),
            date: Text(charge.date),
            already_added: charge.already_added,
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        desk.require_staff("add a charge")?;
        answer["already_added"] = true.into();
        Ok(())
    }
}
