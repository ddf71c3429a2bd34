//! The present format, and the way to it from an empty database or an older format.

use std::path::Path;

use reservo_domain::{Books, Venue};

use crate::error::Result;
use crate::rows::billing;
use crate::sql::{Connection, values};
use crate::upgrade::{self, Report};
use crate::{Access, StoreError, tables};

pub(crate) const VERSION: i64 = 2;

pub(crate) fn known_version(connection: &dyn Connection) -> Result<i64> {
    match connection.schema_version()? {
        newer if newer > VERSION => Err(StoreError::Newer(newer)),
        version => Ok(version),
    }
}

/// Brings the schema up to date in one transaction. A new database gets the sample venue in the given zone.
///
/// `file` is the database's own, of which a copy is kept if it has an older format.
pub(crate) fn make_current(
    connection: &dyn Connection,
    file: Option<&Path>,
    sample_zone: fn() -> String,
    report: Report,
) -> Result<()> {
    let found = known_version(connection)?;
    if found == VERSION {
        return Ok(());
    }
    let outcome = connection.begin(Access::Write).and_then(|()| match known_version(connection)? {
        // Another process was first.
        VERSION => connection.rollback(),
        0 => {
            let sample = Venue::sample(&sample_zone()).map_err(|mistake| StoreError::Refused(mistake.problem))?;
            connection.claim()?;
            build(connection, || put_venue(connection, sample.source()))?;
            connection.commit()
        }
        _ => upgrade::run(connection, file, report),
    });
    outcome.map_err(|failure| if failure == StoreError::Locked && found > 0 { StoreError::Upgrading } else { failure })
}

/// Creates the tables, has them filled, and then adds their indexes and keys.
pub(crate) fn build(connection: &dyn Connection, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    connection.script(connection.dialect().tables)?;
    fill()?;
    connection.script(include_str!("../migrations/2.indexes.sql"))?;
    connection.script(connection.dialect().keys)?;
    connection.set_schema_version(VERSION)
}

pub(crate) fn drop_records(connection: &dyn Connection) -> Result<()> {
    tables::ALL.iter().rev().try_for_each(|table| connection.script(&format!("DROP TABLE {}", table.name)))
}

pub(crate) fn put_venue(connection: &dyn Connection, source: &str) -> Result<()> {
    connection.execute("DELETE FROM venue", &[])?;
    connection.execute("INSERT INTO venue (revision, source) VALUES ($1, $2)", &values![fastrand::i64(..), source])
}

/// Makes every connection read the schema's version, the venue and the books again. So a server of an older release
/// that is still running finds out that it must not write.
pub(crate) fn raise_revision(connection: &dyn Connection) -> Result<()> {
    connection.execute("UPDATE venue SET revision = $1", &values![fastrand::i64(..)])
}

pub(crate) fn stored_venue(connection: &dyn Connection) -> Result<Venue> {
    connection.one("SELECT source FROM venue", &[], |mut row| {
        Venue::parse(row.next()?).map_err(|mistake| StoreError::Damaged(format!("its venue is not valid: {mistake}")))
    })
}

pub(crate) fn stored_books(connection: &dyn Connection) -> Result<Option<Books>> {
    Ok(connection.all(&format!("SELECT {} FROM books", tables::BOOKS.columns), &[], billing::books)?.pop())
}
