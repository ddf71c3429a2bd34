//! Copies a venue, row by row, between any database and a backup.
//!
//! A backup is an SQLite database in one file, with a checksum of its rows in the extra table `backup`.

use std::path::Path;

use reservo_domain::Staff;
use rusqlite::OpenFlags;

use crate::database::stored_venue;
use crate::error::Result;
use crate::sql::{Connection, Value, placeholders, values};
use crate::sqlite::{Sqlite, from_io};
use crate::{Access, StoreError, Transaction, schema};

/// How much a database holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    /// Its members, inactive ones too.
    pub members: i64,
    /// Its bookings and blocks, cancelled ones too.
    pub bookings: i64,
}

impl Transaction<'_> {
    /// Counts members and bookings.
    ///
    /// # Errors
    ///
    /// If the database cannot be read.
    pub fn contents(&self) -> Result<Contents> {
        self.reading(contents)
    }

    /// Writes all that this transaction sees to a new file, which appears only once it is whole and on disk.
    /// `progress` is told of each row.
    ///
    /// # Errors
    ///
    /// If the file exists or cannot be written.
    pub fn back_up(&self, _: Staff, path: &Path, progress: &mut dyn FnMut()) -> Result<Contents> {
        let exists = || StoreError::Refused(format!("{} exists. Name a new file for the backup", path.display()));
        if path.exists() {
            return Err(exists());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::NamedTempFile::new_in(folder).map_err(from_io)?;
        let backup = Sqlite::open(draft.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        backup.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000")?;
        backup.begin(Access::Write)?;
        schema::apply_migrations(&backup, 0)?;
        let checksum = self.reading(|source| copy(source, &backup, progress))?;
        backup.script("CREATE TABLE backup (checksum INTEGER NOT NULL) STRICT")?;
        backup.execute("INSERT INTO backup VALUES (?1)", &values![checksum])?;
        backup.commit()?;
        let copied = contents(&backup)?;
        drop(backup);
        draft.as_file().sync_all().map_err(from_io)?;
        draft.persist_noclobber(path).map_err(|_| exists())?;
        #[cfg(unix)]
        std::fs::File::open(folder).and_then(|folder| folder.sync_all()).map_err(from_io)?;
        Ok(copied)
    }

    /// Fills a database that has no members or bookings from a backup, or from a copy of a database file.
    ///
    /// # Errors
    ///
    /// If this database is in use, or the backup is damaged, foreign or too new. The transaction then stores nothing.
    pub fn restore(&self, _: Staff, path: &Path, progress: &mut dyn FnMut()) -> Result<Contents> {
        self.writing(|target| {
            let Contents { members, bookings } = contents(target)?;
            if members + bookings > 0 {
                let holds = format!("it already has {members} members and {bookings} bookings. Restore into a new one");
                return Err(StoreError::Refused(holds));
            }
            restore(path, target, progress).map_err(|failure| match failure {
                StoreError::Damaged(cause) => StoreError::Refused(format!("the backup is damaged ({cause})")),
                StoreError::Foreign => StoreError::Refused(format!("{} is not a Reservo backup", path.display())),
                other => other,
            })
        })
    }

    /// Checks that the file's structure is sound. It reads the whole database.
    ///
    /// # Errors
    ///
    /// [`StoreError::Damaged`], with the first fault.
    pub fn check_integrity(&self) -> Result<()> {
        self.reading(|connection| connection.check_integrity())
    }
}

fn restore(path: &Path, target: &dyn Connection, progress: &mut dyn FnMut()) -> Result<Contents> {
    let backup: &dyn Connection = &Sqlite::open(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    backup.begin(Access::Read)?;
    if schema::known_version(backup)? == 0 {
        return Err(StoreError::Foreign);
    }
    backup.check_integrity()?;
    stored_venue(backup)?;
    schema::RECORD_TABLES.iter().try_for_each(|table| target.execute(&format!("DELETE FROM {table}"), &[]))?;
    let checksum = copy(backup, target, progress)?;
    let has_checksum = backup.integer("SELECT count(*) FROM sqlite_schema WHERE name = 'backup'")? > 0;
    if has_checksum && backup.integer("SELECT checksum FROM backup")? != checksum {
        return Err(StoreError::Damaged("its rows do not match its checksum".into()));
    }
    contents(target)
}

fn contents(connection: &dyn Connection) -> Result<Contents> {
    let count = |table| connection.integer(&format!("SELECT count(*) FROM {table}"));
    Ok(Contents { members: count("members")?, bookings: count("bookings")? })
}

/// Gives the sum of the rows' CRCs, which does not depend on their order.
fn copy(source: &dyn Connection, target: &dyn Connection, progress: &mut dyn FnMut()) -> Result<i64> {
    let venue: String = source.one("SELECT source FROM venue", &[], |mut row| row.next())?;
    schema::put_venue(target, &venue)?;
    let (mut checksum, mut bytes) = (i64::from(crc32fast::hash(venue.as_bytes())), Vec::new());
    for table in schema::RECORD_TABLES {
        let mut insert = None;
        source.query(&format!("SELECT * FROM {table}"), &[], |row| {
            let row = row.values()?;
            bytes.clear();
            for value in &row {
                match value {
                    Value::Null => {}
                    Value::Integer(integer) => bytes.extend(integer.to_le_bytes()),
                    Value::Text(text) => bytes.extend(text.as_bytes()),
                }
                bytes.push(0xFF);
            }
            checksum = checksum.wrapping_add(crc32fast::hash(&bytes).into());
            progress();
            let sql = || format!("INSERT INTO {table} VALUES ({})", placeholders(1..=row.len()));
            target.execute(insert.get_or_insert_with(sql), &row)
        })?;
    }
    Ok(checksum)
}
