//! Turns decisions into records: bookings, their history, and their lines on the bill.

use std::collections::{BTreeMap, BTreeSet};

use super::sharing::{Due, stirred};
use super::{Desk, Repriced};
use crate::billing::{Bill, Billed};
use crate::planning::{Draft, Placement};
use crate::{
    Action, Actor, Booking, BookingId, Cancellation, ChangeSet, Counts, Decision, Entry, EntryFilter, EntryKind, Event,
    EventNumber, Holder, Hundredths, Ledger, LocalTime, MemberId, MemoryLedger, Money, Payer, Result, Status, Subject,
};

/// What one operation has done so far. Its `ledger` shows the records with all of that in them.
pub(super) struct Journal<'a> {
    pub desk: &'a Desk<'a>,
    pub ledger: MemoryLedger<&'a dyn Ledger>,
    /// The funds that are still to be shared out.
    pub unshared: BTreeSet<Due>,
    /// Dates of series with the deposit that they had or asked for, which may now be with the wrong date or with none.
    pub deposits_in_question: Vec<Booking>,
    /// The bookings whose price has followed a plan or an allowance.
    pub repriced: Vec<Repriced>,
    /// The bookings that a company has begun or ceased to pay for.
    pub rebilled: Vec<BookingId>,
    /// What was read ahead. A bill is taken from here only once, as it changes when it is used.
    bills: BTreeMap<BookingId, Vec<Entry>>,
    names: BTreeMap<MemberId, Option<String>>,
}

/// What is recorded of a change to a booking.
pub(super) struct Record<'a> {
    pub by: Actor,
    pub action: Action,
    pub note: Option<String>,
    /// The words for a line that corrects one whose date has come.
    pub on_the_bill: &'a str,
}

impl<'a> Journal<'a> {
    pub(super) fn new(desk: &'a Desk<'a>) -> Self {
        let due = desk.settled.as_ref().map(|settled| settled.changes.clone()).unwrap_or_default();
        Self {
            desk,
            ledger: MemoryLedger::over(desk.stored, due),
            unshared: BTreeSet::new(),
            deposits_in_question: Vec::new(),
            repriced: Vec::new(),
            rebilled: Vec::new(),
            bills: BTreeMap::new(),
            names: BTreeMap::new(),
        }
    }

    pub(super) fn changes(&mut self) -> &mut ChangeSet {
        &mut self.ledger.changes
    }

    /// Places any deposits and minutes that are still to be placed, and ends the operation.
    pub(super) fn close<T>(mut self, answer: T) -> Result<Decision<T>> {
        self.place_deposits()?;
        self.share_minutes()?;
        Ok(Decision { answer, changes: self.ledger.changes })
    }

    /// Counts one more company or pack, and gives its number.
    pub(super) fn count_one_more(&mut self, count: fn(&mut Counts) -> &mut i64) -> Result<i64> {
        let mut books = self.ledger.books()?.unwrap_or_else(|| self.desk.books());
        let number = count(&mut books.counts);
        *number += 1;
        let number = *number;
        self.changes().books = Some(books);
        Ok(number)
    }

    /// The booking as this operation has left it.
    pub(super) fn latest<'b>(&'b self, booking: &'b Booking) -> &'b Booking {
        self.ledger.changes.bookings.get(&booking.id).unwrap_or(booking)
    }

    /// Reads at once what changing each of these bookings needs, which spares a database two queries for each.
    /// No member may be renamed after it.
    pub(super) fn read_ahead<'b>(&mut self, bookings: impl Iterator<Item = &'b Booking> + Clone) -> Result<()> {
        let ids = Vec::from_iter(bookings.clone().map(|booking| booking.id));
        self.bills = ids.iter().map(|id| (*id, Vec::new())).collect();
        for line in self.ledger.bills(&ids)? {
            if let Some(bill) = line.booking().and_then(|id| self.bills.get_mut(&id)) {
                bill.push(line);
            }
        }
        let members = BTreeSet::from_iter(bookings.filter_map(|booking| booking.holder.member_id()));
        let members = self.ledger.members_by_id(&Vec::from_iter(members))?;
        self.names = members.into_iter().map(|member| (member.id, member.name)).collect();
        Ok(())
    }

    /// Stores a new booking with this id.
    pub(super) fn add(
        &mut self,
        id: BookingId,
        draft: &Draft,
        Placement { units, priced }: Placement,
        title: Option<String>,
        series: Option<BookingId>,
    ) -> Result<()> {
        let scene = self.desk.scene();
        let mut booking = Booking {
            id,
            kind: draft.kind,
            status: Status::Confirmed,
            room: draft.room.id.clone(),
            units,
            quantity: draft.quantity,
            interval: draft.interval,
            offsets: Booking::offsets_of(draft.interval, scene.venue.zone()),
            holder: draft.holder(),
            company: draft.company(&scene),
            title,
            attendees: draft.attendees,
            extras: draft.extras.to_vec(),
            series,
            price: priced.price,
            agreement: priced.agreement,
            adjustments: Money::ZERO,
            terms: draft.tier(&scene).terms.clone(),
            free_exit: None,
            made_at: scene.now,
            updated_at: scene.now,
            last_event: 0,
            sequence: 0,
        };
        if series.is_some_and(|first| first != id) {
            self.question_deposit(&booking);
            booking.price.deposit = Money::ZERO;
        }
        let mut bill = Bill::new(self.desk.today(), Vec::new());
        bill.begin(Billed { booking: &booking, name: draft.customer.name().or(booking.holder.guest_name_or_email()) });
        self.put_lines(Vec::new(), bill.lines);
        self.record(&mut booking, self.desk.actor.reference(), Action::Booked, priced.price.total, None)?;
        self.changes().bookings.insert(id, booking);
        Ok(())
    }

    pub(super) fn cancel(&mut self, before: Booking, cancellation: Cancellation, reason: Option<String>) -> Result<()> {
        let after = Booking { status: Status::Cancelled(cancellation), ..before.clone() };
        let by = self.desk.actor.reference();
        self.update(
            before,
            after,
            Record { by, action: Action::Cancelled, note: reason, on_the_bill: "Refund on cancellation" },
        )
    }

    /// Cancels a booking for nothing, because of something that the venue did.
    pub(super) fn withdraw(&mut self, booking: Booking, reason: &str) -> Result<()> {
        let cancellation = booking.cancellation_refunding(Hundredths::HUNDRED, self.desk.now);
        self.cancel(booking, cancellation, Some(reason.into()))
    }

    /// Replaces a booking, brings its bill in line, and adds to its history.
    pub(super) fn update(&mut self, before: Booking, mut after: Booking, record: Record) -> Result<()> {
        self.follow_on_the_bill(&before, &mut after, record.on_the_bill)?;
        let amount = after.cancellation().map_or(after.price.total, |cancellation| after.fee(cancellation));
        self.record(&mut after, record.by, record.action, amount, record.note)?;
        self.replace(before, after);
        Ok(())
    }

    /// The same for a change that its history need not show, such as where its included minutes come from.
    pub(super) fn update_quietly(&mut self, before: Booking, mut after: Booking, on_the_bill: &str) -> Result<()> {
        self.follow_on_the_bill(&before, &mut after, on_the_bill)?;
        self.replace(before, after);
        Ok(())
    }

    fn follow_on_the_bill(&mut self, before: &Booking, after: &mut Booking, words: &str) -> Result<()> {
        let stored = self.bill_of(before.id)?;
        let mut bill = Bill::new(self.desk.today(), stored.clone());
        let name_before = self.name_of(&before.holder)?;
        let name_after = if after.holder == before.holder { name_before.clone() } else { self.name_of(&after.holder)? };
        bill.follow(
            Billed { booking: before, name: name_before.as_deref() },
            Billed { booking: after, name: name_after.as_deref() },
            words,
        );
        after.adjustments = bill.adjustments(after);
        self.put_lines(stored, bill.lines);
        Ok(())
    }

    /// Adds a line to a booking's bill, and gives its date.
    pub(super) fn charge(
        &mut self,
        before: Booking,
        kind: EntryKind,
        total: Money,
        tax_percent: Hundredths,
        reason: String,
    ) -> Result<LocalTime> {
        let stored = self.bill_of(before.id)?;
        let mut bill = Bill::new(self.desk.today(), stored.clone());
        let name = self.name_of(&before.holder)?;
        let date =
            bill.adjust(Billed { booking: &before, name: name.as_deref() }, kind, total, tax_percent, reason.clone());
        let mut after = Booking { adjustments: bill.adjustments(&before), ..before.clone() };
        self.put_lines(stored, bill.lines);
        self.record(&mut after, self.desk.actor.reference(), Action::Charged, total, Some(reason))?;
        self.replace(before, after);
        Ok(date)
    }

    /// Replaces a booking in a way that neither its bill nor its history needs to show.
    pub(super) fn replace(&mut self, before: Booking, mut after: Booking) {
        after.sequence += u32::from(!after.looks_in_a_calendar_like(&before));
        self.unshared.extend(stirred(&before, &after));
        let keeps_deposit = after.price.deposit == before.price.deposit
            && after.room == before.room
            && after.status == before.status
            && after.holder == before.holder;
        if !keeps_deposit && !before.has_begun(self.desk.now) {
            self.question_deposit(&before);
            self.question_deposit(&after);
        }
        let changes = self.changes();
        if changes.bookings.insert(after.id, after).is_none() {
            changes.replaced.insert(before.id, before);
        }
    }

    /// Writes the difference between the entries as they were and as they should be.
    pub(super) fn put_lines(&mut self, before: Vec<Entry>, mut after: Vec<Entry>) {
        let changes = self.changes();
        for old in before {
            let key = (old.bill, old.number);
            if let Some(place) = after.iter().position(|new| (new.bill, new.number) == key && *new == old) {
                after.swap_remove(place);
            } else if changes.entries.remove(&key).is_none() {
                changes.removed_entries.insert(key);
            }
        }
        changes.entries.extend(after.into_iter().map(|line| ((line.bill, line.number), line)));
    }

    /// Changes how the lines that the filter admits name their payer.
    pub(super) fn amend_payers(&mut self, filter: &EntryFilter, amend: impl Fn(&mut Payer)) -> Result<()> {
        let mut stored = Vec::new();
        self.ledger.entries(filter, &mut |line| stored.push(line))?;
        for line in stored {
            let mut amended = line.clone();
            amend(&mut amended.payer);
            self.put_lines(vec![line], vec![amended]);
        }
        Ok(())
    }

    /// Adds an event, and gives its number.
    pub(super) fn event(&mut self, by: Actor, subject: Subject, note: Option<String>) -> Result<EventNumber> {
        let number = self.ledger.last_event()? + 1;
        let at = self.desk.now;
        self.changes().events.push(Event { number, at, by, subject, note });
        Ok(number)
    }

    fn record(
        &mut self,
        booking: &mut Booking,
        by: Actor,
        action: Action,
        amount: Money,
        note: Option<String>,
    ) -> Result<()> {
        let subject =
            Subject::Booking { id: booking.id, action, room: booking.room.clone(), interval: booking.interval, amount };
        booking.last_event = self.event(by, subject, note)?;
        booking.updated_at = self.desk.now;
        Ok(())
    }

    fn bill_of(&mut self, booking: BookingId) -> Result<Vec<Entry>> {
        Ok(self.bills.remove(&booking).map_or_else(|| self.ledger.bills(&[booking]), Ok)?)
    }

    fn name_of(&self, holder: &Holder) -> Result<Option<String>> {
        Ok(match holder {
            Holder::Member(member) if let Some(name) = self.names.get(&member.id) => name.clone(),
            Holder::Member(member) => self.ledger.members_by_id(&[member.id])?.pop().and_then(|member| member.name),
            Holder::Guest(_) => holder.guest_name_or_email().map(str::to_owned),
        })
    }
}
