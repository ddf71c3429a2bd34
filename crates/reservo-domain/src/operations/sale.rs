//! Charges and credits that are about no booking.

use std::collections::BTreeMap;

use super::charge::{RESEND_MINUTES, Words};
use super::journal::Journal;
use super::{AddedCharge, Desk};
use crate::{
    AccountHolder, BillId, CompanyFilter, CompanyId, Covered, Decision, Entry, EntryFilter, EntryKind, Error,
    EventNumber, Hundredths, Interval, Moment, Money, Owed, Payer, Result, Staff, Subject,
};

/// No zone puts its clocks back by more than this.
const CLOCK_CHANGE_MINUTES: u32 = 180;

/// A line to add to a member's or a company's bill. Start from [`new`](Self::new).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaleRequest<'a> {
    /// Whom it is for. If a company pays for that member just now, it gets the line. A deposit goes back to whoever
    /// was billed for it.
    pub holder: AccountHolder<'a>,
    /// How much, tax included. A credit is negative.
    pub amount: Money,
    /// What it is for. The payer sees it.
    pub reason: &'a str,
    /// The tax rate that it bears, if not the venue's.
    pub tax_percent: Option<Hundredths>,
    /// Whether it is a deposit, such as for a key, or the return of one.
    pub is_deposit: bool,
}

impl<'a> SaleRequest<'a> {
    /// A line at the venue's tax rate.
    pub fn new(holder: AccountHolder<'a>, amount: Money, reason: &'a str) -> Self {
        Self { holder, amount, reason, tax_percent: None, is_deposit: false }
    }
}

impl Desk<'_> {
    /// Adds a charge or a credit that is about no booking, dated now.
    ///
    /// # Errors
    ///
    /// If it has no amount or no reason, or returns more deposit than is held.
    pub fn add_sale(&self, _: Staff, request: &SaleRequest) -> Result<Decision<AddedCharge>> {
        let SaleRequest { holder, amount, reason, tax_percent, is_deposit } = *request;
        let words = Words::checked(amount, reason, tax_percent, is_deposit, self.venue.tax().percent)?;
        let mut line = self.sale(holder, amount, words)?;
        let added = |line: &Entry, already_added| AddedCharge {
            date: line.date,
            tax: line.owed.tax,
            paid_by: line.payer.paid_by.and(line.payer.company.clone()),
            already_added,
        };
        if let Some(earlier) = self.just_sold(holder, &line)? {
            return Ok(Decision::unchanged(added(&earlier, true)));
        }
        if is_deposit && amount < Money::ZERO {
            line = self.billed_to(self.depositor(holder, &line)?, line)?;
        }
        let answer = added(&line, false);
        let mut journal = Journal::new(self);
        let event = journal.event(self.actor.reference(), Subject::Charged(holder.owner()), None)?;
        journal.add_sale(event, line);
        journal.close(answer)
    }

    /// A line for them that is dated now, and has no event yet.
    pub(super) fn sale(
        &self,
        holder: AccountHolder,
        total: Money,
        Words { kind, reason: description, tax_percent }: Words,
    ) -> Result<Entry> {
        let payer = match holder {
            AccountHolder::Company(company) => Payer {
                member: None,
                guest_email: None,
                name: None,
                company: Some(company.name().into()),
                paid_by: Some(company.id),
            },
            AccountHolder::Member(member) => {
                let company = member.plans.at(self.now).company.clone();
                let paid_by = self.payer_of(member)?;
                Payer {
                    member: Some(member.reference()),
                    guest_email: None,
                    name: member.name.clone(),
                    company,
                    paid_by,
                }
            }
        };
        let date = self.today().time;
        Ok(Entry {
            bill: BillId::Sale(0),
            number: 0,
            kind,
            date,
            payer,
            room: None,
            description,
            owed: Owed::containing(total, tax_percent),
            tax_percent,
            minutes: Covered::default(),
            allowance_month: date.month(),
        })
    }

    /// The line as this company owes it or, with `None`, its member.
    pub(super) fn billed_to(&self, paid_by: Option<CompanyId>, mut line: Entry) -> Result<Entry> {
        if let Some(id) = paid_by.filter(|_| paid_by != line.payer.paid_by) {
            line.payer.company = self.ledger().companies(CompanyFilter::Id(id))?.pop().map(|it| it.name().into());
        }
        line.payer.paid_by = paid_by;
        Ok(line)
    }

    /// The company that was billed for the deposit which this line returns, or `None` if the member was.
    fn depositor(&self, holder: AccountHolder, line: &Entry) -> Result<Option<CompanyId>> {
        let mut held = BTreeMap::<_, Money>::new();
        for earlier in self.sales(holder, Moment::MIN)?.iter().filter(|it| it.kind == EntryKind::Deposit) {
            *held.entry(earlier.payer.paid_by).or_default() += earlier.owed.total;
        }
        let holds_enough = |payer: &Option<CompanyId>| held.get(payer).is_some_and(|sum| *sum >= -line.owed.total);
        std::iter::once(line.payer.paid_by).chain(held.keys().copied()).find(holds_enough).ok_or_else(|| {
            let most = self.venue.amount(held.values().copied().max().unwrap_or_default());
            let problem = format!(
                "may return at most {most}, which is the deposit that is held. Name the booking, the member or the \
                 company that it was taken for"
            );
            Error::argument("amount", problem)
        })
    }

    /// Their last sale, if it is this one again.
    fn just_sold(&self, holder: AccountHolder, line: &Entry) -> Result<Option<Entry>> {
        if self.is_new_wish {
            return Ok(None);
        }
        let last = self.sales(holder, line.date.moment.minus(RESEND_MINUTES))?.pop();
        Ok(last.filter(|last| last.kind == line.kind && last.owed == line.owed && last.description == line.description))
    }

    /// The lines without a booking that were added for them since that moment. A company's leave its people's out.
    pub(super) fn sales(&self, holder: AccountHolder, since: Moment) -> Result<Vec<Entry>> {
        // The filter goes by the wall clock, which may have been put back.
        let window =
            Interval::new(since.minus(CLOCK_CHANGE_MINUTES), self.today().time.moment.plus(CLOCK_CHANGE_MINUTES));
        let period = self.venue.zone().on_the_wall(window.unwrap_or(Interval::ALL));
        let mut sales = Vec::new();
        self.ledger().entries(&EntryFilter { period, owner: Some(holder.owner()) }, &mut |line| {
            let is_theirs = line.payer.member.is_some() == matches!(holder, AccountHolder::Member(_));
            if is_theirs && matches!(line.bill, BillId::Sale(_)) && line.date.moment >= since {
                sales.push(line);
            }
        })?;
        Ok(sales)
    }
}

impl Journal<'_> {
    pub(super) fn add_sale(&mut self, event: EventNumber, line: Entry) {
        self.put_lines(Vec::new(), vec![Entry { bill: BillId::Sale(event), ..line }]);
    }
}
