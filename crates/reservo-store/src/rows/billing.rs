//! Entries, the books and closings.

use reservo_domain::{
    BillId, BookingId, Books, Closing, Counts, Covered, Entry, EntryKind, MemberId, Money, Owed, Payer, Revenue,
    TierHours, ZoneRules,
};

use super::{json, local_time, member_ref, minor, month_number, numbered_month, owner, to_json, word};
use crate::error::Result;
use crate::sql::{Columns, Value, values};

/// What [`revenue`] reads.
pub(crate) const REVENUE_COLUMNS: &str = "kind, room, member, paid_by, total";

const KINDS: [EntryKind; 5] =
    [EntryKind::Price, EntryKind::Adjustment, EntryKind::Deposit, EntryKind::Fee, EntryKind::Pack];
// Bills have one key that sorts as they do. A booking's id has 40 bits, and a month's number six digits.
const FIRST_SALE: i64 = 1 << 40;
const FIRST_FEES: i64 = 1 << 60;
const MONTHS: i64 = 1_000_000;

pub(super) fn bill_number(bill: BillId) -> i64 {
    match bill {
        BillId::Booking(booking) => booking.number(),
        BillId::Sale(event) => FIRST_SALE + event,
        BillId::Fees(member, month) => FIRST_FEES + MONTHS * member.0 + month_number(month),
    }
}

pub(super) fn numbered_bill(number: i64) -> Option<BillId> {
    Some(match number {
        ..FIRST_SALE => BillId::Booking(BookingId::from_number(number)),
        FIRST_SALE..FIRST_FEES => BillId::Sale(number - FIRST_SALE),
        _ => BillId::Fees(MemberId((number - FIRST_FEES) / MONTHS), numbered_month((number - FIRST_FEES) % MONTHS)?),
    })
}

fn kind_word(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Price => "price",
        EntryKind::Adjustment => "adjustment",
        EntryKind::Deposit => "deposit",
        EntryKind::Fee => "fee",
        EntryKind::Pack => "pack",
    }
}

pub(crate) fn entry_values(entry: &Entry) -> [Value<'_>; 20] {
    let Payer { member, name, company, paid_by } = &entry.payer;
    values![
        entry.bill,
        entry.number,
        kind_word(entry.kind),
        entry.date.moment,
        entry.date.offset_seconds,
        member.as_ref().map(|member| member.id),
        member.as_ref().map(|member| &member.email),
        name.as_ref(),
        company.as_ref(),
        *paid_by,
        entry.room.as_ref(),
        &entry.description,
        entry.owed.total,
        entry.owed.tax,
        entry.tax_percent,
        entry.minutes.allowance,
        entry.minutes.pool,
        entry.minutes.other,
        entry.allowance_month,
        entry.date.month(),
    ]
}

pub(crate) fn entry(mut row: Columns) -> Result<Entry> {
    Ok(Entry {
        bill: row.next()?,
        number: row.next()?,
        kind: word(&mut row, &KINDS, kind_word)?,
        date: local_time(&mut row)?,
        payer: Payer {
            member: member_ref(row.next()?, row.next()?)?,
            name: row.next()?,
            company: row.next()?,
            paid_by: row.next()?,
        },
        room: row.next()?,
        description: row.next()?,
        owed: Owed { total: row.next()?, tax: row.next()? },
        tax_percent: row.next()?,
        minutes: Covered { allowance: row.next()?, pool: row.next()?, other: row.next()? },
        allowance_month: row.next()?,
    })
}

pub(crate) fn revenue(mut row: Columns<'_>) -> Result<Revenue<'_>> {
    Ok(Revenue {
        kind: word(&mut row, &KINDS, kind_word)?,
        room: row.next()?,
        payer: owner(&mut row)?,
        total: row.next()?,
    })
}

pub(crate) fn books_values(books: &Books) -> [Value<'_>; 5] {
    values![
        books.open_month,
        &books.zone_rules.release,
        books.zone_rules.digest,
        books.counts.companies,
        books.counts.packs
    ]
}

pub(crate) fn books(mut row: Columns) -> Result<Books> {
    Ok(Books {
        open_month: row.next()?,
        zone_rules: ZoneRules { release: row.next()?, digest: row.next()? },
        counts: Counts { companies: row.next()?, packs: row.next()? },
    })
}

pub(crate) fn closing_values(closing: &Closing) -> [Value<'_>; 3] {
    let allowances: Vec<_> = closing.allowances.iter().map(|it| (&*it.tier, it.minutes, it.is_by_days)).collect();
    let fees: Vec<_> = closing.fees.iter().map(|(tier, fee)| (&**tier, minor(*fee))).collect();
    values![closing.before, to_json(&allowances), to_json(&fees)]
}

pub(crate) fn closing(mut row: Columns) -> Result<Closing> {
    let before = row.next()?;
    let hours =
        |(tier, minutes, is_by_days): (String, _, _)| TierHours { tier: tier.as_str().into(), minutes, is_by_days };
    let fee = |(tier, fee): (String, _)| (tier.as_str().into(), Money::from_minor(fee));
    Ok(Closing {
        before,
        allowances: json::<Vec<_>>(&mut row)?.into_iter().map(hours).collect(),
        fees: json::<Vec<_>>(&mut row)?.into_iter().map(fee).collect(),
    })
}
