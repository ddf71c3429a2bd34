//! Moves an SQLite database from where an older release kept it.

use std::fs;
use std::path::Path;

use rusqlite::OpenFlags;

use crate::error::Result;
use crate::sql::Connection;
use crate::sqlite::{self, Sqlite, from_io};
use crate::{StoreError, schema};

/// Gives a database another name on the same disk, with all that its log holds. It is whole under one of the two names
/// at every moment. The caller must keep other processes from moving it at the same time.
///
/// # Errors
///
/// If another process has it open, it is not Reservo's, or the new name is taken. It then stays where it is.
pub fn move_database(from: &Path, to: &Path) -> Result<()> {
    // SQLite would apply another database's log to this one.
    if let Some(taken) = [to, Path::new(&format!("{}-wal", to.display()))].iter().find(|path| path.exists()) {
        return Err(StoreError::Refused(format!("{} exists", taken.display())));
    }
    let database = Sqlite::open(from, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    schema::known_version(&database)?;
    // This copies the log into the file. SQLite refuses it while anyone else is connected, however idle.
    database.script("PRAGMA synchronous = FULL; PRAGMA journal_mode = DELETE")?;
    drop(database);
    // Windows refuses this if someone has opened the file since.
    fs::rename(from, to).map_err(from_io)?;
    sqlite::sync_folder_of(to)
}
