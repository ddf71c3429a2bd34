use reservo_domain::{Decision, Desk, MemberUpdate, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::MemberView;

/// Adds a member, or updates the one with this email. What is left out stays as it is. To remove someone, set `active`
/// to false: their bookings and charges stay.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    email: String,
    /// Their full name.
    name: Option<String>,
    company: Option<String>,
    /// A new member gets the venue's default.
    tier: Option<String>,
    /// Staff see and change everyone's bookings. Default member.
    role: Option<Role>,
    active: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    Member,
    Staff,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    member: MemberView,
    created: bool,
}

pub(super) fn run(call: &Call, input: &Input) -> Result<Output> {
    call.transaction.store(decide(call.desk, input)?)
}

fn decide(desk: &Desk, input: &Input) -> Result<Decision<Output>> {
    let decision = desk.save_member(&MemberUpdate {
        email: &input.email,
        name: input.name.as_deref(),
        company: input.company.as_deref(),
        tier: input.tier.as_deref(),
        role: input.role.map(|role| match role {
            Role::Member => reservo_domain::Role::Member,
            Role::Staff => reservo_domain::Role::Staff,
        }),
        active: input.active,
    })?;
    Ok(decision.map(|saved| Output { member: saved.member.into(), created: saved.created }))
}
