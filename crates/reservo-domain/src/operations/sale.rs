//! Charges and credits that are about no booking.

use super::charge::{RESEND_MINUTES, checked};
use super::journal::Journal;
use super::{AddedCharge, Desk};
use crate::{
    AccountHolder, BillId, Covered, Decision, Entry, EntryFilter, EntryKind, EventNumber, Hundredths, Money, Owed,
    Payer, Result, Staff, Subject,
};

/// A line to add to a member's or a company's bill. Start from [`new`](Self::new).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaleRequest<'a> {
    /// Whom it is for. If a company pays for that member just now, it gets the line.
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
    /// If it has no amount or no reason.
    pub fn add_sale(&self, _: Staff, request: &SaleRequest) -> Result<Decision<AddedCharge>> {
        let SaleRequest { holder, amount, reason, tax_percent, is_deposit } = *request;
        let (kind, reason, tax_percent) = checked(amount, reason, tax_percent, is_deposit, self.venue.tax().percent)?;
        let line = self.sale(holder, kind, amount, tax_percent, reason)?;
        let added = |line: &Entry, already_added| AddedCharge {
            date: line.date,
            tax: line.owed.tax,
            paid_by: line.payer.paid_by.and(line.payer.company.clone()),
            already_added,
        };
        if let Some(earlier) = self.just_sold(holder, &line)? {
            return Ok(Decision::unchanged(added(&earlier, true)));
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
        kind: EntryKind,
        total: Money,
        tax_percent: Hundredths,
        description: String,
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

    /// Their last sale, if it is this one again.
    fn just_sold(&self, holder: AccountHolder, line: &Entry) -> Result<Option<Entry>> {
        if self.is_new_wish {
            return Ok(None);
        }
        let period = self.local(line.date.moment.minus(RESEND_MINUTES)).wall()..line.date.month().next().first().into();
        let mut last = None;
        self.ledger().entries(&EntryFilter { period, owner: Some(holder.owner()) }, &mut |earlier| {
            if matches!(earlier.bill, BillId::Sale(_)) && earlier.payer == line.payer {
                last = Some(earlier);
            }
        })?;
        Ok(last.filter(|last| {
            *last == Entry { bill: last.bill, date: last.date, allowance_month: last.allowance_month, ..line.clone() }
        }))
    }
}

impl Journal<'_> {
    pub(super) fn add_sale(&mut self, event: EventNumber, line: Entry) {
        self.put_lines(Vec::new(), vec![Entry { bill: BillId::Sale(event), ..line }]);
    }
}
