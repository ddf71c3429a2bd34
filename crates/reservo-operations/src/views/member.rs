use reservo_domain::{CompanyId, Desk, LocalTime, Member, Plan, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Text, time};

#[derive(Serialize, JsonSchema)]
pub(crate) struct MemberView {
    email: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<String>,
    /// That company is a payer, and gets their bills.
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    company_pays: bool,
    tier: String,
    role: &'static str,
    active: bool,
    /// Their plans that have not begun.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    later: Vec<PlanView>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct PlanView {
    from: Text<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<String>,
    tier: String,
    active: bool,
}

impl PlanView {
    pub(crate) fn new(desk: &Desk, plan: &Plan) -> Self {
        Self {
            from: time(desk.venue(), plan.since),
            company: plan.company.clone(),
            tier: plan.tier.to_string(),
            active: plan.active,
        }
    }
}

impl MemberView {
    pub(crate) fn new(desk: &Desk, member: &Member) -> Result<Self> {
        Ok(Self::with_payer(desk, member, desk.payer_of(member)?))
    }

    pub(crate) fn with_payer(desk: &Desk, member: &Member, payer: Option<CompanyId>) -> Self {
        let plan = member.plans.at(desk.now());
        Self {
            company_pays: payer.is_some(),
            email: member.email.to_string(),
            name: member.name.clone(),
            company: plan.company.clone(),
            tier: plan.tier.to_string(),
            role: member.role.as_str(),
            active: plan.active,
            later: member.plans.after(desk.now()).map(|plan| PlanView::new(desk, plan)).collect(),
        }
    }
}
