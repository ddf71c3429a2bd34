//! The columns and the limits of each program's import.

use std::borrow::Cow;
use std::io::{self, Write};

use jiff::civil::Date;
use reservo_domain::{DateOrder, Invoices, Money, Month, Venue};

use super::draft::{Draft, sum};
use crate::table::{Cell, TableWriter};

/// An accounting program that imports draft invoices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// Xero, by its template for sales invoices.
    Xero,
    /// QuickBooks Online, by its template for invoices.
    QuickBooks,
}

/// The most that a program takes.
pub(super) struct Limits {
    /// The rows of one file, without its header.
    pub rows: usize,
    /// The invoices in one file.
    pub invoices: usize,
    /// The characters of a customer's name.
    pub name: usize,
}

/// Both programs take a description of so many characters.
const MAX_DESCRIPTION: usize = 4000;

impl Program {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Xero => "Xero",
            Self::QuickBooks => "QuickBooks",
        }
    }

    /// The limits are 500 and 1,000 rows, of which one is spared in case the header counts.
    pub(super) fn limits(self) -> Limits {
        match self {
            Self::Xero => Limits { rows: 499, invoices: 499, name: 255 },
            Self::QuickBooks => Limits { rows: 999, invoices: 100, name: 100 },
        }
    }

    fn header(self) -> &'static str {
        match self {
            Self::Xero => {
                "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,\
                 POPostalCode,POCountry,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,Total,InventoryItemCode,\
                 *Description,*Quantity,*UnitAmount,Discount,*AccountCode,*TaxType,TaxAmount,TrackingName1,\
                 TrackingOption1,TrackingName2,TrackingOption2,Currency,BrandingTheme"
            }
            Self::QuickBooks => {
                "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,Terms,Location,Memo,Item(Product/Service),ItemDescription,\
                 ItemQuantity,ItemRate,*ItemAmount,*ItemTaxCode,ItemTaxAmount,Service Date"
            }
        }
    }
}

/// There is never a byte order mark, which would become part of the first column's name.
pub(super) fn write(
    venue: &Venue,
    invoices: &Invoices,
    drafts: &[Draft],
    program: Program,
    out: impl Write,
) -> io::Result<()> {
    let accounting = venue.accounting();
    let amount = |money: Money| Cell::Amount(venue.amount(money).to_string());
    let date = |date| Cell::shown(written(date, accounting.date_order));
    let columns: Vec<_> = program.header().split(',').collect();
    let mut table = TableWriter::csv(out, &columns)?;
    for Draft { invoice, contact, rows, .. } in drafts {
        let reference = reference(invoices.month, invoice.included_minutes());
        let total = sum(rows).total;
        for row in rows {
            let cell = |column: &&str| match column.trim_start_matches('*') {
                "ContactName" | "Customer" => Cell::text(&**contact),
                "EmailAddress" => Cell::text(invoice.payer.email.as_ref().map(|email| email.as_str())),
                "InvoiceNumber" | "InvoiceNo" => Cell::text(&*invoice.number),
                "Reference" | "Memo" => Cell::text(&*reference),
                "InvoiceDate" => date(invoices.date),
                "DueDate" => date(invoices.due),
                "Service Date" => date(row.date),
                "Total" => amount(total),
                "Description" | "ItemDescription" => Cell::Text(cut(&row.description, MAX_DESCRIPTION)),
                "Quantity" | "ItemQuantity" => Cell::Plain("1".into()),
                "UnitAmount" | "ItemRate" | "ItemAmount" => amount(row.owed.total - row.owed.tax),
                "AccountCode" | "Item(Product/Service)" => Cell::text(row.posting.account),
                "TaxType" | "ItemTaxCode" => Cell::text(row.posting.tax_code(accounting)),
                "TaxAmount" | "ItemTaxAmount" => amount(row.owed.tax),
                "Currency" => Cell::text(venue.currency().code()),
                _ => Cell::Empty,
            };
            table.row(&Vec::from_iter(columns.iter().map(cell)))?;
        }
    }
    table.finish()
}

fn written(date: Date, order: DateOrder) -> impl ToString {
    date.strftime(match order {
        DateOrder::YearMonthDay => "%Y-%m-%d",
        DateOrder::DayMonthYear => "%d/%m/%Y",
        DateOrder::MonthDayYear => "%m/%d/%Y",
    })
}

fn reference(month: Month, included_minutes: i64) -> String {
    let minutes = included_minutes.unsigned_abs();
    let time = match (minutes / 60, minutes % 60) {
        (0, 0) => return format!("Statement {month}"),
        (0, minutes) => format!("{minutes} min"),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    };
    let what = if included_minutes < 0 { "of included time given back" } else { "included" };
    format!("Statement {month}: {time} {what}")
}

/// The text or, if it would be longer than the limit once it is written, its beginning and an ellipsis.
pub(super) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if Cell::length_of(text) <= limit {
        return text.into();
    }
    let ends: Vec<_> = text.char_indices().map(|(index, _)| index).take(limit).collect();
    let fitting = ends.partition_point(|end| Cell::length_of(&text[..*end]) < limit);
    let end = ends[..fitting].last().copied().unwrap_or(0);
    format!("{}…", &text[..end]).into()
}
