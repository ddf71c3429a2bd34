//! Entries, the books and closings.

use reservo_domain::{Books, Closing, Entry, EntryKind, Owed, Payer, ZoneRules};

use super::{json, local_time, member_ref, to_json, word};
use crate::error::Result;
use crate::sql::{Columns, Value, values};

fn kind_word(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Price => "price",
        EntryKind::Adjustment => "adjustment",
    }
}

pub(crate) fn entry_values(entry: &Entry) -> [Value<'_>; 17] {
    let Payer { member, name, company } = &entry.payer;
    values![
        entry.booking,
        entry.number,
        kind_word(entry.kind),
        entry.date.moment,
        entry.date.offset_seconds,
        member.as_ref().map(|member| member.id),
        member.as_ref().map(|member| &member.email),
        name.as_ref(),
        company.as_ref(),
        &entry.room,
        &entry.description,
        entry.owed.total,
        entry.owed.tax,
        entry.tax_percent,
        entry.minutes,
        entry.allowance_month,
        entry.date.month(),
    ]
}

pub(crate) fn entry(mut row: Columns) -> Result<Entry> {
    Ok(Entry {
        booking: row.next()?,
        number: row.next()?,
        kind: word(&mut row, &[EntryKind::Price, EntryKind::Adjustment], kind_word)?,
        date: local_time(&mut row)?,
        payer: Payer { member: member_ref(row.next()?, row.next()?)?, name: row.next()?, company: row.next()? },
        room: row.next()?,
        description: row.next()?,
        owed: Owed { total: row.next()?, tax: row.next()? },
        tax_percent: row.next()?,
        minutes: row.next()?,
        allowance_month: row.next()?,
    })
}

pub(crate) fn books_values(books: &Books) -> [Value<'_>; 3] {
    values![books.open_month, &books.zone_rules.release, books.zone_rules.digest]
}

pub(crate) fn books(mut row: Columns) -> Result<Books> {
    Ok(Books { open_month: row.next()?, zone_rules: ZoneRules { release: row.next()?, digest: row.next()? } })
}

pub(crate) fn closing_values(closing: &Closing) -> [Value<'_>; 2] {
    let allowances: Vec<_> = closing.allowances.iter().map(|(tier, minutes)| (&**tier, minutes)).collect();
    values![closing.before, to_json(&allowances)]
}

pub(crate) fn closing(mut row: Columns) -> Result<Closing> {
    let before = row.next()?;
    let allowances: Vec<(String, u32)> = json(&mut row)?;
    Ok(Closing {
        before,
        allowances: allowances.iter().map(|(tier, minutes)| (tier.as_str().into(), *minutes)).collect(),
    })
}
