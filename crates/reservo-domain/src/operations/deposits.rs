//! A series has one deposit for each holder and each room that asks for one, whichever of its dates are left there.

use super::journal::{Journal, Record};
use crate::billing::Bill;
use crate::{Action, Actor, Booking, BookingFilter, Ledger, Money, Result, StatusFilter};

impl Journal<'_> {
    /// Notes that this booking's deposit may belong with another date of its series.
    pub(super) fn question_deposit(&mut self, booking: &Booking) {
        let is_alike = |other: &Booking| shares_deposit(booking, other);
        if booking.series.is_some()
            && booking.price.deposit > Money::ZERO
            && !self.deposits_in_question.iter().any(is_alike)
        {
            self.deposits_in_question.push(booking.clone());
        }
    }

    /// Leaves each deposit in question with the first date that holds one, or else gives it to the first to come.
    pub(super) fn place_deposits(&mut self) -> Result<()> {
        for asking in std::mem::take(&mut self.deposits_in_question) {
            let filter = BookingFilter { series: asking.series, status: StatusFilter::Confirmed, ..BookingFilter::ALL };
            let mut dates = self.ledger.bookings(&filter)?;
            dates.retain(|date| shares_deposit(date, &asking));
            let (begun, to_come): (Vec<_>, Vec<_>) = dates.into_iter().partition(|date| date.has_begun(self.desk.now));
            let holding = to_come.iter().find(|date| date.price.deposit > Money::ZERO);
            let keeper = match self.holds_deposit(&begun)? {
                true => None,
                false => holding.or(to_come.iter().find(|date| !is_given_away(date))).map(|date| date.id),
            };
            for before in to_come {
                let is_keeper = Some(before.id) == keeper;
                if is_keeper != (before.price.deposit > Money::ZERO) {
                    let mut after = before.clone();
                    after.price.deposit = if is_keeper { asking.price.deposit } else { Money::ZERO };
                    let note = Some("deposit".into());
                    self.update(
                        before,
                        after,
                        Record { by: Actor::System, action: Action::Changed, note, on_the_bill: "Deposit" },
                    )?;
                }
            }
        }
        self.deposits_in_question.clear();
        Ok(())
    }

    /// Whether any of these has a deposit that staff have not returned.
    fn holds_deposit(&self, bookings: &[Booking]) -> Result<bool> {
        let ids = Vec::from_iter(bookings.iter().filter(|it| it.price.deposit > Money::ZERO).map(|it| it.id));
        Ok(Bill::new(self.desk.today(), self.ledger.bills(&ids)?).deposit() > Money::ZERO)
    }
}

fn shares_deposit(one: &Booking, other: &Booking) -> bool {
    one.series == other.series && one.room == other.room && one.holder == other.holder
}

fn is_given_away(booking: &Booking) -> bool {
    booking.agreement.set_price.is_some() && booking.price.total == Money::ZERO
}
