use crate::{Actor, BookingId, CompanyId, Interval, MemberId, Moment, Money, Owner, RoomId};

/// An event's place among all of the venue's events, from 1. No number is skipped.
pub type EventNumber = i64;

/// One change to the venue's records. Events are only ever added, but erasing a person rewrites their notes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Event {
    /// Its place among all of the venue's events.
    pub number: EventNumber,
    /// When it happened.
    pub at: Moment,
    /// Who did it.
    pub by: Actor,
    /// What changed.
    pub subject: Subject,
    /// The reason that was given, or the names of the fields that changed.
    pub note: Option<String>,
}

impl Event {
    /// The booking that it is about, if it is about one.
    pub fn booking(&self) -> Option<BookingId> {
        match self.subject {
            Subject::Booking { id, .. } => Some(id),
            Subject::Member(_) | Subject::Company(_) | Subject::Granted(_) | Subject::Charged(_) => None,
            Subject::Erased(_) | Subject::Venue => None,
        }
    }
}

/// What an [`Event`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Subject {
    /// Something happened to a booking.
    Booking {
        /// The booking whose history the event is part of.
        id: BookingId,
        /// What happened to it.
        action: Action,
        /// Its room afterwards.
        room: RoomId,
        /// Its time afterwards.
        interval: Interval,
        /// Its total afterwards, unless the action says otherwise.
        amount: Money,
    },
    /// This member was added or updated. If their name or address changed, the note has both as they were.
    Member(MemberId),
    /// This company was added or updated.
    Company(CompanyId),
    /// They got a pack, or one of theirs was corrected.
    Granted(Owner),
    /// They got a charge or a credit that is about no booking.
    Charged(Owner),
    /// This member was erased or, without one, a guest.
    Erased(Option<MemberId>),
    /// The venue file was replaced.
    Venue,
}

/// What happened to a booking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Action {
    /// It was made.
    Booked,
    /// It was moved or edited. The note names what changed.
    Changed,
    /// Its price followed its holder's plan or allowance. The note says which.
    Repriced,
    /// It was cancelled. The amount is its fee, and the note is the reason.
    Cancelled,
    /// Staff added to its bill. The amount is the charge, and the note is the reason.
    Charged,
}

impl Action {
    /// Every action that there is.
    pub const ALL: [Self; 5] = [Self::Booked, Self::Changed, Self::Repriced, Self::Cancelled, Self::Charged];

    /// The word for it, in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booked => "booked",
            Self::Changed => "changed",
            Self::Repriced => "repriced",
            Self::Cancelled => "cancelled",
            Self::Charged => "charged",
        }
    }
}
