use reservo_domain::{CompanyUpdate, Decision, Desk, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{first_day, hours, update};
use crate::views::{BriefView, CompanyView};
use crate::write::Write;

/// Makes a company pay for the members whose `company` is its name, on one bill, or updates it. What is left out stays
/// as it is.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    name: String,
    /// Renames it.
    new_name: Option<String>,
    billing_email: Option<String>,
    /// What its people share in each month, after their own.
    included_hours: Option<f64>,
    /// The emails of all its people who see its account and book for the others.
    admins: Option<Vec<String>>,
    /// The day from which it pays, or from whose month `included_hours` holds: any from the first of this month on.
    /// Default now.
    from: Option<String>,
    /// Values to remove.
    #[serde(default)]
    clear: Vec<Field>,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Field {
    BillingEmail,
    Admins,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    company: CompanyView,
    created: bool,
    /// How many members it pays for. save_member adds one.
    people: usize,
    admins: Vec<String>,
    /// The admins who have no rights until their `company` is this one.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    admins_not_with_it: Vec<String>,
    /// Bookings whose price changed. One that became dearer is free to cancel until it starts.
    repriced: Vec<BriefView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repriced_left_out: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    already_saved: bool,
}

impl Write for Input {
    const NAME: &'static str = "save_company";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let staff = desk.require_staff("manage companies")?;
        let names = match (self.admins.as_deref(), self.clear.contains(&Field::Admins)) {
            (Some([_, ..]), true) => {
                return Err(Error::argument("admins", "is both given and named in `clear`. Choose one"));
            }
            (_, true) => Some(&[][..]),
            (names, false) => names,
        };
        // One more than is allowed is enough for the refusal.
        let names = names.map(|names| names.iter().take(CompanyUpdate::MAX_ADMINS + 1));
        let admins =
            names.map(|names| names.map(|name| desk.named_member(name)).collect::<Result<Vec<_>>>()).transpose()?;
        let email = self.billing_email.as_deref().map(|email| desk.read_address("billing_email", email)).transpose()?;
        let mut request = CompanyUpdate::new(&self.name);
        request.new_name = self.new_name.as_deref();
        request.billing_email = update("billing_email", email, self.clear.contains(&Field::BillingEmail))?;
        request.included_minutes = hours("included_hours", self.included_hours)?;
        request.admins = admins.as_deref();
        request.from = first_day(desk, self.from.as_ref())?;

        let decision = desk.save_company(staff, &request)?;
        let admins = desk.admins_of(&decision.answer.company)?;
        Ok(decision.map(|saved| {
            let (repriced, repriced_left_out) = BriefView::some_repriced(desk.venue(), &saved.repriced);
            Output {
                company: CompanyView::new(desk, &saved.company),
                created: saved.created,
                people: saved.people,
                admins: admins.iter().map(|admin| admin.email.to_string()).collect(),
                admins_not_with_it: saved.admins_elsewhere.iter().map(ToString::to_string).collect(),
                repriced,
                repriced_left_out,
                already_saved: false,
            }
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        desk.require_staff("manage companies")?;
        answer["already_saved"] = true.into();
        Ok(())
    }
}
