//! A price that staff set. It takes no included minutes, and survives a move.

use super::price::RoomLines;
use super::{Agreement, Price, Priced, SetPrice, Tariff, extras};
use crate::{Moment, Money, Owed, Result, Tax};

impl Tariff<'_> {
    /// The booking at this total, tax included. The room and each extra get their share by the list prices.
    pub(crate) fn set_to(&self, total: Money, tax: Tax) -> Result<Priced> {
        let Priced { price: usual, mut agreement } = self.afresh(0)?;
        agreement.tax = tax;
        let sum = tax.restate(total, true);
        let usual_sum = usual.list + usual.extras;
        for extra in &mut agreement.extras {
            extra.sixtieths = extra.sixtieths.share(sum.minor(), usual_sum.minor());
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
    pub(crate) fn moved_with_set_price(&self, before: &Priced) -> Result<Priced> {
        self.with_extras(self.under_set_price(before)?.unwrap_or_else(|| before.clone()), false)
    }

    /// The set price for as much as it was set for, plus what this place costs more than that one, plus any more time.
    pub(super) fn under_set_price(&self, Priced { price, agreement }: &Priced) -> Result<Option<Priced>> {
        let Some(set) = &agreement.set_price else { return Ok(None) };
        let kept = self.size.shared_with(set.size);
        let room_then = self.venue.room_by_id(&set.room).unwrap_or(self.room);
        let then = Tariff { room: room_then, start: Some(set.start), ..*self };
        let owed = |tariff: &Tariff| RoomLines::new(tariff.list(kept), 0, 0, tariff.discount()).owed();
        let dearer = agreement.tax.restate((owed(self) - owed(&then)).at_least_zero(), self.venue.tax().is_included);
        let list = then.in_proportion(set.list, then.rate(), set.size, kept) + dearer;
        let at_kept_size = Priced {
            price: price.with_lines(RoomLines { list, ..RoomLines::default() }, price.extras, agreement.tax)?,
            agreement: Agreement { tier: self.tier.id.clone(), paid: kept, ..agreement.clone() },
        };
        self.grown(&at_kept_size, 0).map(Some)
    }
}
