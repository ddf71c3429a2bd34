//! Values, rows and errors between the driver and the store.

use std::error::Error as _;

use tokio_postgres::error::SqlState;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};

use crate::StoreError;
use crate::error::Result;
use crate::sql::{Row, Value, unreadable};

impl Value<'_> {
    pub(super) fn to_static(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Text(text) => text.to_string().into(),
        }
    }
}

impl ToSql for Value<'_> {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(integer) => integer.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// A value that tells its type, which an unnamed statement must be given.
pub(super) trait Parameter: ToSql {
    fn kind(&self) -> Type;
}

impl Parameter for Value<'_> {
    fn kind(&self) -> Type {
        match self {
            // The server works it out from the statement.
            Self::Null => Type::UNKNOWN,
            Self::Integer(_) => Type::INT8,
            Self::Text(_) => Type::TEXT,
        }
    }
}

impl Parameter for Vec<&Value<'_>> {
    fn kind(&self) -> Type {
        if self.iter().any(|value| matches!(value, Value::Integer(_))) { Type::INT8_ARRAY } else { Type::TEXT_ARRAY }
    }
}

pub(super) fn as_parameters<T: Parameter>(values: &[T]) -> Vec<&dyn Parameter> {
    values.iter().map(|value| value as _).collect()
}

/// The rows' values in one column, to be sent as an array.
pub(super) fn column<'a, 'v>(rows: &'a [impl AsRef<[Value<'v>]>], column: usize) -> Vec<&'a Value<'v>> {
    rows.iter().map(|row| row.as_ref().get(column).unwrap_or(&Value::Null)).collect()
}

impl Row for tokio_postgres::Row {
    fn width(&self) -> usize {
        self.len()
    }

    fn value(&self, column: usize) -> Result<Value<'_>> {
        match self.columns().get(column).map(|column| column.type_()) {
            Some(&Type::INT8) => self.try_get::<_, Option<i64>>(column).map(Value::from),
            _ => self.try_get::<_, Option<&str>>(column).map(Value::from),
        }
        .map_err(|_| unreadable("integer or text"))
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(said) = error.as_db_error() else {
            let broken = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
            let is_offline = error.is_closed() || broken.is_some_and(|it| it.kind() != std::io::ErrorKind::InvalidData);
            let cause = error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}"));
            return if is_offline { Self::Offline(cause) } else { Self::Unreachable(cause) };
        };
        // The detail of an error may quote a row, so only its message is passed on.
        let message = said.message().to_owned();
        match (said.code(), said.code().code().get(..2)) {
            (&SqlState::LOCK_NOT_AVAILABLE, _) => Self::Locked,
            (&SqlState::DISK_FULL, _) => Self::Full,
            (&SqlState::READ_ONLY_SQL_TRANSACTION, _) => Self::ReadOnly,
            (_, Some("22" | "23" | "54" | "P0")) => Self::Refused(message),
            (_, Some("08" | "53" | "57")) => Self::Offline(message),
            (_, Some("XX")) => Self::Damaged(message),
            _ => Self::Unreachable(message),
        }
    }
}
