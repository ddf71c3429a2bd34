//! Room booking as plain synchronous Rust: no I/O, no async, no clock.
//!
//! A [`Desk`] answers one caller at one moment, from a [`Venue`] and a [`Ledger`]. It never writes. An operation that
//! would change something returns a [`Decision`]: its answer, and a [`ChangeSet`] to store.
//!
//! ```
//! use reservo_domain::{BookingRequest, Desk, Error, Identity, MemoryLedger, Moment, Period, Venue};
//!
//! let venue = Venue::sample("Europe/Madrid")?;
//! let mut ledger = MemoryLedger::default();
//! let now = Moment::from("2027-03-01T09:00+01:00".parse::<jiff::Timestamp>()?);
//!
//! let desk = Desk::open(&venue, &ledger, &Identity::FrontDesk, now)?;
//! let ten = desk.read_time("start", "tomorrow 10:00")?;
//! let decision = desk.book(&BookingRequest::new("Focus", Period::lasting(ten, 90)))?;
//! assert_eq!(venue.amount(decision.answer.booking.price.total).to_string(), "22.50");
//! ledger.apply(decision.changes)?;
//!
//! let desk = Desk::open(&venue, &ledger, &Identity::FrontDesk, now)?;
//! let clash = desk.book(&BookingRequest::new("Focus", Period::lasting(ten, 30)));
//! assert!(matches!(clash, Err(Error::RoomTaken { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The example `month` goes on to a venue of its own, a member, a change and a bill. Requests hold typed values, and
//! [`Desk::read_time`] and its siblings read them from what people write.
//!
//! To keep the records in storage of your own, implement [`Ledger`]. The feature `serde` makes the records
//! serializable, and the feature `suite` has `check_ledger`, which tests an implementation.

mod billing;
mod booking;
mod digest;
mod error;
mod id;
mod ledger;
mod money;
mod operations;
mod people;
mod planning;
mod pricing;
mod text;
mod time;
mod venue;

pub use billing::{BillId, Books, Closing, Counts, Covered, Entry, EntryKind, Payer, TierHours};
pub use booking::*;
pub use error::{Error, LedgerError, Offer, Result, Unavailable};
pub use id::{BookingId, CompanyId, MemberId, PackId, RoomId, TierId};
pub use jiff;
pub use ledger::*;
pub use money::{Amount, Currency, Hundredths, Money, Owed, Tax};
pub use operations::*;
pub use people::{
    AccountHolder, Actor, Company, Customer, Email, Identity, Member, MemberRef, Owner, Plan, Plans, Profile, Role,
    Staff,
};
pub use planning::{Found, MAX_BLOCK_MINUTES};
pub use pricing::{Agreement, Draw, Fund, ListPrice, Pack, PaidExtra, Price, SetPrice, Size, Source};
pub use text::{MAX_TEXT_CHARS, one_line};
pub use time::{Interval, LocalTime, Moment, Month, Rule, TimeProblem, Weekly, Zone, ZoneRules};
pub use venue::{
    Accounting, DateOrder, DatedPrice, Extra, MAX_BOOKING_MINUTES, Notice, Package, Per, RefundStep, Room, Session,
    Site, Terms, Tier, Unit, Venue, VenueError,
};
