//! The plain statement, with one row for each line.

use std::io::{self, Write};

use reservo_domain::{Hundredths, Invoices, Venue};

use crate::export::{Format, table};
use crate::table::Cell;

const COLUMNS: [&str; 16] = [
    "invoice",
    "invoice_date",
    "due_date",
    "payer",
    "email",
    "date",
    "member",
    "name",
    "booking",
    "description",
    "included_hours",
    "included_minutes",
    "net",
    "tax_percent",
    "tax",
    "total",
];

pub(super) fn write(venue: &Venue, invoices: &Invoices, format: Format, out: impl Write) -> io::Result<()> {
    let amount = |money| Cell::Amount(venue.amount(money).to_string());
    let mut table = table(format, out, &COLUMNS)?;
    for invoice in &invoices.each {
        for line in &invoice.lines {
            let minutes = line.minutes.total();
            table.row(&[
                Cell::text(&*invoice.number),
                Cell::shown(invoices.date),
                Cell::shown(invoices.due),
                Cell::text(super::contacts::plain_name(&invoice.payer)),
                Cell::text(invoice.payer.email.as_ref().map(|email| email.as_str())),
                Cell::shown(line.date.date()),
                Cell::text(line.payer.member.as_ref().map(|member| member.email.as_str())),
                Cell::text(line.payer.name.as_deref()),
                line.booking().map_or(Cell::Empty, Cell::shown),
                Cell::text(&*line.description),
                Cell::Amount(hours(minutes)),
                Cell::Plain(minutes.to_string()),
                amount(line.owed.total - line.owed.tax),
                Cell::Amount(line.tax_percent.to_string()),
                amount(line.owed.tax),
                amount(line.owed.total),
            ])?;
        }
    }
    table.finish()
}

/// The minutes as hours, to the nearest hundredth.
fn hours(minutes: i64) -> String {
    let hundredths = minutes.unsigned_abs().saturating_mul(100).saturating_add(30) / 60;
    let sign = if minutes < 0 { "-" } else { "" };
    format!("{sign}{}", Hundredths(hundredths.try_into().unwrap_or(u32::MAX)))
}
