//! What cancelling costs, and from when a booking is locked.

use std::fmt;

use crate::{Hundredths, Moment};

/// Cancelling with at least this much notice refunds this much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RefundStep {
    /// How long before the start the booking must be cancelled.
    pub notice_minutes: u32,
    /// The share of the total that is then refunded.
    pub percent: Hundredths,
}

/// Cancellation terms. A booking keeps those that it was made with. They display as a few sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Terms {
    /// For so long after it was made, a booking that has not begun is free to cancel.
    pub grace_minutes: u32,
    /// The refund steps, longest notice first.
    pub steps: Vec<RefundStep>,
    /// Until so long before the start, a booking may be moved even though cancelling would cost something.
    pub change_notice_minutes: Option<u32>,
}

impl Terms {
    pub(crate) fn refund_percent(&self, start: Moment, made_at: Moment, now: Moment) -> Hundredths {
        if now >= start {
            return Hundredths(0);
        }
        if self.grace_minutes > 0 && now <= made_at.plus(self.grace_minutes) {
            return Hundredths::HUNDRED;
        }
        let met = self.steps.iter().find(|step| now <= start.minus(step.notice_minutes));
        met.map_or(Hundredths(0), |step| step.percent)
    }

    pub(crate) fn allows_move(&self, start: Moment, now: Moment) -> bool {
        now < start && self.change_notice_minutes.is_some_and(|notice| now <= start.minus(notice))
    }

    /// Until when cancelling is free, if it is free now.
    pub fn free_until(&self, start: Moment, made_at: Moment, now: Moment) -> Option<Moment> {
        let full = self.steps.iter().take_while(|step| step.percent == Hundredths::HUNDRED).last();
        let by_steps = full.map_or(Moment::MIN, |step| start.minus(step.notice_minutes));
        let by_grace = if self.grace_minutes > 0 { made_at.plus(self.grace_minutes).min(start) } else { Moment::MIN };
        Some(by_steps.max(by_grace)).filter(|until| now <= *until && now < start)
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.steps == [RefundStep { notice_minutes: 0, percent: Hundredths::HUNDRED }] {
            return f.write_str("Free to cancel until the start; no refund after that.");
        }
        for step in &self.steps {
            match step.notice_minutes {
                0 => write!(f, "{}% refund until the start; ", step.percent)?,
                notice => {
                    write!(f, "{}% refund until {} h before the start; ", step.percent, Hundredths::hours(notice))?
                }
            }
        }
        f.write_str(if self.steps.is_empty() { "No refund." } else { "none after that." })?;
        if self.grace_minutes > 0 {
            write!(f, " Free to cancel within {} minutes of booking, unless it has begun.", self.grace_minutes)?;
        }
        match self.change_notice_minutes {
            Some(notice) => write!(f, " It can be moved until {} h before the start.", Hundredths::hours(notice)),
            None => Ok(()),
        }
    }
}
