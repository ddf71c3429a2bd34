//! Turns decisions into records: bookings, their history, and their lines on the bill.

use super::Desk;
use crate::planning::admission::{Placement, Wish};
use crate::{
    Action, Booking, BookingId, Cancellation, ChangeSet, Charge, ChargeFilter, Decision, Event, Moment, Money, Owed,
    Result, Status,
};

pub(super) struct Journal<'a> {
    desk: &'a Desk<'a>,
    pub changes: ChangeSet,
}

impl<'a> Journal<'a> {
    pub(super) fn new(desk: &'a Desk<'a>) -> Self {
        Self { desk, changes: ChangeSet::default() }
    }

    pub(super) fn close<T>(self, answer: T) -> Decision<T> {
        Decision { answer, changes: self.changes }
    }

    pub(super) fn add(
        &mut self,
        id: BookingId,
        wish: &Wish,
        placement: Placement,
        title: Option<String>,
        series: Option<BookingId>,
    ) {
        let Placement { units, price, paid_minutes } = placement;
        let mut booking = Booking {
            id,
            kind: wish.kind,
            status: Status::Confirmed,
            room: wish.room.id.clone(),
            units,
            quantity: wish.quantity,
            interval: wish.interval,
            holder: wish.party.holder.clone(),
            title,
            attendees: wish.attendees,
            extras: wish.extras.iter().map(|extra| extra.id.clone()).collect(),
            series,
            price,
            paid_minutes,
            terms: wish.party.tier.terms.clone(),
            opening_charge: Owed { total: price.total, tax: price.tax },
            made_at: self.desk.now,
            updated_at: self.desk.now,
            revision: 0,
        };
        let mut bill = Bill::default();
        self.keep_out_of_billed_months(&mut booking, &mut bill);
        self.changes.charges.append(&mut bill.written);
        self.record(&mut booking, Action::Booked, price.total, None);
        self.changes.added.push(booking);
    }

    pub(super) fn cancel(
        &mut self,
        before: Booking,
        cancellation: Cancellation,
        reason: Option<String>,
    ) -> Result<Booking> {
        let mut after = Booking { status: Status::Cancelled(cancellation), ..before.clone() };
        self.rebill(&before, &mut after, "Refund on cancellation")?;
        let fee = after.owed().total;
        Ok(self.replace(before, after, Action::Cancelled, fee, reason))
    }

    pub(super) fn change(&mut self, before: Booking, mut after: Booking, note: String) -> Result<Booking> {
        self.rebill(&before, &mut after, "Change after the start")?;
        let total = after.price.total;
        Ok(self.replace(before, after, Action::Changed, total, Some(note)))
    }

    /// Adds a line to a booking's bill, and gives its date.
    pub(super) fn charge(&mut self, booking: Booking, owed: Owed, reason: String) -> Result<Moment> {
        let (mut bill, at) = (self.bill_of(&booking)?, self.desk.now.max(booking.interval.start()));
        bill.append(&booking, at, owed, &reason);
        self.changes.charges.append(&mut bill.written);
        self.replace(booking.clone(), booking, Action::Charged, owed.total, Some(reason));
        Ok(at)
    }

    fn replace(
        &mut self,
        before: Booking,
        mut after: Booking,
        action: Action,
        amount: Money,
        note: Option<String>,
    ) -> Booking {
        self.record(&mut after, action, amount, note);
        self.changes.replaced.push((before, after.clone()));
        after
    }

    fn record(&mut self, booking: &mut Booking, action: Action, amount: Money, note: Option<String>) {
        booking.revision += 1;
        booking.updated_at = self.desk.now;
        self.changes.events.push(Event {
            booking: booking.id,
            number: booking.revision,
            at: self.desk.now,
            by: self.desk.identity(),
            action,
            room: booking.room.clone(),
            interval: booking.interval,
            amount,
            note,
        });
    }

    fn bill_of(&self, booking: &Booking) -> Result<Bill> {
        Ok(Bill { stored: self.desk.ledger.charges(&ChargeFilter::Of(booking.id))?, written: Vec::new() })
    }

    /// Brings the bill in line with what is owed now, without touching a line whose date has come.
    fn rebill(&mut self, before: &Booking, after: &mut Booking, description: &str) -> Result<()> {
        let (now, difference) = (self.desk.now, after.owed() - before.owed());
        let has_moved = (&before.room, before.interval.start()) != (&after.room, after.interval.start());
        let mut bill = if has_moved || before.has_begun(now) { self.bill_of(before)? } else { Bill::default() };
        if before.has_begun(now) {
            if has_moved {
                let first = std::mem::take(&mut after.opening_charge);
                bill.append(before, before.interval.start(), first, &self.desk.opening_words(&before.tally()));
            }
            bill.append(after, now, difference, description);
        } else {
            after.opening_charge = before.opening_charge + difference;
            let at = now.max(after.interval.start());
            let waiting = bill.stored.iter().filter(|charge| charge.at > now);
            bill.written.extend(waiting.map(|charge| Charge { at, room: after.room.clone(), ..charge.clone() }));
            self.keep_out_of_billed_months(after, &mut bill);
        }
        self.changes.charges.append(&mut bill.written);
        Ok(())
    }

    /// Staff can book into the past. A month that is over may have been billed, so the line is dated today.
    fn keep_out_of_billed_months(&self, booking: &mut Booking, bill: &mut Bill) {
        let (zone, now) = (self.desk.venue.zone(), self.desk.now);
        if booking.has_begun(now) && booking.interval.start() < zone.month(zone.date(now)).start() {
            let owed = std::mem::take(&mut booking.opening_charge);
            bill.append(
                booking,
                now,
                owed,
                &format!("Booking of {}, entered later", zone.date(booking.interval.start())),
            );
        }
    }
}

/// One booking's charges.
#[derive(Default)]
struct Bill {
    stored: Vec<Charge>,
    written: Vec<Charge>,
}

impl Bill {
    fn append(&mut self, booking: &Booking, at: Moment, owed: Owed, description: &str) {
        if owed == Owed::default() {
            return;
        }
        let number = 1 + self.stored.iter().chain(&self.written).map(|charge| charge.number).max().unwrap_or(0);
        let (holder, room, description) = (booking.holder.clone(), booking.room.clone(), description.to_owned());
        self.written.push(Charge { booking: booking.id, number, at, holder, room, owed, description });
    }
}
