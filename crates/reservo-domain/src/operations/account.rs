//! What members and companies owe, and the included minutes that they have left.

use std::collections::BTreeMap;

use super::Desk;
use crate::planning::{Funds, at_least_zero};
use crate::{
    Company, Covered, Email, Entry, EntryFilter, Interval, Member, Moment, Money, Month, Owner, Pack, Plan, Result,
    RoomId, Staff,
};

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
    /// The minutes of their bookings that were included, from whatever source.
    pub included_minutes_used: u32,
    /// The lines of money that are dated in it, by date. Some may be their company's to pay.
    pub lines: Vec<Entry>,
    /// The free uses that they have left, by room. A month that is over has none of these, and no packs or company.
    pub free_uses_left: Vec<(RoomId, u32)>,
    /// Their own packs that are valid in it.
    pub packs: Vec<PackBalance>,
    /// What they can draw on with the company that pays for them.
    pub company: Option<CompanyShare>,
}

impl Account {
    /// What the lines that they owe themselves come to, tax included.
    pub fn total(&self) -> Money {
        total(self.lines.iter().filter(|line| line.payer.paid_by.is_none()))
    }

    /// What the lines that a company pays come to.
    pub fn company_total(&self) -> Money {
        total(&self.lines) - self.total()
    }
}

/// What a member sees of their company's account.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompanyShare {
    /// What the company is called.
    pub name: String,
    /// What is left of its pool for the month.
    pub included_minutes_left: u32,
    /// What is left of its packs.
    pub pack_minutes_left: u32,
}

/// A pack as it stands now. The minutes that it was granted with are those used, lapsed and left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackBalance {
    /// The pack itself.
    pub pack: Pack,
    /// The minutes that bookings have, or lost by cancelling.
    pub used_minutes: u32,
    /// The minutes that were unused when it expired.
    pub lapsed_minutes: u32,
    /// The minutes that can still be used.
    pub minutes_left: u32,
}

/// One company's month.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompanyAccount {
    /// The month that it shows.
    pub month: Month,
    /// What is left of its pool.
    pub included_minutes_left: u32,
    /// The minutes of its people's bookings that were included, from whatever source.
    pub included_minutes_used: u32,
    /// The lines of money that it owes, by date.
    pub lines: Vec<Entry>,
    /// For each person who has a line or, unless the month is over, is with it: their sum and their included minutes.
    pub people: BTreeMap<Email, (Money, i64)>,
    /// Its packs that are valid in the month, unless that is over.
    pub packs: Vec<PackBalance>,
}

impl CompanyAccount {
    /// What the lines come to, tax included.
    pub fn total(&self) -> Money {
        total(&self.lines)
    }
}

fn total<'e>(lines: impl IntoIterator<Item = &'e Entry>) -> Money {
    lines.into_iter().map(|line| line.owed.total).sum()
}

/// What the lines take from the month's own funds, and what they take from any month's.
fn minutes_of(lines: &[Entry], month: Month) -> (Covered, u32) {
    let of_the_month = lines.iter().filter(|line| line.allowance_month == month).map(|line| line.minutes).sum();
    (of_the_month, at_least_zero(lines.iter().map(|line| line.minutes.total()).sum()))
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
        let allowance = member.allowance(self.venue, closing.as_ref(), &plan.tier, month);
        let mut lines = self.month_of(Owner::Member(member.id), month)?;
        let (taken, included_minutes_used) = minutes_of(&lines, month);
        lines.retain(Entry::has_money);
        let mut account = Account {
            month,
            plan: plan.clone(),
            included_minutes_left: at_least_zero(i64::from(allowance) - taken.allowance),
            included_minutes_used,
            lines,
            free_uses_left: Vec::new(),
            packs: Vec::new(),
            company: None,
        };
        if month >= self.open_month {
            self.add_what_is_left(member, window, &mut account)?;
        }
        Ok(account)
    }

    fn add_what_is_left(&self, member: &Member, window: Interval, account: &mut Account) -> Result<()> {
        let month = account.month;
        let tier = &account.plan.tier;
        let mut funds = Funds::default();
        funds.read_for(&self.scene(), member, month..=month)?;
        let rooms = self.venue.rooms().iter().filter(|room| room.free_uses.iter().any(|(id, _)| id == tier));
        let uses_left = |room| at_least_zero(funds.free_uses_left(member.id, tier, month, room));
        account.free_uses_left = rooms.map(|room| (room.id.clone(), uses_left(room))).collect();
        account.packs = self.balances(&funds, Owner::Member(member.id), month);
        let company = account.plan.company.as_deref().and_then(|label| funds.company_named(label));
        account.company = company.filter(|company| company.since < window.end()).map(|company| {
            let packs = self.balances(&funds, Owner::Company(company.id), month);
            CompanyShare {
                name: company.name().into(),
                included_minutes_left: at_least_zero(funds.pool_left(company.id, month)),
                pack_minutes_left: packs.iter().map(|pack| pack.minutes_left).fold(0, u32::saturating_add),
            }
        });
        Ok(())
    }

    /// A company's pool and charges for one month. Once the month is over, they never change.
    ///
    /// # Errors
    ///
    /// [`Error::StaffOnly`](crate::Error::StaffOnly) unless the caller is its admin, or staff.
    pub fn company_account(&self, company: &Company, month: Month) -> Result<CompanyAccount> {
        self.require_admin_or_staff(Some(company.id))?;
        let owner = Owner::Company(company.id);
        let mut lines = self.month_of(owner, month)?;
        let (taken, included_minutes_used) = minutes_of(&lines, month);
        let mut people = BTreeMap::<_, (Money, i64)>::new();
        for (line, member) in lines.iter().filter_map(|line| Some((line, line.payer.member.as_ref()?))) {
            let (charges, minutes) = people.entry(member.email.clone()).or_default();
            *charges += line.owed.total;
            *minutes += line.minutes.total();
        }
        lines.retain(Entry::has_money);
        let mut funds = Funds::default();
        if month >= self.open_month {
            funds.read_packs(&self.scene(), owner, month.first())?;
            let moment = self.now.max(self.venue.zone().start_of(month.first()));
            let is_with_it = |plan: &Plan| plan.active && company.is_named(plan.company.as_deref());
            for member in self.people_of(company)?.into_iter().filter(|it| is_with_it(it.plans.at(moment))) {
                people.entry(member.email).or_default();
            }
        }
        Ok(CompanyAccount {
            month,
            included_minutes_left: at_least_zero(i64::from(company.pool_minutes(month)) - taken.pool),
            included_minutes_used,
            lines,
            people,
            packs: self.balances(&funds, owner, month),
        })
    }

    /// Visits everyone's lines of money that are dated in the window, by date.
    ///
    /// A line counts by the date and time that the venue's clocks showed then, even if the zone has changed since.
    /// Monthly fees that are still to come are there for a year ahead or, if the window has no end, for this month.
    pub fn bill_lines(&self, _: Staff, window: Interval, visit: &mut dyn FnMut(Entry)) -> Result<()> {
        let filter = EntryFilter { period: self.venue.zone().on_the_wall(window), owner: None };
        self.lines(&filter, &mut |entry| Some(entry).filter(Entry::has_money).into_iter().for_each(&mut *visit))
    }

    fn month_of(&self, owner: Owner, month: Month) -> Result<Vec<Entry>> {
        let mut lines = Vec::new();
        self.lines(&EntryFilter::account(owner, month), &mut |line| lines.push(line))?;
        Ok(lines)
    }

    fn balances(&self, funds: &Funds, owner: Owner, month: Month) -> Vec<PackBalance> {
        let packs = funds
            .packs_of(owner)
            .iter()
            .filter(|pack| pack.first_month <= month && (pack.minutes > 0 || pack.first_month == month));
        packs.map(|pack| self.balance(funds, pack)).collect()
    }

    pub(super) fn balance(&self, funds: &Funds, pack: &Pack) -> PackBalance {
        let unused = at_least_zero(funds.pack_left(pack));
        let lapsed_minutes = if pack.last_day() < self.today().time.date() { unused } else { 0 };
        let used_minutes = pack.minutes - unused;
        PackBalance { pack: pack.clone(), used_minutes, lapsed_minutes, minutes_left: unused - lapsed_minutes }
    }
}
