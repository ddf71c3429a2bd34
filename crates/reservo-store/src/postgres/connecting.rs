//! Signs in to the server, and says what to change if that fails.

use std::error::Error as _;
use std::time::Duration;

use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error};

use super::PostgresUrl;
use crate::StoreError;
use crate::error::Result;

/// It must be polled for its client to get any answer. Dropping it closes the connection.
pub(super) trait Traffic: Future<Output = std::result::Result<(), Error>> + Send + 'static {}

impl<T: Future<Output = std::result::Result<(), Error>> + Send + 'static> Traffic for T {}

pub(super) async fn connect(url: &PostgresUrl) -> Result<(Client, impl Traffic + use<>)> {
    let connector = url.tls.connector(&url.config)?;
    url.config.connect(connector).await.map_err(|error| explain(error, url))
}

/// Gives up on a server that stays silent.
pub(super) async fn within<T, E: Into<StoreError>>(
    patience: Duration,
    step: impl Future<Output = std::result::Result<T, E>>,
) -> Result<T> {
    let silent = |_| StoreError::Offline(format!("it has been silent for {} seconds", patience.as_secs()));
    tokio::time::timeout(patience, step).await.map_err(silent)?.map_err(Into::into)
}

fn explain(error: Error, url: &PostgresUrl) -> StoreError {
    advice(&error, url).map_or_else(|| error.into(), StoreError::Unreachable)
}

fn advice(error: &Error, url: &PostgresUrl) -> Option<String> {
    if let Some(said) = error.as_db_error() {
        let is_turned_away = said.code() == &SqlState::INVALID_AUTHORIZATION_SPECIFICATION;
        return url
            .tls
            .what_a_server_may_want()
            .filter(|_| is_turned_away)
            .map(|it| format!("{}. {it}", said.message()));
    }
    let cause = error.source()?;
    let wrapped = cause.downcast_ref::<std::io::Error>().and_then(|it| it.get_ref());
    if let Some(rustls::Error::InvalidCertificate(fault)) = wrapped.and_then(|it| it.downcast_ref()) {
        return Some(url.tls.advice_on(fault));
    }
    // The driver tells these two apart from other errors only in words.
    let advice = match cause.to_string().as_str() {
        "password missing" => {
            "the server asks for a password. Put it in the URL, as in postgres://USER:PASSWORD@HOST/DATABASE, or set \
             PGPASSWORD. The file .pgpass is not read"
        }
        "server does not support TLS" => {
            "the server offers no TLS. Turn it on there, or add sslmode=disable to the URL if you trust the network"
        }
        _ => return None,
    };
    Some(advice.into())
}
