//! Why an operation changed nothing, and what a refusal offers instead.

use std::fmt::Display;

use jiff::civil::Date;

use crate::{Amount, BookingId, Interval, LocalTime, Money, Notice, RoomId, TimeProblem};

/// The result of an operation.
pub type Result<T> = std::result::Result<T, Error>;

/// The ledger could not be read or written. The text names the cause.
///
/// This is a failure, which may pass. Every other [`Error`] is a refusal, which the same request would get again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LedgerError(pub String);

/// Why an operation changed nothing.
///
/// Each variant holds the numbers, and its message shows what was asked for against what is allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
#[non_exhaustive]
pub enum Error {
    #[error("{0}.")]
    Ledger(#[from] LedgerError),
    #[error("The clock here shows {}, but this booking was last written at {}. Check the clock.", now.readable(), written.readable())]
    ClockBehind { now: LocalTime, written: LocalTime },
    #[error("{email} is not an active member here. Ask the venue's staff.")]
    NotAMember { email: String },
    #[error("Only members and staff can do that. Ask the venue's staff.")]
    MembersOnly,
    #[error("Only staff can {action}. Ask the venue's staff.")]
    StaffOnly { action: &'static str },
    #[error("`{argument}` {problem}.")]
    InvalidArgument { argument: &'static str, problem: String },
    #[error("The price would pass the largest amount that can be recorded. Book less at once.")]
    AmountTooLarge,
    #[error("`{argument}` \"{given}\" {problem}.")]
    InvalidTime { argument: &'static str, given: String, problem: TimeProblem },
    #[error("There is no room \"{given}\". The nearest are: {}.", near.join(", "))]
    UnknownRoom { given: String, near: Vec<String> },
    #[error("There is no site \"{given}\".{}", if near.is_empty() { " This venue has none, so leave `site` out.".into() } else { listed("The nearest are", near) })]
    UnknownSite { given: String, near: Vec<String> },
    #[error("There is no tier \"{given}\". The nearest are: {}.", near.join(", "))]
    UnknownTier { given: String, near: Vec<String> },
    #[error("\"{given}\" is not the email or full name of exactly one member.{}", listed("The nearest are", near))]
    UnknownMember { given: String, near: Vec<String> },
    #[error("No company \"{given}\" pays for its people. save_company makes one.{}", listed("The nearest are", near))]
    UnknownCompany { given: String, near: Vec<String> },
    #[error("There is no booking \"{given}\" that you can see.")]
    UnknownBooking { given: String },
    #[error("No member has that address, and no guest has that address or name. Check its spelling.")]
    UnknownPerson,
    #[error("This person cannot be erased yet:\n- {}", obstacles.join("\n- "))]
    CannotErase { obstacles: Vec<String> },

    #[error("Bookings start and end on a grid of {slot_minutes} minutes. Round the start and the length to it.")]
    OffGrid { slot_minutes: u32 },
    #[error("{} has passed. The earliest time is {}.", given.readable(), earliest.readable())]
    InThePast { given: LocalTime, earliest: LocalTime },
    #[error("The membership of {email} is not active on {day}. Choose another day, or ask the venue's staff.")]
    Inactive { email: String, day: Date },
    #[error("{room} is only for the tiers {}, not for {tier}. Choose another room.", allowed.join(", "))]
    TierNotAllowed { room: String, tier: String, allowed: Vec<String> },
    #[error("{room} holds {capacity}, not {attendees}. Choose a larger room or, if it has several, more of them.")]
    OverCapacity { room: String, attendees: u32, capacity: u32 },
    #[error("{minutes} minutes is too short. Book at least {min_minutes}.")]
    TooShort { minutes: u32, min_minutes: u32 },
    #[error("{minutes} minutes is too long. Book at most {max_minutes}.")]
    TooLong { minutes: u32, max_minutes: u32 },
    #[error("{room} is let only for whole sessions, one or several in a row: {sessions}.")]
    NotASession { room: String, sessions: String, alternatives: Vec<Offer> },
    #[error("{room} needs {notice}. The earliest start is {}.", earliest.readable())]
    TooSoon { room: String, notice: Notice, earliest: LocalTime },
    #[error("Bookings can be made {horizon_days} days ahead. The last day that is open now is {last_day}.")]
    TooFarAhead { horizon_days: u32, last_day: Date },
    #[error("{room} is closed for some or all of that time. {hours}.")]
    Closed { room: String, hours: String, alternatives: Vec<Offer> },
    #[error(
        "That would pass the limit of {limit_minutes} minutes in the week from {monday}, of which {} are left. \
         Book less, or in another week.",
        limit_minutes.saturating_sub(*used_minutes)
    )]
    QuotaExceeded { limit_minutes: u64, used_minutes: u64, monday: Date },
    #[error(
        "A member may have {limit} bookings to come, and this would make {}. Each desk counts, and each day of a \
         longer booking. Book less, cancel some, or ask the venue's staff.",
        upcoming + wanted
    )]
    TooManyUpcoming { limit: u64, upcoming: u64, wanted: u64 },
    #[error("{room} is taken for some or all of that time{}.", if *by_buffer { ", counting the buffer between bookings" } else { "" })]
    RoomTaken {
        room: String,
        by_buffer: bool,
        /// The bookings in the way that the caller may see.
        conflicts: Vec<BookingId>,
        alternatives: Vec<Offer>,
    },
    #[error("The series does not hold this date, though it is free. Book it by itself.")]
    NotBooked,
    #[error("{} of {count} dates cannot be had.{}", unavailable.len(), first_failure(unavailable))]
    SeriesUnavailable { count: usize, unavailable: Vec<Unavailable> },

    #[error(
        "One call may take or free {limit} rooms or desks over all its dates, not {wanted}. Split it into calls with \
         fewer dates."
    )]
    TooMuchAtOnce { wanted: usize, limit: usize },
    #[error(
        "That time has too many bookings to look through in one call. Ask for half as many dates, or half the time."
    )]
    TooManyToRead,
    #[error("There are too many rooms to search for so long a booking. Name a room, or say what it must have.")]
    TooManyToSearch,

    #[error("The total is {total}, not {expected}.")]
    PriceChanged { total: Amount, expected: Amount },
    #[error("The fee is {fee}, not {expected}.")]
    FeeChanged { fee: Amount, expected: Amount },
    #[error("Cancelling now costs {fee} {}{}, and refunds {refund}.", fee.currency.code(), minutes_lost(*included_minutes_lost))]
    FeeNotAccepted { fee: Amount, refund: Amount, included_minutes_lost: u32 },
    #[error(
        "Booking {id} {}. Its end can still change, or it can be cancelled.",
        if *has_begun {
            "has begun, so it keeps its start, its room and its units"
        } else {
            "would cost something to cancel now, so it keeps its start and its room"
        }
    )]
    BookingLocked { id: BookingId, has_begun: bool },
    #[error("Booking {id} ended at {}.", end.readable())]
    BookingOver { id: BookingId, end: LocalTime },
    #[error("Booking {id} is cancelled. Make a new booking instead.")]
    BookingCancelled { id: BookingId },
    #[error("This venue cannot replace the stored one:\n- {}", obstacles.join("\n- "))]
    VenueInUse { obstacles: Vec<String> },
    #[error("This venue withdraws time that bookings hold:\n- {}", bookings.join("\n- "))]
    VenueConflicts { bookings: Vec<String> },
    #[error("The stored venue is not the one with this `version`: it has been changed since it was read.")]
    VenueChanged,
    #[error("This is not what was checked: the text, the choice for conflicts or the bookings that it touches differ.")]
    CheckOutdated,
    #[error(
        "This looks like a newer copy of \"{name}\", which was imported before: it has some of the same bookings, but not all as they were."
    )]
    OtherSource { name: String },
    #[error(
        "This looks like another list than the \"{name}\" that was imported before, in which the id {id} was booking {booking}."
    )]
    OtherList { name: String, id: String, booking: BookingId },
}

impl Error {
    /// A stable name for the kind of refusal, such as `room_taken`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Ledger(_) | Self::ClockBehind { .. } => "unavailable",
            Self::NotAMember { .. } | Self::MembersOnly | Self::StaffOnly { .. } => "forbidden",
            Self::InvalidArgument { .. } | Self::AmountTooLarge => "invalid_argument",
            Self::InvalidTime { .. } => "invalid_time",
            Self::UnknownRoom { .. } => "unknown_room",
            Self::UnknownSite { .. } => "unknown_site",
            Self::UnknownTier { .. } => "unknown_tier",
            Self::UnknownMember { .. } => "unknown_member",
            Self::UnknownCompany { .. } => "unknown_company",
            Self::UnknownBooking { .. } => "unknown_booking",
            Self::UnknownPerson => "unknown_person",
            Self::CannotErase { .. } => "cannot_erase",
            Self::OffGrid { .. } => "off_grid",
            Self::InThePast { .. } => "in_the_past",
            Self::Inactive { .. } => "inactive",
            Self::TierNotAllowed { .. } => "tier_not_allowed",
            Self::OverCapacity { .. } => "over_capacity",
            Self::TooShort { .. } => "too_short",
            Self::TooLong { .. } => "too_long",
            Self::NotASession { .. } => "not_a_session",
            Self::TooSoon { .. } => "too_soon",
            Self::TooFarAhead { .. } => "too_far_ahead",
            Self::Closed { .. } => "closed",
            Self::QuotaExceeded { .. } | Self::TooManyUpcoming { .. } => "quota_exceeded",
            Self::RoomTaken { .. } => "room_taken",
            Self::NotBooked => "not_booked",
            Self::SeriesUnavailable { .. } => "series_unavailable",
            Self::TooMuchAtOnce { .. } | Self::TooManyToRead | Self::TooManyToSearch => "too_large",
            Self::PriceChanged { .. } | Self::FeeChanged { .. } => "price_changed",
            Self::FeeNotAccepted { .. } => "fee_not_accepted",
            Self::BookingLocked { .. } => "booking_locked",
            Self::BookingOver { .. } => "booking_over",
            Self::BookingCancelled { .. } => "booking_cancelled",
            Self::VenueInUse { .. } | Self::VenueConflicts { .. } => "venue_in_use",
            Self::VenueChanged => "venue_changed",
            Self::CheckOutdated => "check_outdated",
            Self::OtherSource { .. } | Self::OtherList { .. } => "unclear_source",
        }
    }

    /// An argument that cannot be used. The problem follows its name in the message.
    pub fn argument(argument: &'static str, problem: impl Into<String>) -> Self {
        Self::InvalidArgument { argument, problem: problem.into() }
    }
}

/// A booking that the caller could have as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// The room that is free.
    pub room: RoomId,
    /// The unit that is free, if the request picked one in this room.
    pub unit: Option<u32>,
    /// The time at which it is free, without its buffer.
    pub interval: Interval,
    /// What it would cost, tax included.
    pub total: Money,
    /// What would be billed beside the total, and returned later.
    pub deposit: Money,
    /// What it would take from the member's allowance.
    pub included_minutes: u32,
    /// Whether it is a new place for the booking that was to be changed, and not a further booking.
    pub is_move: bool,
}

/// A date of a series that cannot be had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unavailable {
    /// When it would start. A time that the clocks skip or repeat has no offset.
    pub start: String,
    /// The refusal that this date alone would get.
    pub error: Error,
}

fn listed(heading: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!(" {heading}: {}.", items.join(", ")) }
}

fn first_failure(unavailable: &[Unavailable]) -> impl Display {
    unavailable.first().map_or(String::new(), |first| format!(" The first is {}: {}", first.start, first.error))
}

fn minutes_lost(minutes: u32) -> impl Display {
    if minutes == 0 { String::new() } else { format!(" and {minutes} included minutes") }
}
