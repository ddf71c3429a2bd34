//! What cancelling a booking costs, and the lock that follows from that.

use super::{Booking, Cancellation, FreeExit};
use crate::{Hundredths, Moment, Money};

impl Booking {
    /// Whether it must keep its start, its room and its price, so that nobody moves it out of its fee.
    ///
    /// It is locked once it has begun, and before that while cancelling would cost money or included minutes, unless
    /// its terms still allow a move.
    pub fn is_locked(&self, now: Moment) -> bool {
        let cancellation = self.cancellation_by_terms(now);
        let would_cost = self.fee(cancellation) > Money::ZERO || self.minutes_lost(cancellation) > 0;
        self.has_begun(now) || (would_cost && !self.terms.allows_move(self.interval.start(), now))
    }

    /// Until when it can be cancelled with a full refund, if it can be now.
    pub fn free_until(&self, now: Moment) -> Option<Moment> {
        self.free_exit_until(now).or_else(|| self.terms.free_until(self.interval.start(), self.made_at, now))
    }

    /// Its cancellation terms in a few sentences, with any reason for which they do not apply just now.
    pub fn policy(&self, now: Moment) -> String {
        let reason = match self.free_exit.filter(|_| self.status.occupies() && self.free_exit_until(now).is_some()) {
            None => return self.terms.to_string(),
            Some(FreeExit::Repriced) => "A change of plan made this dearer, so it is free to cancel until it starts",
            Some(FreeExit::Withdrawn) => "The venue has closed this time, so it is free to cancel",
            Some(FreeExit::Disturbed) => "The venue changed its hours, so this is free to cancel until it starts",
        };
        format!("{reason}. Once its holder moves it or adds to it: {}", self.terms)
    }

    /// A cancellation that gives back this share of the money and of the included minutes.
    pub(crate) fn cancellation_refunding(&self, percent: Hundredths, now: Moment) -> Cancellation {
        let minutes = u64::from(self.price.included_minutes) * u64::from(percent.0) / u64::from(Hundredths::HUNDRED.0);
        Cancellation {
            at: now,
            refund: self.price.total.percent(percent),
            credit: (-self.adjustments).clamp(Money::ZERO, self.price.total.at_least_zero()),
            minutes_returned: u32::try_from(minutes).unwrap_or(self.price.included_minutes),
            named: self.id,
        }
    }

    pub(crate) fn cancellation_by_terms(&self, now: Moment) -> Cancellation {
        let percent = match self.free_exit_until(now) {
            Some(_) => Hundredths::HUNDRED,
            None => self.terms.refund_percent(self.interval.start(), self.made_at, now),
        };
        self.cancellation_refunding(percent, now)
    }

    /// What is left to pay after this cancellation, once any credit is counted.
    pub(crate) fn fee(&self, cancellation: Cancellation) -> Money {
        (self.price.total - cancellation.refund - cancellation.credit).at_least_zero()
    }

    pub(crate) fn minutes_lost(&self, cancellation: Cancellation) -> u32 {
        self.price.included_minutes.saturating_sub(cancellation.minutes_returned)
    }

    fn free_exit_until(&self, now: Moment) -> Option<Moment> {
        let until = match self.free_exit? {
            FreeExit::Repriced | FreeExit::Disturbed => self.interval.start(),
            FreeExit::Withdrawn => self.interval.end(),
        };
        (now < until).then_some(until)
    }
}
