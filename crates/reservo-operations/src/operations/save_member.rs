use reservo_domain::{Decision, Desk, Error, MemberUpdate, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::{first_day, update};
use crate::views::{BriefView, MemberView, PlanView};
use crate::write::Write;

/// Adds a member, or updates the one with this email. What is left out stays as it is. A new tier prices their bookings
/// from then on again. To remove someone, set `active` to false: their bookings and charges stay.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    email: String,
    /// Their address from now on. Their bookings and tokens follow.
    new_email: Option<String>,
    /// Their full name.
    name: Option<String>,
    /// A label, unless save_company has made it a payer.
    company: Option<String>,
    /// A new member gets the venue's default.
    tier: Option<String>,
    /// Staff see and change everyone's bookings. Default member.
    role: Option<Role>,
    active: Option<bool>,
    /// The day from which `tier`, `company` and `active` hold: any from the first of this month on. Default now.
    from: Option<String>,
    /// With `active` false: cancel their bookings from then on, for nothing. Nobody is told, so ask first.
    #[serde(default)]
    cancel_bookings: bool,
    /// Values to remove.
    #[serde(default)]
    clear: Vec<Field>,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    Member,
    Staff,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Field {
    Name,
    Company,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    member: MemberView,
    created: bool,
    /// Their bookings whose price changed. One that became dearer is free to cancel until it starts.
    repriced: Vec<BriefView>,
    /// Their bookings that have another payer now, whose admins see them. One that a company no longer pays is free to
    /// cancel until it starts.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    new_payer: Vec<BriefView>,
    /// Changes that were set for later, and that this one has overwritten. Save them again if they still hold.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    replaced_plans: Vec<PlanView>,
    /// `company` is only a label, so they pay themselves. Ask whether this payer was meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    similar_company: Option<String>,
    /// If they were deactivated, the bookings that they still have from then on.
    upcoming: Vec<BriefView>,
    /// The bookings that `cancel_bookings` cancelled, with the totals that they had.
    cancelled: Vec<BriefView>,
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    already_saved: bool,
}

impl Write for Input {
    const NAME: &'static str = "save_member";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let staff = desk.require_staff("manage members")?;
        let mut request = MemberUpdate::new(desk.read_email(&self.email)?);
        request.name = update("name", self.name.as_deref(), self.clear.contains(&Field::Name))?;
        request.company = update("company", self.company.as_deref(), self.clear.contains(&Field::Company))?;
        request.new_email = self.new_email.as_deref().map(|email| desk.read_address("new_email", email)).transpose()?;
        request.tier = self.tier.as_deref();
        request.role = self.role.map(|role| match role {
            Role::Member => reservo_domain::Role::Member,
            Role::Staff => reservo_domain::Role::Staff,
        });
        request.active = self.active;
        request.from = first_day(desk, self.from.as_ref())?;
        request.cancel_bookings = self.cancel_bookings;
        let briefly = |bookings: &[_]| bookings.iter().map(|booking| BriefView::new(desk.venue(), booking)).collect();
        let decision = desk.save_member(staff, &request)?;
        let member = MemberView::new(desk, &decision.answer.member)?;
        Ok(decision.map(|saved| Output {
            member,
            created: saved.created,
            repriced: BriefView::repriced(desk.venue(), &saved.repriced),
            new_payer: briefly(&saved.rebilled),
            replaced_plans: saved.replaced_plans.iter().map(|plan| PlanView::new(desk, plan)).collect(),
            similar_company: saved.similar_company,
            upcoming: briefly(&saved.upcoming),
            cancelled: briefly(&saved.cancelled),
            already_saved: false,
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        desk.require_staff("manage members")?;
        answer["already_saved"] = true.into();
        // One who has had yet another address since stays as they were.
        match desk.named_member(self.new_email.as_ref().unwrap_or(&self.email)) {
            Ok(member) => answer["member"] = json!(MemberView::new(desk, &member)?),
            Err(Error::UnknownMember { .. }) => {}
            Err(failure) => return Err(failure),
        }
        Ok(())
    }
}
