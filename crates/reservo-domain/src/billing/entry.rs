use crate::{BookingId, Hundredths, LocalTime, MemberRef, Month, Owed, RoomId};

/// One line of money or included minutes on someone's account.
///
/// It carries all that a statement shows of it, so that no later change to a member, a room or the zone can alter it.
/// Until its date, it follows its booking. From then on its amounts are only ever corrected by further lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Entry {
    /// The booking that it is about.
    pub booking: BookingId,
    /// Its place among that booking's lines. The line for the price that the booking starts with has 0.
    pub number: u32,
    /// Whether it follows from the booking's price, or staff added it.
    pub kind: EntryKind,
    /// The date that it is billed under, as the venue's clocks showed it.
    pub date: LocalTime,
    /// Who owes it.
    pub payer: Payer,
    /// The room whose revenue it is.
    pub room: RoomId,
    /// What it is for, in words.
    pub description: String,
    /// The money. A credit is negative, and a line that is only about minutes has zero.
    pub owed: Owed,
    /// The tax rate that it bears.
    pub tax_percent: Hundredths,
    /// The included minutes that it takes from an allowance. Those that it gives back are negative.
    pub minutes: i64,
    /// The month whose allowance that is.
    pub allowance_month: Month,
}

impl Entry {
    /// Lines are listed by this key: by date, and at one time each booking's opening line before any later one.
    pub fn order(&self) -> impl Ord + use<> {
        (self.date.month(), self.date.moment, self.number > 0, self.booking, self.number)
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
}

/// Who owes an [`Entry`], as they were known on its date.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Payer {
    /// The member, with the address that they had then. A guest is none.
    pub member: Option<MemberRef>,
    /// The member's or the guest's name.
    pub name: Option<String>,
    /// The company that the member was with on the booking's date.
    pub company: Option<String>,
}
