//! The little that Reservo needs of a database, so that each query is written once.
//!
//! Every column is an integer or text. Parameters are `$1`, `$2` and so on, and must first appear in that order: both
//! databases then read a statement as it is written.

use std::borrow::Cow;

use crate::error::Result;
use crate::tables::Table;
use crate::{Access, StoreError};

#[derive(Clone, Debug)]
pub(crate) enum Value<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
}

pub(crate) trait Row {
    fn width(&self) -> usize;

    fn value(&self, column: usize) -> Result<Value<'_>>;
}

/// Gets each row, with the place of the parameters that found it.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(usize, Columns) -> Result<()>;

/// A query that is asked for many keys at once.
pub(crate) struct Lookup {
    /// The query for one key.
    pub one: String,
    /// PostgreSQL's query for all of them, which saves round trips. Each parameter is an array, but for a last
    /// one that limits the rows. Each row ends in the place of its key, from 1.
    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    pub many: String,
}

/// The scripts that differ between the databases. The files in `migrations` explain each.
pub(crate) struct Dialect {
    pub tables: &'static str,
    pub keys: &'static str,
    pub before_leaving_format_1: &'static str,
}

pub(crate) trait Connection: Send {
    /// Never waits long for the write lock: it fails with [`StoreError::Locked`], and the caller tries again.
    fn begin(&self, access: Access) -> Result<()>;

    /// Returns once all that was written is on disk.
    fn commit(&self) -> Result<()>;

    fn rollback(&self) -> Result<()>;

    fn select(&self, sql: &str, parameters: &[Value], visit: &mut dyn FnMut(Columns) -> Result<()>) -> Result<()>;

    /// Runs a query for each list of parameters, in order and in one round trip. It may stop after `limit` rows.
    fn look_up(&self, lookup: &Lookup, keys: &[&[Value]], limit: u32, visit: Visit) -> Result<()>;

    /// Runs a statement before the next query or commit, which may be what reports its failure.
    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()>;

    /// Adds a row that has a value for each of the table's columns, as late as [`execute`](Self::execute) may.
    fn insert(&self, table: &'static Table, row: &[Value]) -> Result<()>;

    /// Runs statements without parameters, for as long as they take.
    fn script(&self, sql: &str) -> Result<()>;

    fn dialect(&self) -> &'static Dialect;

    /// 0 if there is no schema yet.
    fn schema_version(&self) -> Result<i64>;

    /// Makes what the first table needs before it can be created.
    fn claim(&self) -> Result<()>;

    fn set_schema_version(&self, version: i64) -> Result<()>;

    fn check_integrity(&self) -> Result<()>;

    /// Rewrites its files without the old versions of rows. No transaction may be open.
    fn wipe(&self) -> Result<()>;
}

impl dyn Connection + '_ {
    pub(crate) fn query(
        &self,
        sql: &str,
        parameters: &[Value],
        mut visit: impl FnMut(Columns) -> Result<()>,
    ) -> Result<()> {
        self.select(sql, parameters, &mut visit)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        parameters: &[Value],
        read: impl Fn(Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.query(sql, parameters, |row| read(row).map(|item| items.push(item)))?;
        Ok(items)
    }

    pub(crate) fn one<T>(&self, sql: &str, parameters: &[Value], read: impl Fn(Columns) -> Result<T>) -> Result<T> {
        let mut item = None;
        self.query(sql, parameters, |row| read(row).map(|found| item = Some(found)))?;
        item.ok_or_else(|| StoreError::Damaged("a row is missing".into()))
    }

    pub(crate) fn integer(&self, sql: &str) -> Result<i64> {
        self.one(sql, &[], |mut row| row.next())
    }
}

/// Reads a row from left to right, in the order in which its query names the columns.
pub(crate) struct Columns<'a> {
    row: &'a dyn Row,
    next: usize,
}

impl<'a> Columns<'a> {
    pub(crate) fn new(row: &'a dyn Row) -> Self {
        Self { row, next: 0 }
    }

    pub(crate) fn next<T: FromValue<'a>>(&mut self) -> Result<T> {
        self.next += 1;
        T::from_value(self.row.value(self.next - 1)?).ok_or_else(|| unreadable(std::any::type_name::<T>()))
    }

    pub(crate) fn values(self) -> Result<Vec<Value<'a>>> {
        (0..self.row.width()).map(|column| self.row.value(column)).collect()
    }
}

pub(crate) fn unreadable(what: &str) -> StoreError {
    StoreError::Damaged(format!("a stored value is no valid {what}"))
}

pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Option<Self>;
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl FromValue<'_> for i64 {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Integer(integer) = value { Some(integer) } else { None }
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if let Value::Text(Cow::Borrowed(text)) = value { Some(text) } else { None }
    }
}

impl FromValue<'_> for String {
    fn from_value(value: Value) -> Option<Self> {
        <&str>::from_value(value).map(Into::into)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Value<'_> {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// An array of [`Value`]s from anything that converts.
macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::sql::Value::from($value)),*] };
}

pub(crate) use values;

/// `$1, $2, …` for so many parameters.
pub(crate) fn placeholders(count: usize) -> String {
    (1..=count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}
