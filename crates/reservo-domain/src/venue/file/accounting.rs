//! Reads the table `[accounting]`.

use super::node::{Node, Result};
use crate::{Accounting, DateOrder, Hundredths};

const KEYS: [&str; 8] = [
    "invoice_prefix",
    "due_days",
    "dates",
    "account",
    "fees_account",
    "packs_account",
    "deposits_account",
    "tax_codes",
];

pub(super) fn accounting(node: &Node) -> Result<Accounting> {
    let fields = node.fields(&KEYS)?;
    let defaults = Accounting::default();
    let account = |key| fields.optional(key, |node| node.text(100));
    Ok(Accounting {
        invoice_prefix: fields.optional("invoice_prefix", prefix)?.unwrap_or(defaults.invoice_prefix),
        due_days: fields.optional("due_days", |node| node.whole(0..=366))?.unwrap_or(defaults.due_days),
        date_order: fields.optional("dates", date_order)?.unwrap_or(defaults.date_order),
        account: account("account")?,
        fees_account: account("fees_account")?,
        packs_account: account("packs_account")?,
        deposits_account: account("deposits_account")?,
        tax_codes: fields.optional("tax_codes", |node| node.each(20, tax_code))?.unwrap_or_default(),
    })
}

/// QuickBooks takes numbers of 21 characters at most, and the rest of a number needs up to 16.
fn prefix(node: &Node) -> Result<String> {
    let is_valid = |text: &String| (1..=5).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_alphanumeric());
    Some(node.scalar()).filter(is_valid).ok_or_else(|| node.must_be("1 to 5 letters or digits"))
}

fn date_order(node: &Node) -> Result<DateOrder> {
    let orders = [DateOrder::YearMonthDay, DateOrder::DayMonthYear, DateOrder::MonthDayYear];
    Ok(orders[node.one_of("form", &["yyyy-mm-dd", "dd/mm/yyyy", "mm/dd/yyyy"])?])
}

fn tax_code(node: &Node) -> Result<(Hundredths, String)> {
    let fields = node.fields(&["percent", "code"])?;
    Ok((fields.required("percent")?.hundredths(100)?, fields.required("code")?.text(100)?))
}
