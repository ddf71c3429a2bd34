use std::iter::Sum;
use std::ops::{Add, Neg, Sub};

use crate::{
    Booking, BookingId, CompanyId, Email, EventNumber, Hundredths, LocalTime, MemberId, MemberRef, Month, Owed, Owner,
    RoomId, Source,
};

/// One line of money or included minutes on someone's account.
///
/// It carries all that a statement shows of it, so that no later change to a member, a room or the zone can alter it.
/// Until its date, it follows its booking. From then on its amounts are only ever corrected by further lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Entry {
    /// The booking, the sale or the month's fees that it is part of.
    pub bill: BillId,
    /// Its place among that bill's lines. The line for the price that a booking starts with has 0.
    pub number: u32,
    /// What it is a line for.
    pub kind: EntryKind,
    /// The date that it is billed under, as the venue's clocks showed it.
    pub date: LocalTime,
    /// Who owes it.
    pub payer: Payer,
    /// The room whose revenue it is, if it is about a booking.
    pub room: Option<RoomId>,
    /// What it is for, in words.
    pub description: String,
    /// The money. A credit is negative, and a line that is only about minutes has zero.
    pub owed: Owed,
    /// The tax rate that it bears.
    pub tax_percent: Hundredths,
    /// The included minutes that it takes. Those that it gives back are negative.
    pub minutes: Covered,
    /// The month that they are taken from.
    pub allowance_month: Month,
}

impl Entry {
    /// Lines are listed by this key: by date, and at one time each booking's opening line before any later one.
    pub fn order(&self) -> impl Ord + use<> {
        (self.date.month(), self.date.moment, self.number > 0, self.bill, self.number)
    }

    /// The booking that it is about, if it is about one.
    pub fn booking(&self) -> Option<BookingId> {
        match self.bill {
            BillId::Booking(booking) => Some(booking),
            BillId::Sale(_) | BillId::Fees(..) => None,
        }
    }

    /// Whether it is about money, and not only about minutes.
    pub fn has_money(&self) -> bool {
        self.owed != Owed::default()
    }
}

/// Identifies lines that belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BillId {
    /// They are this booking's.
    Booking(BookingId),
    /// It is the line for a pack, or for a charge without a booking, that this event added.
    Sale(EventNumber),
    /// They are this member's fees for this month.
    Fees(MemberId, Month),
}

/// Included minutes, by where they come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Covered {
    /// Those from the member's own allowance.
    pub allowance: i64,
    /// Those from the company's pool.
    pub pool: i64,
    /// Those from packs and free uses.
    pub other: i64,
}

impl Covered {
    /// What a booking uses up.
    pub fn of(booking: &Booking) -> Self {
        let allowance = booking.minutes_from(Source::Allowance).into();
        let pool = booking.minutes_from(Source::Pool).into();
        Self { allowance, pool, other: i64::from(booking.used_minutes()) - allowance - pool }
    }

    /// All of them together.
    pub fn total(self) -> i64 {
        self.allowance + self.pool + self.other
    }
}

impl Add for Covered {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self { allowance: self.allowance + more.allowance, pool: self.pool + more.pool, other: self.other + more.other }
    }
}

impl Neg for Covered {
    type Output = Self;

    fn neg(self) -> Self {
        Self { allowance: -self.allowance, pool: -self.pool, other: -self.other }
    }
}

impl Sub for Covered {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sum for Covered {
    fn sum<I: Iterator<Item = Self>>(each: I) -> Self {
        each.fold(Self::default(), Add::add)
    }
}

/// Where an [`Entry`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum EntryKind {
    /// From the booking's price or fee. Such lines add up to [`Booking::owed`](crate::Booking::owed).
    Price,
    /// From a charge or a credit that staff added, or a credit that was taken back.
    Adjustment,
    /// From a deposit, or its return. It bears no tax.
    Deposit,
    /// From a tier's monthly fee.
    Fee,
    /// From the sale of a pack.
    Pack,
}

/// Who owes an [`Entry`], as they were known on its date.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Payer {
    /// The member, with the address that they had then. A guest is none.
    pub member: Option<MemberRef>,
    /// The guest's address, if it is a guest who has one.
    pub guest_email: Option<Email>,
    /// The member's or the guest's name.
    pub name: Option<String>,
    /// The company that the member was with on the booking's date.
    pub company: Option<String>,
    /// That company, if it pays. The member then owes nothing of the line.
    pub paid_by: Option<CompanyId>,
}

impl Payer {
    /// The one who owes the line, unless that is a guest.
    pub fn owner(&self) -> Option<Owner> {
        self.paid_by.map(Owner::Company).or(self.member.as_ref().map(|member| Owner::Member(member.id)))
    }
}
