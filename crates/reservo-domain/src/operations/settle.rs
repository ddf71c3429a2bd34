//! What happens with nobody asking: months end, receipts expire, and a zone gets new rules.

use super::Desk;
use super::journal::{Journal, Record};
use crate::planning::Timetable;
use crate::{
    Action, Booking, Books, ChangeSet, Closing, Decision, Error, Interval, LedgerError, LocalTime, Moment, Receipt,
    Result, StatusFilter, ZoneRules,
};

impl Desk<'_> {
    /// Whether the ledger is up to date, so that [`settle`](Self::settle) would store nothing.
    ///
    /// Before a month that is over is billed, this should be true. A write that began before midnight may otherwise
    /// still be under way, and storing the settlement waits for it.
    pub fn is_settled(&self) -> bool {
        self.settled.is_none()
    }

    /// Whatever has fallen due: it closes the months that are over and bills their fees, forgets old receipts, and keeps bookings at their
    /// wall-clock times when the zone's rules have changed.
    ///
    /// No program has to call this. Every answer of a desk counts it as done, and every change set includes it.
    pub fn settle(&self) -> Decision<()> {
        Decision {
            answer: (),
            changes: self.settled.as_ref().map(|settled| settled.changes.clone()).unwrap_or_default(),
        }
    }

    /// `None` if nothing is due.
    pub(super) fn what_is_due(&self, recorded: Option<Books>) -> Result<Option<ChangeSet>> {
        let rules = self.venue.zone_rules();
        let is_current = |books: &Books| books.open_month == self.open_month && books.zone_rules.digest == rules.digest;
        if recorded.as_ref().is_some_and(is_current) {
            return Ok(None);
        }
        let mut journal = Journal::new(self);
        let mut zone_rules = rules.clone();
        if let Some(recorded) = recorded {
            self.settle_fees(recorded.open_month, &mut journal)?;
            if recorded.open_month < self.open_month {
                journal.changes().closings.push(Closing::new(self.open_month, self.venue));
                journal.changes().forget_receipts_before = Some(self.now.minus(Receipt::VALID_MINUTES));
            }
            if recorded.zone_rules.digest == rules.digest {
                zone_rules = recorded.zone_rules;
            } else {
                self.check_rules_are_newer(&recorded.zone_rules)?;
                self.keep_wall_clock_times(&mut journal)?;
            }
        }
        journal.changes().books = Some(Books { zone_rules, ..self.books() });
        Ok(Some(journal.close(())?.changes))
    }

    /// Two builds that disagree on the clocks would move the bookings back and forth.
    fn check_rules_are_newer(&self, recorded: &ZoneRules) -> Result<()> {
        let own = &self.venue.zone_rules().release;
        if recorded.release > *own {
            let zone = self.venue.zone().name();
            let newer = &recorded.release;
            return Err(LedgerError(format!(
                "The bookings follow newer rules for {zone} ({newer}) than this Reservo has ({own}). Upgrade it"
            ))
            .into());
        }
        Ok(())
    }

    fn keep_wall_clock_times(&self, journal: &mut Journal) -> Result<()> {
        let zone = self.venue.zone();
        let is_off = |time: LocalTime| time.moment > self.now && zone.local(time.moment) != time;
        let corrected = |time: LocalTime| if is_off(time) { zone.at_or_after(time.wall()) } else { time.moment };
        let mut shifted = Vec::new();
        for booking in self.stream(Interval::since(self.now), StatusFilter::All, None) {
            let booking = booking?;
            if is_off(booking.local_start()) || is_off(booking.local_end()) {
                let start = corrected(booking.local_start());
                let end = Some(corrected(booking.local_end())).filter(|end| *end > start);
                let interval = Interval::new(start, end.unwrap_or(start.plus(booking.interval.minutes())));
                shifted.push((interval.unwrap_or(booking.interval), booking));
            }
        }

        let rooms = shifted.iter().filter_map(|(_, booking)| self.venue.room_by_id(&booking.room));
        let first_start = shifted.iter().map(|(interval, _)| interval.start()).min().unwrap_or(Moment::MAX);
        let mut timetable = Timetable::read(&self.scene(), rooms, Interval::since(first_start))?;
        shifted.iter().for_each(|(_, booking)| timetable.vacate(booking));
        for (mut interval, before) in shifted {
            if let Some(room) = self.venue.room_by_id(&before.room).filter(|_| before.status.occupies()) {
                interval = first_free(&timetable, &before, interval)?;
                timetable.occupy(room, &before.units, Some(before.id), before.kind, interval);
            }
            let mut after = Booking { interval, offsets: Booking::offsets_of(interval, zone), ..before.clone() };
            let paid = &mut after.agreement.paid.minutes;
            *paid = paid.saturating_add(interval.minutes()).saturating_sub(before.interval.minutes());
            let note = "the time zone's rules";
            let record = Record {
                by: self.actor.reference(),
                action: Action::Changed,
                note: Some(note.into()),
                on_the_bill: "Moved",
            };
            journal.update(before, after, record)?;
        }
        Ok(())
    }
}

/// Two bookings can want one time only in an hour that the clocks no longer repeat, or now skip. The later one waits.
fn first_free(timetable: &Timetable, booking: &Booking, mut interval: Interval) -> Result<Interval> {
    let end_of_obstacles = |interval| {
        booking.units.iter().flat_map(|unit| timetable.claims(unit, interval)).map(|claim| claim.interval.end()).max()
    };
    while let Some(start) = end_of_obstacles(interval) {
        let later = Interval::new(start, start.plus(interval.minutes()));
        interval =
            later.ok_or_else(|| Error::Ledger(LedgerError(format!("booking {} has no time left", booking.id))))?;
    }
    Ok(interval)
}
