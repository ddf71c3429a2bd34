//! Tables with named columns, as CSV or as a JSON array of objects.

mod dates;
mod read;
mod write;

pub use dates::DateOrder;
pub(crate) use dates::Stamp;
pub(crate) use read::{Column, Record, Table};
pub(crate) use write::{Cell, TableWriter};

/// Whether a spreadsheet would take the text for a formula, once any apostrophes before it are gone.
///
/// Such a cell is written with one more apostrophe and read with one less, so that it comes back as it was.
fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'])
}
