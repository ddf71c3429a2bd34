use super::journal::Journal;
use super::{Desk, Scope};
use crate::{Booking, Cancellation, Decision, Error, Hundredths, Money, Result, text};

/// What to cancel.
#[derive(Clone, Copy, Debug, Default)]
pub struct CancelRequest<'a> {
    /// The booking's id.
    pub booking: &'a str,
    /// How much of its series.
    pub scope: Scope,
    /// For the history.
    pub reason: Option<&'a str>,
    /// Without it, a cancellation that costs money or included minutes is refused.
    pub accept_fee: bool,
    /// Staff refund everything.
    pub waive_fee: bool,
}

/// The answer to cancelling. Its figures are sums over all that was cancelled.
#[derive(Clone, Debug)]
pub struct Cancelled {
    /// The named booking.
    pub booking: Booking,
    /// How many were cancelled.
    pub count: usize,
    /// What is no longer owed.
    pub refund: Money,
    /// What is still owed.
    pub fee: Money,
    /// What went back to the allowance.
    pub included_minutes_returned: u32,
    /// What did not.
    pub included_minutes_lost: u32,
    /// The request repeated an earlier one, whose figures these are.
    pub already_cancelled: bool,
}

impl Cancelled {
    pub(super) fn sum<'b>(booking: Booking, each: impl IntoIterator<Item = (&'b Booking, Cancellation)>) -> Self {
        let mut sum = Self {
            booking,
            count: 0,
            refund: Money::ZERO,
            fee: Money::ZERO,
            included_minutes_returned: 0,
            included_minutes_lost: 0,
            already_cancelled: false,
        };
        for (Booking { price, .. }, Cancellation { refund, minutes_returned, .. }) in each {
            sum.count += 1;
            sum.refund += refund;
            sum.fee += price.total - refund;
            sum.included_minutes_returned = sum.included_minutes_returned.saturating_add(minutes_returned);
            let lost = price.included_minutes.saturating_sub(minutes_returned);
            sum.included_minutes_lost = sum.included_minutes_lost.saturating_add(lost);
        }
        sum
    }
}

impl Desk<'_> {
    /// Cancels a booking, or part of its series, under the terms that each was made with.
    pub fn cancel(&self, request: &CancelRequest) -> Result<Decision<Cancelled>> {
        if request.waive_fee {
            self.require_staff("waive a fee")?;
        }
        let (named, reason) = (self.visible_booking(request.booking)?, text::clean("reason", request.reason)?);
        if named.is_confirmed() && named.has_ended(self.now) {
            return Err(self.booking_over(&named));
        }
        let mut targets = self.in_scope(&named, request.scope)?;
        targets.retain(|booking| booking.is_confirmed() && !booking.has_ended(self.now));
        if targets.is_empty() {
            return self.cancelled_before(named, request.scope).map(Decision::unchanged);
        }
        if !request.waive_fee {
            targets.iter().try_for_each(|booking| self.check_clock(booking))?;
        }

        let named_id = named.id;
        let outcome = |booking: &Booking| match request.waive_fee {
            true => Cancellation { named: named_id, ..booking.cancellation_refunding(Hundredths::HUNDRED, self.now) },
            false => Cancellation { named: named_id, ..booking.cancellation_by_terms(self.now) },
        };
        let mut answer = Cancelled::sum(named, targets.iter().map(|booking| (booking, outcome(booking))));
        if !request.accept_fee && (answer.fee > Money::ZERO || answer.included_minutes_lost > 0) {
            let (fee, refund) = (self.venue.amount(answer.fee), self.venue.amount(answer.refund));
            return Err(Error::FeeNotAccepted { fee, refund, included_minutes_lost: answer.included_minutes_lost });
        }
        let mut journal = Journal::new(self);
        for booking in targets {
            let cancellation = outcome(&booking);
            let cancelled = journal.cancel(booking, cancellation, reason.clone())?;
            if cancelled.id == named_id {
                answer.booking = cancelled;
            }
        }
        Ok(journal.close(answer))
    }

    /// The figures of the last call that named this booking, or else the booking's own.
    fn cancelled_before(&self, named: Booking, scope: Scope) -> Result<Cancelled> {
        let series = match named.series.filter(|_| scope != Scope::One) {
            Some(_) => {
                self.ledger.bookings(&crate::BookingFilter { series: named.series, ..crate::BookingFilter::ALL })?
            }
            None => Vec::new(),
        };
        let cancelled = series.iter().filter_map(|booking| Some((booking, booking.cancellation()?)));
        let mut each: Vec<_> = cancelled.filter(|(_, cancellation)| cancellation.named == named.id).collect();
        let last = each.iter().map(|(_, cancellation)| cancellation.at).max();
        each.retain(|(_, cancellation)| Some(cancellation.at) == last);
        if each.is_empty() {
            each.extend(named.cancellation().map(|cancellation| (&named, cancellation)));
        }
        Ok(Cancelled { already_cancelled: true, ..Cancelled::sum(named.clone(), each) })
    }
}
