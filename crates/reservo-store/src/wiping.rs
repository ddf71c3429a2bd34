//! Takes what an erasure has replaced off the disk, where a database keeps old versions of its rows.
//!
//! That cannot be done inside the erasure's transaction. So the transaction leaves a row in `unwiped`, which stays
//! until the wiping has succeeded.

use std::path::PathBuf;
use std::time::Instant;

use reservo_domain::EventNumber;

use crate::database::{LOCK_WAIT, pause};
use crate::error::Result;
use crate::sql::values;
use crate::sqlite::folder_of;
use crate::{Access, Database, Location, StoreError};

impl Database {
    /// Whether an erasure is stored, but [`wipe`](Self::wipe) has not succeeded since.
    ///
    /// # Errors
    ///
    /// If the database cannot be read.
    pub fn needs_wiping(&mut self) -> Result<bool> {
        Ok(self.last_unwiped()?.is_some())
    }

    /// Rewrites the database's files, if anyone has been erased since that was last done. Other processes may stay
    /// connected, and their writes wait meanwhile.
    ///
    /// # Errors
    ///
    /// If the disk is full, or another program does not end its transaction in time. No record is harmed, and calling
    /// it again finishes the work.
    pub fn wipe(&mut self) -> Result<()> {
        let Some(last) = self.last_unwiped()? else { return Ok(()) };
        self.outside_transactions(|connection| connection.wipe())?;
        self.transact(Access::Write, |transaction| {
            transaction.writing(|it| it.execute("DELETE FROM unwiped WHERE event <= $1", &values![last]))
        })
    }

    fn last_unwiped(&mut self) -> Result<Option<EventNumber>> {
        self.transact(Access::Read, |transaction| {
            transaction.reading(|it| it.one("SELECT max(event) FROM unwiped", &[], |mut row| row.next()))
        })
    }
}

impl Location {
    /// The copies that an upgrade or a fresh start has left beside an SQLite file, by name. No erasure reaches them.
    pub fn copies(&self) -> Vec<PathBuf> {
        let database = match self {
            Self::File(path) => path,
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => return Vec::new(),
        };
        let prefixes = [database.with_added_extension("format-"), database.with_extension("backup-")];
        let prefixes = Vec::from_iter(prefixes.iter().filter_map(|path| path.file_name()));
        let files = std::fs::read_dir(folder_of(database)).into_iter().flatten().flatten();
        let is_copy = |file: &std::fs::DirEntry| {
            prefixes.iter().any(|it| file.file_name().as_encoded_bytes().starts_with(it.as_encoded_bytes()))
        };
        let mut copies = Vec::from_iter(files.filter(is_copy).map(|file| file.path()));
        copies.sort();
        copies
    }
}

/// Tries a step again while the database is locked, for as long as a call would wait.
pub(crate) fn patiently(step: impl Fn() -> Result<()>) -> Result<()> {
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match step() {
            Err(StoreError::Locked) if Instant::now() < deadline => std::thread::sleep(pause()),
            outcome => return outcome,
        }
    }
}
