//! A price that staff set. It takes no included minutes, and survives a move.

use super::price::RoomLines;
use super::{Agreement, Price, Priced, SetPrice, Tariff, extras};
use crate::{Moment, Money, Owed, Result, Tax};

impl Tariff<'_> {
    /// The booking at this total, tax included. Each extra gets its share by the list prices, but no more than its
    /// own, so that dropping it and ordering it again gains nothing. The room gets the rest.
    pub(crate) fn set_to(&self, total: Money, tax: Tax) -> Result<Priced> {
        let Priced { price: usual, mut agreement } = self.afresh(0)?;
        agreement.tax = tax;
        let sum = tax.restate(total, true);
        let usual_sum = usual.list + usual.extras;
        for extra in &mut agreement.extras {
            extra.sixtieths = extra.sixtieths.share(sum.min(usual_sum).minor(), usual_sum.minor());
        }
        let extras = extras::sum(&agreement.extras).min(sum);
        let list = sum - extras;
        let start = self.start.unwrap_or(Moment::MIN);
        agreement.set_price = Some(SetPrice { list, room: self.room.id.clone(), start, size: self.size });
        agreement.lists.clear();
        let tax = Owed::containing(total, tax.percent).tax;
        Ok(Priced { price: Price { list, extras, tax, total, ..Price::default() }, agreement })
    }

    /// The price in this place of a booking whose price was set in another.
    pub(crate) fn moved_under(&self, set: &SetPrice, before: &Priced) -> Result<Priced> {
        self.with_extras(self.under(set, before)?, false)
    }

    /// Time that was given up comes back at the set price, and time that was added goes at what it added.
    pub(super) fn resized_under(&self, set: &SetPrice, before: &Priced) -> Result<Priced> {
        let Priced { price, agreement } = before;
        let whole = self.under(set, before)?.price.room();
        let room = if self.takes_more_than(agreement.paid) {
            let paid = Tariff { size: agreement.paid, ..*self }.under(set, before)?.price.room();
            let owed = price.room().owed() + (whole.owed() - paid.owed()).at_least_zero();
            let list = (price.list + whole.list - paid.list).max(owed);
            RoomLines { list, discount: list - owed, ..RoomLines::default() }
        } else {
            whole.no_dearer_than(price.room())
        };
        Ok(Priced {
            price: price.with_lines(room, price.extras, agreement.tax)?,
            agreement: Agreement { paid: self.size, ..agreement.clone() },
        })
    }

    /// The set price for as much as it was set for, plus what this place costs more than that one, plus any more time.
    fn under(&self, set: &SetPrice, Priced { price, agreement }: &Priced) -> Result<Priced> {
        let kept = self.size.shared_with(set.size);
        let room_then = self.venue.room_by_id(&set.room).unwrap_or(self.room);
        let then = Tariff { room: room_then, start: Some(set.start), day: self.venue.zone().date(set.start), ..*self };
        let owed = |tariff: &Tariff| RoomLines::new(tariff.list(kept), 0, 0, tariff.discount()).owed();
        let dearer = agreement.tax.restate((owed(self) - owed(&then)).at_least_zero(), self.venue.tax().is_included);
        let list = then.in_proportion(set.list, then.rate(), set.size, kept) + dearer;
        let at_kept_size = Priced {
            price: price.with_lines(RoomLines { list, ..RoomLines::default() }, price.extras, agreement.tax)?,
            agreement: Agreement { tier: self.tier.id.clone(), paid: kept, ..agreement.clone() },
        };
        self.grown(&at_kept_size, 0)
    }
}
