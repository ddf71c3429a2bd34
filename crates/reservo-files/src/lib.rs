//! Members, bookings and charges as files: CSV as spreadsheets really save it, JSON, and iCalendar.
//!
//! Reading gives rows and problems, each with its line. [`import`] hands the rows to the domain, and [`export`] writes
//! what it reads from there. Nothing here knows of a database.

pub mod agenda;
mod bookings;
mod calendar;
pub mod export;
pub mod import;
mod members;
mod rows;
mod table;

use std::io::Read;
use std::path::Path;

pub use bookings::{BookingOptions, read_bookings};
pub use calendar::CalendarWriter;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use members::{MemberRow, read_members};
pub use rows::{Problem, Rows};
pub use table::DateOrder;

/// Reads a text file of up to so many MiB, in whatever encoding it was saved.
///
/// # Errors
///
/// If it cannot be read, or is larger.
pub fn read_text(path: &Path, max_mib: u16) -> std::io::Result<String> {
    let (file, mut bytes, max_bytes) = (std::fs::File::open(path)?, Vec::new(), u64::from(max_mib) << 20);
    if file.metadata()?.len() > max_bytes || file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(std::io::Error::other(format!("the file is larger than {max_mib} MiB. Split it, or name another")));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    Ok(detector.guess(None, Utf8Detection::Allow).decode(&bytes).0.into_owned())
}
