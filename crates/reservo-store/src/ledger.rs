//! The ledger's queries. Each reads an index range that follows the question, and not the history.

use reservo_domain::{
    Booking, BookingFilter, BookingId, Charge, ChargeFilter, Email, Event, Hold, Interval, Ledger, LedgerError, Member,
    MemberFilter, Series, Tally, Unit, Usage,
};

use crate::Transaction;
use crate::error::Result;
use crate::rows::{self, TALLY_COLUMNS};
use crate::selection::select;
use crate::sql::{Columns, Value, values};

/// A unit's rows never overlap, so the scan starts at the last one that starts before the window.
const HOLDS: &str = "SELECT starts, ends, booking, is_block, through FROM holds \
    WHERE room = ?1 AND unit = ?2 AND starts < ?4 AND ends > ?3 \
    AND starts >= coalesce((SELECT max(starts) FROM holds WHERE room = ?1 AND unit = ?2 AND starts <= ?3), ?3) \
    ORDER BY starts";
const USAGE: &str = "SELECT id, starts, ends, quantity, cancelled_at, included_minutes, minutes_returned FROM bookings \
    WHERE member = ?1 AND starts >= ?2 AND starts < ?3 ORDER BY starts, id";

/// Ids rise by a random step up to this, so that one cannot be guessed from another.
const MAX_ID_STEP: i64 = 4096;

type Answer<T> = std::result::Result<T, LedgerError>;

impl Transaction<'_> {
    fn all<T>(&self, sql: &str, parameters: &[Value], read: fn(Columns) -> Result<T>) -> Answer<Vec<T>> {
        Ok(self.reading(|connection| connection.all(sql, parameters, read))?)
    }

    fn each<const N: usize>(&self, sql: &str, parameters: &[[Value; N]], visit: crate::sql::Visit) -> Answer<()> {
        if parameters.is_empty() {
            return Ok(());
        }
        let parameters: Vec<&[Value]> = parameters.iter().map(|it| it.as_slice()).collect();
        Ok(self.reading(|connection| connection.query_each(sql, &parameters, visit))?)
    }

    fn by_keys<'k, T>(
        &self,
        sql: &str,
        keys: impl Iterator<Item = Value<'k>>,
        read: fn(Columns) -> Result<T>,
    ) -> Answer<Vec<T>> {
        let (keys, mut found) = (Vec::from_iter(keys.map(|key| [key])), Vec::new());
        self.each(sql, &keys, &mut |_, row| read(row).map(|item| found.push(item)))?;
        Ok(found)
    }
}

impl Ledger for Transaction<'_> {
    fn members_by_email(&self, emails: &[&Email]) -> Answer<Vec<Member>> {
        if let Some(member) = self.last_caller.borrow().as_ref().filter(|member| emails == [&member.email]) {
            return Ok(vec![member.clone()]);
        }
        let keys = emails.iter().map(|email| (*email).into());
        self.by_keys(
            "SELECT email, name, company, tier, role, active FROM members WHERE email = ?1",
            keys,
            rows::member,
        )
    }

    fn members(&self, filter: &MemberFilter) -> Answer<Vec<Member>> {
        let sql = "SELECT * FROM members WHERE email > ?1 AND search_key LIKE ?2 ESCAPE '!' ORDER BY email LIMIT ?3";
        let pattern = format!("%{}%", filter.containing.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        self.all(sql, &values![filter.after, pattern, filter.limit], rows::member)
    }

    fn bookings_by_id(&self, ids: &[BookingId]) -> Answer<Vec<Booking>> {
        self.by_keys("SELECT * FROM bookings WHERE id = ?1", ids.iter().map(|id| (*id).into()), rows::booking)
    }

    fn bookings(&self, filter: &BookingFilter) -> Answer<Vec<Booking>> {
        let mut found = Vec::new();
        let mut keep = |row: Columns| rows::booking(row).map(|booking| found.push(booking));
        self.reading(|connection| select(connection, "*", filter, &mut keep))?;
        Ok(found)
    }

    fn holds(&self, units: &[&Unit], window: Interval) -> Answer<Vec<Vec<Hold>>> {
        let keys = units.iter().map(|unit| values![&unit.room, unit.number, window.start(), window.end()]);
        let mut holds = vec![Vec::new(); units.len()];
        self.each(HOLDS, &Vec::from_iter(keys), &mut |unit, row| rows::hold(row).map(|hold| holds[unit].push(hold)))?;
        Ok(holds)
    }

    fn usage(&self, member: &Email, period: Interval) -> Answer<Vec<Usage>> {
        self.all(USAGE, &values![member, period.start(), period.end()], rows::usage)
    }

    fn tallies(&self, member: Option<&Email>, window: Interval, visit: &mut dyn FnMut(Tally)) -> Answer<()> {
        let filter = BookingFilter { window, member, ..BookingFilter::ALL };
        Ok(self.reading(|connection| {
            select(connection, TALLY_COLUMNS, &filter, &mut |row| rows::tally(row).map(&mut *visit))
        })?)
    }

    fn charges(&self, filter: &ChargeFilter) -> Answer<Vec<Charge>> {
        let (condition, parameters) = match *filter {
            ChargeFilter::Of(booking) => ("booking = ?1", Vec::from(values![booking])),
            ChargeFilter::Dated(window, None) => ("at >= ?1 AND at < ?2", values![window.start(), window.end()].into()),
            ChargeFilter::Dated(window, Some(member)) => {
                ("at >= ?1 AND at < ?2 AND member = ?3", values![window.start(), window.end(), member].into())
            }
        };
        self.all(
            &format!("SELECT * FROM charges WHERE {condition} ORDER BY at, booking, number"),
            &parameters,
            rows::charge,
        )
    }

    fn history(&self, booking: BookingId) -> Answer<Vec<Event>> {
        self.all("SELECT * FROM events WHERE booking = ?1 ORDER BY number", &values![booking], rows::event)
    }

    fn series(&self, id: BookingId) -> Answer<Option<Series>> {
        Ok(self.all("SELECT * FROM series WHERE id = ?1", &values![id], rows::series)?.pop())
    }

    fn fresh_id(&self) -> Answer<BookingId> {
        let stored = || self.all("SELECT max(id) FROM bookings", &[], |mut row| row.next::<Option<i64>>());
        let last = match self.last_id.get() {
            Some(last) => last,
            // Starting in the lower half leaves room for some 250 million bookings.
            None => stored()?.pop().flatten().unwrap_or_else(|| fastrand::i64(0..1 << 39)),
        };
        let id = last + fastrand::i64(1..=MAX_ID_STEP);
        self.last_id.set(Some(id));
        Ok(BookingId::from_number(id))
    }
}
