use crate::{Error, Hundredths, Money, Result, Tax};

/// What a booking costs, line by line. Sums are exact until each line is rounded, once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Price {
    /// The room, by the cheapest mix of packages and hours.
    pub list: Money,
    /// The part of `list` that included minutes cover.
    pub included: Money,
    /// The tier's discount on the rest.
    pub discount: Money,
    /// The sum of the extras, which are never included or discounted.
    pub extras: Money,
    /// The tax that is added or, if prices include it, contained.
    pub tax: Money,
    /// What is owed, tax included.
    pub total: Money,
    /// The minutes that it takes from an allowance, a pool or a pack, or that a free use covers.
    pub included_minutes: u32,
    /// What is billed beside the total, without tax, until it is returned.
    pub deposit: Money,
}

/// The lines of a price that are about the room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RoomLines {
    pub list: Money,
    pub included: Money,
    pub discount: Money,
    pub included_minutes: u32,
}

impl RoomLines {
    /// A list price that `wanted` included minutes would cover whole, of which so many are `available`.
    pub(super) fn new(list: Money, wanted: u64, available: u32, discount: Hundredths) -> Self {
        let included_minutes = u32::try_from(wanted).unwrap_or(u32::MAX).min(available);
        let included = list.share(included_minutes, wanted);
        Self { list, included, discount: (list - included).percent(discount), included_minutes }
    }

    pub(super) fn uncovered(self) -> Money {
        self.list - self.included
    }

    pub(super) fn owed(self) -> Money {
        self.uncovered() - self.discount
    }

    /// The same lines, with as much more discount as it takes for them to cost no more than the others.
    pub(super) fn no_dearer_than(self, other: Self) -> Self {
        Self { discount: self.discount + (self.owed() - other.owed()).at_least_zero(), ..self }
    }
}

impl Price {
    pub(super) fn room(&self) -> RoomLines {
        let Self { list, included, discount, included_minutes, .. } = *self;
        RoomLines { list, included, discount, included_minutes }
    }

    /// This price with other lines. The tax moves by what the difference bears, so a total that was set keeps its cents.
    pub(super) fn with_lines(&self, room: RoomLines, extras: Money, tax: Tax) -> Result<Self> {
        let sum = room.owed() + extras;
        let moved_tax = self.tax + tax.on(sum) - tax.on(self.room().owed() + self.extras);
        let tax_due = if sum == Money::ZERO { Money::ZERO } else { moved_tax.at_least_zero() };
        let total = if tax.is_included { sum } else { sum + tax_due };
        if room.list.max(extras).max(total) > Money::MAX {
            return Err(Error::AmountTooLarge);
        }
        let RoomLines { list, included, discount, included_minutes } = room;
        Ok(Self { list, included, discount, extras, tax: tax_due, total, included_minutes, deposit: self.deposit })
    }
}
