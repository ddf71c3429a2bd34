//! Companies and packs.

use reservo_domain::{Company, Email, MemberId, Pack, Profile};

use super::{json, month_number, numbered_month, owner, owner_values, to_json};
use crate::error::Result;
use crate::sql::{Columns, Value, unreadable, values};

pub(crate) fn values(company: &Company) -> [Value<'_>; 5] {
    let admins: Vec<_> = company.admins.iter().map(|admin| admin.0).collect();
    let profiles = std::iter::once(&company.first).chain(&company.later);
    let profiles: Vec<_> = profiles
        .map(|it| (month_number(it.from), &it.name, it.billing_email.as_ref().map(Email::as_str), it.included_minutes))
        .collect();
    values![company.id, company.key(), company.since, to_json(&admins), to_json(&profiles)]
}

pub(crate) fn company(mut row: Columns) -> Result<Company> {
    let id = row.next()?;
    row.next::<&str>()?;
    let since = row.next()?;
    let admins = json::<Vec<i64>>(&mut row)?.into_iter().map(MemberId).collect();
    let profile = |(from, name, email, included_minutes): (i64, String, Option<String>, u32)| {
        let from = numbered_month(from).ok_or_else(|| unreadable("month"))?;
        Ok(Profile { from, name, billing_email: email.as_deref().map(Email::unchecked), included_minutes })
    };
    let mut profiles = json::<Vec<_>>(&mut row)?.into_iter().map(profile);
    let first = profiles.next().ok_or_else(|| unreadable("company"))??;
    Ok(Company { id, since, admins, first, later: profiles.collect::<Result<_>>()? })
}

/// The row of a pack on which nothing has been drawn yet.
pub(crate) fn pack_values(pack: &Pack) -> [Value<'_>; 11] {
    let (member, company) = owner_values(Some(pack.owner));
    let expires = pack.expires.map(|day| day.to_string());
    values![
        pack.id,
        member,
        company,
        pack.minutes,
        pack.first_month,
        expires,
        pack.price,
        pack.sale,
        pack.granted_at,
        pack.grant_digest,
        0_i64
    ]
}

pub(crate) fn pack(mut row: Columns) -> Result<Pack> {
    Ok(Pack {
        id: row.next()?,
        owner: owner(&mut row)?.ok_or_else(|| unreadable("pack"))?,
        minutes: row.next()?,
        first_month: row.next()?,
        expires: row.next::<Option<&str>>()?.map(str::parse).transpose().map_err(|_| unreadable("date"))?,
        price: row.next()?,
        sale: row.next()?,
        granted_at: row.next()?,
        grant_digest: row.next()?,
    })
}
