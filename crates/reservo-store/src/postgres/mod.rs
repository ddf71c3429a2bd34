//! PostgreSQL. Writes are held back and then sent together, so that a change set costs one round trip.

mod types;
mod url;

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::Runtime;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Row, Statement};

pub use self::url::PostgresUrl;
use crate::error::Result;
use crate::sql::{Columns, Connection, Dialect, Lookup, Value, Visit, unreadable};
use crate::tables::Table;
use crate::{Access, StoreError};

/// A server that says nothing for so long is given up on.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_HELD_BACK: usize = 5000;
/// From so many rows on, `COPY` is worth its extra round trips.
const ROWS_FOR_COPY: usize = 100;
const PIPELINE_DEPTH: usize = 256;

/// Every query has an index. These settings keep a plan from being chosen for, and stuck with, a nearly empty table.
const SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; \
    SET plan_cache_mode = force_generic_plan; SET lock_timeout = '1s'; SET client_min_messages = warning; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

static DIALECT: Dialect = Dialect {
    tables: include_str!("../../migrations/2.postgres.sql"),
    keys: include_str!("../../migrations/2.keys.postgres.sql"),
    before_leaving_format_1: include_str!("../../migrations/1-to-2.postgres.sql"),
};

/// A statement, with its parameters for each time that it is to run.
struct Run {
    sql: String,
    /// The table, if the statement only adds a row to one.
    table: Option<&'static Table>,
    rows: Vec<Vec<Value<'static>>>,
}

type Request<'a> = (&'a Statement, Vec<&'a dyn ToSql>);

pub(crate) struct Postgres {
    client: Client,
    runtime: Runtime,
    schema: String,
    statements: RefCell<HashMap<String, Statement>>,
    held_back: RefCell<Vec<Run>>,
}

impl Postgres {
    pub(crate) fn connect(url: &PostgresUrl) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(crate::sqlite::from_io)?;
        let (client, connection) = runtime.block_on(in_time(url.config.connect(url.tls()?)))?;
        runtime.spawn(connection);
        let postgres = Self {
            client,
            runtime,
            schema: url.schema.clone(),
            statements: RefCell::default(),
            held_back: RefCell::default(),
        };
        postgres.batch(&format!("SET search_path = \"{}\"; {SESSION}", url.schema))?;
        Ok(postgres)
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.send_held_back()?;
        self.runtime.block_on(in_time(self.client.batch_execute(sql)))
    }

    fn prepared(&self, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.runtime.block_on(in_time(self.client.prepare(sql)))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }

    fn hold_back(&self, sql: &str, table: Option<&'static Table>, parameters: &[Value]) -> Result<()> {
        let row = parameters.iter().map(Value::to_static).collect();
        let mut runs = self.held_back.borrow_mut();
        match runs.last_mut().filter(|last| last.sql == sql) {
            Some(last) => last.rows.push(row),
            None => runs.push(Run { sql: sql.to_owned(), table, rows: vec![row] }),
        }
        let is_full = runs.len() >= MAX_HELD_BACK || runs.last().is_some_and(|last| last.rows.len() >= MAX_HELD_BACK);
        drop(runs);
        if is_full { self.send_held_back() } else { Ok(()) }
    }

    fn send_held_back(&self) -> Result<()> {
        self.send(None, |_| Ok(()))
    }

    /// Sends what was held back, and then the query.
    fn send(&self, query: Option<Request>, visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut writes = Vec::new();
        for Run { sql, table, rows } in self.held_back.take() {
            let statement = self.prepared(&sql)?;
            match table.filter(|_| rows.len() >= ROWS_FOR_COPY) {
                Some(table) => {
                    self.pipeline(&std::mem::take(&mut writes), None, |_| Ok(()))?;
                    self.copy_in(table, &statement, &rows)?;
                }
                None => writes.extend(rows.into_iter().map(|row| (statement.clone(), row))),
            }
        }
        self.pipeline(&writes, query, visit)
    }

    /// `insert` tells the types of the table's columns.
    fn copy_in(&self, table: &Table, insert: &Statement, rows: &[Vec<Value>]) -> Result<()> {
        let copy = self.prepared(&format!("COPY {} ({}) FROM STDIN BINARY", table.name, table.columns))?;
        self.runtime.block_on(in_time(async {
            let mut writer = pin!(BinaryCopyInWriter::new(self.client.copy_in(&copy).await?, insert.params()));
            for row in rows {
                writer.as_mut().write_raw(row).await?;
            }
            writer.finish().await.map(drop)
        }))
    }

    /// Sends the writes and then the query, without waiting in between.
    fn pipeline(
        &self,
        writes: &[(Statement, Vec<Value>)],
        query: Option<Request>,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let requests = writes.iter().map(|(statement, row)| (statement, as_parameters(row))).chain(query);
        let send = async |(statement, parameters): Request| self.client.query_raw(statement, parameters).await;
        self.runtime.block_on(async {
            let mut replies = pin!(stream::iter(requests).map(send).buffered(PIPELINE_DEPTH));
            while let Some(rows) = in_time(replies.try_next()).await? {
                let mut rows = pin!(rows);
                while let Some(row) = in_time(rows.try_next()).await? {
                    visit(&row)?;
                }
            }
            Ok(())
        })
    }

    fn is_true(&self, sql: &str) -> Result<bool> {
        Ok((self as &dyn Connection).integer(&format!("SELECT count(*) {sql}"))? > 0)
    }
}

fn as_parameters<T: ToSql>(values: &[T]) -> Vec<&dyn ToSql> {
    values.iter().map(|value| value as _).collect()
}

async fn in_time<T>(step: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>) -> Result<T> {
    Ok(tokio::time::timeout(PATIENCE, step)
        .await
        .map_err(|_| StoreError::Offline("it has been silent for 20 seconds".into()))??)
}

impl Connection for Postgres {
    fn begin(&self, access: Access) -> Result<()> {
        if access == Access::Read {
            return self.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", &[]);
        }
        // Each later statement sees all that was committed before the lock was had. A single snapshot would not.
        // The time-out frees the lock if this process freezes.
        self.batch(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; \
             SELECT pg_advisory_xact_lock(hashtext('reservo'), hashtext('{}'))",
            self.schema
        ))
    }

    fn commit(&self) -> Result<()> {
        // After a failed write this commit rolls back, and that write's error is what is returned.
        self.select("COMMIT", &[], &mut |_| Ok(()))
    }

    fn rollback(&self) -> Result<()> {
        self.held_back.take();
        self.batch("ROLLBACK")
    }

    fn select(&self, sql: &str, parameters: &[Value], visit: &mut dyn FnMut(Columns) -> Result<()>) -> Result<()> {
        self.send(Some((&self.prepared(sql)?, as_parameters(parameters))), |row| visit(Columns::new(row)))
    }

    fn look_up(&self, lookup: &Lookup, keys: &[&[Value]], limit: u32, visit: Visit) -> Result<()> {
        if let [only] = keys {
            return self.select(&lookup.one, only, &mut |row| visit(0, row));
        }
        let statement = self.prepared(&lookup.many)?;
        let array = |column| keys.iter().map(|key| &key[column]).collect::<Vec<_>>();
        let arrays: Vec<_> = (0..statement.params().len() - 1).map(array).collect();
        let limit = Value::from(limit);
        let mut parameters = as_parameters(&arrays);
        parameters.push(&limit);
        self.send(Some((&statement, parameters)), |row| {
            let place = usize::try_from(row.try_get::<_, i64>(row.len() - 1)? - 1).map_err(|_| unreadable("place"))?;
            visit(place, Columns::new(row))
        })
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.hold_back(sql, None, parameters)
    }

    fn insert(&self, table: &'static Table, row: &[Value]) -> Result<()> {
        self.hold_back(table.insert(), Some(table), row)
    }

    fn script(&self, sql: &str) -> Result<()> {
        self.send_held_back()?;
        Ok(self.runtime.block_on(self.client.batch_execute(sql))?)
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn schema_version(&self) -> Result<i64> {
        let sql = format!(
            "SELECT count(*), count(*) FILTER (WHERE tablename IN ('schema_version', 'holds')) FROM pg_tables WHERE schemaname = '{}'",
            self.schema
        );
        match (self as &dyn Connection).one(&sql, &[], |mut row| Ok((row.next::<i64>()?, row.next::<i64>()?)))? {
            (0, _) => Ok(0),
            (_, 2) => (self as &dyn Connection).integer("SELECT version FROM schema_version"),
            _ => Err(StoreError::Foreign),
        }
    }

    fn claim(&self) -> Result<()> {
        // `IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one.
        if !self.is_true(&format!("FROM pg_namespace WHERE nspname = '{}'", self.schema))? {
            self.batch(&format!("CREATE SCHEMA \"{}\"", self.schema))?;
        }
        Ok(())
    }

    fn set_schema_version(&self, version: i64) -> Result<()> {
        self.batch(&format!("DELETE FROM schema_version; INSERT INTO schema_version VALUES ({version})"))
    }

    /// The server looks after its own files.
    fn check_integrity(&self) -> Result<()> {
        Ok(())
    }
}
