//! A series has one deposit in each room that asks for one, whichever of its dates are left there.

use super::journal::{Journal, Record};
use crate::{Action, Actor, Booking, BookingFilter, Ledger, Money, Result, StatusFilter};

impl Journal<'_> {
    /// Notes that this booking's deposit may belong with another date of its series.
    pub(super) fn question_deposit(&mut self, booking: &Booking) {
        if let Some(series) = booking.series.filter(|_| booking.price.deposit > Money::ZERO) {
            self.deposits_in_question.insert((series, booking.room.clone()), booking.price.deposit);
        }
    }

    /// Leaves each deposit in question with the first date that has one, or else gives it to the first to come.
    pub(super) fn place_deposits(&mut self) -> Result<()> {
        let now = self.desk.now;
        for ((series, room), amount) in std::mem::take(&mut self.deposits_in_question) {
            let status = StatusFilter::Confirmed;
            let dates = self.ledger.bookings(&BookingFilter {
                series: Some(series),
                room: Some(&room),
                status,
                ..BookingFilter::ALL
            })?;
            let holding = dates.iter().find(|date| date.price.deposit > Money::ZERO);
            let keeper = holding.or(dates.iter().find(|date| !date.has_begun(now))).map(|date| date.id);
            for before in dates.into_iter().filter(|date| !date.has_begun(now)) {
                if (before.price.deposit > Money::ZERO) != (Some(before.id) == keeper) {
                    let mut after = before.clone();
                    after.price.deposit = if Some(before.id) == keeper { amount } else { Money::ZERO };
                    let record = Record {
                        by: Actor::System,
                        action: Action::Changed,
                        note: Some("deposit".into()),
                        on_the_bill: "Deposit",
                    };
                    self.update(before, after, record)?;
                }
            }
        }
        Ok(())
    }
}
