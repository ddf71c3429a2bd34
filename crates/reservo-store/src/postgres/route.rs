//! Whether a connection has a server process to itself, which decides how long its settings may last.

use tokio_postgres::Client;
use tokio_postgres::types::Type;

use super::PostgresUrl;
use crate::error::Result;

/// A pooler signs in to the server by itself, and passes on a client's values later, with `SET`. So only on a direct
/// connection are these two the values that the server process started with.
const PROBE: &str = "SELECT count(*) = 2 FROM pg_catalog.pg_settings WHERE source = 'client' \
    AND (name, reset_val) IN (('application_name', $1), ('client_encoding', 'UTF8'))";

/// Every query has an index. The first four keep a plan from being chosen for, and stuck with, a nearly empty table.
const SETTINGS: [(&str, &str); 7] = [
    ("enable_seqscan", "'off'"),
    ("enable_bitmapscan", "'off'"),
    ("jit", "'off'"),
    ("plan_cache_mode", "'force_generic_plan'"),
    ("lock_timeout", "'1s'"),
    ("client_min_messages", "'warning'"),
    ("synchronous_commit", "replace(current_setting('synchronous_commit'), 'off', 'on')"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// Settings and prepared statements last as long as the connection.
    Direct,
    /// Each transaction may get another server process, which other programs use too. Nothing may be left in it.
    Pooled,
}

impl Route {
    /// Asks in a single unnamed statement, which is safe on either route.
    pub(super) async fn of(client: &Client, url: &PostgresUrl) -> Result<Self> {
        if url.names_pooler {
            return Ok(Self::Pooled);
        }
        let name = url.config.get_application_name();
        let is_direct = client.query_typed_one(PROBE, &[(&name, Type::TEXT)]).await?.try_get(0)?;
        Ok(if is_direct { Self::Direct } else { Self::Pooled })
    }

    /// The query that makes Reservo's settings: for the session if direct, and else for the open transaction.
    pub(super) fn settings(self, schema: &str) -> String {
        let is_local = self == Self::Pooled;
        let others = SETTINGS.map(|(name, value)| format!("set_config('{name}', {value}, {is_local})"));
        format!("SELECT set_config('search_path', '\"{schema}\"', {is_local}), {}", others.join(", "))
    }
}
