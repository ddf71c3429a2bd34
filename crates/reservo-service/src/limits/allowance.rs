//! A rate with savings, which work can overdraw when its cost is known only afterwards.

use std::time::{Duration, Instant};

pub(super) struct Allowance {
    /// The time that earns one unit.
    each: Duration,
    /// How much time can be saved up.
    savings: Duration,
    /// The time until which all that was taken so far is paid for.
    paid_until: Instant,
}

impl Allowance {
    pub(super) fn new(each: Duration, savings: Duration, now: Instant) -> Self {
        Self { each, savings, paid_until: now }
    }

    /// Takes so many units if they are there. The error is the wait until they will be.
    pub(super) fn take(&mut self, units: u32, now: Instant) -> Result<(), Duration> {
        self.check(units, now).map(|()| self.charge(units, now))
    }

    /// Like `take`, but takes nothing.
    pub(super) fn check(&self, units: u32, now: Instant) -> Result<(), Duration> {
        let wait = self.after(units, now).saturating_duration_since(now + self.savings);
        if wait.is_zero() { Ok(()) } else { Err(wait) }
    }

    /// Takes so many units, whether or not they are there.
    pub(super) fn charge(&mut self, units: u32, now: Instant) {
        self.paid_until = self.after(units, now);
    }

    fn after(&self, units: u32, now: Instant) -> Instant {
        self.paid_until.max(now) + self.each * units
    }
}
