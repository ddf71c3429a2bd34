//! Members, bookings and charges as files: tables as other systems and spreadsheets really save them, and iCalendar.
//!
//! Reading gives rows and a [`Report`], with the line of all that it says. [`import`] hands the rows to the domain, and
//! [`export`] writes what it reads from there. [`invoices`] writes a month for the accountant. Nothing here knows of a
//! database.

pub mod agenda;
mod bookings;
mod calendar;
mod contents;
pub mod export;
pub mod import;
pub mod invoices;
mod members;
mod options;
mod report;
mod table;
mod vocabulary;
mod words;

pub use bookings::{BookingOptions, Bookings, read_bookings};
pub use calendar::CalendarWriter;
pub use contents::{Contents, read_text};
pub use members::{Members, read_members};
pub use options::Options;
pub use report::{Problem, Report};
pub use table::DateOrder;
