use super::Desk;
use super::journal::Journal;
use super::listing::MAX_HISTORY;
use crate::billing::Bill;
use crate::{
    Action, Booking, BookingId, Decision, Entry, EntryKind, Error, Hundredths, Kind, LocalTime, Money, Owed, Result,
    Staff, Subject, text,
};

/// For so long, a charge or a pack that equals the last one is taken for a resent call.
pub(super) const RESEND_MINUTES: u32 = 10;

/// A line to add to a booking's bill. Start from [`new`](Self::new).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChargeRequest<'a> {
    /// The booking whose payer gets the line.
    pub booking: BookingId,
    /// How much, tax included. A credit is negative.
    pub amount: Money,
    /// What it is for. The member sees it.
    pub reason: &'a str,
    /// The tax rate that it bears, if not the booking's.
    pub tax_percent: Option<Hundredths>,
    /// Whether it is a deposit, or the return of one.
    pub is_deposit: bool,
}

impl<'a> ChargeRequest<'a> {
    /// A line at the booking's own tax rate.
    pub fn new(booking: BookingId, amount: Money, reason: &'a str) -> Self {
        Self { booking, amount, reason, tax_percent: None, is_deposit: false }
    }
}

/// The answer to adding a charge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddedCharge {
    /// The date that it is billed under: now, or the booking's start if that is later and it is no deposit.
    pub date: LocalTime,
    /// The part of its amount that is tax.
    pub tax: Money,
    /// The company that owes it, if one does.
    pub paid_by: Option<String>,
    /// Whether the request repeated the last line within ten minutes, so that nothing was added.
    pub already_added: bool,
}

impl Desk<'_> {
    /// Adds a charge or a credit to a booking's bill, even if the booking is over or cancelled.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a credit of more than the booking's lines come to, or the return of more deposit
    /// than it has.
    pub fn add_charge(&self, _: Staff, request: &ChargeRequest) -> Result<Decision<AddedCharge>> {
        let booking = self.booking(request.booking)?;
        let amount = request.amount;
        if booking.kind == Kind::Block {
            return Err(Error::argument("booking_id", "names a block, which has no bill"));
        }
        let usual_tax = booking.agreement.tax.percent;
        let Words { kind, reason, tax_percent } =
            Words::checked(amount, request.reason, request.tax_percent, request.is_deposit, usual_tax)?;
        let paid_by = booking.agreement.company.and(booking.company.clone());

        let bill = self.ledger().bills(&[booking.id])?;
        let is_same = |line: &&Entry| {
            line.kind == kind
                && line.owed.total == amount
                && line.tax_percent == tax_percent
                && line.description == reason
        };
        if let Some(last) = bill.last().filter(is_same).filter(|_| !self.is_new_wish)
            && self.was_just_charged(booking.id)?
        {
            return Ok(Decision::unchanged(AddedCharge {
                date: last.date,
                tax: last.owed.tax,
                paid_by,
                already_added: true,
            }));
        }
        if amount < Money::ZERO {
            self.check_credit(&booking, &Bill::new(self.today(), bill), kind, -amount, tax_percent)?;
        }
        self.check_clock(&booking)?;
        let mut journal = Journal::new(self);
        let date = journal.charge(booking, kind, amount, tax_percent, reason)?;
        journal.close(AddedCharge {
            date,
            tax: Owed::containing(amount, tax_percent).tax,
            paid_by,
            already_added: false,
        })
    }

    fn check_credit(
        &self,
        booking: &Booking,
        bill: &Bill,
        kind: EntryKind,
        credit: Money,
        tax_percent: Hundredths,
    ) -> Result<()> {
        let (most, why) = match kind {
            EntryKind::Deposit => (bill.deposit(), "the deposit that is held for this booking"),
            _ => (
                bill.creditable(booking, tax_percent).total.at_least_zero(),
                "what this booking's lines come to. A deposit is returned with `deposit`, and a charge with a \
                 `tax_percent` of its own counts only for a credit with the same",
            ),
        };
        match credit > most {
            true => Err(Error::argument(
                "amount",
                format!("may credit at most {}, which is {why}", self.venue.amount(most)),
            )),
            false => Ok(()),
        }
    }

    fn was_just_charged(&self, booking: BookingId) -> Result<bool> {
        let mut history = self.ledger().history(booking, MAX_HISTORY)?.into_iter();
        let last = history.rfind(|event| matches!(event.subject, Subject::Booking { action: Action::Charged, .. }));
        Ok(last.is_some_and(|event| self.now <= event.at.plus(RESEND_MINUTES)))
    }
}

/// What a line that staff add says, besides its amount.
pub(super) struct Words {
    pub kind: EntryKind,
    pub reason: String,
    pub tax_percent: Hundredths,
}

impl Words {
    pub(super) fn checked(
        amount: Money,
        reason: &str,
        tax_percent: Option<Hundredths>,
        is_deposit: bool,
        usual_tax: Hundredths,
    ) -> Result<Self> {
        let reason = text::clean("reason", Some(reason))?.ok_or_else(|| Error::argument("reason", "is required"))?;
        if amount == Money::ZERO || amount.max(-amount) > Money::MAX {
            return Err(Error::argument("amount", "must not be zero, or past the largest amount that can be recorded"));
        }
        match tax_percent {
            Some(percent) if percent > Hundredths::HUNDRED => Err(Error::argument("tax_percent", "may be at most 100")),
            Some(Hundredths(1..)) if is_deposit => {
                Err(Error::argument("tax_percent", "cannot go with `deposit`, which bears no tax"))
            }
            _ if is_deposit => Ok(Self { kind: EntryKind::Deposit, reason, tax_percent: Hundredths(0) }),
            _ => Ok(Self { kind: EntryKind::Adjustment, reason, tax_percent: tax_percent.unwrap_or(usual_tax) }),
        }
    }
}
