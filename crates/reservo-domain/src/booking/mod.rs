//! A booking as it stands.

mod event;

pub use event::{Action, Charge, Event};

use crate::{
    BookingId, Email, Hold, HoldKind, Hundredths, Interval, Moment, Money, Owed, Price, Tally, Terms, Unit, Usage,
};

/// Why a room is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Someone uses it.
    Booking,
    /// Staff took it out of use.
    Block,
}

impl Kind {
    /// `booking` or `block`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booking => "booking",
            Self::Block => "block",
        }
    }
}

/// Whose booking it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// A member's.
    Member(Email),
    /// An outsider's, with their name if it was given. A block has a nameless one.
    Guest(Option<String>),
}

impl Holder {
    /// The member's email.
    pub fn member(&self) -> Option<&Email> {
        match self {
            Self::Member(email) => Some(email),
            Self::Guest(_) => None,
        }
    }

    /// The guest's name.
    pub fn guest(&self) -> Option<&str> {
        match self {
            Self::Member(_) => None,
            Self::Guest(name) => name.as_deref(),
        }
    }
}

/// Whether a booking holds its room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It does.
    Confirmed,
    /// It no longer does.
    Cancelled(Cancellation),
}

impl Status {
    /// `confirmed` or `cancelled`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Cancelled(_) => "cancelled",
        }
    }
}

/// The outcome of cancelling one booking. The rest of its total is the fee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancellation {
    /// When.
    pub at: Moment,
    /// The part of the total that is no longer owed.
    pub refund: Money,
    /// The included minutes that went back to the allowance.
    pub minutes_returned: u32,
    /// The booking that the call named, so that a resent call can be given the same figures.
    pub named: BookingId,
}

/// A booking or a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Booking {
    /// Its id.
    pub id: BookingId,
    /// A booking or a block.
    pub kind: Kind,
    /// Whether it holds its room.
    pub status: Status,
    /// The id of the room that was booked.
    pub room: String,
    /// What it occupies.
    pub units: Vec<Unit>,
    /// How many of a room with a `count` it takes, and 1 otherwise.
    pub quantity: u32,
    /// When, without the buffer.
    pub interval: Interval,
    /// Whose it is.
    pub holder: Holder,
    /// What it is for.
    pub title: Option<String>,
    /// The head count.
    pub attendees: Option<u32>,
    /// The ids of its extras.
    pub extras: Vec<String>,
    /// The series that it is part of.
    pub series: Option<BookingId>,
    /// What it costs.
    pub price: Price,
    /// The length that the price covers. A locked booking that ends early keeps what it paid for.
    pub paid_minutes: u32,
    /// The terms that it was made with.
    pub terms: Terms,
    /// The line on the bill that is dated at its start. Later lines are [`Charge`](crate::Charge)s.
    pub opening_charge: Owed,
    /// When it was made.
    pub made_at: Moment,
    /// When its last event happened.
    pub updated_at: Moment,
    /// The number of its last event, from 1.
    pub revision: u32,
}

impl Booking {
    /// Its cancellation, if it was cancelled.
    pub fn cancellation(&self) -> Option<Cancellation> {
        match self.status {
            Status::Confirmed => None,
            Status::Cancelled(cancellation) => Some(cancellation),
        }
    }

    /// Whether it holds its room.
    pub fn is_confirmed(&self) -> bool {
        self.cancellation().is_none()
    }

    /// What it occupies on each unit. A cancelled booking occupies nothing.
    pub fn holds(&self) -> impl Iterator<Item = (&Unit, Hold)> {
        self.units.iter().filter(|_| self.is_confirmed()).map(|unit| {
            let kind = match self.kind {
                Kind::Block => HoldKind::Block,
                Kind::Booking if unit.room == self.room => HoldKind::Direct,
                Kind::Booking => HoldKind::Through(self.room.clone()),
            };
            (unit, Hold { booking: self.id, interval: self.interval, kind })
        })
    }

    pub(crate) fn usage(&self) -> Usage {
        Usage {
            id: self.id,
            interval: self.interval,
            quantity: self.quantity,
            cancelled_at: self.cancellation().map(|it| it.at),
            minutes_included: self.price.included_minutes,
            minutes_returned: self.cancellation().map(|it| it.minutes_returned),
        }
    }

    pub(crate) fn tally(&self) -> Tally<'_> {
        Tally {
            id: self.id,
            kind: self.kind,
            room: &self.room,
            member: self.holder.member().map(Email::as_str),
            guest: self.holder.guest(),
            interval: self.interval,
            quantity: self.quantity,
            cancelled_at: self.cancellation().map(|it| it.at),
            opening_charge: self.opening_charge,
        }
    }

    /// Its total or, once cancelled, its fee.
    pub fn owed(&self) -> Owed {
        let total = self.price.total - self.cancellation().map_or(Money::ZERO, |it| it.refund);
        Owed { total, tax: self.price.tax.share(total.minor(), self.price.total.minor()) }
    }

    /// A cancellation that gives back this share.
    pub(crate) fn cancellation_refunding(&self, percent: Hundredths, now: Moment) -> Cancellation {
        let minutes = u64::from(self.price.included_minutes) * u64::from(percent.0) / u64::from(Hundredths::HUNDRED.0);
        Cancellation {
            at: now,
            refund: self.price.total.percent(percent),
            minutes_returned: u32::try_from(minutes).unwrap_or(self.price.included_minutes),
            named: self.id,
        }
    }

    pub(crate) fn cancellation_by_terms(&self, now: Moment) -> Cancellation {
        self.cancellation_refunding(self.terms.refund_percent(self.interval.start(), self.made_at, now), now)
    }

    pub(crate) fn has_begun(&self, now: Moment) -> bool {
        self.interval.start() <= now
    }

    pub(crate) fn has_ended(&self, now: Moment) -> bool {
        self.interval.end() <= now
    }

    /// Whether it must keep its start, its room and its price, so that nobody moves it out of its fee.
    pub fn is_locked(&self, now: Moment) -> bool {
        let Cancellation { refund, minutes_returned, .. } = self.cancellation_by_terms(now);
        let would_cost = refund < self.price.total || minutes_returned < self.price.included_minutes;
        self.has_begun(now) || (would_cost && !self.terms.allows_move(self.interval.start(), now))
    }
}

/// What the occurrences of a series share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Series {
    /// Its id.
    pub id: BookingId,
    /// The rule that it was booked with.
    pub rule: String,
    /// The start that it was booked with.
    pub first_start: Moment,
    /// The last change that was asked for, so that a resent one moves nothing twice.
    pub last_change: Option<String>,
}
