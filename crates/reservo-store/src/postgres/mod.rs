//! PostgreSQL. Writes are held back and then sent together, so that a change set costs one round trip.

mod types;
mod url;

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::Runtime;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row, Statement};

pub use self::url::PostgresUrl;
use crate::error::Result;
use crate::schema::Migration;
use crate::sql::{Columns, Connection, Value, Visit, placeholders, unreadable};
use crate::{Access, StoreError};

/// A server that says nothing for so long is given up on.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_HELD_BACK: usize = 5000;
const ROWS_PER_INSERT: usize = 50;
const PIPELINE_DEPTH: usize = 256;

/// Every query has an index. These settings keep a plan from being chosen for, and stuck with, a nearly empty table.
const SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; \
    SET plan_cache_mode = force_generic_plan; SET lock_timeout = '1s'; SET client_min_messages = warning; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// A statement, and its parameters for each time that it is to run.
type Run = (String, Vec<Vec<Value<'static>>>);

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
        postgres.script(&format!("SET search_path = \"{}\"; {SESSION}", url.schema))?;
        Ok(postgres)
    }

    fn script(&self, sql: &str) -> Result<()> {
        self.send_held_back()?;
        self.runtime.block_on(in_time(self.client.batch_execute(sql)))
    }

    fn prepared(&self, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.runtime.block_on(in_time(self.client.prepare(&sql.replace('?', "$"))))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }

    /// What was held back, with runs of plain inserts joined into statements of many rows.
    fn take_held_back(&self) -> Result<Vec<(Statement, Vec<Value<'static>>)>> {
        let mut ready = Vec::new();
        for (sql, rows) in self.held_back.take() {
            let head = sql.split_once(" VALUES (").filter(|_| !sql.contains("ON CONFLICT")).map(|(head, _)| head);
            for chunk in rows.chunks(ROWS_PER_INSERT) {
                if let (Some(head), ROWS_PER_INSERT) = (head, chunk.len()) {
                    let width = chunk[0].len();
                    let tuples: Vec<_> =
                        (0..ROWS_PER_INSERT).map(|row| placeholders(row * width + 1..=(row + 1) * width)).collect();
                    ready.push((self.prepared(&format!("{head} VALUES ({})", tuples.join("), (")))?, chunk.concat()));
                } else {
                    let statement = self.prepared(&sql)?;
                    ready.extend(chunk.iter().map(|row| (statement.clone(), row.clone())));
                }
            }
        }
        Ok(ready)
    }

    fn send_held_back(&self) -> Result<()> {
        self.send(None, |_| Ok(()))
    }

    /// Sends what was held back, and then the query, without waiting in between.
    fn send(&self, query: Option<Request>, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let writes = self.take_held_back()?;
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

/// The query with an array for each parameter. One statement for many keys is quicker than one for each.
///
/// Rows keep their order, and end in the place of the elements that found them.
fn for_each_element(sql: &str, types: &[Type]) -> String {
    let numbered = || types.iter().zip(1..);
    let arrays = numbered().map(|(kind, number)| format!("?{number}::{kind}[]")).collect::<Vec<_>>().join(", ");
    let names: String = numbered().map(|(_, number)| format!("p{number}, ")).collect();
    format!(
        "SELECT found.*, place - 1 FROM unnest({arrays}) WITH ORDINALITY AS given ({names}place), \
         LATERAL (SELECT *, row_number() OVER () AS nth FROM ({}) AS one) AS found ORDER BY place, nth",
        sql.replace('?', "given.p")
    )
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
        self.script(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; \
             SELECT pg_advisory_xact_lock(hashtext('reservo'), hashtext('{}'))",
            self.schema
        ))
    }

    fn commit(&self) -> Result<()> {
        // After a failed write this commit rolls back, and that write's error is what is returned.
        self.query_each("COMMIT", &[&[]], &mut |_, _| Ok(()))
    }

    fn rollback(&self) -> Result<()> {
        self.held_back.take();
        self.script("ROLLBACK")
    }

    fn query_each(&self, sql: &str, parameters: &[&[Value]], visit: Visit) -> Result<()> {
        let single = self.prepared(sql)?;
        if let [only] = parameters {
            return self.send(Some((&single, as_parameters(only))), |row| visit(0, Columns::new(row)));
        }
        let together = self.prepared(&for_each_element(sql, single.params()))?;
        let array = |column| parameters.iter().map(|row| &row[column]).collect::<Vec<_>>();
        let arrays: Vec<_> = (0..single.params().len()).map(array).collect();
        self.send(Some((&together, as_parameters(&arrays))), |row| {
            let place = usize::try_from(row.try_get::<_, i64>(row.len() - 1)?).map_err(|_| unreadable("place"))?;
            visit(place, Columns::new(row))
        })
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        let (mut runs, row) = (self.held_back.borrow_mut(), parameters.iter().map(Value::to_static).collect());
        match runs.last_mut().filter(|(last, _)| last == sql) {
            Some((_, rows)) => rows.push(row),
            None => runs.push((sql.to_owned(), vec![row])),
        }
        let is_full = runs.len() >= MAX_HELD_BACK || runs.last().is_some_and(|(_, rows)| rows.len() >= MAX_HELD_BACK);
        drop(runs);
        if is_full { self.send_held_back() } else { Ok(()) }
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

    fn migrate(&self, Migration { version, shared, postgres, .. }: &Migration) -> Result<()> {
        // `IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one.
        if !self.is_true(&format!("FROM pg_namespace WHERE nspname = '{}'", self.schema))? {
            self.script(&format!("CREATE SCHEMA \"{}\"", self.schema))?;
        }
        let shared = (shared.replace(" STRICT", "").replace(", WITHOUT ROWID", ""))
            .replace(" INTEGER", " BIGINT")
            .replace(" TEXT", " TEXT COLLATE \"C\"");
        self.script(&format!(
            "{shared}{postgres}DELETE FROM schema_version; INSERT INTO schema_version VALUES ({version})"
        ))
    }

    /// The server looks after its own files.
    fn check_integrity(&self) -> Result<()> {
        Ok(())
    }
}
