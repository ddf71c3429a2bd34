use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};

use crate::{
    Booking, BookingFilter, BookingId, ChangeSet, Charge, ChargeFilter, Email, Event, Hold, Interval, Ledger,
    LedgerError, Member, MemberFilter, Series, StatusFilter, Tally, Unit, Usage,
};

type Result<T> = std::result::Result<T, LedgerError>;

/// A ledger that lives in memory, for tests and small programs. Each query looks at every record.
#[derive(Debug, Default)]
pub struct MemoryLedger {
    members: BTreeMap<Email, Member>,
    bookings: BTreeMap<BookingId, Booking>,
    events: Vec<Event>,
    charges: BTreeMap<(BookingId, u32), Charge>,
    series: BTreeMap<BookingId, Series>,
    last_id: AtomicI64,
}

impl MemoryLedger {
    /// Stores a change set. The venue in it, if any, is the caller's to keep.
    ///
    /// # Errors
    ///
    /// If two bookings would overlap on a unit, as when a change set is applied late. Nothing is stored then.
    pub fn apply(&mut self, changes: ChangeSet) -> Result<()> {
        let written: BTreeMap<_, _> = changes.bookings().map(|booking| (booking.id, booking)).collect();
        let kept = self.bookings.values().filter(|booking| !written.contains_key(&booking.id));
        for other in kept.chain(written.values().copied()).filter(|other| other.is_confirmed()) {
            let collides = |new: &&Booking| {
                new.id != other.id
                    && new.interval.overlaps(other.interval)
                    && new.holds().any(|(unit, _)| other.units.contains(unit))
            };
            if let Some(new) = written.values().copied().find(collides) {
                return Err(LedgerError(format!("bookings {} and {} would overlap", new.id, other.id)));
            }
        }
        let bookings = changes.added.into_iter().chain(changes.replaced.into_iter().map(|(_, after)| after));
        self.bookings.extend(bookings.map(|booking| (booking.id, booking)));
        self.members.extend(changes.members.into_iter().map(|member| (member.email.clone(), member)));
        self.events.extend(changes.events);
        self.charges.extend(changes.charges.into_iter().map(|charge| ((charge.booking, charge.number), charge)));
        self.series.extend(changes.series.into_iter().map(|series| (series.id, series)));
        Ok(())
    }

    fn select(&self, filter: &BookingFilter) -> Vec<&Booking> {
        let order = |booking: &Booking| (booking.interval.start(), booking.id);
        let mut found: Vec<_> = (self.bookings.values())
            .filter(|it| it.interval.overlaps(filter.window) && filter.after.is_none_or(|after| order(it) > after))
            .filter(|it| filter.member.is_none_or(|email| it.holder.member() == Some(email)))
            .filter(|it| filter.room.is_none_or(|room| it.room == room))
            .filter(|it| filter.series.is_none_or(|series| it.series == Some(series)))
            .filter(|it| match filter.status {
                StatusFilter::Confirmed => it.is_confirmed(),
                StatusFilter::Cancelled => !it.is_confirmed(),
                StatusFilter::All => true,
            })
            .collect();
        found.sort_by_key(|booking| order(booking));
        found.truncate(filter.limit as usize);
        found
    }
}

impl Ledger for MemoryLedger {
    fn members_by_email(&self, emails: &[&Email]) -> Result<Vec<Member>> {
        Ok(emails.iter().filter_map(|email| self.members.get(email)).cloned().collect())
    }

    fn members(&self, filter: &MemberFilter) -> Result<Vec<Member>> {
        let fits = |it: &&Member| it.email.as_str() > filter.after && it.search_key().contains(filter.containing);
        Ok(self.members.values().filter(fits).take(filter.limit as usize).cloned().collect())
    }

    fn bookings_by_id(&self, ids: &[BookingId]) -> Result<Vec<Booking>> {
        Ok(ids.iter().filter_map(|id| self.bookings.get(id)).cloned().collect())
    }

    fn bookings(&self, filter: &BookingFilter) -> Result<Vec<Booking>> {
        Ok(self.select(filter).into_iter().cloned().collect())
    }

    fn holds(&self, units: &[&Unit], window: Interval) -> Result<Vec<Vec<Hold>>> {
        let bookings = self.select(&BookingFilter { window, ..BookingFilter::ALL });
        let holds_on = |unit: &&Unit| {
            let holds = bookings.iter().flat_map(|booking| booking.holds());
            holds.filter(|(held, _)| held == unit).map(|(_, hold)| hold).collect()
        };
        Ok(units.iter().map(holds_on).collect())
    }

    fn usage(&self, member: &Email, period: Interval) -> Result<Vec<Usage>> {
        let bookings = self.select(&BookingFilter { window: period, member: Some(member), ..BookingFilter::ALL });
        Ok(bookings.into_iter().filter(|it| period.contains(it.interval.start())).map(Booking::usage).collect())
    }

    fn tallies(&self, member: Option<&Email>, window: Interval, visit: &mut dyn FnMut(Tally)) -> Result<()> {
        self.select(&BookingFilter { window, member, ..BookingFilter::ALL })
            .into_iter()
            .map(Booking::tally)
            .for_each(visit);
        Ok(())
    }

    fn charges(&self, filter: &ChargeFilter) -> Result<Vec<Charge>> {
        let fits = |charge: &&Charge| match *filter {
            ChargeFilter::Of(booking) => charge.booking == booking,
            ChargeFilter::Dated(window, member) => {
                window.contains(charge.at) && member.is_none_or(|email| charge.holder.member() == Some(email))
            }
        };
        let mut found: Vec<_> = self.charges.values().filter(fits).cloned().collect();
        found.sort_by_key(|charge| charge.at);
        Ok(found)
    }

    fn history(&self, booking: BookingId) -> Result<Vec<Event>> {
        Ok(self.events.iter().filter(|event| event.booking == booking).cloned().collect())
    }

    fn series(&self, id: BookingId) -> Result<Option<Series>> {
        Ok(self.series.get(&id).cloned())
    }

    fn fresh_id(&self) -> Result<BookingId> {
        let stored = self.bookings.keys().next_back().map_or(0, |id| id.number());
        self.last_id.fetch_max(stored, Ordering::Relaxed);
        Ok(BookingId::from_number(self.last_id.fetch_add(1, Ordering::Relaxed) + 1))
    }
}
