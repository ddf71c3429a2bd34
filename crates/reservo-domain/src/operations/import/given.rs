//! What a source says about its bookings.

use std::sync::Arc;

use jiff::civil::Date;

use crate::{Interval, Kind, Moment, RoomId};

/// The bookings that one calendar or list has in a window.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The time that it speaks of. No booking outside it is cancelled.
    pub window: Interval,
    /// The room whose own calendar it is, if any. No booking that another room's calendar brought is cancelled.
    pub room: Option<RoomId>,
    /// What is to be booked. Of two rows that clash, the first gets the room. They are decided fastest by start.
    pub rows: Vec<BookingRow>,
    /// What it says beyond those rows.
    pub mentions: Vec<Mention>,
    /// Whether its ids are unique in the world, as UIDs are. Two lists may well both count from 1.
    pub has_unique_ids: bool,
    /// The parts that it has columns for. A booking keeps the others as they are.
    pub states: Parts,
}

/// Some of the parts of a booking beside its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// Whose it is.
    pub holder: bool,
    /// What it is for.
    pub title: bool,
    /// Its quantity, attendees and extras.
    pub order: bool,
}

impl Parts {
    /// Every part.
    pub const ALL: Self = Self { holder: true, title: true, order: true };
}

/// One booking or block to take over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookingRow {
    /// What the source calls it. The dates and rooms of one event share it.
    pub id: Arc<str>,
    /// Which date of a repeating event it is, before any move.
    pub occurrence: Option<Date>,
    /// The room that it takes.
    pub room: RoomId,
    /// Its time, which is widened to the slot grid.
    pub interval: Interval,
    /// Whether someone uses the room, or it is out of use.
    pub kind: Kind,
    /// The rest, which the dates of a repeating event share.
    pub details: Arc<RowDetails>,
}

/// All of a [`BookingRow`] but its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RowDetails {
    /// Whose it is. A block is nobody's.
    pub holder: RowHolder,
    /// What it is for.
    pub title: Option<String>,
    /// How many people are expected.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// Which of a room with a `count`: a name, or numbers with spaces between. A new block takes only that unit. A new
    /// booking gets those that exist and are free, and otherwise the lowest.
    pub unit: Option<String>,
    /// The ids of its extras.
    pub extras: Vec<String>,
    /// The rows that have the same text here become one series.
    pub series: Option<Arc<str>>,
}

/// Whom a row names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum RowHolder {
    /// It goes to a nameless guest.
    #[default]
    Nobody,
    /// A member's email or full name. Any other is refused.
    Member(String),
    /// An outsider, even if a member has the same name.
    Guest {
        /// Their name.
        name: Option<String>,
        /// Their address.
        email: Option<String>,
    },
    /// The member with this address or, if none is given, with this name. Anyone else becomes a guest.
    Organizer {
        /// Their name, which may be written `Ruiz, Ana` or `ana (Ana Ruiz)`.
        name: Option<String>,
        /// Their address.
        email: Option<String>,
    },
}

/// What a listing says about one id, beyond its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// As in [`BookingRow::id`].
    pub id: Arc<str>,
    /// What it says.
    pub extent: Extent,
}

/// What a [`Mention`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// It has a row for each of the id's bookings that start before this moment, so any other is cancelled. Later
    /// ones are left as they are.
    Until(Moment),
    /// It has a row for each booking of this occurrence, so any other is cancelled.
    Listed(Option<Date>),
    /// This occurrence is off, but for the rooms that it has rows for. The time is given where ids are not unique.
    Cancelled(Option<Date>, Option<Interval>),
    /// The source has the id, but it could not be read. Its bookings are left as they are.
    Unread,
}

/// How to import a [`Listing`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImportOptions<'a> {
    /// The name under which its bookings are followed.
    pub source: &'a str,
    /// The operator chose that name. Otherwise the import is refused if the listing seems to be another source's.
    pub is_source_certain: bool,
    /// Prices new bookings by the venue's rules. Otherwise they have a set price of zero.
    pub charge: bool,
    /// Also cancels the source's bookings to come that the listing does not mention.
    pub cancel_missing: bool,
}

impl<'a> ImportOptions<'a> {
    /// Books for nothing, and cancels only what the listing says is cancelled.
    pub fn new(source: &'a str) -> Self {
        Self { source, is_source_certain: false, charge: false, cancel_missing: false }
    }
}
