//! An open transaction. Its queries are in `ledger`, and how it stores a change set is in `writing`.

use std::cell::{Cell, RefCell};

use reservo_domain::{Books, Decision, Desk, Identity, Member, Moment, Staff, Venue};

use crate::error::Result;
use crate::ledger::Highest;
use crate::sql::Connection;
use crate::{Access, StoreError, schema, writing};

/// How much work was asked of the database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    /// The rows that were read, and the keys that were looked up.
    pub read: u64,
    /// The records that were stored. A booking counts once more for each of its units.
    pub written: u64,
}

/// One consistent view of the database, which is the domain's [`Ledger`](reservo_domain::Ledger).
///
/// Once any statement has failed, so does every later one, and the transaction is rolled back.
pub struct Transaction<'a> {
    connection: &'a dyn Connection,
    venue: &'a Venue,
    access: Access,
    is_discarded: Cell<bool>,
    rows: Cell<Rows>,
    failure: RefCell<Option<StoreError>>,
    pub(crate) books: RefCell<Option<Books>>,
    pub(crate) highest: Cell<Option<Highest>>,
    /// It has stored another venue than the one that it shows, so no further call may share it.
    pub(crate) has_replaced_venue: Cell<bool>,
    /// The calls that share a transaction mostly share a caller.
    pub(crate) last_caller: RefCell<Option<Member>>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(connection: &'a dyn Connection, venue: &'a Venue, books: Option<Books>, access: Access) -> Self {
        Self {
            connection,
            venue,
            access,
            is_discarded: false.into(),
            rows: Cell::default(),
            failure: None.into(),
            books: books.into(),
            highest: None.into(),
            has_replaced_venue: false.into(),
            last_caller: None.into(),
        }
    }

    /// The venue as it was when the transaction began.
    pub fn venue(&self) -> &'a Venue {
        self.venue
    }

    /// A desk that reads this transaction. One that may write first stores whatever has fallen due.
    ///
    /// # Errors
    ///
    /// If the caller is no active member.
    pub fn desk(&self, identity: &Identity, now: Moment) -> reservo_domain::Result<Desk<'_>> {
        let desk = Desk::open(self.venue, self, identity, now)?;
        if self.access == Access::Write && !desk.is_settled() {
            self.store(desk.settle())?;
            return Desk::open(self.venue, self, identity, now);
        }
        if self.last_caller.borrow().as_ref() != desk.actor().member() {
            self.last_caller.replace(desk.actor().member().cloned());
        }
        Ok(desk)
    }

    /// Writes a decision's changes, and gives its answer. That holds once the transaction has committed.
    ///
    /// # Errors
    ///
    /// If the database refuses them.
    pub fn store<T>(&self, Decision { answer, changes }: Decision<T>) -> reservo_domain::Result<T> {
        self.writing(|connection| writing::write(connection, &changes))?;
        self.rows.update(|rows| Rows { written: rows.written + writing::count_rows(&changes), ..rows });
        self.has_replaced_venue.update(|earlier| earlier || changes.venue.is_some());
        if !changes.members.is_empty() {
            self.last_caller.take();
        }
        self.highest.set(self.highest.get().map(|highest| Highest {
            event: changes.events.last().map_or(highest.event, |event| event.number),
            member: highest.member.max(changes.members.keys().next_back().copied()),
            ..highest
        }));
        if changes.books.is_some() {
            self.books.replace(changes.books);
        }
        Ok(answer)
    }

    /// What its ledger has read and stored since this was last asked.
    pub fn take_rows(&self) -> Rows {
        self.rows.take()
    }

    pub(crate) fn count_read(&self, count: usize) {
        self.rows.update(|rows| Rows { read: rows.read + count as u64, ..rows });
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
        self.refill(|connection| schema::put_venue(connection, venue.source()))
    }

    /// Replaces all records with whatever `fill` writes.
    pub(crate) fn refill(&self, fill: impl FnOnce(&dyn Connection) -> Result<()>) -> Result<()> {
        self.last_caller.take();
        self.highest.take();
        self.has_replaced_venue.set(true);
        self.writing(|connection| {
            schema::drop_records(connection)?;
            schema::build(connection, || fill(connection))?;
            self.books.replace(schema::stored_books(connection)?);
            Ok(())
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
