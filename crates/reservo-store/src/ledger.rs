//! The ledger's queries. Each reads an index range that follows the question, and not the history.

mod funds;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use reservo_domain::jiff::SignedDuration;
use reservo_domain::jiff::civil::{Date, DateTime};
use reservo_domain::{
    Actor, Booking, BookingFilter, BookingId, Books, Closing, Company, CompanyFilter, Email, Entry, EntryFilter, Event,
    EventNumber, Fund, FundFilter, Interval, Ledger, LedgerError, MAX_BOOKING_MINUTES, Member, MemberFilter, MemberId,
    Moment, Month, Occupancy, Origin, OriginFilter, Owner, Pack, PackFilter, Receipt, Revenue, RoomTime, Series, Unit,
    Usage, Want,
};

use crate::Transaction;
use crate::error::Result;
use crate::rows::{billing, bookings, events, members, origins};
use crate::selection::{COUNTS, Shelf, select};
use crate::sql::{Columns, Lookup, Value, Visit, values};
use crate::tables::{CLOSINGS, ENTRIES, ORIGINS, RECEIPTS, SERIES};

static MEMBER_BY_EMAIL: LazyLock<String> = LazyLock::new(|| {
    format!("SELECT {} FROM members JOIN plans ON member = id WHERE email = $1 ORDER BY since", members::COLUMNS)
});
static MEMBERS: LazyLock<Lookup> =
    LazyLock::new(|| by_key(members::COLUMNS, "members JOIN plans ON member = id", ("id", "bigint"), "since"));
static BOOKINGS: LazyLock<Lookup> = LazyLock::new(|| by_key(&bookings::COLUMNS, "bookings", ("id", "bigint"), "id"));
static EVENTS: LazyLock<Lookup> = LazyLock::new(|| by_key(&events::COLUMNS, "events", ("number", "bigint"), "number"));
static ORIGINS_BY_BOOKING: LazyLock<Lookup> =
    LazyLock::new(|| by_key(ORIGINS.columns, "origins", ("booking", "bigint"), "booking"));
static ORIGINS_BY_START: LazyLock<Lookup> =
    LazyLock::new(|| by_key(ORIGINS.columns, "origins", ("starts", "bigint"), "booking"));
static ORIGINS_BY_ID: LazyLock<Lookup> =
    LazyLock::new(|| by_key(ORIGINS.columns, "origins", ("source_id", "text"), "booking"));
/// A unit's rows never overlap, so the scan starts at the last one that starts before the window.
static OCCUPANCY: LazyLock<Lookup> = LazyLock::new(|| {
    let query = |[room, unit, from, until]: [&str; 4]| {
        format!(
            "SELECT {} FROM holds WHERE room = {room} AND unit = {unit} AND ends > {from} AND starts < {until} \
             AND starts >= coalesce((SELECT max(starts) FROM holds WHERE room = {room} AND unit = {unit} \
             AND starts <= {from}), {from})",
            bookings::OCCUPANCY_COLUMNS
        )
    };
    Lookup {
        one: query(["$1", "$2", "$3", "$4"]),
        many: format!(
            "SELECT found.*, place FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[]) WITH ORDINALITY \
             AS given (its_room, its_unit, its_from, its_until, place), LATERAL ({} OFFSET 0) AS found \
             LIMIT $5",
            query(["its_room", "its_unit", "its_from", "its_until"])
        ),
    }
});
static USAGE: LazyLock<String> = LazyLock::new(|| {
    let columns = bookings::USAGE_COLUMNS;
    format!("SELECT {columns} FROM bookings WHERE member = $1 AND starts >= $2 AND starts < $3 AND {COUNTS}")
});
static UPCOMING: LazyLock<String> = LazyLock::new(|| {
    format!(
        "SELECT CAST(sum(unit_days) AS BIGINT) FROM bookings WHERE member = $1 AND starts >= $2 AND ends + 0 > $3 \
         AND released_at IS NULL AND {COUNTS}"
    )
});
static BILLS: LazyLock<Lookup> = LazyLock::new(|| by_key(ENTRIES.columns, "entries", ("bill", "bigint"), "number"));
const EVENT_CHAIN: &str = "WITH RECURSIVE chain (link, depth) AS ( \
    SELECT last_event, CAST(1 AS BIGINT) FROM bookings WHERE id = $1 UNION ALL \
    SELECT (SELECT previous FROM events WHERE number = link), depth + 1 FROM chain WHERE link IS NOT NULL AND depth < $2) \
    SELECT link FROM chain WHERE link IS NOT NULL AND depth <= $2 ORDER BY link";
const HIGHEST: &str =
    "SELECT (SELECT max(id) FROM bookings), (SELECT max(number) FROM events), (SELECT max(id) FROM members)";

/// Ids rise by a random step up to this, so that one cannot be guessed from another.
const MAX_ID_STEP: i64 = 4096;

/// A booking of whole days may be so much longer than they count for.
const LONGEST_CLOCK_CHANGE_MINUTES: u32 = 24 * 60;

type Answer<T> = std::result::Result<T, LedgerError>;

/// `OFFSET 0` keeps PostgreSQL from joining whole tables: it must look each key up.
fn by_key(columns: &str, tables: &str, (key, its_type): (&str, &str), order: &str) -> Lookup {
    Lookup {
        one: format!("SELECT {columns} FROM {tables} WHERE {key} = $1 ORDER BY {order}"),
        many: format!(
            "SELECT found.*, place FROM unnest($1::{its_type}[]) WITH ORDINALITY AS given (its_key, place), \
             LATERAL (SELECT {columns} FROM {tables} WHERE {key} = its_key OFFSET 0) AS found \
             ORDER BY place, {order} LIMIT $2"
        ),
    }
}

/// The highest numbers that are in use.
#[derive(Clone, Copy)]
pub(crate) struct Highest {
    pub booking: i64,
    pub event: EventNumber,
    pub member: Option<MemberId>,
}

impl Transaction<'_> {
    fn all<T>(&self, sql: &str, parameters: &[Value], read: impl Fn(Columns) -> Result<T>) -> Answer<Vec<T>> {
        Ok(self
            .reading(|connection| connection.all(sql, parameters, read))
            .inspect(|all| self.count_read(all.len()))?)
    }

    fn each<const N: usize>(&self, lookup: &Lookup, keys: &[[Value; N]], limit: u32, visit: Visit) -> Answer<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let keys: Vec<&[Value]> = keys.iter().map(|key| key.as_slice()).collect();
        self.count_read(keys.len());
        let mut counted = |place, row: Columns| {
            self.count_read(1);
            visit(place, row)
        };
        Ok(self.reading(|connection| connection.look_up(lookup, &keys, limit, &mut counted))?)
    }

    fn counted(&self, mut visit: impl FnMut(Columns) -> Result<()>) -> impl FnMut(Columns) -> Result<()> {
        move |row| {
            self.count_read(1);
            visit(row)
        }
    }

    fn by_keys<'k, K: Copy + Into<Value<'k>>, T>(
        &self,
        lookup: &Lookup,
        keys: &[K],
        read: fn(Columns) -> Result<T>,
    ) -> Answer<Vec<T>> {
        let keys: Vec<_> = keys.iter().map(|key| [(*key).into()]).collect();
        let mut found = Vec::new();
        self.each(lookup, &keys, u32::MAX, &mut |_, row| read(row).map(|item| found.push(item)))?;
        Ok(found)
    }

    fn gather_members(&self, sql: &str, parameters: &[Value]) -> Answer<Vec<Member>> {
        let mut found = Vec::new();
        self.reading(|connection| {
            connection.query(sql, parameters, self.counted(|row| members::gather(&mut found, row)))
        })?;
        Ok(found)
    }

    fn highest(&self) -> Answer<Highest> {
        if let Some(highest) = self.highest.get() {
            return Ok(highest);
        }
        let read = |mut row: Columns| {
            Ok(Highest {
                // Starting in the lower half leaves room for some 250 million bookings.
                booking: row.next::<Option<_>>()?.unwrap_or_else(|| fastrand::i64(0..1 << 39)),
                event: row.next::<Option<_>>()?.unwrap_or(0),
                member: row.next()?,
            })
        };
        let highest = self.reading(|connection| connection.one(HIGHEST, &[], read))?;
        self.highest.set(Some(highest));
        Ok(highest)
    }

    /// Visits these columns of the entries that the filter admits. `rest` follows the conditions.
    fn dated(
        &self,
        columns: &str,
        filter: &EntryFilter,
        rest: &str,
        visit: impl FnMut(Columns) -> Result<()>,
    ) -> Answer<()> {
        let Range { start, end } = filter.period;
        let seconds = |wall: DateTime| wall.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs();
        let first = Month::of(start.date());
        let last = Month::of(end.saturating_sub(SignedDuration::from_secs(1)).date());
        let mut parameters = Vec::from(values![seconds(start), seconds(end), first]);
        let (range, more) = match filter.owner {
            Some(Owner::Member(id)) if first == last => ("month = $3 AND member = $4", Vec::from(values![id])),
            Some(Owner::Member(id)) => ("month >= $3 AND month <= $4 AND member = $5", values![last, id].into()),
            Some(Owner::Company(id)) => ("month >= $3 AND month <= $4 AND paid_by = $5", values![last, id].into()),
            None => ("month >= $3 AND month <= $4", values![last].into()),
        };
        parameters.extend(more);
        let sql = format!(
            "SELECT {columns} FROM entries WHERE at + utc_offset >= $1 AND at + utc_offset < $2 AND {range} {rest}"
        );
        Ok(self.reading(|connection| connection.query(&sql, &parameters, self.counted(visit)))?)
    }
}

impl Ledger for Transaction<'_> {
    fn books(&self) -> Answer<Option<Books>> {
        Ok(self.books.borrow().clone())
    }

    fn closing(&self, month: Month) -> Answer<Option<Closing>> {
        let sql =
            format!("SELECT {} FROM closings WHERE before_month > $1 ORDER BY before_month LIMIT 1", CLOSINGS.columns);
        Ok(self.all(&sql, &values![month], billing::closing)?.pop())
    }

    fn member(&self, email: &Email) -> Answer<Option<Member>> {
        if let Some(member) = self.last_caller.borrow().as_ref().filter(|member| member.email == *email) {
            return Ok(Some(member.clone()));
        }
        Ok(self.gather_members(&MEMBER_BY_EMAIL, &values![email])?.pop())
    }

    fn members_by_id(&self, ids: &[MemberId]) -> Answer<Vec<Member>> {
        if let Some(member) = self.last_caller.borrow().as_ref().filter(|member| ids == [member.id]) {
            return Ok(vec![member.clone()]);
        }
        let keys: Vec<_> = ids.iter().map(|id| values![*id]).collect();
        let mut found = Vec::new();
        self.each(&MEMBERS, &keys, u32::MAX, &mut |_, row| members::gather(&mut found, row))?;
        Ok(found)
    }

    fn members(&self, filter: &MemberFilter) -> Answer<Vec<Member>> {
        let sql = format!(
            "SELECT {} FROM (SELECT id, email, name, role, joined FROM members WHERE email > $1 AND search_key LIKE $2 ESCAPE '!' \
             AND email NOT LIKE '%{}' ORDER BY email LIMIT $3) AS page JOIN plans ON member = id ORDER BY email, since",
            members::COLUMNS,
            Email::ERASED_SUFFIX
        );
        let pattern = format!("%{}%", filter.containing.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        self.gather_members(&sql, &values![filter.after, pattern, filter.limit])
    }

    fn people(&self, company_key: &str) -> Answer<Vec<Member>> {
        let sql = "SELECT DISTINCT member FROM plans WHERE company_key = $1";
        let mut people = self.members_by_id(&self.all(sql, &values![company_key], |mut row| row.next())?)?;
        people.retain(|member| !member.is_erased());
        people.sort_by(|a, b| a.email.cmp(&b.email));
        Ok(people)
    }

    fn companies(&self, filter: CompanyFilter) -> Answer<Vec<Company>> {
        funds::companies(self, filter)
    }

    fn packs(&self, filter: PackFilter) -> Answer<Vec<Pack>> {
        funds::packs(self, filter)
    }

    fn bookings_by_id(&self, ids: &[BookingId]) -> Answer<Vec<Booking>> {
        self.by_keys(&BOOKINGS, ids, bookings::booking)
    }

    fn bookings(&self, filter: &BookingFilter) -> Answer<Vec<Booking>> {
        let mut found = Vec::new();
        let mut filter = *filter;
        for &shelf in Shelf::of(filter.status) {
            let keep = |row: Columns| bookings::booking(row).map(|booking| found.push(booking));
            self.reading(|connection| select(connection, &bookings::COLUMNS, shelf, &filter, &mut self.counted(keep)))?;
            found.sort_by_key(|booking| (booking.interval.start(), booking.id));
            found.truncate(filter.limit as usize);
            // Once the list is full, the next shelf can add only what starts by its end.
            if let Some(last) = found.last().filter(|_| found.len() == filter.limit as usize) {
                let end = last.interval.start().max(filter.window.start()).plus(1).min(filter.window.end());
                filter.window = Interval::new(filter.window.start(), end).unwrap_or(filter.window);
            }
        }
        Ok(found)
    }

    fn series(&self, id: BookingId) -> Answer<Option<Series>> {
        let sql = format!("SELECT {} FROM series WHERE id = $1", SERIES.columns);
        Ok(self.all(&sql, &values![id], bookings::series)?.pop())
    }

    fn origins(&self, filter: OriginFilter) -> Answer<Vec<Origin>> {
        match filter {
            OriginFilter::Bookings(bookings) => self.by_keys(&ORIGINS_BY_BOOKING, bookings, origins::origin),
            OriginFilter::Ids(ids) => self.by_keys(&ORIGINS_BY_ID, ids, origins::origin),
            OriginFilter::Starts(starts) => self.by_keys(&ORIGINS_BY_START, starts, origins::origin),
            OriginFilter::Source(name, window) => {
                let sql =
                    format!("SELECT {} FROM origins WHERE source = $1 AND ends > $2 AND starts < $3", ORIGINS.columns);
                self.all(&sql, &values![name, window.start(), window.end()], origins::origin)
            }
        }
    }

    fn bills(&self, bookings: &[BookingId]) -> Answer<Vec<Entry>> {
        self.by_keys(&BILLS, bookings, billing::entry)
    }

    fn entries(&self, filter: &EntryFilter, visit: &mut dyn FnMut(Entry)) -> Answer<()> {
        let order = "ORDER BY month, at, number > 0, bill, number";
        self.dated(ENTRIES.columns, filter, order, |row| billing::entry(row).map(&mut *visit))
    }

    fn history(&self, booking: BookingId, limit: u32) -> Answer<Vec<Event>> {
        let numbers: Vec<EventNumber> = self.all(EVENT_CHAIN, &values![booking, limit], |mut row| row.next())?;
        self.by_keys(&EVENTS, &numbers, events::event)
    }

    fn events(&self, after: EventNumber, limit: u32) -> Answer<Vec<Event>> {
        let sql = format!("SELECT {} FROM events WHERE number > $1 ORDER BY number LIMIT $2", *events::COLUMNS);
        self.all(&sql, &values![after, limit], events::event)
    }

    fn receipt(&self, caller: &Actor<MemberId>, request_id: &str) -> Answer<Option<Receipt>> {
        let sql = "SELECT digest, at, answer FROM receipts WHERE caller = $1 AND request_id = $2";
        let read = |mut row: Columns| {
            Ok(Receipt {
                caller: caller.clone(),
                request_id: request_id.into(),
                digest: row.next()?,
                at: row.next()?,
                answer: row.next()?,
            })
        };
        Ok(self.all(sql, &values![events::caller(caller), request_id], read)?.pop())
    }

    fn receipts(&self) -> Answer<Vec<Receipt>> {
        self.all(&format!("SELECT {} FROM receipts", RECEIPTS.columns), &[], events::receipt)
    }

    fn last_event(&self) -> Answer<EventNumber> {
        Ok(self.highest()?.event)
    }

    fn last_member(&self) -> Answer<Option<MemberId>> {
        Ok(self.highest()?.member)
    }

    fn fresh_id(&self) -> Answer<BookingId> {
        let highest = self.highest()?;
        let booking = highest.booking + fastrand::i64(1..=MAX_ID_STEP);
        self.highest.set(Some(Highest { booking, ..highest }));
        Ok(BookingId::from_number(booking))
    }

    fn occupancy(&self, units: &[&Unit], window: Interval, limit: u32) -> Answer<Vec<Vec<Occupancy>>> {
        let keys: Vec<_> =
            units.iter().map(|unit| values![&unit.room, unit.number, window.start(), window.end()]).collect();
        let mut found = vec![Vec::new(); units.len()];
        let mut keep = |unit: usize, row: Columns| bookings::occupancy(row).map(|claim| found[unit].push(claim));
        self.each(&OCCUPANCY, &keys, limit, &mut keep)?;
        // Sorting in the query would make PostgreSQL read every row before it applies the limit.
        found.iter_mut().for_each(|claims| claims.sort_unstable_by_key(|claim| claim.interval));
        Ok(found)
    }

    fn usage(&self, member: MemberId, days: RangeInclusive<Date>) -> Answer<Vec<Usage>> {
        let window = Interval::anywhere_on(&days);
        let mut found = self.all(&USAGE, &values![member, window.start(), window.end()], bookings::usage)?;
        found.retain(|usage| days.contains(&usage.day));
        Ok(found)
    }

    fn drawn(&self, filter: &FundFilter) -> Answer<BTreeMap<Fund, i64>> {
        funds::drawn(self, filter)
    }

    fn wants(&self, owner: Owner, days: RangeInclusive<Date>) -> Answer<Vec<Want>> {
        funds::wants(self, owner, &days)
    }

    fn upcoming(&self, member: MemberId, now: Moment) -> Answer<u64> {
        let earliest_start = now.minus(MAX_BOOKING_MINUTES + LONGEST_CLOCK_CHANGE_MINUTES);
        let sums = self.all(&UPCOMING, &values![member, earliest_start, now], |mut row| row.next::<Option<i64>>())?;
        Ok(sums.into_iter().flatten().map(i64::unsigned_abs).sum())
    }

    fn room_times(&self, window: Interval, visit: &mut dyn FnMut(RoomTime)) -> Answer<()> {
        let filter = BookingFilter { window, ..BookingFilter::ALL };
        let mut read = self.counted(|row| bookings::room_time(row).map(|time| time.into_iter().for_each(&mut *visit)));
        for shelf in [Shelf::Occupying, Shelf::ReleasedInUse] {
            self.reading(|connection| select(connection, bookings::ROOM_TIME_COLUMNS, shelf, &filter, &mut read))?;
        }
        Ok(())
    }

    fn revenue(&self, period: Range<DateTime>, visit: &mut dyn FnMut(Revenue)) -> Answer<()> {
        let filter = EntryFilter { period, owner: None };
        self.dated(billing::REVENUE_COLUMNS, &filter, "AND total <> 0", |row| billing::revenue(row).map(&mut *visit))
    }
}
