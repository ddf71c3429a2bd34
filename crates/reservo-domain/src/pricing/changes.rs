//! What a booking keeps, keeps its price. Only what a change adds is charged at today's rates.

use super::price::RoomLines;
use super::{Agreement, ListPrice, Priced, Size, Tariff, extras};
use crate::{Money, Result};

impl Tariff<'_> {
    /// The price of a booking that keeps its room and start, and now has this size and these extras.
    ///
    /// A locked booking gets nothing back for what it gives up, and can have that again for nothing.
    pub(crate) fn resized(&self, before: &Priced, is_locked: bool, free_minutes: u32) -> Result<Priced> {
        let paid = before.agreement.paid;
        let takes_more = self.takes_more_than(paid);
        let after = if self.size == paid || (is_locked && !takes_more) {
            before.clone()
        } else if let Some(set) = &before.agreement.set_price {
            self.resized_under(set, before)?
        } else if takes_more {
            self.grown(before, free_minutes)?
        } else {
            self.shrunk(before)?
        };
        self.with_extras(after, is_locked)
    }

    /// Where time is traded for units, or units for time, the list prices decide.
    pub(super) fn takes_more_than(&self, paid: Size) -> bool {
        let shared = self.size.shared_with(paid);
        shared != self.size && (shared == paid || self.list(self.size) > self.list(paid))
    }

    /// The price with this booking's extras in place of those that it has.
    pub(super) fn with_extras(&self, Priced { price, mut agreement }: Priced, is_locked: bool) -> Result<Priced> {
        let paid_before = extras::sum(&agreement.extras);
        agreement.extras = self.extras_after(&agreement.extras, agreement.tax, is_locked)?;
        let line = (price.extras + extras::sum(&agreement.extras) - paid_before).at_least_zero();
        Ok(Priced { price: price.with_lines(price.room(), line, agreement.tax)?, agreement })
    }

    /// Adds the new whole less the whole that was paid for, so that steps cost what the whole would.
    pub(super) fn grown(&self, before: &Priced, free_minutes: u32) -> Result<Priced> {
        let available = before.price.included_minutes.saturating_add(free_minutes);
        let Priced { price, agreement } = before.covered(free_minutes)?;
        let restate = |amount| agreement.tax.restate(amount, self.venue.tax().is_included);
        let today = |size, available| {
            let list = self.list(size);
            RoomLines::new(list, agreement.wanted_minutes(list, size), available, self.discount())
        };
        let paid = today(agreement.paid, price.included_minutes);
        let whole = today(self.size, available);

        let kept = price.room();
        let uncovered = (kept.uncovered() + restate(whole.uncovered() - paid.uncovered())).at_least_zero();
        let list = (kept.list + restate(whole.list - paid.list)).max(uncovered);
        let discount = (kept.discount + restate(whole.discount - paid.discount)).clamp(Money::ZERO, uncovered);
        let included_minutes = whole.included_minutes.max(kept.included_minutes);
        let room = RoomLines { list, included: list - uncovered, discount, included_minutes };

        let lists = agreement.lists.iter().map(|ListPrice { rate, list }| {
            let added = self.list_at(rate.as_ref(), self.size) - self.list_at(rate.as_ref(), agreement.paid);
            ListPrice { rate: rate.clone(), list: (*list + restate(added)).at_least_zero() }
        });
        Ok(Priced {
            price: price.with_lines(room, price.extras, agreement.tax)?,
            agreement: Agreement { paid: self.size, lists: lists.collect(), ..agreement },
        })
    }

    /// Lowers the price in proportion to the list prices.
    fn shrunk(&self, Priced { price, agreement }: &Priced) -> Result<Priced> {
        let lower = |list, rate| self.in_proportion(list, rate, agreement.paid, self.size);
        let list = lower(price.list, self.rate());
        let wanted = agreement.wanted_minutes(list, self.size);
        let room =
            RoomLines::new(list, wanted, price.included_minutes, agreement.discount).no_dearer_than(price.room());
        let lists = agreement.lists.iter().map(|it| ListPrice { list: lower(it.list, it.rate.as_ref()), ..it.clone() });
        Ok(Priced {
            price: price.with_lines(room, price.extras, agreement.tax)?,
            agreement: Agreement { paid: self.size, lists: lists.collect(), ..agreement.clone() },
        })
    }

    /// The share of an amount for one size that falls on a smaller one: by today's list prices, or else by the minute.
    pub(super) fn in_proportion(&self, amount: Money, rate: Option<&crate::TierId>, whole: Size, part: Size) -> Money {
        match self.list_at(rate, whole) {
            Money::ZERO => amount.share(part.unit_minutes(), whole.unit_minutes()),
            list => amount.share(self.list_at(rate, part).minor(), list.minor()),
        }
        .min(amount)
    }
}
