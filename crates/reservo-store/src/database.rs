use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use reservo_domain::Venue;

use crate::error::Result;
use crate::sql::Connection;
use crate::sqlite::Sqlite;
use crate::{StoreError, Transaction, schema};

/// How long a call waits for another process to let go of the database.
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Where a venue is stored. It displays without any password.
#[derive(Clone)]
pub enum Location {
    /// An SQLite file.
    File(PathBuf),
}

impl Location {
    /// The value of `RESERVO_DATABASE` that names it, password and all.
    pub fn setting(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// What a transaction may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It sees one consistent state, and waits for nobody.
    Read,
    /// It holds the one write lock from its first read to its commit.
    Write,
}

/// One connection to a venue's database. It connects when first used, and again after a failure.
pub struct Database {
    location: Location,
    sample_zone: fn() -> String,
    connection: Option<Box<dyn Connection>>,
    /// The parsed venue, and the revision that it was read at.
    venue: Option<(i64, Venue)>,
}

impl Database {
    /// If there is no database yet, its first use creates one with the sample venue, in the zone that `sample_zone` names.
    pub fn new(location: Location, sample_zone: fn() -> String) -> Self {
        Self { location, sample_zone, connection: None, venue: None }
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    pub(crate) fn another_connection(&self) -> Self {
        Self::new(self.location.clone(), self.sample_zone)
    }

    /// Connects now, to find out early whether that works. It does not wait for a lock.
    ///
    /// # Errors
    ///
    /// If the database is locked, damaged, foreign, too new or out of reach.
    pub fn check(&mut self) -> Result<()> {
        self.attempt(Access::Read, |_| Ok::<_, StoreError>(()))?
    }

    /// Runs the work in one transaction, waiting up to five seconds for the lock.
    ///
    /// # Errors
    ///
    /// The work's own, or the database's. Nothing is stored then. `Ok` means that all it wrote is on disk.
    pub fn transact<T, E: From<StoreError>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&Transaction) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let (deadline, mut work) = (Instant::now() + LOCK_WAIT, Some(work));
        loop {
            match self.attempt(access, |transaction| work.take().ok_or(StoreError::Interrupted)?(transaction)) {
                Err(StoreError::Locked) if work.is_some() && Instant::now() < deadline => std::thread::sleep(pause()),
                outcome => return outcome?,
            }
        }
    }

    /// Tries once. The outer error is the database's, and outranks whatever the work made of it.
    pub(crate) fn attempt<T, E>(
        &mut self,
        access: Access,
        work: impl FnOnce(&Transaction) -> std::result::Result<T, E>,
    ) -> Result<std::result::Result<T, E>> {
        // The connection is put back only in a known state, so after a panic or a failure it is opened anew.
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        let outcome = connection.begin(access).and_then(|()| {
            let transaction = Transaction::new(&*connection, current_venue(&mut self.venue, &*connection)?, access);
            let answer = work(&transaction);
            if transaction.verdict()? && answer.is_ok() {
                connection.commit()?;
            } else {
                connection.rollback();
            }
            Ok(answer)
        });
        if outcome.is_err() {
            connection.rollback();
        }
        if matches!(outcome, Ok(_) | Err(StoreError::Locked | StoreError::Full | StoreError::Refused(_))) {
            self.connection = Some(connection);
        }
        outcome
    }

    fn connect(&self) -> Result<Box<dyn Connection>> {
        let connection: Box<dyn Connection> = match &self.location {
            Location::File(path) => Box::new(Sqlite::open_shared(path)?),
        };
        schema::upgrade(&*connection, self.sample_zone)?;
        Ok(connection)
    }
}

fn current_venue<'a>(cache: &'a mut Option<(i64, Venue)>, connection: &dyn Connection) -> Result<&'a Venue> {
    let revision = connection.integer("SELECT revision FROM venue")?;
    match cache {
        Some((cached, _)) if *cached == revision => {}
        _ => {
            schema::known_version(connection)?;
            *cache = Some((revision, stored_venue(connection)?));
        }
    }
    cache.as_ref().map(|(_, venue)| venue).ok_or(StoreError::Interrupted)
}

pub(crate) fn stored_venue(connection: &dyn Connection) -> Result<Venue> {
    connection.one("SELECT source FROM venue", &[], |mut row| {
        Venue::parse(row.next()?).map_err(|mistake| StoreError::Damaged(format!("its venue is not valid: {mistake}")))
    })
}

/// The wait before trying the lock again. It varies, so that waiting processes take turns.
pub(crate) fn pause() -> Duration {
    Duration::from_micros(fastrand::u64(300..1700))
}
