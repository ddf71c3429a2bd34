//! What a new venue does to plans, fees and included minutes.

use super::Findings;
use crate::billing::Fees;
use crate::operations::Desk;
use crate::operations::journal::Journal;
use crate::operations::sharing::Due;
use crate::{
    BookingFilter, EntryFilter, Interval, MemberFilter, Moment, Owner, Plan, Result, Room, Staff, StatusFilter, Tier,
    Venue,
};

impl Desk<'_> {
    pub(super) fn check_currency_and_tiers(&self, new: &Venue, obstacles: &mut Findings) -> Result<()> {
        if new.currency() != self.venue.currency() {
            self.check_no_amounts(obstacles)?;
        }
        if self.venue.tiers().iter().all(|tier| new.tier_by_id(&tier.id).is_some()) {
            return Ok(());
        }
        let is_gone = |plan: &&Plan| new.tier_by_id(&plan.tier).is_none();
        let has_fee = |plan: &&Plan| self.venue.tier_by_id(&plan.tier).is_some_and(|tier| tier.monthly_fee.is_some());
        // A day belongs to the plan that it ends with.
        let first = self.open_month.first();
        let first_day_ends = Moment::from_seconds(self.venue.zone().days(first, first).end().seconds() - 1);
        for member in self.ledger().members(&MemberFilter::ALL)? {
            if let Some(plan) = member.plans.onward(self.now).find(is_gone) {
                obstacles.note(format!("the tier `{}` is removed, but has members", plan.tier), &member.email);
            } else if let Some(plan) =
                member.plans.onward(first_day_ends.max(member.joined)).filter(has_fee).find(is_gone)
            {
                let problem =
                    format!("the tier `{}` must stay until this month is over, as its fee is owed by", plan.tier);
                obstacles.note(problem, &member.email);
            }
        }
        Ok(())
    }

    fn check_no_amounts(&self, obstacles: &mut Findings) -> Result<()> {
        let problem =
            |what| format!("the currency must stay {} once there are {what}, such as", self.venue.currency().code());
        if let Some(booking) = self.ledger().bookings(&BookingFilter { limit: 1, ..BookingFilter::ALL })?.pop() {
            obstacles.note(problem("bookings"), booking.id);
            return Ok(());
        }
        let filter = EntryFilter { period: self.venue.zone().on_the_wall(Interval::ALL), owner: None };
        Ok(self.ledger().entries(&filter, &mut |line| obstacles.note(problem("charges"), line.description))?)
    }

    /// One line for each fee that the new venue changes for this month, or raises too late for it.
    pub(super) fn fee_warnings(&self, new: &Venue) -> Result<Vec<String>> {
        let closing = self.closing_before(self.open_month)?;
        let [before, after] = [self.venue, new].map(|venue| Fees::new(venue, self.open_month, closing.clone(), &[]));
        let first = self.open_month.first();
        let warning = |tier: &Tier| {
            let old = self.venue.tier_by_id(&tier.id).filter(|old| old.monthly_fee != tier.monthly_fee)?;
            let fees = [before.on(old, first), after.on(tier, first), tier.monthly_fee_on(first)];
            let [had, has, written] = fees.map(|fee| new.amount(fee));
            let id = &tier.id;
            let next = self.open_month.next().first();
            match fees {
                [_, billed, wanted] if billed < wanted => Some(format!(
                    "the fee of `{id}` is {has} until this month is over. To bill {written} for this month too, write \
                     monthly_fee = {{ before = {has}, {first} = {written} }}"
                )),
                [was, billed, _] if was != billed => Some(format!(
                    "the fee of `{id}` goes from {had} to {has} for all of this month. To begin with the next, write \
                     monthly_fee = {{ before = {had}, {next} = {has} }}"
                )),
                _ => None,
            }
        };
        Ok(new.tiers().iter().filter_map(warning).collect())
    }

    /// More included hours or free uses are free to be shared in each open month.
    pub(super) fn offer_larger_allowances(&self, staff: Staff, new: &Venue, journal: &mut Journal) -> Result<()> {
        let hours = |tier: &Tier| (tier.included_minutes, tier.monthly_fee.is_some());
        let has_other_hours = |tier: &Tier| self.venue.tier_by_id(&tier.id).map(hours) != Some(hours(tier));
        let has_other_uses =
            |room: &Room| self.venue.room_by_id(&room.id).is_none_or(|old| old.free_uses != room.free_uses);
        if new.tiers().iter().any(|tier| tier.included_minutes > 0 && has_other_hours(tier))
            || new.rooms().iter().any(|room| !room.free_uses.is_empty() && has_other_uses(room))
        {
            let window = Interval::since(Interval::anywhere_on(&self.open_month.days()).start());
            for booking in self.all_bookings(staff, window, StatusFilter::Confirmed) {
                let booking = booking?;
                let could_gain = booking.owes_for_its_room() || booking.used_minutes() > 0;
                let member = booking.holder.member_id().filter(|_| could_gain).map(Owner::Member);
                journal.unshared.extend(member.map(|member| Due::Month(member, booking.local_start().month())));
            }
        }
        journal.share_minutes()
    }
}
