//! A month for the accountant: statements to read, and drafts that Xero or QuickBooks Online imports.
//!
//! Each function gives notes for the person who asked: sentences on what they need to know or do about the file.

mod contacts;
mod draft;
mod layout;
mod netting;
mod notes;
mod statement;

use std::io::Write;
use std::num::NonZeroUsize;

use reservo_domain::{Desk, Month};

use self::draft::Draft;
pub use self::layout::Program;
use crate::export::{ExportError, Format};

const ACTION: &str = "export invoices";

/// Writes one row for each line of each payer, with the hours that were included, and gives the notes.
///
/// # Errors
///
/// If the caller is not staff, or the ledger or the output fails.
pub fn statements(desk: &Desk, month: Month, format: Format, out: impl Write) -> Result<Vec<String>, ExportError> {
    let invoices = desk.invoices(desk.require_staff(ACTION)?, month)?;
    statement::write(desk.venue(), &invoices, format, out)?;
    Ok(notes::on_month(&invoices).into_iter().collect())
}

/// Writes one draft for each payer who is charged or credited anything, and gives the notes.
///
/// A month that is more than the program takes at once has several parts, from 1. Without `part`, all are written.
///
/// # Errors
///
/// If the caller is not staff, there is no such part, or the ledger or the output fails.
pub fn drafts(
    desk: &Desk,
    month: Month,
    program: Program,
    part: Option<NonZeroUsize>,
    out: impl Write,
) -> Result<Vec<String>, ExportError> {
    let venue = desk.venue();
    let invoices = desk.invoices(desk.require_staff(ACTION)?, month)?;
    let contacts = contacts::names(&invoices.each, program);
    let draft = |(invoice, contact)| Draft::new(venue, invoice, contact, program);
    let drafts: Vec<_> = invoices.each.iter().zip(contacts).map(draft).collect();
    let parts = draft::parts(&drafts, program);
    let chosen = match part.map(NonZeroUsize::get) {
        Some(asked) => parts.get(asked - 1).ok_or(ExportError::NoSuchPart { asked, last: parts.len() })?,
        None => &drafts[..],
    };
    layout::write(venue, &invoices, chosen, program, out)?;

    let mut notes = Vec::from_iter(notes::on_month(&invoices));
    notes.extend(notes::on_codes(venue, &drafts, program));
    notes.extend(chosen.iter().flat_map(|draft| notes::on_draft(venue, draft, program)));
    notes.extend(notes::on_credits(venue, &invoices, &drafts));
    notes.extend(notes::on_parts(part, parts.len(), program));
    Ok(notes)
}
