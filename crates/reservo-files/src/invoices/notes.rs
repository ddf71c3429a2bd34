//! What the accountant needs to know or do about a file, and the file itself cannot say.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use reservo_domain::{Invoices, Money, Venue};

use super::draft::{Draft, Row, sum};
use super::layout::Program;

pub(super) fn on_month(invoices: &Invoices) -> Option<String> {
    let Invoices { month, is_final, date, .. } = invoices;
    (!is_final)
        .then(|| format!("{month} is not over yet, so its invoices can still change. Export again after {date}."))
}

/// The keys that the month's drafts need and `[accounting]` lacks.
pub(super) fn on_codes(venue: &Venue, drafts: &[Draft], program: Program) -> Vec<String> {
    let accounting = venue.accounting();
    let postings: BTreeSet<_> = drafts.iter().flat_map(|draft| &draft.rows).map(|row| row.posting).collect();
    let name = program.name();
    let account = match program {
        Program::Xero => "account code",
        Program::QuickBooks => "product or service",
    };
    let mut notes = Vec::new();
    if postings.iter().any(|posting| posting.account.is_none()) {
        notes.push(format!(
            "Lines have no {account}. Choose one in {name}, or add account = \"…\" to [accounting] in the venue file."
        ));
    }
    if accounting.deposits_account.is_none() && postings.iter().any(|posting| posting.is_deposit) {
        notes.push(format!(
            "Deposits are no revenue, but have no {account} of their own. Add deposits_account = \"…\" to [accounting] \
             in the venue file."
        ));
    }
    let uncoded = postings.iter().filter(|posting| posting.tax_code(accounting).is_none());
    let rates: BTreeSet<_> = uncoded.map(|posting| posting.tax_percent).collect();
    if !rates.is_empty() {
        let codes: Vec<_> = rates.iter().map(|percent| format!("{{ percent = {percent}, code = \"…\" }}")).collect();
        notes.push(format!(
            "Lines have no tax code. Choose one in {name}, or add its name for each rate to [accounting] in the venue \
             file: tax_codes = [{}].",
            codes.join(", ")
        ));
    }
    notes
}

/// Each way in which a draft differs from its statement, or is no ordinary invoice.
pub(super) fn on_draft(venue: &Venue, draft: &Draft, program: Program) -> Vec<String> {
    let which = format!("{} for {}", draft.invoice.number, draft.contact);
    let name = program.name();
    let written = sum(&draft.rows);
    let mut notes = Vec::new();
    if draft.is_summed {
        notes.push(format!(
            "{which} has more lines than {name} takes, so they are summed by account and tax rate. --format csv lists \
             them."
        ));
    }
    if written.total < Money::ZERO {
        let total = venue.amount(written.total);
        notes.push(format!("{which} comes to {total}. Check that {name} takes it as a credit note."));
    }
    for Row { owed, posting, description, .. } in &draft.left_out {
        let total = venue.amount(-owed.total);
        let tax = venue.amount(-owed.tax);
        let account = posting.account.map(|account| format!(", to {account}")).unwrap_or_default();
        notes.push(format!(
            "{which} needs a credit note by hand: {total}, of which {tax} is tax at {}%{account}. {description}",
            posting.tax_percent
        ));
    }
    let tax = written.tax + sum(&draft.left_out).tax;
    let stated = draft.invoice.owed().tax;
    if tax != stated {
        notes.push(format!(
            "{which} has {} of tax where its statement has {}, because credits were taken off. The total is the same.",
            venue.amount(tax),
            venue.amount(stated)
        ));
    }
    notes
}

/// How the drafts and the credits that they leave out add up to the month.
pub(super) fn on_credits(venue: &Venue, invoices: &Invoices, drafts: &[Draft]) -> Option<String> {
    let left_out = sum(drafts.iter().flat_map(|draft| &draft.left_out)).total;
    let written = sum(drafts.iter().flat_map(|draft| &draft.rows)).total;
    (left_out != Money::ZERO).then(|| {
        format!(
            "The drafts for {} come to {}. Less {} in credit notes by hand, that is the month's {}.",
            invoices.month,
            venue.amount(written),
            venue.amount(-left_out),
            venue.amount(written + left_out)
        )
    })
}

pub(super) fn on_parts(part: Option<NonZeroUsize>, parts: usize, program: Program) -> Option<String> {
    match part {
        Some(part) => Some(format!("This is part {part} of {parts}.")),
        None => (parts > 1).then(|| {
            let name = program.name();
            format!(
                "This is more than {name} takes in one file. Export it as {parts}, with --part 1 to --part {parts}."
            )
        }),
    }
}
