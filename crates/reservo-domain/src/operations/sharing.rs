//! No included minute is wasted: those that come free go to the bookings that still owe, in the order of their making.

use super::journal::{Journal, Record};
use crate::{Action, Actor, Booking, BookingFilter, FreeExit, Interval, Ledger, MemberId, Money, Month, Result, Venue};

/// A booking whose price followed its holder's plan or allowance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repriced {
    /// The booking at its new price.
    pub booking: Booking,
    /// The total that it had.
    pub total_before: Money,
}

/// Whether included minutes would lower what the holder pays for this booking.
pub(super) fn could_use_minutes(booking: &Booking) -> bool {
    let owes = booking.price.total + booking.adjustments > Money::ZERO;
    booking.status.can_be_repriced() && owes && booking.agreement.could_cover_more(&booking.price)
}

pub(super) fn used_minutes<'b>(bookings: impl IntoIterator<Item = &'b Booking>) -> u32 {
    bookings.into_iter().map(Booking::used_minutes).fold(0, u32::saturating_add)
}

/// Gives what is left of a month's allowance to its bookings, which are in the order of their making.
fn share_out(venue: &Venue, bookings: &mut [Booking]) -> Result<()> {
    let mut used = used_minutes(&*bookings);
    for booking in bookings.iter_mut().filter(|booking| could_use_minutes(booking)) {
        let allowance = venue.tier_by_id(&booking.agreement.tier).map_or(0, |tier| tier.included_minutes);
        let covered = booking.priced().covered(allowance.saturating_sub(used))?;
        used = used.saturating_add(covered.price.included_minutes - booking.price.included_minutes);
        *booking = booking.at_price(covered);
    }
    Ok(())
}

impl Journal<'_> {
    /// Remembers the allowances that a change to this booking may have left minutes in, or made it want some of.
    pub(super) fn note_allowances(&mut self, before: &Booking, after: &Booking) {
        let allowance = |booking: &Booking| Some((booking.holder.member_id()?, booking.local_start().month()));
        let kept = if allowance(before) == allowance(after) { after.used_minutes() } else { 0 };
        if kept < before.used_minutes() {
            self.unshared.extend(allowance(before));
        }
        if could_use_minutes(after) && (!could_use_minutes(before) || allowance(before) != allowance(after)) {
            self.unshared.extend(allowance(after));
        }
    }

    pub(super) fn share_minutes(&mut self) -> Result<()> {
        let has_allowances = self.desk.venue.tiers().iter().any(|tier| tier.included_minutes > 0);
        while let Some((member, month)) = self.unshared.pop_first() {
            if has_allowances && month >= self.desk.open_month {
                // A booking that does not count can neither have minutes nor get any, so it is not read.
                let ids = Vec::from_iter(self.ledger.usage(member, month.days())?.iter().map(|usage| usage.booking));
                self.revise(self.ledger.bookings_by_id(&ids)?, |_| Ok(()))?;
                self.unshared.remove(&(member, month));
            }
        }
        Ok(())
    }

    /// Amends the member's bookings of one month, shares its minutes out, and records what that has changed.
    /// A month that is over is left as it is.
    pub(super) fn revise_month(
        &mut self,
        member: MemberId,
        month: Month,
        amend: impl FnOnce(&mut [Booking]) -> Result<()>,
    ) -> Result<()> {
        if month < self.desk.open_month {
            return Ok(());
        }
        let filter =
            BookingFilter { window: Interval::anywhere_on(&month.days()), member: Some(member), ..BookingFilter::ALL };
        let mut stored = self.ledger.bookings(&filter)?;
        stored.retain(|booking| booking.local_start().month() == month);
        self.revise(stored, amend)?;
        self.unshared.remove(&(member, month));
        Ok(())
    }

    fn revise(&mut self, mut stored: Vec<Booking>, amend: impl FnOnce(&mut [Booking]) -> Result<()>) -> Result<()> {
        stored.sort_by_key(|booking| booking.id);
        let mut revised = stored.clone();
        amend(&mut revised)?;
        share_out(self.desk.venue, &mut revised)?;
        for (before, after) in stored.into_iter().zip(revised).filter(|(before, after)| before != after) {
            self.record_revision(before, after)?;
        }
        Ok(())
    }

    fn record_revision(&mut self, before: Booking, mut after: Booking) -> Result<()> {
        let is_repriced = after.price != before.price;
        if !is_repriced && after.company == before.company {
            self.replace(before, after);
            return Ok(());
        }
        if after.price.total > before.price.total && !after.has_begun(self.desk.now) {
            after.free_exit.get_or_insert(FreeExit::Repriced);
        }
        let (action, why) = match is_repriced {
            true if after.agreement.tier != before.agreement.tier => (Action::Repriced, "Change of plan"),
            true => (Action::Repriced, "Included hours"),
            false => (Action::Changed, "company"),
        };
        let total_before = before.price.total;
        let id = after.id;
        self.update(before, after, Record { by: Actor::System, action, note: Some(why.into()), on_the_bill: why })?;
        let booking = self.ledger.changes.bookings.get(&id).filter(|_| is_repriced).cloned();
        self.repriced.extend(booking.map(|booking| Repriced { booking, total_before }));
        Ok(())
    }
}
