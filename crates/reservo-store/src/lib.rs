//! Reservo's [`Ledger`](reservo_domain::Ledger) in a database that any number of processes share: an SQLite file or,
//! with the feature `postgres`, PostgreSQL. Each query is written once, for both.
//!
//! A [`Database`] runs one [`Transaction`] at a time. An [`Executor`] puts it behind a queue for async callers, and
//! lets the writes that wait together share one commit. No booking rule lives here.
//!
//! ```
//! use reservo_domain::{BookingRequest, Identity, Moment, Period};
//! use reservo_store::{Access, Database, Location};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut database = Database::new(Location::File(folder.path().join("reservo.db")), || "UTC".into());
//! let booked = database.transact(Access::Write, |transaction| {
//!     let desk = transaction.desk(&Identity::FrontDesk, Moment::from_seconds(1_800_000_000))?;
//!     let period = Period::lasting(desk.read_time("start", "tomorrow 10:00")?, 60);
//!     transaction.store(desk.book(&BookingRequest::new("focus", period))?)
//! })?;
//! assert_eq!(booked.booking.room, "focus");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backup;
mod credentials;
mod database;
mod error;
mod executor;
mod ledger;
#[cfg(feature = "postgres")]
mod postgres;
mod rows;
mod schema;
mod selection;
mod sql;
mod sqlite;
mod tables;
mod transaction;
mod upgrade;
mod wiping;
mod writing;

pub use backup::Contents;
pub use credentials::{CalendarKey, TokenRecord};
pub use database::{Access, Database, Location};
pub use error::StoreError;
pub use executor::Executor;
#[cfg(feature = "postgres")]
pub use postgres::PostgresUrl;
pub use transaction::{Rows, Transaction};
pub use upgrade::{Upgrade, move_database};
