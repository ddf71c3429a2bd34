//! The schema's versions, and the way from any of them to the newest.

use reservo_domain::Venue;

use crate::error::Result;
use crate::sql::{Connection, values};
use crate::{Access, StoreError};

pub(crate) struct Migration {
    pub version: i64,
    /// For every database, in SQLite's spelling.
    pub shared: &'static str,
    pub sqlite: &'static str,
    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    pub postgres: &'static str,
}

const MIGRATIONS: [Migration; 1] = [Migration {
    version: 1,
    shared: include_str!("../migrations/1.sql"),
    sqlite: include_str!("../migrations/1.sqlite.sql"),
    postgres: include_str!("../migrations/1.postgres.sql"),
}];
pub(crate) const VERSION: i64 = MIGRATIONS.len() as i64;

/// Every table but `venue`.
pub(crate) const RECORD_TABLES: [&str; 7] = ["members", "tokens", "bookings", "holds", "events", "charges", "series"];

pub(crate) fn known_version(connection: &dyn Connection) -> Result<i64> {
    match connection.schema_version()? {
        newer if newer > VERSION => Err(StoreError::Newer(newer)),
        version => Ok(version),
    }
}

/// Brings the schema up to date. A new database gets the sample venue in the given zone.
pub(crate) fn upgrade(connection: &dyn Connection, sample_zone: fn() -> String) -> Result<()> {
    if known_version(connection)? == VERSION {
        return Ok(());
    }
    connection.begin(Access::Write)?;
    // Another process may have been first.
    let found = known_version(connection)?;
    apply_migrations(connection, found)?;
    if found == 0 {
        let sample = Venue::sample(&sample_zone()).map_err(|mistake| StoreError::Refused(mistake.problem))?;
        put_venue(connection, sample.source())?;
    }
    // Running servers of an older release notice the new revision, and then the new version.
    connection.execute("UPDATE venue SET revision = ?1", &values![fastrand::i64(..)])?;
    connection.commit()
}

pub(crate) fn apply_migrations(connection: &dyn Connection, after_version: i64) -> Result<()> {
    MIGRATIONS.iter().filter(|it| it.version > after_version).try_for_each(|it| connection.migrate(it))
}

pub(crate) fn put_venue(connection: &dyn Connection, source: &str) -> Result<()> {
    connection.execute("DELETE FROM venue", &[])?;
    connection.execute("INSERT INTO venue VALUES (?1, ?2)", &values![fastrand::i64(..), source])
}
