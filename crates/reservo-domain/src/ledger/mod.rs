//! What the rules need from storage, and what they ask it to write.

mod changes;
mod filter;
mod memory;
mod receipt;
#[cfg(feature = "suite")]
mod suite;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

pub use changes::{ChangeSet, Decision};
pub use filter::{
    BookingFilter, CompanyFilter, EntryFilter, FundFilter, MemberFilter, OriginFilter, PackFilter, StatusFilter,
};
use jiff::civil::{Date, DateTime};
pub use memory::{Beneath, MemoryLedger};
pub use receipt::Receipt;
#[cfg(feature = "suite")]
pub use suite::{Storage, check_ledger};

use crate::{
    Actor, Booking, BookingId, Books, Closing, Company, Email, Entry, EntryKind, Event, EventNumber, Fund, Interval,
    LedgerError, Member, MemberId, Moment, Money, Month, Occupancy, Origin, Owner, Pack, RoomTime, Series, Unit, Usage,
    Want,
};

type Result<T> = std::result::Result<T, LedgerError>;

/// The part of an [`Entry`] that a report counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revenue<'a> {
    /// What it is a line for.
    pub kind: EntryKind,
    /// The id of its room, if it is about a booking.
    pub room: Option<&'a str>,
    /// Who owes it, unless that is a guest.
    pub payer: Option<Owner>,
    /// How much, tax included.
    pub total: Money,
}

impl<'a> From<&'a Entry> for Revenue<'a> {
    fn from(entry: &'a Entry) -> Self {
        Self { kind: entry.kind, room: entry.room.as_deref(), payer: entry.payer.owner(), total: entry.owed.total }
    }
}

/// One consistent view of a venue's records.
///
/// A [`ChangeSet`] is right only if it is stored before anything that its operation read has changed. A database does
/// that by reading and writing under one write lock.
///
/// The provided methods work from the required ones, and a ledger replaces them only to be faster. Each filter has a
/// method `admits` that says exactly what it means. With the feature `suite`, `check_ledger` tests an implementation.
pub trait Ledger {
    /// The books as they were last stored. A new ledger has none.
    fn books(&self) -> Result<Option<Books>>;

    /// The earliest closing that covers the month.
    fn closing(&self, month: Month) -> Result<Option<Closing>>;

    /// The member who has this address.
    fn member(&self, email: &Email) -> Result<Option<Member>>;

    /// Those of these members that exist, in the order given.
    fn members_by_id(&self, ids: &[MemberId]) -> Result<Vec<Member>>;

    /// The members that the filter admits, by email.
    fn members(&self, filter: &MemberFilter) -> Result<Vec<Member>>;

    /// The companies that the filter admits, by id.
    fn companies(&self, filter: CompanyFilter) -> Result<Vec<Company>>;

    /// The packs that the filter admits, by id.
    fn packs(&self, filter: PackFilter) -> Result<Vec<Pack>>;

    /// Those of these bookings that exist, in the order given.
    fn bookings_by_id(&self, ids: &[BookingId]) -> Result<Vec<Booking>>;

    /// The bookings that the filter admits, by start and then id.
    fn bookings(&self, filter: &BookingFilter) -> Result<Vec<Booking>>;

    /// The series with this id.
    fn series(&self, id: BookingId) -> Result<Option<Series>>;

    /// The origins that the filter admits, in any order.
    fn origins(&self, filter: OriginFilter) -> Result<Vec<Origin>>;

    /// The entries of these bookings, which are distinct: booking by booking in the order given, and then by number.
    fn bills(&self, bookings: &[BookingId]) -> Result<Vec<Entry>>;

    /// Visits the entries that the filter admits, in their [`order`](Entry::order).
    fn entries(&self, filter: &EntryFilter, visit: &mut dyn FnMut(Entry)) -> Result<()>;

    /// Up to so many of one booking's latest events, oldest first.
    fn history(&self, booking: BookingId, limit: u32) -> Result<Vec<Event>>;

    /// Up to so many of the events with a higher number than this, oldest first.
    fn events(&self, after: EventNumber, limit: u32) -> Result<Vec<Event>>;

    /// The receipt that this caller got for this id.
    fn receipt(&self, caller: &Actor<MemberId>, request_id: &str) -> Result<Option<Receipt>>;

    /// Every receipt, in any order.
    fn receipts(&self) -> Result<Vec<Receipt>>;

    /// The number of the last event, or 0.
    fn last_event(&self) -> Result<EventNumber>;

    /// The highest id that a member has.
    fn last_member(&self) -> Result<Option<MemberId>>;

    /// An id above that of every stored booking, and above every id that this view has given.
    fn fresh_id(&self) -> Result<BookingId>;

    /// For each unit, the claims on it that overlap the window, by start.
    ///
    /// A ledger may stop once it has `limit` claims in all, so an answer with that many may lack any others.
    fn occupancy(&self, units: &[&Unit], window: Interval, _limit: u32) -> Result<Vec<Vec<Occupancy>>> {
        let bookings =
            self.bookings(&BookingFilter { window, status: StatusFilter::Confirmed, ..BookingFilter::ALL })?;
        let claims_on = |unit: &&Unit| {
            let claims = bookings.iter().flat_map(Booking::occupancy);
            claims.filter(|(claimed, _)| claimed == unit).map(|(_, claim)| claim).collect()
        };
        Ok(units.iter().map(claims_on).collect())
    }

    /// The members of whose plans any has this [`company_key`](crate::Plan::company_key), by email.
    fn people(&self, company_key: &str) -> Result<Vec<Member>> {
        let mut members = self.members(&MemberFilter::ALL)?;
        members.retain(|member| has_been_with(member, company_key));
        Ok(members)
    }

    /// What each of the member's bookings that start on these local dates uses, in any order. Only those that
    /// [`count`](Booking::counts) are given.
    fn usage(&self, member: MemberId, days: RangeInclusive<Date>) -> Result<Vec<Usage>> {
        let filter = BookingFilter { window: Interval::anywhere_on(&days), member: Some(member), ..BookingFilter::ALL };
        Ok(usage_of(&self.bookings(&filter)?, member, &days).collect())
    }

    /// For each fund that the filter admits and a booking [`draws`](Booking::draws) on, the sum of the
    /// [`amount`](crate::Draw::amount)s.
    fn drawn(&self, filter: &FundFilter) -> Result<BTreeMap<Fund, i64>> {
        let mut sums = BTreeMap::new();
        add_draws(&mut sums, &self.bookings(&BookingFilter::ALL)?, filter, 1);
        Ok(sums)
    }

    /// The [`want`](Booking::want) of each booking that has this among its [`owners`](Booking::owners) and starts on
    /// one of these local dates, in any order.
    fn wants(&self, owner: Owner, days: RangeInclusive<Date>) -> Result<Vec<Want>> {
        let filter = BookingFilter { window: Interval::anywhere_on(&days), ..BookingFilter::ALL };
        Ok(wants_of(&self.bookings(&filter)?, owner, &days).collect())
    }

    /// The sum of the [`unit_days`](Booking::unit_days) of the member's bookings that hold their room and are not over.
    fn upcoming(&self, member: MemberId, now: Moment) -> Result<u64> {
        let filter = BookingFilter { window: Interval::since(now), member: Some(member), ..BookingFilter::ALL };
        Ok(upcoming_of(&self.bookings(&filter)?, member, now))
    }

    /// Visits the [`room_time`](Booking::room_time) of each booking that overlaps the window, in any order.
    fn room_times(&self, window: Interval, visit: &mut dyn FnMut(RoomTime)) -> Result<()> {
        room_times_of(self, window, visit)
    }

    /// Visits each entry that is dated in the period, in any order. Totals of zero are left out.
    fn revenue(&self, period: Range<DateTime>, visit: &mut dyn FnMut(Revenue)) -> Result<()> {
        revenue_of(self, period, visit)
    }
}

fn has_been_with(member: &Member, company_key: &str) -> bool {
    !member.is_erased() && member.plans.iter().any(|plan| plan.company_key().as_deref() == Some(company_key))
}

fn usage_of<'b>(
    bookings: impl IntoIterator<Item = &'b Booking>,
    member: MemberId,
    days: &RangeInclusive<Date>,
) -> impl Iterator<Item = Usage> {
    let own =
        bookings.into_iter().filter(move |booking| booking.holder.member_id() == Some(member) && booking.counts());
    own.map(Booking::usage).filter(|usage| days.contains(&usage.day))
}

fn add_draws<'b>(
    sums: &mut BTreeMap<Fund, i64>,
    bookings: impl IntoIterator<Item = &'b Booking>,
    filter: &FundFilter,
    sign: i64,
) {
    for (fund, draw) in bookings.into_iter().flat_map(Booking::draws).filter(|(fund, _)| filter.admits(fund)) {
        *sums.entry(fund).or_default() += sign * i64::from(draw.amount());
    }
    sums.retain(|_, sum| *sum != 0);
}

fn wants_of<'b>(
    bookings: impl IntoIterator<Item = &'b Booking>,
    owner: Owner,
    days: &RangeInclusive<Date>,
) -> impl Iterator<Item = Want> {
    let own = bookings.into_iter().filter(move |booking| booking.owners().any(|it| it == owner));
    own.filter_map(Booking::want).filter(|want| days.contains(&want.day))
}

fn upcoming_of<'b>(bookings: impl IntoIterator<Item = &'b Booking>, member: MemberId, now: Moment) -> u64 {
    let own = bookings.into_iter().filter(|booking| booking.holder.member_id() == Some(member) && booking.is_live(now));
    own.map(|booking| u64::from(booking.unit_days())).sum()
}

fn room_times_of(ledger: &(impl Ledger + ?Sized), window: Interval, visit: &mut dyn FnMut(RoomTime)) -> Result<()> {
    let bookings = ledger.bookings(&BookingFilter { window, ..BookingFilter::ALL })?;
    bookings.iter().filter_map(Booking::room_time).for_each(visit);
    Ok(())
}

fn revenue_of(ledger: &(impl Ledger + ?Sized), period: Range<DateTime>, visit: &mut dyn FnMut(Revenue)) -> Result<()> {
    ledger.entries(&EntryFilter { period, owner: None }, &mut |entry| {
        if entry.owed.total != Money::ZERO {
            visit((&entry).into());
        }
    })
}
