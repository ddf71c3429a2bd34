//! Sends statements. Writes are held back and then sent together, so that a change set costs one round trip.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::Runtime;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Row, RowStream};

use super::connecting::{connect, within};
use super::route::Route;
use super::types::{self, Parameter, as_parameters};
use super::{PostgresUrl, lock};
use crate::error::Result;
use crate::sql::Value;
use crate::tables::Table;

/// A server that says nothing for so long is given up on.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_HELD_BACK: usize = 5000;
/// From so many rows on, they are added in one statement.
const ROWS_FOR_BULK: usize = 100;
const PIPELINE_DEPTH: usize = 256;

/// A statement, with its parameters for each time that it is to run.
struct Run {
    sql: String,
    /// The table, if the statement only adds a row to one.
    table: Option<&'static Table>,
    rows: Vec<Vec<Value<'static>>>,
}

#[derive(Clone)]
enum Statement<'a> {
    Prepared(tokio_postgres::Statement),
    /// It is parsed each time, and leaves nothing on the server.
    Unnamed(&'a str),
}

struct Request<'a> {
    statement: Statement<'a>,
    parameters: Vec<&'a dyn Parameter>,
}

pub(super) struct Link {
    client: Client,
    runtime: Runtime,
    url: PostgresUrl,
    route: Route,
    /// Whether the open transaction has the write lock.
    pub holds_lock: Cell<bool>,
    /// How long the server may be silent in the next exchange.
    patience: Cell<Duration>,
    statements: RefCell<HashMap<String, tokio_postgres::Statement>>,
    held_back: RefCell<Vec<Run>>,
}

impl Link {
    pub(super) fn open(url: &PostgresUrl) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(crate::sqlite::from_io)?;
        let opened = runtime.block_on(within(url.connect_timeout, async {
            let (client, traffic) = connect(url).await?;
            tokio::spawn(traffic);
            let route = Route::of(&client, url).await?;
            if route == Route::Direct {
                client.batch_execute(&route.settings(&url.schema)).await?;
            }
            Result::Ok((client, route))
        }));
        match opened {
            Ok((client, route)) => Ok(Self {
                client,
                runtime,
                url: url.clone(),
                route,
                holds_lock: false.into(),
                patience: PATIENCE.into(),
                statements: RefCell::default(),
                held_back: RefCell::default(),
            }),
            Err(failure) => {
                // Dropping the runtime would wait for a name lookup that hangs.
                runtime.shutdown_background();
                Err(failure)
            }
        }
    }

    pub(super) fn route(&self) -> Route {
        self.route
    }

    /// Gives the next exchange no longer than connecting has, so that a server which has frozen is noticed early.
    pub(super) fn expect_prompt_answer(&self) {
        self.patience.set(self.url.connect_timeout.min(PATIENCE));
    }

    /// Runs short statements without parameters.
    pub(super) fn batch(&self, sql: &str) -> Result<()> {
        self.send_held_back()?;
        self.wait(within(self.patience.replace(PATIENCE), self.client.batch_execute(sql)))
    }

    /// Runs statements without parameters, for as long as they take.
    pub(super) fn script(&self, sql: &str) -> Result<()> {
        self.send_held_back()?;
        Ok(self.wait(self.client.batch_execute(sql))?)
    }

    /// Sends what was held back, and then the query.
    pub(super) fn query(
        &self,
        sql: &str,
        parameters: Vec<&dyn Parameter>,
        visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        self.send(Some(Request { statement: self.statement(sql)?, parameters }), visit)
    }

    pub(super) fn hold_back(&self, sql: &str, table: Option<&'static Table>, parameters: &[Value]) -> Result<()> {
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

    pub(super) fn drop_held_back(&self) {
        self.held_back.take();
    }

    fn send_held_back(&self) -> Result<()> {
        self.send(None, |_| Ok(()))
    }

    fn send(&self, query: Option<Request>, visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let runs = self.held_back.take();
        let mut writes = Vec::new();
        for Run { sql, table, rows } in &runs {
            if let Some(table) = table.filter(|_| rows.len() >= ROWS_FOR_BULK) {
                self.pipeline(std::mem::take(&mut writes), None, |_| Ok(()))?;
                match self.route {
                    Route::Direct => self.copy_in(table, rows)?,
                    Route::Pooled => self.insert_arrays(table, rows)?,
                }
            } else {
                let statement = self.statement(sql)?;
                writes.extend(
                    rows.iter().map(|row| Request { statement: statement.clone(), parameters: as_parameters(row) }),
                );
            }
        }
        self.pipeline(writes, query, visit)
    }

    fn statement<'a>(&self, sql: &'a str) -> Result<Statement<'a>> {
        match self.route {
            Route::Direct => self.prepared(sql).map(Statement::Prepared),
            Route::Pooled => Ok(Statement::Unnamed(sql)),
        }
    }

    fn prepared(&self, sql: &str) -> Result<tokio_postgres::Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.wait(within(self.patience.get(), self.client.prepare(sql)))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }

    fn copy_in(&self, table: &Table, rows: &[Vec<Value>]) -> Result<()> {
        // It tells the types of the table's columns.
        let insert = self.prepared(table.insert())?;
        let copy = self.prepared(&format!("COPY {} ({}) FROM STDIN BINARY", table.name, table.columns))?;
        self.wait(within(PATIENCE, async {
            let mut writer = pin!(BinaryCopyInWriter::new(self.client.copy_in(&copy).await?, insert.params()));
            for row in rows {
                writer.as_mut().write_raw(row).await?;
            }
            writer.finish().await.map(drop)
        }))
    }

    /// Sends an array for each column. The driver's `COPY` needs a named statement, and in a shared server process
    /// another program may have taken that name.
    fn insert_arrays(&self, table: &Table, rows: &[Vec<Value>]) -> Result<()> {
        let mut arrays = Vec::new();
        let mut sources = Vec::new();
        for array in (0..table.columns.split(',').count()).map(|column| types::column(rows, column)) {
            // An array of nulls does not tell its type.
            if array.iter().all(|value| matches!(value, Value::Null)) {
                sources.push("NULL".to_owned());
            } else {
                arrays.push(array);
                sources.push(format!("unnest(${})", arrays.len()));
            }
        }
        let sql = format!("INSERT INTO {} ({}) SELECT {}", table.name, table.columns, sources.join(", "));
        let insert = Request { statement: Statement::Unnamed(&sql), parameters: as_parameters(&arrays) };
        self.pipeline(vec![insert], None, |_| Ok(()))
    }

    /// Sends the writes and then the query, without waiting in between. Only the query's rows are visited.
    fn pipeline(
        &self,
        writes: Vec<Request>,
        query: Option<Request>,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        if writes.is_empty() && query.is_none() {
            return Ok(());
        }
        let patience = self.patience.replace(PATIENCE);
        let mut writes_left = writes.len();
        let requests = stream::iter(writes.into_iter().chain(query));
        self.wait(async {
            let mut replies = pin!(requests.map(|request| self.start(request)).buffered(PIPELINE_DEPTH));
            while let Some(rows) = within(patience, replies.try_next()).await? {
                let mut rows = pin!(rows);
                while let Some(row) = within(patience, rows.try_next()).await? {
                    if writes_left == 0 {
                        visit(&row)?;
                    }
                }
                writes_left = writes_left.saturating_sub(1);
            }
            Ok(())
        })
    }

    async fn start(&self, Request { statement, parameters }: Request<'_>) -> Result<RowStream> {
        let parameters = parameters.into_iter();
        Ok(match statement {
            Statement::Prepared(it) => self.client.query_raw(&it, parameters.map(|it| it as &dyn ToSql)).await?,
            Statement::Unnamed(sql) => {
                self.client.query_typed_raw(sql, parameters.map(|it| (it as &dyn ToSql, it.kind()))).await?
            }
        })
    }

    fn wait<T>(&self, exchange: impl Future<Output = T>) -> T {
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                outcome = exchange => outcome,
                never = lock::show_life(&self.url), if self.holds_lock.get() => match never {},
            }
        })
    }
}
