//! Members, with a row for each of their plans.

use reservo_domain::{Member, MemberId, Plan, Plans, Role};

use super::word;
use crate::CalendarKey;
use crate::error::Result;
use crate::sql::{Columns, Value, values};

/// What [`gather`] reads, of `members` joined with `plans`.
pub(crate) const COLUMNS: &str = "id, since, tier, company, active, email, name, role, joined";

pub(crate) fn values(member: &Member, key: CalendarKey) -> [Value<'_>; 8] {
    values![
        member.id,
        &member.email,
        member.name.as_ref(),
        member.role.as_str(),
        member.joined,
        member.search_key(),
        key.id,
        key.secret
    ]
}

pub(crate) fn plan_values(member: MemberId, plan: &Plan) -> [Value<'_>; 6] {
    values![member, plan.since, &plan.tier, plan.company.as_ref(), plan.active, plan.company_key()]
}

pub(crate) fn role(row: &mut Columns) -> Result<Role> {
    word(row, &[Role::Member, Role::Staff], Role::as_str)
}

/// Adds a row to the members read so far. The rows of one member must come together, the earliest plan first.
pub(crate) fn gather(members: &mut Vec<Member>, mut row: Columns) -> Result<()> {
    let id = row.next()?;
    let plan = Plan { since: row.next()?, tier: row.next()?, company: row.next()?, active: row.next()? };
    match members.last_mut().filter(|member| member.id == id && member.plans.iter().all(|it| it.since < plan.since)) {
        Some(member) => member.plans.push(plan),
        None => members.push(Member {
            id,
            email: row.next()?,
            name: row.next()?,
            role: role(&mut row)?,
            joined: row.next()?,
            plans: Plans::new(plan),
        }),
    }
    Ok(())
}
