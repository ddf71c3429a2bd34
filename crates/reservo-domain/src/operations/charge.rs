use super::Desk;
use super::journal::Journal;
use super::listing::MAX_HISTORY;
use crate::billing::Bill;
use crate::{
    Action, BookingId, Decision, Entry, EntryKind, Error, Hundredths, Kind, LocalTime, Money, Owed, Result, Staff,
    Subject, text,
};

/// For so long, a charge that equals its booking's last line is taken for a resent call.
const RESEND_MINUTES: u32 = 10;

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
    /// The tax rate that it bears, if not the booking's. A deposit may have none.
    pub tax_percent: Option<Hundredths>,
}

impl<'a> ChargeRequest<'a> {
    /// A line at the booking's own tax rate.
    pub fn new(booking: BookingId, amount: Money, reason: &'a str) -> Self {
        Self { booking, amount, reason, tax_percent: None }
    }
}

/// The answer to adding a charge.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AddedCharge {
    /// The date that it is billed under: now, or the booking's start if that is later.
    pub date: LocalTime,
    /// The part of its amount that is tax.
    pub tax: Money,
    /// Whether the request repeated the booking's last line within ten minutes, so that nothing was added.
    pub already_added: bool,
}

impl Desk<'_> {
    /// Adds a charge or a credit to a booking's bill, even if the booking is over or cancelled.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a credit of more than the booking's lines come to.
    pub fn add_charge(&self, _: Staff, request: &ChargeRequest) -> Result<Decision<AddedCharge>> {
        let booking = self.booking(request.booking)?;
        let amount = request.amount;
        let reason =
            text::clean("reason", Some(request.reason))?.ok_or_else(|| Error::argument("reason", "is required"))?;
        let tax_percent = request.tax_percent.unwrap_or(booking.agreement.tax.percent);
        if booking.kind == Kind::Block {
            return Err(Error::argument("booking_id", "names a block, which has no bill"));
        }
        if amount == Money::ZERO || amount.max(-amount) > Money::MAX {
            return Err(Error::argument("amount", "must not be zero, or past the largest amount that can be recorded"));
        }
        if tax_percent > Hundredths::HUNDRED {
            return Err(Error::argument("tax_percent", "may be at most 100"));
        }

        let bill = self.ledger().bills(&[booking.id])?;
        let is_same = |line: &&Entry| {
            line.kind == EntryKind::Adjustment
                && line.owed.total == amount
                && line.tax_percent == tax_percent
                && line.description == reason
        };
        if let Some(last) = bill.last().filter(is_same).filter(|_| !self.is_new_wish)
            && self.was_just_charged(booking.id)?
        {
            return Ok(Decision::unchanged(AddedCharge { date: last.date, tax: last.owed.tax, already_added: true }));
        }
        let creditable = Bill::new(self.today(), bill).creditable(&booking, tax_percent).total;
        if amount < Money::ZERO && creditable + amount < Money::ZERO {
            let most = self.venue.amount(creditable.at_least_zero());
            let problem = format!(
                "may credit at most {most}, which is what this booking's lines come to. A deposit with a \
                 `tax_percent` of its own counts only for a credit with the same"
            );
            return Err(Error::argument("amount", problem));
        }
        self.check_clock(&booking)?;
        let mut journal = Journal::new(self);
        let date = journal.charge(booking, amount, tax_percent, reason)?;
        journal.close(AddedCharge { date, tax: Owed::containing(amount, tax_percent).tax, already_added: false })
    }

    fn was_just_charged(&self, booking: BookingId) -> Result<bool> {
        let mut history = self.ledger().history(booking, MAX_HISTORY)?.into_iter();
        let last = history.rfind(|event| matches!(event.subject, Subject::Booking { action: Action::Charged, .. }));
        Ok(last.is_some_and(|event| self.now <= event.at.plus(RESEND_MINUTES)))
    }
}
