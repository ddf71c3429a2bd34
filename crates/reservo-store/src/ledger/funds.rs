//! The ledger's queries about companies, packs, and what bookings draw on them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{Company, CompanyFilter, Fund, FundFilter, Interval, Owner, Pack, PackFilter, Want};

use super::{Answer, by_key};
use crate::Transaction;
use crate::rows::{companies, funds};
use crate::selection::COUNTS;
use crate::sql::{Columns, Lookup, Value, values};
use crate::tables::{COMPANIES, PACKS};

const FREE_USES_DRAWN: &str = "SELECT month, room, CAST(sum(amount) AS BIGINT) FROM draws \
    WHERE source = 'free_use' AND owner = $1 AND month >= $2 AND month <= $3 GROUP BY month, room";
const POOLS_DRAWN: &str = "SELECT month, CAST(sum(amount) AS BIGINT) FROM draws \
    WHERE source = 'pool' AND owner = $1 AND month >= $2 AND month <= $3 GROUP BY month";
static PACKS_DRAWN: LazyLock<Lookup> = LazyLock::new(|| by_key("id, drawn", "packs", ("id", "bigint"), "id"));

pub(super) fn companies(transaction: &Transaction, filter: CompanyFilter) -> Answer<Vec<Company>> {
    let (rest, parameters): (_, &[Value]) = match filter {
        CompanyFilter::All => ("ORDER BY id", &[]),
        CompanyFilter::Id(id) => ("WHERE id = $1", &values![id]),
        CompanyFilter::Key(key) => ("WHERE name_key = $1", &values![key]),
    };
    transaction.all(&format!("SELECT {} FROM companies {rest}", COMPANIES.columns), parameters, companies::company)
}

pub(super) fn packs(transaction: &Transaction, filter: PackFilter) -> Answer<Vec<Pack>> {
    let (condition, parameters): (_, &[Value]) = match filter {
        PackFilter::Id(id) => ("id = $1", &values![id]),
        PackFilter::Of(Owner::Member(id), day) => {
            ("member = $1 AND (expires IS NULL OR expires >= $2)", &values![id, day.to_string()])
        }
        PackFilter::Of(Owner::Company(id), day) => {
            ("company = $1 AND (expires IS NULL OR expires >= $2)", &values![id, day.to_string()])
        }
    };
    let sql = format!("SELECT {} FROM packs WHERE {condition} ORDER BY id + 0", PACKS.columns);
    transaction.all(&sql, parameters, companies::pack)
}

pub(super) fn drawn(transaction: &Transaction, filter: &FundFilter) -> Answer<BTreeMap<Fund, i64>> {
    let sums: Vec<(Fund, i64)> = match *filter {
        FundFilter::FreeUses(member, ref months) => {
            let read = |mut row: Columns| Ok((Fund::FreeUses(member, row.next()?, row.next()?), row.next()?));
            transaction.all(FREE_USES_DRAWN, &values![member, *months.start(), *months.end()], read)?
        }
        FundFilter::Pools(company, ref months) => {
            let read = |mut row: Columns| Ok((Fund::Pool(company, row.next()?), row.next()?));
            transaction.all(POOLS_DRAWN, &values![company, *months.start(), *months.end()], read)?
        }
        FundFilter::Packs(packs) => {
            transaction.by_keys(&PACKS_DRAWN, packs, |mut row| Ok((Fund::Pack(row.next()?), row.next()?)))?
        }
    };
    Ok(sums.into_iter().filter(|(_, sum)| *sum != 0).collect())
}

pub(super) fn wants(transaction: &Transaction, owner: Owner, days: &RangeInclusive<Date>) -> Answer<Vec<Want>> {
    let (condition, id) = match owner {
        Owner::Member(id) => (format!("member = $1 AND {COUNTS}"), id.0),
        Owner::Company(id) => ("paid_by = $1".into(), id.0),
    };
    let sql = format!(
        "SELECT {} FROM bookings WHERE {condition} AND starts >= $2 AND starts < $3 AND released_at IS NULL AND wants > 0",
        funds::WANT_COLUMNS
    );
    let window = Interval::anywhere_on(days);
    let mut found = transaction.all(&sql, &values![id, window.start(), window.end()], funds::want)?;
    found.retain(|want| days.contains(&want.day));
    Ok(found)
}
