//! An invoice as the rows that a program takes, and a month as files that are small enough for it.

use std::collections::BTreeMap;

use jiff::civil::Date;
use reservo_domain::{Accounting, BillId, Entry, EntryKind, Hundredths, Invoice, Owed, Owner, Venue};

use super::layout::Program;
use super::netting;

/// Where an amount goes in the books. Only amounts that go to one place can be added up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posting<'a> {
    pub account: Option<&'a str>,
    pub is_deposit: bool,
    pub tax_percent: Hundredths,
}

impl<'a> Posting<'a> {
    fn of(line: &Entry, accounting: &'a Accounting) -> Self {
        let own = match line.kind {
            EntryKind::Price | EntryKind::Adjustment => &accounting.account,
            EntryKind::Deposit => &accounting.deposits_account,
            EntryKind::Fee => &accounting.fees_account,
            EntryKind::Pack => &accounting.packs_account,
        };
        Self {
            account: own.as_deref().or(accounting.account.as_deref()),
            is_deposit: line.kind == EntryKind::Deposit,
            tax_percent: line.tax_percent,
        }
    }

    pub(super) fn tax_code(self, accounting: &Accounting) -> Option<&str> {
        accounting.tax_codes.iter().find(|(percent, _)| *percent == self.tax_percent).map(|(_, code)| &**code)
    }
}

/// One line of money on a draft.
pub(super) struct Row<'a> {
    /// The place of its line in the invoice.
    pub position: usize,
    pub bill: BillId,
    pub date: Date,
    pub description: String,
    pub posting: Posting<'a>,
    pub owed: Owed,
}

pub(super) struct Draft<'a> {
    pub invoice: &'a Invoice,
    pub contact: String,
    /// A draft that has none is not written.
    pub rows: Vec<Row<'a>>,
    /// The credits that the program cannot take, and that are in no row.
    pub left_out: Vec<Row<'a>>,
    /// Whether its rows are sums, because one file could not hold them all.
    pub is_summed: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn new(venue: &'a Venue, invoice: &'a Invoice, contact: String, program: Program) -> Self {
        let row = |(position, line): (usize, &Entry)| Row {
            position,
            bill: line.bill,
            date: line.date.date(),
            description: description(line),
            posting: Posting::of(line, venue.accounting()),
            owed: line.owed,
        };
        let mut rows: Vec<_> = invoice.lines.iter().enumerate().filter(|(_, line)| line.has_money()).map(row).collect();
        if by_posting(&rows).values().all(|rows| sum(rows.iter().copied()) == Owed::default()) {
            rows.clear();
        }
        let left_out = match program {
            Program::Xero => Vec::new(),
            Program::QuickBooks => netting::take_credits(venue, &mut rows),
        };
        let is_summed = rows.len() > program.limits().rows;
        Self { invoice, contact, rows: if is_summed { summed(&rows) } else { rows }, left_out, is_summed }
    }
}

/// A company's line also says whom it is for.
fn description(line: &Entry) -> String {
    let payer = &line.payer;
    let person = payer.name.as_deref().or(payer.member.as_ref().map(|member| member.email.as_str()));
    match (payer.owner(), person) {
        (Some(Owner::Company(_)), Some(person)) => format!("{} ({person})", line.description),
        _ => line.description.clone(),
    }
}

pub(super) fn sum<'r>(rows: impl IntoIterator<Item = &'r Row<'r>>) -> Owed {
    rows.into_iter().map(|row| row.owed).sum()
}

fn by_posting<'r, 'a>(rows: &'r [Row<'a>]) -> BTreeMap<Posting<'a>, Vec<&'r Row<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        groups.entry(row.posting).or_default().push(row);
    }
    groups
}

/// One row for each account and tax rate.
fn summed<'a>(rows: &[Row<'a>]) -> Vec<Row<'a>> {
    let one = |rows: Vec<&Row<'a>>| {
        let last = *rows.last()?;
        let what = if last.posting.is_deposit { "Deposits" } else { "Charges" };
        Some(Row { description: format!("{what}, as the statement lists them"), owed: sum(rows), ..*last })
    };
    by_posting(rows).into_values().filter_map(one).collect()
}

/// The drafts in their order, as files that the program takes. There is at least one, and no draft is in two.
pub(super) fn parts<'d, 'a>(drafts: &'d [Draft<'a>], program: Program) -> Vec<&'d [Draft<'a>]> {
    let limits = program.limits();
    let mut parts = Vec::new();
    let mut start = 0;
    let mut rows = 0;
    let mut invoices = 0;
    for (index, draft) in drafts.iter().enumerate().filter(|(_, draft)| !draft.rows.is_empty()) {
        if invoices > 0 && (invoices == limits.invoices || rows + draft.rows.len() > limits.rows) {
            parts.push(&drafts[start..index]);
            start = index;
            rows = 0;
            invoices = 0;
        }
        rows += draft.rows.len();
        invoices += 1;
    }
    parts.push(&drafts[start..]);
    parts
}
