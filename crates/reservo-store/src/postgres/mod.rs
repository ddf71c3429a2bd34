//! PostgreSQL, reached directly or through a pooler.

mod certificate;
mod connecting;
mod link;
mod lock;
mod parameters;
mod route;
mod tls;
mod types;
mod url;

use std::cell::Cell;

use self::link::Link;
use self::route::Route;
use self::types::as_parameters;
pub use self::url::PostgresUrl;
use crate::error::Result;
use crate::sql::{Columns, Connection, Dialect, Lookup, Value, Visit, unreadable};
use crate::tables::{self, Table};
use crate::wiping::patiently;
use crate::{Access, StoreError};

static DIALECT: Dialect = Dialect {
    tables: include_str!("../../migrations/2.postgres.sql"),
    keys: include_str!("../../migrations/2.keys.postgres.sql"),
    before_leaving_format_1: include_str!("../../migrations/1-to-2.postgres.sql"),
};

pub(crate) struct Postgres {
    link: Link,
    schema: String,
    /// The query that each transaction begins with, where settings must not outlast it.
    local_settings: Option<String>,
    is_in_transaction: Cell<bool>,
}

impl Postgres {
    pub(crate) fn connect(url: &PostgresUrl) -> Result<Self> {
        let link = Link::open(url)?;
        let local_settings = (link.route() == Route::Pooled).then(|| Route::Pooled.settings(&url.schema));
        Ok(Self { link, schema: url.schema.clone(), local_settings, is_in_transaction: false.into() })
    }

    fn begin_reading(&self) -> Result<()> {
        self.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", &[])?;
        self.local_settings.iter().try_for_each(|settings| self.execute(settings, &[]))
    }

    fn begin_writing(&self) -> Result<()> {
        // Each later statement sees all that was committed before the lock was had. A single snapshot would not.
        let settings = self.local_settings.as_deref().unwrap_or_default();
        let sql = format!("BEGIN ISOLATION LEVEL READ COMMITTED; {settings}; {}", lock::take(&self.schema));
        let outcome = self.link.batch(&sql);
        self.link.holds_lock.set(outcome.is_ok());
        if outcome == Err(StoreError::Locked) {
            self.rollback()?;
            lock::end_frozen_holder(self, &self.schema)?;
        }
        outcome
    }

    fn note_end_of_transaction(&self) {
        self.is_in_transaction.set(false);
        self.link.holds_lock.set(false);
    }
}

impl Connection for Postgres {
    fn begin(&self, access: Access) -> Result<()> {
        self.is_in_transaction.set(true);
        self.link.expect_prompt_answer();
        match access {
            Access::Read => self.begin_reading(),
            Access::Write => self.begin_writing(),
        }
    }

    fn commit(&self) -> Result<()> {
        // After a failed write this commit rolls back, and that write's error is what is returned.
        self.select("COMMIT", &[], &mut |_| Ok(()))?;
        self.note_end_of_transaction();
        Ok(())
    }

    fn rollback(&self) -> Result<()> {
        self.link.drop_held_back();
        if self.is_in_transaction.get() {
            self.link.batch("ROLLBACK")?;
        }
        self.note_end_of_transaction();
        Ok(())
    }

    fn select(&self, sql: &str, parameters: &[Value], visit: &mut dyn FnMut(Columns) -> Result<()>) -> Result<()> {
        self.link.query(sql, as_parameters(parameters), |row| visit(Columns::new(row)))
    }

    fn look_up(&self, lookup: &Lookup, keys: &[&[Value]], limit: u32, visit: Visit) -> Result<()> {
        let width = match keys {
            [] => return Ok(()),
            [only] => return self.select(&lookup.one, only, &mut |row| visit(0, row)),
            [first, ..] => first.len(),
        };
        let arrays = (0..width).map(|column| types::column(keys, column)).collect::<Vec<_>>();
        let limit = Value::from(limit);
        let mut parameters = as_parameters(&arrays);
        parameters.push(&limit);
        self.link.query(&lookup.many, parameters, |row| {
            let place = usize::try_from(row.try_get::<_, i64>(row.len() - 1)? - 1).map_err(|_| unreadable("place"))?;
            visit(place, Columns::new(row))
        })
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.link.hold_back(sql, None, parameters)
    }

    fn insert(&self, table: &'static Table, row: &[Value]) -> Result<()> {
        self.link.hold_back(table.insert(), Some(table), row)
    }

    fn script(&self, sql: &str) -> Result<()> {
        self.link.script(sql)
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// It is also read outside transactions, where a pooled connection has no search path.
    fn schema_version(&self) -> Result<i64> {
        let connection: &dyn Connection = self;
        let schema = &self.schema;
        let sql = format!(
            "SELECT count(*), count(*) FILTER (WHERE tablename IN ('schema_version', 'holds')) FROM pg_tables \
             WHERE schemaname = '{schema}'"
        );
        match connection.one(&sql, &[], |mut row| Ok((row.next::<i64>()?, row.next::<i64>()?)))? {
            (0, _) => Ok(0),
            (_, 2) => connection.integer(&format!("SELECT version FROM \"{schema}\".schema_version")),
            _ => Err(StoreError::Foreign),
        }
    }

    fn claim(&self) -> Result<()> {
        let connection: &dyn Connection = self;
        let schema = &self.schema;
        // `IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one.
        if connection.integer(&format!("SELECT count(*) FROM pg_namespace WHERE nspname = '{schema}'"))? == 0 {
            self.link.batch(&format!("CREATE SCHEMA \"{schema}\""))?;
        }
        Ok(())
    }

    fn set_schema_version(&self, version: i64) -> Result<()> {
        self.link.batch(&format!("DELETE FROM schema_version; INSERT INTO schema_version VALUES ({version})"))
    }

    /// The server looks after its own files.
    fn check_integrity(&self) -> Result<()> {
        Ok(())
    }

    /// A plain `VACUUM` leaves dead rows' bytes in their pages, and the planner's statistics keep samples of values.
    fn wipe(&self) -> Result<()> {
        let mut names = tables::ALL.iter().map(|table| table.name).chain(["venue"]);
        names.try_for_each(|name| {
            patiently(|| self.script(&format!("VACUUM (FULL, ANALYZE) \"{}\".{name}", self.schema)))
        })
    }
}
