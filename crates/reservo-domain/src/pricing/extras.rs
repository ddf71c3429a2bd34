//! Each extra keeps the price that it was ordered at. Only more of it costs what the venue now asks for its date.

use super::{PaidExtra, Tariff};
use crate::{Error, Money, Per, Result, Tax};

pub(super) fn sum(extras: &[PaidExtra]) -> Money {
    extras.iter().map(|extra| extra.sixtieths).sum::<Money>().share(1, 60)
}

impl Tariff<'_> {
    /// What is paid for once the booking has these extras, given what was paid for before and under which tax.
    pub(super) fn extras_after(&self, paid: &[PaidExtra], tax: Tax, is_locked: bool) -> Result<Vec<PaidExtra>> {
        let given_up = paid.iter().filter(|extra| is_locked && !self.extras.contains(&extra.id));
        let ordered = self.extras.iter().map(|id| {
            let before = paid.iter().find(|extra| extra.id == *id);
            self.extra_after(id, before, tax, is_locked)
        });
        ordered.chain(given_up.cloned().map(Ok)).collect()
    }

    fn extra_after(&self, id: &str, before: Option<&PaidExtra>, tax: Tax, is_locked: bool) -> Result<PaidExtra> {
        let offered = self.venue.extra(id);
        let Some(per) = before.map(|extra| extra.per).or(offered.map(|extra| extra.per)) else {
            let problem = format!("has \"{id}\", which the venue no longer offers. Give the extras without it");
            return Err(Error::argument("extras", problem));
        };
        let count = match per {
            Per::Booking => 1,
            Per::Hour => self.size.minutes,
            Per::Attendee => self
                .attendees
                .ok_or_else(|| Error::argument("attendees", format!("is required, as {id} is priced by the head")))?,
        };
        let nothing = PaidExtra { id: id.to_owned(), per, count: 0, sixtieths: Money::ZERO };
        let before = before.cloned().unwrap_or(nothing);
        let sixtieths = match offered.filter(|extra| extra.per == per) {
            _ if is_locked && count <= before.count => return Ok(before),
            Some(extra) if count > before.count => {
                let each = extra.price.on(self.day).times(if per == Per::Hour { 1 } else { 60 });
                before.sixtieths + tax.restate(each.times(count - before.count), self.venue.tax().is_included)
            }
            // Less of it, or more of one that the venue no longer offers, goes by what was paid.
            _ => before.sixtieths.share(count, before.count),
        };
        Ok(PaidExtra { count, sixtieths, ..before })
    }
}
