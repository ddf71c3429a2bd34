//! The bundled SQLite, set up so that many processes can share one file.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql};

use crate::error::Result;
use crate::schema;
use crate::sql::{Columns, Connection, Dialect, Lookup, Row, Value, Visit, unreadable};
use crate::tables::Table;
use crate::wiping::patiently;
use crate::{Access, StoreError};

/// "RSVO", in the file's header.
const APPLICATION_ID: i64 = 0x5253_564F;

/// How long one try at emptying the log waits for readers.
const CHECKPOINT_WAIT: Duration = Duration::from_millis(250);

static DIALECT: Dialect =
    Dialect { tables: include_str!("../migrations/2.sqlite.sql"), keys: "", before_leaving_format_1: "" };

pub(crate) struct Sqlite {
    connection: rusqlite::Connection,
    path: PathBuf,
    identity: Option<u64>,
}

impl Sqlite {
    /// Opens the venue's database, creating the file and its folder if need be.
    pub(crate) fn open_shared(path: &Path) -> Result<Self> {
        create_private(path).map_err(from_io)?;
        let sqlite = Self::open(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // Nothing is written before the file is known to be ours.
        schema::known_version(&sqlite)?;
        sqlite.script("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        // With pages of half the usual size, the log is copied back after the usual 4 MB.
        sqlite.script("PRAGMA wal_autocheckpoint = 2000; PRAGMA journal_size_limit = 16777216")?;
        if sqlite.connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? != "wal" {
            // A booking alters a little of several pages, and each is written whole. Only a new file takes the size.
            sqlite.script("PRAGMA page_size = 2048")?;
            // A backup that is put to use stops matching its checksum.
            sqlite.script("DROP TABLE IF EXISTS backup; PRAGMA journal_mode = WAL")?;
        }
        Ok(sqlite)
    }

    pub(crate) fn open(path: &Path, access: OpenFlags) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(from_io)?;
        // SQLite would take a file of one byte for an empty database.
        if !metadata.is_file() || metadata.len() == 1 {
            return Err(StoreError::Foreign);
        }
        Self::set_up(rusqlite::Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?, path)
    }

    fn set_up(connection: rusqlite::Connection, path: &Path) -> Result<Self> {
        // SQLite's own waiting starves some writers, and would stall the caller's thread.
        connection.busy_timeout(Duration::ZERO)?;
        // Otherwise SQLite compiles some statements anew for each value that is bound to them.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        connection.set_prepared_statement_cache_capacity(96);
        Ok(Self { connection, path: path.to_owned(), identity: file_identity(path) })
    }

    /// A copy in a temporary file of SQLite's own, which the system deletes however the process ends.
    pub(crate) fn temporary_copy(&self) -> Result<Self> {
        let mut connection = rusqlite::Connection::open("")?;
        if Backup::new(&self.connection, &mut connection)?.step(-1)? != StepResult::Done {
            return Err(StoreError::Locked);
        }
        Self::set_up(connection, Path::new(""))
    }

    /// A file that has lost its name shows no later change, and what is written to it is gone with this process.
    fn check_identity(&self) -> Result<()> {
        if file_identity(&self.path) != self.identity {
            return Err(StoreError::Unreachable("its file was deleted or replaced while Reservo ran".into()));
        }
        Ok(())
    }

    /// Copies the whole log into the file, and cuts it to nothing. A reader of older pages stands in the way of that.
    fn empty_log(&self) -> Result<()> {
        // Writers are held off while it waits, so that the readers of a busy server can come to an end.
        self.connection.busy_timeout(CHECKPOINT_WAIT)?;
        let is_busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>(0));
        self.connection.busy_timeout(Duration::ZERO)?;
        if is_busy? == 0 { Ok(()) } else { Err(StoreError::Locked) }
    }

    fn prepared(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        let statement = self.connection.prepare_cached(sql)?;
        // SQLite numbers the parameters as they first appear, whatever they are called.
        let is_in_place =
            |place| statement.parameter_name(place).and_then(|name| name[1..].parse().ok()) == Some(place);
        debug_assert!((1..=statement.parameter_count()).all(is_in_place), "parameters out of order in {sql}");
        Ok(statement)
    }
}

/// Copies what is committed in a database, even while others use it, to a new file that only its owner can read.
pub(crate) fn copy_file(from: &Path, to: &Path) -> Result<()> {
    create_private(to).map_err(from_io)?;
    let source = Sqlite::open(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut copy = Sqlite::open(to, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    copy.script("PRAGMA journal_mode = OFF")?;
    if Backup::new(&source.connection, &mut copy.connection)?.step(-1)? != StepResult::Done {
        return Err(StoreError::Locked);
    }
    drop(copy);
    // The copy has its source's mode, and is to be one file that needs no log.
    Sqlite::open(to, OpenFlags::SQLITE_OPEN_READ_WRITE)?.script("PRAGMA journal_mode = DELETE")?;
    fs::OpenOptions::new().write(true).open(to).and_then(|file| file.sync_all()).map_err(from_io)
}

/// Makes a file's new name last through a crash.
pub(crate) fn sync_folder_of(path: &Path) -> Result<()> {
    // Windows cannot open a folder, and does not need to.
    if cfg!(unix) {
        fs::File::open(folder_of(path)).and_then(|folder| folder.sync_all()).map_err(from_io)
    } else {
        Ok(())
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Connection for Sqlite {
    fn begin(&self, access: Access) -> Result<()> {
        self.check_identity()?;
        self.execute(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" }, &[])
    }

    fn commit(&self) -> Result<()> {
        self.execute("COMMIT", &[])
    }

    fn rollback(&self) -> Result<()> {
        // After some failures SQLite has already rolled back.
        if self.connection.is_autocommit() { Ok(()) } else { self.execute("ROLLBACK", &[]) }
    }

    fn select(&self, sql: &str, parameters: &[Value], visit: &mut dyn FnMut(Columns) -> Result<()>) -> Result<()> {
        let mut statement = self.prepared(sql)?;
        let mut rows = statement.query(rusqlite::params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            visit(Columns::new(row))?;
        }
        Ok(())
    }

    fn look_up(&self, lookup: &Lookup, keys: &[&[Value]], limit: u32, visit: Visit) -> Result<()> {
        let mut statement = self.prepared(&lookup.one)?;
        let mut left = limit;
        for (place, key) in keys.iter().enumerate() {
            let mut rows = statement.query(rusqlite::params_from_iter(*key))?;
            while left > 0
                && let Some(row) = rows.next()?
            {
                left -= 1;
                visit(place, Columns::new(row))?;
            }
        }
        Ok(())
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.prepared(sql)?.execute(rusqlite::params_from_iter(parameters))?;
        Ok(())
    }

    fn insert(&self, table: &'static Table, row: &[Value]) -> Result<()> {
        self.execute(table.insert(), row)
    }

    fn script(&self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn schema_version(&self) -> Result<i64> {
        let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) \
                   FROM pragma_application_id, pragma_user_version";
        match self.connection.query_row(sql, [], |row| <(i64, i64, i64)>::try_from(row))? {
            (0, 0, 0) => Ok(0),
            (APPLICATION_ID, version @ 1.., _) => Ok(version),
            _ => Err(StoreError::Foreign),
        }
    }

    fn claim(&self) -> Result<()> {
        self.script(&format!("PRAGMA application_id = {APPLICATION_ID}"))
    }

    fn set_schema_version(&self, version: i64) -> Result<()> {
        self.script(&format!("PRAGMA user_version = {version}"))
    }

    fn check_integrity(&self) -> Result<()> {
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(StoreError::Damaged(verdict.replace('\n', " "))) }
    }

    /// `secure_delete` would cost every write, and miss what was freed without it. `VACUUM` builds each page anew from
    /// the present rows, in the same file, so other processes need not reopen it.
    fn wipe(&self) -> Result<()> {
        patiently(|| self.script("VACUUM"))?;
        patiently(|| self.empty_log())?;
        self.check_identity()
    }
}

impl Row for rusqlite::Row<'_> {
    fn width(&self) -> usize {
        self.as_ref().column_count()
    }

    fn value(&self, column: usize) -> Result<Value<'_>> {
        match self.get_ref(column)? {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Integer(integer) => Ok(Value::Integer(integer)),
            ValueRef::Text(bytes) => str::from_utf8(bytes).map(Value::from).map_err(|_| unreadable("text")),
            ValueRef::Real(_) | ValueRef::Blob(_) => Err(unreadable("integer or text")),
        }
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Null => parameter.assign_null(),
            Self::Integer(integer) => parameter.assign_int(*integer),
            Self::Text(text) => parameter.assign_transient_text(text),
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed) => {
                Self::Locked
            }
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => Self::ReadOnly,
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::ConstraintViolation) => Self::Refused(error.to_string()),
            Some(ErrorCode::CannotOpen) => Self::Unreachable("its file cannot be opened. Check its permissions".into()),
            Some(ErrorCode::SystemIoFailure) => Self::Unreachable(format!("{error}. The disk may be full or failing")),
            Some(ErrorCode::OutOfMemory) => Self::Unreachable(error.to_string()),
            _ => {
                tracing::error!(%error, "SQLite failed");
                Self::Damaged("SQLite cannot read it".into())
            }
        }
    }
}

pub(crate) fn from_io(error: std::io::Error) -> StoreError {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => StoreError::Full,
        ErrorKind::ReadOnlyFilesystem => StoreError::ReadOnly,
        _ => StoreError::Unreachable(error.to_string()),
    }
}

/// Creates an empty file that only its owner can read. SQLite gives its other files the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn file_identity(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata))
}

/// Windows lets nobody delete or replace an open file.
#[cfg(not(unix))]
fn file_identity(_: &Path) -> Option<u64> {
    None
}
