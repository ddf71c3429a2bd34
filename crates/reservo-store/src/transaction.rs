//! An open transaction, and how change sets are written. Its queries are in `ledger`.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use reservo_domain::{ChangeSet, Decision, Desk, Identity, Member, Moment, Staff, Venue};

use crate::error::Result;
use crate::rows::{self, BOOKING_COLUMNS_AFTER_ID};
use crate::sql::{Connection, placeholders, values};
use crate::{Access, CalendarKey, StoreError, schema};

static INSERT_BOOKING: LazyLock<String> =
    LazyLock::new(|| format!("INSERT INTO bookings VALUES ({})", placeholders(1..=32)));
static UPDATE_BOOKING: LazyLock<String> = LazyLock::new(|| {
    format!("UPDATE bookings SET ({BOOKING_COLUMNS_AFTER_ID}) = ({}) WHERE id = ?1", placeholders(2..=32))
});
const PUT_MEMBER: &str = "INSERT INTO members VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) \
    ON CONFLICT (email) DO UPDATE SET (name, company, tier, role, active, search_key) = (?2, ?3, ?4, ?5, ?6, ?7)";
const PUT_CHARGE: &str = "INSERT INTO charges VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) \
    ON CONFLICT (booking, number) DO UPDATE SET (at, member, guest, room, total, tax, description) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)";
const PUT_SERIES: &str = "INSERT INTO series VALUES (?1, ?2, ?3, ?4) \
    ON CONFLICT (id) DO UPDATE SET (rule, first_start, last_change) = (?2, ?3, ?4)";
const INSERT_EVENT: &str = "INSERT INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)";
const INSERT_HOLD: &str = "INSERT INTO holds VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
const DELETE_HOLD: &str = "DELETE FROM holds WHERE room = ?1 AND unit = ?2 AND starts = ?3 AND booking = ?4";

/// One consistent view of the database, which is the domain's [`Ledger`](reservo_domain::Ledger).
///
/// Once any statement has failed, so does every later one, and the transaction is rolled back.
pub struct Transaction<'a> {
    connection: &'a dyn Connection,
    venue: &'a Venue,
    access: Access,
    is_discarded: Cell<bool>,
    failure: RefCell<Option<StoreError>>,
    pub(crate) last_id: Cell<Option<i64>>,
    /// The calls that share a transaction mostly share a caller.
    pub(crate) last_caller: RefCell<Option<Member>>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(connection: &'a dyn Connection, venue: &'a Venue, access: Access) -> Self {
        Self {
            connection,
            venue,
            access,
            is_discarded: false.into(),
            failure: None.into(),
            last_id: None.into(),
            last_caller: None.into(),
        }
    }

    /// The venue as it was when the transaction began.
    pub fn venue(&self) -> &'a Venue {
        self.venue
    }

    /// A desk that reads this transaction.
    ///
    /// # Errors
    ///
    /// If the caller is no active member.
    pub fn desk(&self, identity: &Identity, now: Moment) -> reservo_domain::Result<Desk<'_>> {
        let desk = Desk::open(self.venue, self, identity, now)?;
        if self.last_caller.borrow().as_ref() != desk.caller() {
            self.last_caller.replace(desk.caller().cloned());
        }
        Ok(desk)
    }

    /// Writes a decision's changes, and gives its answer. That holds once the transaction has committed.
    ///
    /// # Errors
    ///
    /// If the database refuses them.
    pub fn store<T>(&self, decision: Decision<T>) -> reservo_domain::Result<T> {
        self.writing(|connection| write(connection, &decision.changes))?;
        if !decision.changes.members.is_empty() {
            self.last_caller.take();
        }
        Ok(decision.answer)
    }

    /// Makes this a dry run: it goes on seeing its own changes, and is rolled back at its end.
    pub fn discard(&self) {
        self.is_discarded.set(true);
    }

    /// Deletes every record, and replaces the venue.
    ///
    /// # Errors
    ///
    /// If the database refuses.
    pub fn start_afresh(&self, _: Staff, venue: &Venue) -> Result<()> {
        self.last_caller.take();
        self.writing(|connection| {
            schema::RECORD_TABLES
                .iter()
                .try_for_each(|table| connection.execute(&format!("DELETE FROM {table}"), &[]))?;
            schema::put_venue(connection, venue.source())
        })
    }

    pub(crate) fn reading<T>(&self, statements: impl FnOnce(&dyn Connection) -> Result<T>) -> Result<T> {
        self.failure.borrow().clone().map_or(Ok(()), Err)?;
        statements(self.connection).inspect_err(|failure| self.fail(failure.clone()))
    }

    pub(crate) fn writing<T>(&self, statements: impl FnOnce(&dyn Connection) -> Result<T>) -> Result<T> {
        self.reading(|connection| {
            if self.access == Access::Read {
                return Err(StoreError::Refused("the transaction is for reading".into()));
            }
            // Stays set if the statements panic halfway.
            self.failure.replace(Some(StoreError::Interrupted));
            let outcome = statements(connection);
            self.failure.take();
            outcome
        })
    }

    fn fail(&self, failure: StoreError) {
        self.failure.replace(Some(failure));
    }

    /// Whether it is to be committed.
    pub(crate) fn verdict(self) -> Result<bool> {
        self.failure.into_inner().map_or(Ok(!self.is_discarded.get()), Err)
    }
}

fn write(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    if let Some(venue) = &changes.venue {
        schema::put_venue(connection, venue.source())?;
    }
    for (unit, hold) in changes.replaced.iter().flat_map(|(before, _)| before.holds()) {
        connection.execute(DELETE_HOLD, &values![&unit.room, unit.number, hold.interval.start(), hold.booking])?;
    }
    for (unit, hold) in changes.bookings().flat_map(|booking| booking.holds()) {
        connection.execute(INSERT_HOLD, &rows::hold_values(unit, &hold))?;
    }
    changes.added.iter().try_for_each(|it| connection.execute(&INSERT_BOOKING, &rows::booking_values(it)))?;
    changes.replaced.iter().try_for_each(|(_, it)| connection.execute(&UPDATE_BOOKING, &rows::booking_values(it)))?;
    changes.events.iter().try_for_each(|it| connection.execute(INSERT_EVENT, &rows::event_values(it)))?;
    changes.charges.iter().try_for_each(|it| connection.execute(PUT_CHARGE, &rows::charge_values(it)))?;
    changes.series.iter().try_for_each(|it| connection.execute(PUT_SERIES, &rows::series_values(it)))?;
    changes
        .members
        .iter()
        .try_for_each(|it| connection.execute(PUT_MEMBER, &rows::member_values(it, CalendarKey::random()?)))
}
