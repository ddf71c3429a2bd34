//! What a member's new plan, name or address does to their bookings and lines.

use std::collections::BTreeSet;

use super::Amendment;
use crate::operations::journal::Journal;
use crate::operations::sharing::{Due, Refit};
use crate::operations::{Desk, Update};
use crate::{Booking, EntryFilter, Member, Month, Owner, Result, Subject};

impl Journal<'_> {
    /// Stores a member, and brings their bookings and lines in step.
    pub(in crate::operations) fn put_member(
        &mut self,
        before: Option<&Member>,
        member: &Member,
        amendment: &Amendment,
    ) -> Result<()> {
        if before != Some(member) {
            self.changes().members.insert(member.id, member.clone());
            // Other people's words may have a former name or address, which erasing must be able to find.
            let former = before
                .filter(|before| before.email != member.email || (before.name.is_some() && before.name != member.name));
            self.event(self.desk.actor.reference(), Subject::Member(member.id), former.map(Member::name_and_address))?;
        }
        let Some(before) = before else { return Ok(()) };
        let is_renamed = before.name != member.name || before.email != member.email;
        // Under a tier with a fee, inactive days earn no hours.
        let reaches_bookings = amendment.tier.is_some()
            || amendment.company != Update::Keep
            || (amendment.active.is_some() && self.desk.venue.has_fees());
        if !is_renamed && !reaches_bookings {
            return Ok(());
        }
        let bookings = self.desk.open_bookings_of(&self.ledger, member.id)?;
        let months = bookings.iter().map(|booking| booking.local_start().month());
        let months = BTreeSet::from_iter(months.chain([self.desk.open_month]));
        if reaches_bookings {
            self.follow_plans(before, member, amendment, bookings)?;
        }
        months.into_iter().filter(|_| is_renamed).try_for_each(|month| self.rename_lines(member, month))
    }

    fn follow_plans(
        &mut self,
        before: &Member,
        after: &Member,
        amendment: &Amendment,
        bookings: Vec<Booking>,
    ) -> Result<()> {
        let Desk { venue, now, .. } = *self.desk;
        let mut refits = Vec::new();
        for booking in bookings {
            let month = booking.local_start().month();
            self.unshared.insert(Due::Month(Owner::Member(after.id), month));
            let allowance = |member: &Member| member.allowance(venue, None, &booking.agreement.tier, month);
            let has_less_allowance = allowance(after) < allowance(before);
            if amendment.touches(&booking) {
                refits.push(Refit { has_less_allowance, ..amendment.refit(booking) });
            } else if has_less_allowance && !booking.has_begun(now) {
                refits.push(Refit { has_less_allowance, ..Refit::new(booking) });
            }
        }
        self.refit(refits)
    }

    /// A name or an address is no amount, so a month that is still open is billed under one, and the right one.
    fn rename_lines(&mut self, member: &Member, month: Month) -> Result<()> {
        self.amend_payers(&EntryFilter::account(Owner::Member(member.id), month), |payer| {
            payer.member = Some(member.reference());
            payer.name.clone_from(&member.name);
        })
    }
}
