//! What people owe.

use super::Desk;
use crate::{Entry, EntryFilter, Interval, Member, Moment, Money, Month, Owed, Plan, Result, Staff};

/// One member's month.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Account {
    /// The month that it shows.
    pub month: Month,
    /// The member's plan in it: the present one in this month, the last in a past one, and the first in one to come.
    pub plan: Plan,
    /// What is left of that plan's allowance, after all minutes that were used in the month under any plan.
    pub included_minutes_left: u32,
    /// The lines of money that are dated in it, by date.
    pub lines: Vec<Entry>,
}

impl Account {
    /// What the lines come to, tax included.
    pub fn total(&self) -> Money {
        self.lines.iter().map(|line| line.owed.total).sum()
    }
}

impl Desk<'_> {
    /// A member's plan, allowance and charges for one month. Once the month is over, they never change.
    ///
    /// # Errors
    ///
    /// [`Error::StaffOnly`](crate::Error::StaffOnly) if a member asks for someone else's.
    pub fn account(&self, member: &Member, month: Month) -> Result<Account> {
        self.require_self_or_staff(member)?;
        let window = self.venue.zone().month(month);
        let plan = member.plans.at(self.now.min(Moment::from_seconds(window.end().seconds() - 1)).max(window.start()));
        let closing = if month < self.open_month { self.ledger().closing(month)? } else { None };
        let todays_allowance = self.venue.tier_by_id(&plan.tier).map_or(0, |tier| tier.included_minutes);
        let mut minutes_left = i64::from(closing.map_or(todays_allowance, |closing| closing.allowance(&plan.tier)));
        let mut lines = Vec::new();
        self.ledger().entries(&EntryFilter::account(member.id, month), &mut |entry| {
            minutes_left -= if entry.allowance_month == month { entry.minutes } else { 0 };
            lines.extend(Some(entry).filter(has_money));
        })?;
        Ok(Account { month, plan: plan.clone(), included_minutes_left: minutes_left.try_into().unwrap_or(0), lines })
    }

    /// Visits everyone's lines of money that are dated in the window, by date.
    ///
    /// A line counts by the date and time that the venue's clocks showed then, even if the zone has changed since.
    pub fn bill_lines(&self, _: Staff, window: Interval, visit: &mut dyn FnMut(Entry)) -> Result<()> {
        let filter = EntryFilter { period: self.venue.zone().on_the_wall(window), member: None };
        Ok(self
            .ledger()
            .entries(&filter, &mut |entry| Some(entry).filter(has_money).into_iter().for_each(&mut *visit))?)
    }
}

fn has_money(entry: &Entry) -> bool {
    entry.owed != Owed::default()
}
