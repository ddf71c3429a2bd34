//! The lines on people's bills, with the monthly fees that are not stored yet.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Desk;
use super::journal::Journal;
use crate::billing::Fees;
use crate::time::{YEARS, add_days};
use crate::{
    ChangeSet, Closing, CompanyFilter, Entry, EntryFilter, EntryKind, Ledger, MemberFilter, MemoryLedger, Month, Owner,
    Result,
};

/// A report may touch so many months, and no list has fees for more.
const MAX_MONTHS: usize = 13;

impl Desk<'_> {
    /// Visits the lines that the filter admits, in their order.
    pub(super) fn lines(&self, filter: &EntryFilter, visit: &mut dyn FnMut(Entry)) -> Result<()> {
        let fees = self.fees(self.open_months_in(&filter.period), filter.owner)?;
        let entries = fees.into_iter().map(|line| ((line.bill, line.number), line)).collect();
        Ok(MemoryLedger::over(self.ledger(), ChangeSet { entries, ..ChangeSet::default() }).entries(filter, visit)?)
    }

    /// The months of a period that are not over. Fees would go on for ever, so one without an end has only this month.
    pub(super) fn open_months_in(&self, period: &Range<DateTime>) -> impl Iterator<Item = Month> + use<> {
        let last_day = period.end.saturating_sub(SignedDuration::from_secs(1)).date();
        let last = if YEARS.contains(&last_day.year()) { Month::of(last_day) } else { self.open_month };
        months_from(self.open_month.max(period.start.date().into())).take_while(move |it| *it <= last).take(MAX_MONTHS)
    }

    /// The fees for these months as they stand: everyone's, a member's, or those of a company's people.
    pub(super) fn fees(&self, months: impl Iterator<Item = Month>, owner: Option<Owner>) -> Result<Vec<Entry>> {
        let mut months = months.take_while(|_| self.venue.has_fees()).peekable();
        if months.peek().is_none() {
            return Ok(Vec::new());
        }
        let (members, companies) = match owner {
            None => (self.ledger().members(&MemberFilter::ALL)?, self.companies()?),
            Some(Owner::Member(id)) => {
                let members = self.ledger().members_by_id(&[id])?;
                let plans = members.iter().flat_map(|member| member.plans.iter());
                let companies = plans.filter_map(|plan| self.company_named(plan.company.as_deref()).transpose());
                let companies = companies.collect::<Result<_>>()?;
                (members, companies)
            }
            Some(Owner::Company(id)) => {
                let companies = self.ledger().companies(CompanyFilter::Id(id))?;
                (companies.first().map_or(Ok(Vec::new()), |company| self.people_of(company))?, companies)
            }
        };
        let mut lines = Vec::new();
        for month in months {
            let fees = Fees::new(self.venue, month, self.closing_before(month)?, &companies);
            lines.extend(members.iter().flat_map(|member| fees.of(member)));
        }
        Ok(lines)
    }

    /// The closing with which the month began, unless it has not begun or nobody called in it.
    pub(super) fn closing_before(&self, month: Month) -> Result<Option<Closing>> {
        let closing = self.ledger().closing(add_days(month.first(), -1).into())?;
        Ok(closing.filter(|closing| closing.before == month && month <= self.open_month))
    }

    /// Stores the fees of the months that have ended since this one was open.
    ///
    /// If a clock that ran ahead had closed months which are open again, their stored fees are dropped.
    pub(super) fn settle_fees(&self, was_open: Month, journal: &mut Journal) -> Result<()> {
        let mut premature = Vec::new();
        if was_open > self.open_month {
            let filter = EntryFilter { period: self.open_month.first().into()..was_open.first().into(), owner: None };
            self.ledger()
                .entries(&filter, &mut |line| premature.extend(Some(line).filter(|it| it.kind == EntryKind::Fee)))?;
        }
        let ended = months_from(was_open).take_while(|month| *month < self.open_month);
        journal.put_lines(premature, self.fees(ended, None)?);
        Ok(())
    }
}

fn months_from(first: Month) -> impl Iterator<Item = Month> {
    std::iter::successors(Some(first), |month| Some(month.next()))
}
