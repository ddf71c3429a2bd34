//! What the rules need from storage, and what they ask it to write.

mod memory;

pub use memory::MemoryLedger;

use crate::{Booking, BookingId, Charge, Email, Event, Interval, Kind, Member, Moment, Owed, Series, Unit, Venue};

/// The ledger could not be read or written. The text names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LedgerError(pub String);

type Result<T> = std::result::Result<T, LedgerError>;

/// One consistent view of a venue's records.
///
/// A [`ChangeSet`] is right only if it is stored before anything that its operation read has changed. A database does
/// that by reading and writing under one write lock.
pub trait Ledger {
    /// Those of these members that exist, in the order given.
    fn members_by_email(&self, emails: &[&Email]) -> Result<Vec<Member>>;

    /// Members, by email.
    fn members(&self, filter: &MemberFilter) -> Result<Vec<Member>>;

    /// Those of these bookings that exist, in the order given.
    fn bookings_by_id(&self, ids: &[BookingId]) -> Result<Vec<Booking>>;

    /// Bookings, by start and then id.
    fn bookings(&self, filter: &BookingFilter) -> Result<Vec<Booking>>;

    /// For each unit, the holds that overlap the window, by start.
    fn holds(&self, units: &[&Unit], window: Interval) -> Result<Vec<Vec<Hold>>>;

    /// What each of the member's bookings that start in the period uses, cancelled ones too, by start and then id.
    fn usage(&self, member: &Email, period: Interval) -> Result<Vec<Usage>>;

    /// Visits the bookings that overlap the window, cancelled ones too, by start and then id.
    fn tallies(&self, member: Option<&Email>, window: Interval, visit: &mut dyn FnMut(Tally)) -> Result<()>;

    /// Charges, by date, booking and number.
    fn charges(&self, filter: &ChargeFilter) -> Result<Vec<Charge>>;

    /// A booking's events, oldest first.
    fn history(&self, booking: BookingId) -> Result<Vec<Event>>;

    /// The series with this id.
    fn series(&self, id: BookingId) -> Result<Option<Series>>;

    /// An id above that of every stored booking, and above every id that this view has given.
    fn fresh_id(&self) -> Result<BookingId>;
}

/// Which members to list.
#[derive(Clone, Copy, Debug)]
pub struct MemberFilter<'a> {
    /// Only those whose [`Member::search_key`] contains this.
    pub containing: &'a str,
    /// Only those whose email sorts after this, byte by byte.
    pub after: &'a str,
    /// At most so many.
    pub limit: u32,
}

impl MemberFilter<'_> {
    /// Everyone.
    pub const ALL: Self = Self { containing: "", after: "", limit: u32::MAX };
}

/// Which statuses to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StatusFilter {
    /// Those that hold their room.
    #[default]
    Confirmed,
    /// Those that no longer do.
    Cancelled,
    /// Both.
    All,
}

/// Which bookings to list.
#[derive(Clone, Copy, Debug)]
pub struct BookingFilter<'a> {
    /// Only those that overlap this.
    pub window: Interval,
    /// Only this member's.
    pub member: Option<&'a Email>,
    /// Only those of the room with this id.
    pub room: Option<&'a str>,
    /// Only those of this series.
    pub series: Option<BookingId>,
    /// Only those with this status.
    pub status: StatusFilter,
    /// Only those that sort after this start and id.
    pub after: Option<(Moment, BookingId)>,
    /// At most so many.
    pub limit: u32,
}

impl BookingFilter<'_> {
    /// Every booking there is.
    pub const ALL: Self = Self {
        window: Interval::ALL,
        member: None,
        room: None,
        series: None,
        status: StatusFilter::All,
        after: None,
        limit: u32::MAX,
    };
}

/// Which charges to list.
#[derive(Clone, Copy, Debug)]
pub enum ChargeFilter<'a> {
    /// One booking's.
    Of(BookingId),
    /// Those dated in a window: one member's, or everyone's.
    Dated(Interval, Option<&'a Email>),
}

/// A confirmed booking's claim on one unit. The holds of a unit never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hold {
    /// Whose claim.
    pub booking: BookingId,
    /// When, without the buffer.
    pub interval: Interval,
    /// Decides the buffer.
    pub kind: HoldKind,
}

/// How a unit came to be held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoldKind {
    /// Its own room was booked.
    Direct,
    /// The joined room with this id was booked.
    Through(String),
    /// It is blocked.
    Block,
}

/// The part of a [`Booking`] that bills and reports count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally<'a> {
    /// The booking's id.
    pub id: BookingId,
    /// A booking or a block.
    pub kind: Kind,
    /// The id of its room.
    pub room: &'a str,
    /// Its member's email.
    pub member: Option<&'a str>,
    /// Its guest's name.
    pub guest: Option<&'a str>,
    /// Its time.
    pub interval: Interval,
    /// How many of the room it takes.
    pub quantity: u32,
    /// When it was cancelled.
    pub cancelled_at: Option<Moment>,
    /// The line that is dated at its start.
    pub opening_charge: Owed,
}

/// The part of a [`Booking`] that quotas and allowances count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The booking's id.
    pub id: BookingId,
    /// Its time.
    pub interval: Interval,
    /// How many of the room it takes.
    pub quantity: u32,
    /// When it was cancelled.
    pub cancelled_at: Option<Moment>,
    /// The included minutes in its price.
    pub minutes_included: u32,
    /// Those of them that its cancellation gave back.
    pub minutes_returned: Option<u32>,
}

impl Usage {
    /// What it takes from the allowance.
    pub(crate) fn included_minutes(&self) -> u32 {
        self.minutes_included.saturating_sub(self.minutes_returned.unwrap_or(0))
    }

    /// A cancelled booking keeps the minutes that had already passed.
    pub(crate) fn quota_minutes(&self) -> u64 {
        let (start, end) = (self.interval.start(), self.interval.end());
        let seconds = self.cancelled_at.map_or(end, |at| at.min(end)).seconds() - start.seconds();
        u64::try_from(seconds / 60).unwrap_or(0) * u64::from(self.quantity)
    }
}

/// What an operation wants stored: all of it, or none.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    /// The venue that applies from now on.
    pub venue: Option<Venue>,
    /// Members to create or replace.
    pub members: Vec<Member>,
    /// New bookings.
    pub added: Vec<Booking>,
    /// Bookings as they were and as they are now. All old holds go before any new one is stored.
    pub replaced: Vec<(Booking, Booking)>,
    /// New events.
    pub events: Vec<Event>,
    /// Charges to create or replace.
    pub charges: Vec<Charge>,
    /// Series to create or replace.
    pub series: Vec<Series>,
}

impl ChangeSet {
    /// Every booking that is written, as it is now.
    pub fn bookings(&self) -> impl Iterator<Item = &Booking> {
        self.added.iter().chain(self.replaced.iter().map(|(_, after)| after))
    }
}

/// An operation's answer, which is true once its changes are stored. Dropping it makes the operation a dry run.
#[derive(Clone, Debug)]
#[must_use = "nothing has happened until the changes are stored"]
pub struct Decision<T> {
    /// What to tell the caller.
    pub answer: T,
    /// What to store.
    pub changes: ChangeSet,
}

impl<T> Decision<T> {
    /// An answer that needs nothing stored.
    pub fn unchanged(answer: T) -> Self {
        Self { answer, changes: ChangeSet::default() }
    }

    /// The same changes with another answer.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Decision<U> {
        Decision { answer: convert(self.answer), changes: self.changes }
    }
}
