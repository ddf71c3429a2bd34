//! Reads an amount that may be set ahead.

use super::node::{Node, Result};
use super::parse_date;
use crate::{Currency, DatedPrice};

const FIRST: &str = "before";
const MAX_DATES: usize = 50;

/// Reads `40`, or a table such as `{ before = 40, 2027-03-01 = 45 }`.
pub(super) fn dated_price(node: &Node, currency: Currency) -> Result<DatedPrice> {
    if !node.is_table() {
        return Ok(DatedPrice { first: node.money(currency)?, later: Vec::new() });
    }
    let example = format!("as in {{ {FIRST} = 40, 2027-03-01 = 45 }}");
    let mut first = None;
    let mut later = Vec::new();
    for (key, entry) in node.entries()? {
        match parse_date(key) {
            Some(date) => later.push((date, entry.money(currency)?)),
            None if key == FIRST => first = Some(entry.money(currency)?),
            None => return Err(entry.mistake(format!("must be `{FIRST}` or a date, {example}"))),
        }
    }
    if later.len() > MAX_DATES {
        return Err(node.mistake(format!("may have at most {MAX_DATES} dates. Drop those that have passed")));
    }
    later.sort_unstable();
    if later.array_windows().any(|[a, b]| a.0 == b.0) {
        return Err(node.mistake("has two prices for one date"));
    }
    let first = first.ok_or_else(|| node.mistake(format!("needs the price before its first date, {example}")))?;
    Ok(DatedPrice { first, later })
}
