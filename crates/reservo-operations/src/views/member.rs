use reservo_domain::Member;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct MemberView {
    email: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<String>,
    tier: String,
    role: &'static str,
    active: bool,
}

impl From<Member> for MemberView {
    fn from(Member { email, name, company, tier, role, active }: Member) -> Self {
        Self { email: email.to_string(), name, company, tier, role: role.as_str(), active }
    }
}
