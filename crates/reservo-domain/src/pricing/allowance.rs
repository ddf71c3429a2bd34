//! What a member's plan decides: the tier's rate, its discount, and the included minutes.

use super::price::RoomLines;
use super::{Agreement, ListPrice, Price, Priced, Tariff};
use crate::{Hundredths, Money, Result, Tier};

impl Agreement {
    /// Whether more included minutes would lower this price.
    pub(crate) fn could_cover_more(&self, price: &Price) -> bool {
        self.wanted_minutes(price.list, self.paid) > price.included_minutes.into() && price.room().owed() > Money::ZERO
    }
}

impl Priced {
    /// The price with up to so many included minutes more. It is never higher.
    pub(crate) fn covered(&self, free_minutes: u32) -> Result<Self> {
        if free_minutes == 0 || !self.agreement.could_cover_more(&self.price) {
            return Ok(self.clone());
        }
        let Self { price, agreement } = self;
        let wanted = agreement.wanted_minutes(price.list, agreement.paid);
        let available = price.included_minutes.saturating_add(free_minutes);
        let room = RoomLines::new(price.list, wanted, available, agreement.discount).no_dearer_than(price.room());
        Ok(Self { price: price.with_lines(room, price.extras, agreement.tax)?, agreement: agreement.clone() })
    }

    /// The price with only so many of its included minutes.
    pub(crate) fn uncovered(&self, kept_minutes: u32) -> Result<Self> {
        let Self { price, agreement } = self;
        if kept_minutes >= price.included_minutes {
            return Ok(self.clone());
        }
        let wanted = agreement.wanted_minutes(price.list, agreement.paid);
        let room = RoomLines::new(price.list, wanted, kept_minutes, agreement.discount);
        Ok(Self { price: price.with_lines(room, price.extras, agreement.tax)?, agreement: agreement.clone() })
    }

    /// The price for another tier, at the rates that were agreed, with up to so many included minutes in all.
    ///
    /// `today` is only asked for a rate that the room did not have then. A retired room has none.
    pub(crate) fn for_tier(&self, tier: &Tier, today: Option<&Tariff>, available_minutes: u32) -> Result<Self> {
        let mut agreement = Agreement { tier: tier.id.clone(), ..self.agreement.clone() };
        if agreement.set_price.is_some() {
            return Ok(Self { price: self.price, agreement });
        }
        let has_own_rate = agreement.lists.iter().any(|it| it.rate.as_ref() == Some(&tier.id))
            || today.is_some_and(|today| today.rate().is_some());
        let rate = has_own_rate.then(|| tier.id.clone());
        let list = match (agreement.lists.iter().find(|it| it.rate == rate), today) {
            (Some(agreed), _) => agreed.list,
            (None, Some(today)) => {
                let list = today.list_at(rate.as_ref(), agreement.paid);
                let list = agreement.tax.restate(list, today.venue.tax().is_included);
                agreement.lists.push(ListPrice { rate, list });
                list
            }
            (None, None) => self.price.list,
        };
        agreement.discount = if has_own_rate { Hundredths(0) } else { tier.discount };
        let wanted = agreement.wanted_minutes(list, agreement.paid);
        let room = RoomLines::new(list, wanted, available_minutes, agreement.discount);
        Ok(Self { price: self.price.with_lines(room, self.price.extras, agreement.tax)?, agreement })
    }
}
