use crate::{BookingId, Moment, Money};

/// Where a booking stands in its life. Whatever depends on that asks one of the methods here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// It holds its room, and is billed in full.
    Confirmed,
    /// It has given its room up, and only its fee is billed.
    Cancelled(Cancellation),
}

impl Status {
    /// The word for it: `confirmed` or `cancelled`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Cancelled(_) => "cancelled",
        }
    }

    /// Whether the booking keeps others out of its room.
    pub fn occupies(self) -> bool {
        self.released_at().is_none()
    }

    /// When the booking gave its room up. Quotas and reports count its time until then.
    pub fn released_at(self) -> Option<Moment> {
        match self {
            Self::Confirmed => None,
            Self::Cancelled(cancellation) => Some(cancellation.at),
        }
    }

    /// Whether its price can still follow its holder's plan and allowance. A fee is fixed when it is accepted.
    pub(crate) fn can_be_repriced(self) -> bool {
        match self {
            Self::Confirmed => true,
            Self::Cancelled(_) => false,
        }
    }

    /// How much of this total is billed.
    pub(super) fn billed(self, total: Money) -> Money {
        match self {
            Self::Confirmed => total,
            Self::Cancelled(cancellation) => total - cancellation.refund,
        }
    }

    /// How many of these included minutes count against the allowance.
    pub(super) fn used_minutes(self, included_minutes: u32) -> u32 {
        match self {
            Self::Confirmed => included_minutes,
            Self::Cancelled(cancellation) => included_minutes.saturating_sub(cancellation.minutes_returned),
        }
    }
}

/// The outcome of cancelling one booking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cancellation {
    /// When it was cancelled.
    pub at: Moment,
    /// The part of the total that is no longer billed.
    pub refund: Money,
    /// The credit that the booking had then, which counts against the rest of the total.
    pub credit: Money,
    /// The included minutes that went back to the allowance.
    pub minutes_returned: u32,
    /// The booking that the call named, so that a resent call can be given the same figures.
    pub named: BookingId,
}

/// Why a booking can be cancelled for nothing, whatever its terms. It ends when the holder moves it or adds to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum FreeExit {
    /// A new plan made it dearer than its holder had agreed to. This holds until it starts.
    Repriced,
    /// The venue has closed the time at which it starts, or cut it short while it ran. This holds until it ends.
    Withdrawn,
    /// The venue has closed some of its time, or had, but it can begin. This holds until it starts.
    Disturbed,
}

impl FreeExit {
    /// What is left of it once the booking can begin as usual, so that nobody uses a room and then has it all back.
    pub(crate) fn once_usable(self) -> Self {
        match self {
            Self::Withdrawn => Self::Disturbed,
            Self::Repriced | Self::Disturbed => self,
        }
    }
}
