//! Upgrades a database of format 1.

mod agreement;
mod format_1;
mod moving;

use std::path::{Path, PathBuf};

pub use self::moving::move_database;
use crate::error::Result;
use crate::sql::Connection;
use crate::sqlite::{self, from_io};
use crate::{StoreError, schema};

/// How an upgrade from an older format is getting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Upgrade<'a> {
    /// Another process has the database, and is most likely upgrading it.
    Waiting,
    /// It has begun, and has so many bookings to convert.
    Begun(u64),
    /// So many more bookings are converted.
    Converted(u64),
    /// It is stored. An SQLite file has left a copy of its old self here.
    Done(Option<&'a Path>),
}

pub(crate) type Report<'a> = &'a dyn Fn(Upgrade);

/// Converts all records in the write transaction that is open, and commits it. Until then the old ones are untouched.
pub(crate) fn run(connection: &dyn Connection, file: Option<&Path>, report: Report) -> Result<()> {
    report(Upgrade::Begun(connection.integer("SELECT count(*) FROM bookings")?.cast_unsigned()));
    let draft = file.map(Draft::of).transpose()?;
    connection.script(connection.dialect().before_leaving_format_1)?;
    connection.script(include_str!("../../migrations/1-to-2.sql"))?;
    schema::build(connection, || format_1::convert(connection, report))?;
    let copy = draft.map(Draft::keep).transpose()?;
    connection.commit()?;
    report(Upgrade::Done(copy.as_deref()));
    Ok(())
}

/// The copy of an SQLite file, until the upgrade is about to be committed. One that a crash leaves is written over.
struct Draft(tempfile::TempPath);

impl Draft {
    fn of(file: &Path) -> Result<Self> {
        let mut name = file.as_os_str().to_owned();
        name.push(".format-1.part");
        let path = PathBuf::from(name);
        if path.exists() {
            std::fs::remove_file(&path).map_err(from_io)?;
        }
        let draft = Self(tempfile::TempPath::try_from_path(path).map_err(from_io)?);
        sqlite::copy_file(file, &draft.0)?;
        Ok(draft)
    }

    /// Gives it a name that no file has, such as `reservo.db.format-1.db`.
    fn keep(self) -> Result<PathBuf> {
        let extensions = std::iter::once("db".to_owned()).chain((2..).map(|number| format!("{number}.db")));
        let path = extensions.map(|extension| self.0.with_extension(extension)).find(|path| !path.exists());
        let path = path.ok_or(StoreError::Interrupted)?;
        self.0.persist_noclobber(&path).map_err(|failure| from_io(failure.error))?;
        sqlite::sync_folder_of(&path)?;
        Ok(path)
    }
}
