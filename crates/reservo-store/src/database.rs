use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reservo_domain::{Books, Venue};

use crate::error::Result;
use crate::sql::Connection;
use crate::sqlite::Sqlite;
use crate::{StoreError, Transaction, Upgrade, schema};

/// How long a call waits for another process to let go of the database.
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(5);

/// How long a command waits for another process to finish an upgrade, and how often it looks.
const UPGRADE_WAIT: Duration = Duration::from_secs(600);
const UPGRADE_PAUSE: Duration = Duration::from_millis(50);

/// Where a venue is stored. It displays without any password.
#[derive(Clone)]
pub enum Location {
    /// An SQLite file.
    File(PathBuf),
    /// A schema in a PostgreSQL database. It blocks while it waits, so it must not be used from async code.
    #[cfg(feature = "postgres")]
    Postgres(Box<crate::PostgresUrl>),
}

impl Location {
    /// The value of `RESERVO_DATABASE` that names it from any folder, password and all.
    pub fn setting(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => url.setting().to_owned(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => url.fmt(f),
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
    report_upgrade: Arc<dyn Fn(Upgrade) + Send + Sync>,
    cached: Option<Cached>,
}

/// What every call needs, with the revision that it was read at.
struct Cached {
    revision: i64,
    venue: Venue,
    books: Option<Books>,
}

impl Database {
    /// If there is no database yet, its first use creates one with the sample venue, in the zone that `sample_zone` names.
    pub fn new(location: Location, sample_zone: fn() -> String) -> Self {
        Self { location, sample_zone, connection: None, report_upgrade: Arc::new(|_| {}), cached: None }
    }

    /// A database of an older format is upgraded by its first use. This is told how that is getting on.
    pub fn on_upgrade(self, report: impl Fn(Upgrade) + Send + Sync + 'static) -> Self {
        Self { report_upgrade: Arc::new(report), ..self }
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    pub(crate) fn another_connection(&self) -> Self {
        Self { report_upgrade: self.report_upgrade.clone(), ..Self::new(self.location.clone(), self.sample_zone) }
    }

    /// Connects now, to find out early whether that works. It does not wait for a lock.
    ///
    /// # Errors
    ///
    /// If the database is locked, damaged, foreign, too new or out of reach.
    pub fn check(&mut self) -> Result<()> {
        self.attempt(Access::Read, |_| Ok::<_, StoreError>(()))?
    }

    /// Connects now, and waits for up to ten minutes while another process upgrades the database.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn await_upgrade(&mut self) -> Result<()> {
        let begun = Instant::now();
        let mut has_said_so = false;
        while self.connection.is_none() {
            match self.connect() {
                Err(StoreError::Upgrading) if begun.elapsed() < UPGRADE_WAIT => std::thread::sleep(UPGRADE_PAUSE),
                connected => self.connection = Some(connected?),
            }
            if self.connection.is_none()
                && begun.elapsed() > LOCK_WAIT / 5
                && !std::mem::replace(&mut has_said_so, true)
            {
                (self.report_upgrade)(Upgrade::Waiting);
            }
        }
        Ok(())
    }

    /// Runs the work in one transaction, waiting up to five seconds for the lock, and longer for an upgrade.
    ///
    /// # Errors
    ///
    /// The work's own, or the database's. Nothing is stored then. `Ok` means that all it wrote is on disk.
    pub fn transact<T, E: From<StoreError>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&Transaction) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let mut deadline = None;
        let mut work = Some(work);
        loop {
            let outcome = self.await_upgrade().and_then(|()| {
                self.attempt(access, |transaction| work.take().ok_or(StoreError::Interrupted)?(transaction))
            });
            let now = Instant::now();
            match outcome {
                Err(StoreError::Locked) if work.is_some() && now < *deadline.get_or_insert(now + LOCK_WAIT) => {
                    std::thread::sleep(pause())
                }
                outcome => return outcome?,
            }
        }
    }

    /// Runs statements that no transaction may surround. After a failure the connection is opened anew.
    pub(crate) fn outside_transactions(&mut self, work: impl FnOnce(&dyn Connection) -> Result<()>) -> Result<()> {
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        work(&*connection)?;
        self.connection = Some(connection);
        Ok(())
    }

    /// Tries once. The outer error is the database's, and outranks whatever the work made of it.
    pub(crate) fn attempt<T, E>(
        &mut self,
        access: Access,
        work: impl FnOnce(&Transaction) -> std::result::Result<T, E>,
    ) -> Result<std::result::Result<T, E>> {
        // The connection is put back only in a known state, so after a panic or a failure it is opened anew.
        let (connection, begun) = match self.connection.take().map(|kept| self.begin(kept, access)) {
            // A server that has restarted since the last call is noticed here, before any work is done.
            None | Some((_, Err(StoreError::Offline(_)))) => self.begin(self.connect()?, access),
            Some(kept) => kept,
        };
        let outcome = begun.and_then(|()| {
            let Cached { venue, books, .. } = self.cached.as_ref().ok_or(StoreError::Interrupted)?;
            let transaction = Transaction::new(&*connection, venue, books.clone(), access);
            let answer = work(&transaction);
            let is_kept = transaction.verdict()? && answer.is_ok();
            if is_kept { connection.commit() } else { connection.rollback() }.map(|()| answer)
        });
        let is_sound = match &outcome {
            Err(StoreError::Locked | StoreError::Full | StoreError::Refused(_)) => connection.rollback().is_ok(),
            other => other.is_ok(),
        };
        self.connection = is_sound.then_some(connection);
        outcome
    }

    /// Begins a transaction, and brings the cached venue up to date.
    fn begin(&mut self, connection: Box<dyn Connection>, access: Access) -> (Box<dyn Connection>, Result<()>) {
        let begun = connection.begin(access).and_then(|()| {
            let revision = connection.integer("SELECT revision FROM venue")?;
            if self.cached.as_ref().is_none_or(|cached| cached.revision != revision) {
                schema::known_version(&*connection)?;
                let venue = schema::stored_venue(&*connection)?;
                self.cached = Some(Cached { revision, venue, books: schema::stored_books(&*connection)? });
            }
            Ok(())
        });
        (connection, begun)
    }

    fn connect(&self) -> Result<Box<dyn Connection>> {
        let (connection, file): (Box<dyn Connection>, _) = match &self.location {
            Location::File(path) => (Box::new(Sqlite::open_shared(path)?), Some(path.as_path())),
            #[cfg(feature = "postgres")]
            Location::Postgres(url) => (Box::new(crate::postgres::Postgres::connect(url)?), None),
        };
        schema::make_current(&*connection, file, self.sample_zone, &*self.report_upgrade)?;
        Ok(connection)
    }
}

/// The wait before trying the lock again. It varies, so that waiting processes take turns.
pub(crate) fn pause() -> Duration {
    Duration::from_micros(fastrand::u64(300..1700))
}
