//! What has happened to a booking: its events, and the later lines on its bill.

use crate::{BookingId, Holder, Identity, Interval, Moment, Money, Owed};

/// What an [`Event`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It was made. The amount is its total.
    Booked,
    /// It was changed. The amount is its new total, and the note says what changed.
    Changed,
    /// It was cancelled. The amount is its fee, and the note is the reason.
    Cancelled,
    /// Staff added to its bill. The note is the reason.
    Charged,
}

impl Action {
    /// Every action.
    pub const ALL: [Self; 4] = [Self::Booked, Self::Changed, Self::Cancelled, Self::Charged];

    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booked => "booked",
            Self::Changed => "changed",
            Self::Cancelled => "cancelled",
            Self::Charged => "charged",
        }
    }
}

/// One entry in a booking's history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Whose history.
    pub booking: BookingId,
    /// Its place there, from 1.
    pub number: u32,
    /// When.
    pub at: Moment,
    /// Who did it.
    pub by: Identity,
    /// What they did.
    pub action: Action,
    /// The booking's room afterwards.
    pub room: String,
    /// The booking's time afterwards.
    pub interval: Interval,
    /// See [`Action`].
    pub amount: Money,
    /// See [`Action`].
    pub note: Option<String>,
}

/// A line on a bill, beyond a booking's [opening charge](crate::Booking::opening_charge).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    /// What it is about.
    pub booking: BookingId,
    /// Its place among that booking's charges, from 1.
    pub number: u32,
    /// The date that it is billed under.
    pub at: Moment,
    /// Who owes it.
    pub holder: Holder,
    /// The room whose revenue it is.
    pub room: String,
    /// How much. A credit is negative.
    pub owed: Owed,
    /// What for.
    pub description: String,
}
