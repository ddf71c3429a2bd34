use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::civil::{Date, DateTime};

use super::{
    BookingFilter, ChangeSet, CompanyFilter, EntryFilter, FundFilter, Ledger, MemberFilter, OriginFilter, PackFilter,
    Receipt, Result, Revenue,
};
use crate::{
    Actor, BillId, Booking, BookingId, Books, Closing, Company, Email, Entry, Event, EventNumber, Fund, Holder,
    Interval, LedgerError, Member, MemberId, Moment, Month, Occupancy, Origin, Owner, Pack, RoomTime, Series, Unit,
    Usage, Want,
};

/// A ledger that lives in memory, for tests and small programs. Each query looks at every record.
///
/// It can also lie [`over`](Self::over) another ledger, and then shows that one as it will be once some changes are
/// stored. That is how an operation sees what it has done so far.
#[derive(Debug)]
pub struct MemoryLedger<B = ()> {
    beneath: B,
    pub(crate) changes: ChangeSet,
    last_id: AtomicI64,
}

/// What a [`MemoryLedger`] lies on: another ledger, or `()` for nothing.
pub trait Beneath {
    /// The ledger, if there is one.
    fn ledger(&self) -> Option<&dyn Ledger>;
}

impl Beneath for () {
    fn ledger(&self) -> Option<&dyn Ledger> {
        None
    }
}

impl Beneath for &dyn Ledger {
    fn ledger(&self) -> Option<&dyn Ledger> {
        Some(*self)
    }
}

impl Default for MemoryLedger {
    fn default() -> Self {
        Self { beneath: (), changes: ChangeSet::default(), last_id: AtomicI64::default() }
    }
}

impl<'a> MemoryLedger<&'a dyn Ledger> {
    /// Shows a ledger as it will be once these changes are stored.
    pub fn over(ledger: &'a dyn Ledger, changes: ChangeSet) -> Self {
        Self { beneath: ledger, changes, last_id: AtomicI64::default() }
    }
}

impl MemoryLedger {
    /// Stores a change set. The venue in it, if any, is the caller's to keep.
    ///
    /// # Errors
    ///
    /// If another change set was stored since this one was decided, or two bookings would overlap on a unit. Nothing
    /// is stored then.
    pub fn apply(&mut self, changes: ChangeSet) -> Result<()> {
        if changes.events.first().is_some_and(|first| Ok(first.number - 1) != self.last_event()) {
            return Err(LedgerError("other changes were stored since these were decided".into()));
        }
        self.check_overlaps(&changes)?;
        let held = &mut self.changes;
        held.receipts.retain(|receipt| changes.keeps(receipt));
        // An erased member's address must not stay in memory either.
        if !changes.notes.is_empty() || changes.members.values().any(Member::is_erased) {
            held.events.iter_mut().for_each(|event| changes.amend(event));
        }
        held.books = changes.books.or(held.books.take());
        held.closings.retain(|old| changes.closings.iter().all(|new| new.before != old.before));
        held.closings.extend(changes.closings);
        held.members.extend(changes.members);
        held.companies.extend(changes.companies);
        held.packs.extend(changes.packs);
        held.bookings.extend(changes.bookings);
        held.series.extend(changes.series);
        held.origins.extend(changes.origins);
        changes.removed_entries.iter().for_each(|key| _ = held.entries.remove(key));
        held.entries.extend(changes.entries);
        held.events.extend(changes.events);
        held.receipts.extend(changes.receipts);
        Ok(())
    }

    fn check_overlaps(&self, changes: &ChangeSet) -> Result<()> {
        let kept = self.changes.bookings.values().filter(|booking| !changes.bookings.contains_key(&booking.id));
        for other in kept.chain(changes.bookings.values()).filter(|other| other.status.occupies()) {
            let collides = |new: &&Booking| {
                new.id != other.id
                    && new.interval.overlaps(other.interval)
                    && new.occupancy().any(|(unit, _)| other.units.contains(unit))
            };
            if let Some(new) = changes.bookings.values().find(collides) {
                return Err(LedgerError(format!("bookings {} and {} would overlap", new.id, other.id)));
            }
        }
        Ok(())
    }
}

impl<B: Beneath> MemoryLedger<B> {
    /// The answer of the ledger beneath, or the empty one.
    fn below<T: Default>(&self, ask: impl FnOnce(&dyn Ledger) -> Result<T>) -> Result<T> {
        self.beneath.ledger().map_or(Ok(T::default()), ask)
    }

    fn has_booking(&self, id: BookingId) -> bool {
        self.changes.bookings.contains_key(&id)
    }

    fn hides(&self, entry: &Entry) -> bool {
        self.changes.removed_entries.contains(&(entry.bill, entry.number))
    }

    /// A member's records show the address that they have now.
    fn readdressed(&self, mut bookings: Vec<Booking>) -> Vec<Booking> {
        for booking in &mut bookings {
            if let Some(member) = booking.holder.member_id().and_then(|id| self.changes.members.get(&id)) {
                booking.holder = Holder::Member(member.reference());
            }
        }
        bookings
    }

    fn amended_events(&self, mut events: Vec<Event>) -> Vec<Event> {
        events.iter_mut().for_each(|event| self.changes.amend(event));
        events
    }

    /// The ledger beneath, if the changes touch no booking or entry. It then answers about them by itself.
    fn undisturbed(&self) -> Option<&dyn Ledger> {
        let ChangeSet { bookings, entries, removed_entries, .. } = &self.changes;
        self.beneath.ledger().filter(|_| bookings.is_empty() && entries.is_empty() && removed_entries.is_empty())
    }
}

/// For each id, the record held in memory, or else the one from beneath.
fn by_ids<K: Ord + Copy, V: Clone>(
    ids: &[K],
    held: &BTreeMap<K, V>,
    id_of: fn(&V) -> K,
    below: impl FnOnce(&[K]) -> Result<Vec<V>>,
) -> Result<Vec<V>> {
    let others: Vec<K> = ids.iter().copied().filter(|id| !held.contains_key(id)).collect();
    let mut stored = below(&others)?.into_iter().peekable();
    Ok(ids.iter().filter_map(|id| held.get(id).cloned().or_else(|| stored.next_if(|it| id_of(it) == *id))).collect())
}

/// A limit that leaves enough once so many records have been hidden.
fn raised(limit: u32, hidden: usize) -> u32 {
    limit.saturating_add(hidden.try_into().unwrap_or(u32::MAX))
}

impl<B: Beneath> Ledger for MemoryLedger<B> {
    fn books(&self) -> Result<Option<Books>> {
        self.changes.books.clone().map_or_else(|| self.below(|it| it.books()), |books| Ok(Some(books)))
    }

    fn closing(&self, month: Month) -> Result<Option<Closing>> {
        let held = self.changes.closings.iter().filter(|closing| closing.before > month).cloned();
        Ok(held.chain(self.below(|it| it.closing(month))?).min_by_key(|closing| closing.before))
    }

    fn member(&self, email: &Email) -> Result<Option<Member>> {
        match self.changes.members.values().find(|member| member.email == *email) {
            Some(member) => Ok(Some(member.clone())),
            None => {
                Ok(self.below(|it| it.member(email))?.filter(|member| !self.changes.members.contains_key(&member.id)))
            }
        }
    }

    fn members_by_id(&self, ids: &[MemberId]) -> Result<Vec<Member>> {
        by_ids(ids, &self.changes.members, |member| member.id, |ids| self.below(|it| it.members_by_id(ids)))
    }

    fn members(&self, filter: &MemberFilter) -> Result<Vec<Member>> {
        let held = &self.changes.members;
        let mut found =
            self.below(|it| it.members(&MemberFilter { limit: raised(filter.limit, held.len()), ..*filter }))?;
        found.retain(|member| !held.contains_key(&member.id));
        found.extend(held.values().filter(|member| filter.admits(member)).cloned());
        found.sort_by(|a, b| a.email.cmp(&b.email));
        found.truncate(filter.limit as usize);
        Ok(found)
    }

    fn people(&self, company_key: &str) -> Result<Vec<Member>> {
        let held = &self.changes.members;
        let mut found = self.below(|it| it.people(company_key))?;
        found.retain(|member| !held.contains_key(&member.id));
        found.extend(held.values().filter(|member| super::has_been_with(member, company_key)).cloned());
        found.sort_by(|a, b| a.email.cmp(&b.email));
        Ok(found)
    }

    fn companies(&self, filter: CompanyFilter) -> Result<Vec<Company>> {
        let held = &self.changes.companies;
        let mut found = self.below(|it| it.companies(filter))?;
        found.retain(|company| !held.contains_key(&company.id));
        found.extend(held.values().filter(|company| filter.admits(company)).cloned());
        found.sort_by_key(|company| company.id);
        Ok(found)
    }

    fn packs(&self, filter: PackFilter) -> Result<Vec<Pack>> {
        let held = &self.changes.packs;
        let mut found = self.below(|it| it.packs(filter))?;
        found.retain(|pack| !held.contains_key(&pack.id));
        found.extend(held.values().filter(|pack| filter.admits(pack)).cloned());
        found.sort_by_key(|pack| pack.id);
        Ok(found)
    }

    fn bookings_by_id(&self, ids: &[BookingId]) -> Result<Vec<Booking>> {
        let below = |ids: &[BookingId]| self.below(|it| it.bookings_by_id(ids));
        Ok(self.readdressed(by_ids(ids, &self.changes.bookings, |booking| booking.id, below)?))
    }

    fn bookings(&self, filter: &BookingFilter) -> Result<Vec<Booking>> {
        let limit = raised(filter.limit, self.changes.replaced.len());
        let mut found = self.below(|it| it.bookings(&BookingFilter { limit, ..*filter }))?;
        found.retain(|booking| !self.has_booking(booking.id));
        found.extend(self.changes.bookings.values().filter(|booking| filter.admits(booking)).cloned());
        found.sort_by_key(|booking| (booking.interval.start(), booking.id));
        found.truncate(filter.limit as usize);
        Ok(self.readdressed(found))
    }

    fn series(&self, id: BookingId) -> Result<Option<Series>> {
        self.changes.series.get(&id).map_or_else(|| self.below(|it| it.series(id)), |series| Ok(Some(series.clone())))
    }

    fn origins(&self, filter: OriginFilter) -> Result<Vec<Origin>> {
        let mut found = self.below(|it| it.origins(filter))?;
        found.retain(|origin| !self.changes.origins.contains_key(&origin.booking));
        found.extend(self.changes.origins.values().flatten().filter(|origin| filter.admits(origin)).cloned());
        Ok(found)
    }

    fn bills(&self, bookings: &[BookingId]) -> Result<Vec<Entry>> {
        let mut stored = self.below(|it| it.bills(bookings))?.into_iter().peekable();
        let mut lines = Vec::new();
        for bill in bookings.iter().copied().map(BillId::Booking) {
            let first = lines.len();
            lines.extend(std::iter::from_fn(|| stored.next_if(|it| it.bill == bill)).filter(|it| !self.hides(it)));
            lines.extend(self.changes.entries.range((bill, 0)..=(bill, u32::MAX)).map(|(_, line)| line.clone()));
            lines[first..].sort_by_key(|line| line.number);
        }
        Ok(lines)
    }

    fn entries(&self, filter: &EntryFilter, visit: &mut dyn FnMut(Entry)) -> Result<()> {
        let mut held: Vec<_> = self.changes.entries.values().filter(|entry| filter.admits(entry)).collect();
        held.sort_by_key(|entry| entry.order());
        let mut held = held.into_iter().peekable();
        let mut merge = |stored: Entry| {
            std::iter::from_fn(|| held.next_if(|it| it.order() < stored.order())).for_each(|it| visit(it.clone()));
            if !self.hides(&stored) {
                visit(stored);
            }
        };
        self.below(|it| it.entries(filter, &mut merge))?;
        held.for_each(|entry| visit(entry.clone()));
        Ok(())
    }

    fn history(&self, booking: BookingId, limit: u32) -> Result<Vec<Event>> {
        let mut events = self.below(|it| it.history(booking, limit))?;
        events.extend(self.changes.events.iter().filter(|event| event.booking() == Some(booking)).cloned());
        events.drain(..events.len().saturating_sub(limit as usize));
        Ok(self.amended_events(events))
    }

    fn events(&self, after: EventNumber, limit: u32) -> Result<Vec<Event>> {
        let stored = self.below(|it| it.events(after, limit))?;
        let held = self.changes.events.iter().filter(|event| event.number > after).cloned();
        Ok(self.amended_events(stored.into_iter().chain(held).take(limit as usize).collect()))
    }

    fn receipt(&self, caller: &Actor<MemberId>, request_id: &str) -> Result<Option<Receipt>> {
        match self.changes.receipts.iter().rfind(|it| it.caller == *caller && it.request_id == request_id) {
            Some(receipt) => Ok(Some(receipt.clone())),
            None => Ok(self.below(|it| it.receipt(caller, request_id))?.filter(|receipt| self.changes.keeps(receipt))),
        }
    }

    fn receipts(&self) -> Result<Vec<Receipt>> {
        let mut found = self.below(|it| it.receipts())?;
        found.retain(|receipt| self.changes.keeps(receipt));
        found.extend(self.changes.receipts.iter().cloned());
        Ok(found)
    }

    fn last_event(&self) -> Result<EventNumber> {
        self.changes.events.last().map_or_else(|| self.below(|it| it.last_event()), |event| Ok(event.number))
    }

    fn last_member(&self) -> Result<Option<MemberId>> {
        Ok(self.below(|it| it.last_member())?.max(self.changes.members.keys().next_back().copied()))
    }

    fn fresh_id(&self) -> Result<BookingId> {
        if let Some(ledger) = self.beneath.ledger() {
            return ledger.fresh_id();
        }
        let stored = self.changes.bookings.keys().next_back().map_or(0, |id| id.number());
        self.last_id.fetch_max(stored, Ordering::Relaxed);
        Ok(BookingId::from_number(self.last_id.fetch_add(1, Ordering::Relaxed) + 1))
    }

    fn occupancy(&self, units: &[&Unit], window: Interval, limit: u32) -> Result<Vec<Vec<Occupancy>>> {
        let hidden = self.changes.replaced.values().map(|booking| booking.units.len()).sum();
        let mut found = self.below(|it| it.occupancy(units, window, raised(limit, hidden)))?;
        found.resize(units.len(), Vec::new());
        let held: Vec<_> = self.changes.bookings.values().filter(|it| it.interval.overlaps(window)).collect();
        for (unit, claims) in units.iter().zip(&mut found) {
            claims.retain(|claim| !self.has_booking(claim.booking));
            let own = held.iter().flat_map(|booking| booking.occupancy()).filter(|(claimed, _)| claimed == unit);
            claims.extend(own.map(|(_, claim)| claim));
            claims.sort_by_key(|claim| claim.interval);
        }
        Ok(found)
    }

    fn usage(&self, member: MemberId, days: RangeInclusive<Date>) -> Result<Vec<Usage>> {
        let mut found = self.below(|it| it.usage(member, days.clone()))?;
        found.retain(|usage| !self.has_booking(usage.booking));
        found.extend(super::usage_of(self.changes.bookings.values(), member, &days));
        Ok(found)
    }

    fn drawn(&self, filter: &FundFilter) -> Result<BTreeMap<Fund, i64>> {
        let mut sums = self.below(|it| it.drawn(filter))?;
        super::add_draws(&mut sums, self.changes.replaced.values(), filter, -1);
        super::add_draws(&mut sums, self.changes.bookings.values(), filter, 1);
        Ok(sums)
    }

    fn wants(&self, owner: Owner, days: RangeInclusive<Date>) -> Result<Vec<Want>> {
        let mut found = self.below(|it| it.wants(owner, days.clone()))?;
        found.retain(|want| !self.has_booking(want.booking));
        found.extend(super::wants_of(self.changes.bookings.values(), owner, &days));
        Ok(found)
    }

    fn upcoming(&self, member: MemberId, now: Moment) -> Result<u64> {
        let stored = self.below(|it| it.upcoming(member, now))?;
        let hidden = super::upcoming_of(self.changes.replaced.values(), member, now);
        Ok(stored.saturating_sub(hidden) + super::upcoming_of(self.changes.bookings.values(), member, now))
    }

    fn room_times(&self, window: Interval, visit: &mut dyn FnMut(RoomTime)) -> Result<()> {
        match self.undisturbed() {
            Some(ledger) => ledger.room_times(window, visit),
            None => super::room_times_of(self, window, visit),
        }
    }

    fn revenue(&self, period: Range<DateTime>, visit: &mut dyn FnMut(Revenue)) -> Result<()> {
        match self.undisturbed() {
            Some(ledger) => ledger.revenue(period, visit),
            None => super::revenue_of(self, period, visit),
        }
    }
}
