//! Copies a venue, row by row, between any database and a backup.
//!
//! A backup is an SQLite database in one file, with a checksum of its rows in the extra table `backup`.

mod draft;

use std::cell::RefCell;
use std::path::Path;

use reservo_domain::Staff;
use rusqlite::OpenFlags;

use self::draft::Draft;
use crate::error::Result;
use crate::sql::{Connection, Value, values};
use crate::sqlite::Sqlite;
use crate::{Access, StoreError, Transaction, Upgrade, schema, tables, upgrade};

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
        let draft = Draft::for_file(path)?;
        let backup = &draft.database;
        backup.claim()?;
        backup.script("CREATE TABLE backup (checksum INTEGER NOT NULL) STRICT")?;
        schema::build(backup, || {
            let checksum = self.reading(|source| copy(source, backup, progress))?;
            backup.execute("INSERT INTO backup (checksum) VALUES ($1)", &values![checksum.0])
        })?;
        let copied = contents(backup)?;
        draft.finish()?;
        Ok(copied)
    }

    /// Fills a database that has no members or bookings from a backup, or from a copy of a database file. One of an
    /// older format is left as it is: a temporary copy of it is upgraded.
    ///
    /// # Errors
    ///
    /// If this database is in use, or the backup is damaged, foreign or too new. The transaction then stores nothing.
    pub fn restore(&self, _: Staff, path: &Path, progress: &mut dyn FnMut()) -> Result<Contents> {
        let Contents { members, bookings } = self.contents()?;
        if members + bookings > 0 {
            let holds = format!("it already has {members} members and {bookings} bookings. Restore into a new one");
            return Err(StoreError::Refused(holds));
        }
        self.refill(|target| {
            restore(path, target, progress).map_err(|failure| match failure {
                StoreError::Damaged(cause) => StoreError::Refused(format!("the backup is damaged ({cause})")),
                StoreError::Foreign => StoreError::Refused(format!("{} is not a Reservo backup", path.display())),
                other => other,
            })
        })?;
        self.contents()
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

/// The tables that the checksum of a format 1 backup covers, besides `venue`.
const FORMAT_1_TABLES: [&str; 7] = ["members", "tokens", "bookings", "holds", "events", "charges", "series"];

/// Begins to write a file that nobody else uses and that is worthless unless it is finished.
fn begin_scratch(scratch: &Sqlite) -> Result<()> {
    scratch.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000")?;
    scratch.begin(Access::Write)
}

fn restore(path: &Path, target: &dyn Connection, progress: &mut dyn FnMut()) -> Result<()> {
    let file = Sqlite::open(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let backup: &dyn Connection = &file;
    backup.begin(Access::Read)?;
    let version = schema::known_version(backup)?;
    if version == 0 {
        return Err(StoreError::Foreign);
    }
    backup.check_integrity()?;
    let venue = schema::stored_venue(backup)?;
    if version == schema::VERSION {
        return copy(backup, target, progress)?.check(backup);
    }

    let mut checksum = Checksum::of_venue(venue.source());
    for table in FORMAT_1_TABLES {
        backup.query(&format!("SELECT * FROM {table}"), &[], |row| row.values().map(|row| checksum.add(&row)))?;
    }
    checksum.check(backup)?;
    let upgraded = file.temporary_copy()?;
    begin_scratch(&upgraded)?;
    let progress = RefCell::new(progress);
    upgrade::run(&upgraded, None, &|step| {
        if let Upgrade::Converted(bookings) = step {
            (0..bookings).for_each(|_| progress.borrow_mut()());
        }
    })?;
    copy(&upgraded, target, progress.into_inner()).map(drop)
}

fn contents(connection: &dyn Connection) -> Result<Contents> {
    let count = |table| connection.integer(&format!("SELECT count(*) FROM {table}"));
    Ok(Contents { members: count("members")?, bookings: count("bookings")? })
}

fn copy(source: &dyn Connection, target: &dyn Connection, progress: &mut dyn FnMut()) -> Result<Checksum> {
    let venue: String = source.one("SELECT source FROM venue", &[], |mut row| row.next())?;
    schema::put_venue(target, &venue)?;
    let mut checksum = Checksum::of_venue(&venue);
    for table in tables::ALL {
        source.query(&format!("SELECT {} FROM {}", table.columns, table.name), &[], |row| {
            let row = row.values()?;
            checksum.add(&row);
            progress();
            target.insert(table, &row)
        })?;
    }
    Ok(checksum)
}

/// The sum of the rows' CRCs, which does not depend on their order.
struct Checksum(i64);

impl Checksum {
    fn of_venue(source: &str) -> Self {
        Self(crc32fast::hash(source.as_bytes()).into())
    }

    fn add(&mut self, row: &[Value]) {
        let mut bytes = Vec::with_capacity(512);
        for value in row {
            match value {
                Value::Null => {}
                Value::Integer(integer) => bytes.extend(integer.to_le_bytes()),
                Value::Text(text) => bytes.extend(text.as_bytes()),
            }
            bytes.push(0xFF);
        }
        self.0 = self.0.wrapping_add(crc32fast::hash(&bytes).into());
    }

    /// A copy of a database file has no checksum.
    fn check(self, backup: &dyn Connection) -> Result<()> {
        let has_checksum = backup.integer("SELECT count(*) FROM sqlite_schema WHERE name = 'backup'")? > 0;
        if has_checksum && backup.integer("SELECT checksum FROM backup")? != self.0 {
            return Err(StoreError::Damaged("its rows do not match its checksum".into()));
        }
        Ok(())
    }
}
