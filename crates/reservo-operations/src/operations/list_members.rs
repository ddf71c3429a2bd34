use std::collections::HashMap;

use reservo_domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::operation::Call;
use crate::views::{MemberView, Written};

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
    #[schemars(with = "Vec<MemberView>")]
    members: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let staff = desk.require_staff("list members")?;
    let page = desk.members(staff, input.query.as_deref(), input.limit, input.cursor.as_deref())?;
    let payers = page.items.iter().map(|member| Ok((member.id, desk.payer_of(member)?)));
    let payers = payers.collect::<Result<HashMap<_, _>>>()?;
    let page =
        Written::new(page, |member| MemberView::with_payer(desk, member, payers.get(&member.id).copied().flatten()));
    Ok(Output { members: page.items, next_cursor: page.next_cursor })
}
