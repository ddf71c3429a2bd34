use reservo_domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::MemberView;

/// Lists members by email. Use it to find someone's email or tier.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// Part of an email, a name or a company.
    query: Option<String>,
    /// Default 50, at most 200.
    limit: Option<u32>,
    /// The last `next_cursor`.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    members: Vec<MemberView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let staff = desk.require_staff("list members")?;
    let page = desk.members(staff, input.query.as_deref(), input.limit, input.cursor.as_deref())?;
    Ok(Output {
        members: page.items.iter().map(|member| MemberView::new(desk, member)).collect(),
        next_cursor: page.next_cursor,
    })
}
