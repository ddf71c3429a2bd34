//! Members, bookings and charges as files: CSV as spreadsheets really save it, JSON, and iCalendar.
//!
//! Reading gives rows and problems, each with its line. [`import`] hands the rows to the domain, and [`export`] writes
//! what it reads from there. Nothing here knows of a database.

pub mod agenda;
mod calendar;
pub mod export;
pub mod import;
mod rows;
mod table;

use std::io::Read;
use std::path::Path;

pub use calendar::CalendarWriter;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use rows::{BookingOptions, MemberRow, Problem, Rows, read_bookings, read_members};
pub use table::DateOrder;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads a text file of up to 256 MiB, in whatever encoding it was saved.
///
/// # Errors
///
/// If it cannot be read, or is larger.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_FILE_BYTES
        || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
    {
        return Err(std::io::Error::other("the file is larger than 256 MiB. Split it"));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    Ok(detector.guess(None, Utf8Detection::Allow).decode(&bytes).0.into_owned())
}
