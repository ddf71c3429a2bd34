use super::journal::Journal;
use super::{Desk, Repriced, Scope};
use crate::{Booking, BookingId, Cancellation, Decision, Error, Hundredths, Kind, Money, Result, text};

/// What to cancel. Start from [`new`](Self::new), and set what else is needed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CancelRequest<'a> {
    /// The booking that the request names.
    pub booking: BookingId,
    /// How much of its series goes with it.
    pub scope: Scope,
    /// Why, for the booking's history.
    pub reason: Option<&'a str>,
    /// Without it, a cancellation that costs money or included minutes is refused.
    pub accept_fee: bool,
    /// The fee that was agreed, of all that the scope covers. Any other is refused.
    pub expected_fee: Option<Money>,
    /// Staff refund everything.
    pub waive_fee: bool,
}

impl CancelRequest<'_> {
    /// Cancels this one booking, provided that it costs nothing.
    pub fn new(booking: BookingId) -> Self {
        Self { booking, scope: Scope::One, reason: None, accept_fee: false, expected_fee: None, waive_fee: false }
    }
}

/// The answer to cancelling. Its figures are sums over all that was cancelled, and count any credits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cancelled {
    /// The named booking, as it is now.
    pub booking: Booking,
    /// How many were cancelled.
    pub count: usize,
    /// What is no longer owed.
    pub refund: Money,
    /// What is still owed.
    pub fee: Money,
    /// The included minutes that went back to the allowance.
    pub included_minutes_returned: u32,
    /// The included minutes that did not.
    pub included_minutes_lost: u32,
    /// The holder's other bookings that got the returned minutes.
    pub repriced: Vec<Repriced>,
    /// Whether the request repeated an earlier one, whose figures these are.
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
            repriced: Vec::new(),
            already_cancelled: false,
        };
        for (booking, cancellation) in each {
            let fee = booking.fee(cancellation);
            sum.count += 1;
            sum.refund += booking.price.total - cancellation.credit - fee;
            sum.fee += fee;
            sum.included_minutes_returned = sum.included_minutes_returned.saturating_add(cancellation.minutes_returned);
            sum.included_minutes_lost = sum.included_minutes_lost.saturating_add(booking.minutes_lost(cancellation));
        }
        sum
    }
}

impl Desk<'_> {
    /// Cancels a booking, or part of its series, under the terms that each was made with.
    ///
    /// # Errors
    ///
    /// [`Error::FeeNotAccepted`] or [`Error::FeeChanged`], with the fee, and [`Error::BookingOver`].
    pub fn cancel(&self, request: &CancelRequest) -> Result<Decision<Cancelled>> {
        if request.waive_fee {
            self.require_staff("waive a fee")?;
        }
        let named = self.booking(request.booking)?;
        let reason = text::clean("reason", request.reason)?;
        let mut targets = self.in_scope(&named, request.scope)?;
        targets.retain(|booking| booking.is_live(self.now));
        // The first part of a block may be over while the rest goes on.
        if named.status.occupies() && named.has_ended(self.now) && (named.kind == Kind::Booking || targets.is_empty()) {
            return Err(self.booking_over(&named));
        }
        if targets.is_empty() {
            return self.cancelled_before(named, request.scope).map(Decision::unchanged);
        }
        self.bounds.check_units(targets.iter().map(|booking| booking.units.len()))?;
        if !request.waive_fee {
            targets.iter().try_for_each(|booking| self.check_clock(booking))?;
        }

        // Every fee is worked out before any minutes are shared, so that none depends on another.
        let outcome = |booking: &Booking| {
            let cancellation = match request.waive_fee {
                true => booking.cancellation_refunding(Hundredths::HUNDRED, self.now),
                false => booking.cancellation_by_terms(self.now),
            };
            Cancellation { named: request.booking, ..cancellation }
        };
        let sum = Cancelled::sum(named, targets.iter().map(|booking| (booking, outcome(booking))));
        self.check_fee(request, &sum)?;
        let mut journal = Journal::new(self);
        journal.read_ahead(targets.iter())?;
        for booking in targets {
            let cancellation = outcome(&booking);
            journal.cancel(booking, cancellation, reason.clone())?;
        }
        self.end_series(&sum.booking, request.scope, &mut journal)?;
        journal.share_minutes()?;
        let booking = journal.latest(&sum.booking).clone();
        let repriced = std::mem::take(&mut journal.repriced);
        journal.close(Cancelled { booking, repriced, ..sum })
    }

    fn end_series(&self, named: &Booking, scope: Scope, journal: &mut Journal) -> Result<()> {
        let from = match scope {
            Scope::One => return Ok(()),
            Scope::Following => named.interval.start(),
            Scope::All => self.now,
        };
        if let Some(mut series) = named.series.map(|id| self.ledger().series(id)).transpose()?.flatten() {
            series.cancelled_from = Some(series.cancelled_from.map_or(from, |earlier| earlier.min(from)));
            journal.changes().series.insert(series.id, series);
        }
        Ok(())
    }

    fn check_fee(&self, request: &CancelRequest, sum: &Cancelled) -> Result<()> {
        let fee = self.venue.amount(sum.fee);
        if let Some(expected) = request.expected_fee.filter(|expected| *expected != sum.fee) {
            return Err(Error::FeeChanged { fee, expected: self.venue.amount(expected) });
        }
        if !request.accept_fee && (sum.fee > Money::ZERO || sum.included_minutes_lost > 0) {
            let refund = self.venue.amount(sum.refund);
            return Err(Error::FeeNotAccepted { fee, refund, included_minutes_lost: sum.included_minutes_lost });
        }
        Ok(())
    }

    /// The figures of the last call that named this booking, or else the booking's own.
    fn cancelled_before(&self, named: Booking, scope: Scope) -> Result<Cancelled> {
        let series = named.series.filter(|_| scope != Scope::One).map(|id| self.visible_in_series(id)).transpose()?;
        let cancelled = series.iter().flatten().filter_map(|booking| Some((booking, booking.cancellation()?)));
        let mut each: Vec<_> = cancelled.filter(|(_, cancellation)| cancellation.named == named.id).collect();
        let last = each.iter().map(|(_, cancellation)| cancellation.at).max();
        each.retain(|(_, cancellation)| Some(cancellation.at) == last);
        if each.is_empty() {
            each.extend(named.cancellation().map(|cancellation| (&named, cancellation)));
        }
        Ok(Cancelled { already_cancelled: true, ..Cancelled::sum(named.clone(), each) })
    }
}
