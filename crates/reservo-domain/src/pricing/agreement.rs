use super::{Draw, Price};
use crate::time::MINUTES_PER_DAY;
use crate::{CompanyId, Hundredths, Moment, Money, Per, RoomId, Tax, TierId};

/// What a booking's price rests on. With it, the price can change in part while the rest stays as it was agreed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Agreement {
    /// The tier that it is priced for, which also decides its allowance. It is empty for a booking from format 1 that
    /// was priced under another plan than its holder had at the upgrade.
    pub tier: TierId,
    /// The company that pays for it, and whose pool and packs it can draw on.
    pub company: Option<CompanyId>,
    /// Where its included minutes come from, in the order in which they were drawn.
    pub draws: Vec<Draw>,
    /// The percentage off the room. It is zero where the tier has a rate of its own.
    pub discount: Hundredths,
    /// The tax that it bears, and that later lines on its bill bear too.
    pub tax: Tax,
    /// How many included minutes one minute of it uses.
    pub included_weight: Hundredths,
    /// How many minutes of the weekly quota one minute of it uses.
    pub quota_weight: Hundredths,
    /// The size that the price covers. A locked booking that shrinks keeps what it paid for.
    pub paid: Size,
    /// Its list price at the usual rate and at each tier's own, in case its holder changes tier.
    pub lists: Vec<ListPrice>,
    /// The extras that the price covers.
    pub extras: Vec<PaidExtra>,
    /// What staff set in place of the rates, if they did. A free import has a set price of zero.
    pub set_price: Option<SetPrice>,
}

impl Agreement {
    /// The included minutes that would cover this list price whole. A free room uses none.
    pub(super) fn wanted_minutes(&self, list: Money, size: Size) -> u64 {
        if list == Money::ZERO || self.set_price.is_some() {
            return 0;
        }
        size.weighted_minutes(self.included_weight)
    }
}

/// How much of a room a booking takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Size {
    /// Its elapsed time.
    pub minutes: u32,
    /// How many of a room with a `count`, and otherwise 1.
    pub quantity: u32,
}

impl Size {
    pub(super) fn unit_minutes(self) -> u64 {
        u64::from(self.minutes) * u64::from(self.quantity)
    }

    /// A room with a weight of zero takes no minutes from an allowance, but a free use still covers its own.
    fn weighted_minutes(self, weight: Hundredths) -> u64 {
        if weight == Hundredths(0) {
            self.unit_minutes()
        } else {
            (self.unit_minutes() * u64::from(weight.0)).div_ceil(100)
        }
    }

    /// The included minutes that one free use gives it: those of one unit, for a day at most.
    pub(crate) fn free_use_minutes(self, weight: Hundredths) -> u32 {
        // A whole day may have 25 hours.
        let minutes = if self.minutes <= MINUTES_PER_DAY + 60 { self.minutes } else { MINUTES_PER_DAY };
        Self { minutes, quantity: 1 }.weighted_minutes(weight).try_into().unwrap_or(u32::MAX)
    }

    /// What both have.
    pub(super) fn shared_with(self, other: Self) -> Self {
        Self { minutes: self.minutes.min(other.minutes), quantity: self.quantity.min(other.quantity) }
    }
}

/// A booking's list price at one of its room's rates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ListPrice {
    /// The tier whose own rate it is, or `None` for the usual rate.
    pub rate: Option<TierId>,
    /// The list price at that rate, as it was when the time was booked.
    pub list: Money,
}

/// An extra that has been paid for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PaidExtra {
    /// Its key in the venue file.
    pub id: String,
    /// What it was counted by when it was ordered.
    pub per: Per,
    /// How much is paid for: 1, or so many minutes or heads.
    pub count: u32,
    /// Sixty times what that costs, which keeps the price of a minute exact.
    pub sixtieths: Money,
}

/// A price that staff set for a room, and the place and size that they set it for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SetPrice {
    /// The room's share of it. The extras have the rest.
    pub list: Money,
    /// The room that it was set for.
    pub room: RoomId,
    /// The start that it was set for.
    pub start: Moment,
    /// The size that it was set for.
    pub size: Size,
}

/// A price with what it rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Priced {
    pub price: Price,
    pub agreement: Agreement,
}
