//! A booking as it stands, and what has happened to it.

mod cancelling;
mod event;
mod funding;
mod occupancy;
mod origin;
mod series;
mod status;

pub use event::{Action, Event, EventNumber, Subject};
pub use funding::Want;
pub use occupancy::{Occupancy, Occupant, RoomTime, Usage};
pub(crate) use occupancy::{quota_minutes, unit_days};
pub use origin::{Origin, Place, Stated};
pub use series::Series;
pub use status::{Cancellation, FreeExit, Status};

use crate::pricing::Priced;
use crate::{
    Agreement, BookingId, Customer, Email, Interval, LocalTime, MemberId, MemberRef, Moment, Money, Owed, Price,
    RoomId, Terms, Unit, Zone, text,
};

/// Why a room is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Kind {
    /// Someone uses it.
    Booking,
    /// Staff took it out of use.
    Block,
}

impl Kind {
    /// The word for it: `booking` or `block`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booking => "booking",
            Self::Block => "block",
        }
    }
}

/// Whose booking it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Holder {
    /// It belongs to this member.
    Member(MemberRef),
    /// It belongs to an outsider, whose name may not be known. A block has a nameless one.
    Guest(Guest),
}

/// What is known of an outsider.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Guest {
    /// Their name. Where there is none, the bill has their address.
    pub name: Option<String>,
    /// Their address. It gives them no access.
    pub email: Option<Email>,
}

impl Holder {
    /// The member, unless it is a guest.
    pub fn member(&self) -> Option<&MemberRef> {
        match self {
            Self::Member(member) => Some(member),
            Self::Guest(_) => None,
        }
    }

    /// The guest's name, if it is a guest who has one.
    pub fn guest(&self) -> Option<&str> {
        match self {
            Self::Member(_) => None,
            Self::Guest(guest) => guest.name.as_deref(),
        }
    }

    /// The guest's address, if it is a guest who has one.
    pub fn guest_email(&self) -> Option<&Email> {
        match self {
            Self::Member(_) => None,
            Self::Guest(guest) => guest.email.as_ref(),
        }
    }

    /// What staff know a guest by. Members are only ever shown a name.
    pub(crate) fn guest_name_or_email(&self) -> Option<&str> {
        self.guest().or(self.guest_email().map(Email::as_str))
    }

    pub(crate) fn member_id(&self) -> Option<MemberId> {
        self.member().map(|member| member.id)
    }

    pub(crate) fn is(&self, customer: Customer) -> bool {
        match customer {
            Customer::Member(member) => self.member_id() == Some(member.id),
            Customer::Guest(name) => {
                self.member().is_none() && self.guest().map(text::name_key) == name.map(text::name_key)
            }
        }
    }
}

impl From<Customer<'_>> for Holder {
    fn from(customer: Customer) -> Self {
        match customer {
            Customer::Member(member) => Self::Member(member.reference()),
            Customer::Guest(name) => Self::Guest(Guest { name: name.map(str::to_owned), email: None }),
        }
    }
}

/// A booking or a block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Booking {
    /// What people and other records know it by. Ids rise in the order in which bookings are made.
    pub id: BookingId,
    /// Whether someone uses the room, or staff took it out of use.
    pub kind: Kind,
    /// Where it stands in its life.
    pub status: Status,
    /// The room that was booked.
    pub room: RoomId,
    /// What it occupies, in order: some units of its room, or the parts of a joined room.
    pub units: Vec<Unit>,
    /// How many of a room with a `count` it takes, and 1 otherwise.
    pub quantity: u32,
    /// The booked time, without the room's buffer.
    pub interval: Interval,
    /// The seconds by which the venue's clocks were to be ahead of UTC at its start and at its end. They preserve the
    /// wall-clock times that were booked, should the zone's rules change.
    pub offsets: [i32; 2],
    /// The member or guest whose it is.
    pub holder: Holder,
    /// The company that stands beside it on the bill: the holder's on its date.
    pub company: Option<String>,
    /// What it is for, in the holder's words.
    pub title: Option<String>,
    /// How many people are expected.
    pub attendees: Option<u32>,
    /// The ids of the extras that are ordered with it.
    pub extras: Vec<String>,
    /// The series that it is part of.
    pub series: Option<BookingId>,
    /// What it costs. A cancelled booking keeps the price that it had.
    pub price: Price,
    /// What that price rests on.
    pub agreement: Agreement,
    /// The sum of the charges and credits that staff added to its bill, less any credit that was taken back.
    /// A deposit at a tax rate of its own is left out.
    pub adjustments: Money,
    /// The cancellation terms that it was made with.
    pub terms: Terms,
    /// Why it can be cancelled for nothing despite those terms, if it can.
    pub free_exit: Option<FreeExit>,
    /// When it was made.
    pub made_at: Moment,
    /// When its last event happened.
    pub updated_at: Moment,
    /// The number of its last event.
    pub last_event: EventNumber,
    /// How often it has changed in a way that a calendar shows. It is iCalendar's SEQUENCE.
    pub sequence: u32,
}

impl Booking {
    /// Its cancellation, if it was cancelled.
    pub fn cancellation(&self) -> Option<Cancellation> {
        match self.status {
            Status::Confirmed => None,
            Status::Cancelled(cancellation) => Some(cancellation),
        }
    }

    /// What its bill must come to for the room and the extras: its total or, once cancelled, its fee before credits.
    pub fn owed(&self) -> Owed {
        let total = self.status.billed(self.price.total);
        Owed { total, tax: self.price.tax.share(total.minor(), self.price.total.minor()) }
    }

    /// The included minutes that it uses up. A cancelled booking may have lost some.
    pub fn used_minutes(&self) -> u32 {
        self.status.used_minutes(self.price.included_minutes)
    }

    /// Its start as the venue's clocks were to show it. That date decides its week, its month and its allowance.
    pub fn local_start(&self) -> LocalTime {
        LocalTime { moment: self.interval.start(), offset_seconds: self.offsets[0] }
    }

    pub(crate) fn local_end(&self) -> LocalTime {
        LocalTime { moment: self.interval.end(), offset_seconds: self.offsets[1] }
    }

    pub(crate) fn offsets_of(interval: Interval, zone: &Zone) -> [i32; 2] {
        [interval.start(), interval.end()].map(|moment| zone.local(moment).offset_seconds)
    }

    pub(crate) fn has_begun(&self, now: Moment) -> bool {
        self.interval.start() <= now
    }

    pub(crate) fn has_ended(&self, now: Moment) -> bool {
        self.interval.end() <= now
    }

    /// Whether it holds its room and is not over.
    pub(crate) fn is_live(&self, now: Moment) -> bool {
        self.status.occupies() && !self.has_ended(now)
    }

    pub(crate) fn has_place_of(&self, other: &Self) -> bool {
        self.room == other.room && self.interval.start() == other.interval.start()
    }

    pub(crate) fn priced(&self) -> Priced {
        Priced { price: self.price, agreement: self.agreement.clone() }
    }

    pub(crate) fn at_price(&self, Priced { price, agreement }: Priced) -> Self {
        Self { price, agreement, ..self.clone() }
    }

    pub(crate) fn looks_in_a_calendar_like(&self, other: &Self) -> bool {
        self.room == other.room
            && self.interval == other.interval
            && self.status.occupies() == other.status.occupies()
            && self.holder == other.holder
            && self.title == other.title
            && self.attendees == other.attendees
            && self.quantity == other.quantity
            && self.extras == other.extras
    }
}
