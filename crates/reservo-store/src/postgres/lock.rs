//! The write lock, and how it is taken from an instance that has frozen.
//!
//! The server ends a holder that is idle for too long, but not one that it is still sending rows to. A waiter ends
//! that one. From outside, a frozen reader looks just like a slow one, so a slow one shows a sign of life: a second
//! lock, on a second connection, which the server takes away once that connection is idle for too long.

use std::convert::Infallible;
use std::time::Duration;

use super::PostgresUrl;
use super::connecting::connect;
use crate::StoreError;
use crate::error::Result;
use crate::sql::Connection;

/// An instance that keeps the server waiting for so long counts as frozen.
const FROZEN_AFTER_SECONDS: u64 = 30;
/// How long a statement runs before a sign of life is given, and how often that is renewed.
const PULSE: Duration = Duration::from_secs(5);

/// The first halves of the locks' keys. The second is the schema.
const WRITE_LOCK: &str = "reservo";
const SIGN_OF_LIFE: &str = "reservo is alive";

/// The statements that take the write lock for the open transaction.
pub(super) fn take(schema: &str) -> String {
    take_with("pg_advisory_xact_lock", WRITE_LOCK, schema)
}

fn take_with(function: &str, lock: &str, schema: &str) -> String {
    format!(
        "SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_AFTER_SECONDS}s'; \
         SELECT {function}(hashtext('{lock}'), hashtext('{schema}'))"
    )
}

/// The query for the server processes that have a lock.
fn holders(lock: &str, schema: &str) -> String {
    format!(
        "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2 \
         AND classid = hashtext('{lock}')::oid AND objid = hashtext('{schema}')::oid \
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
}

/// Ends the server process that has the write lock, if its instance has frozen. Its transaction is rolled back.
pub(super) fn end_frozen_holder(connection: &dyn Connection, schema: &str) -> Result<()> {
    let sql = format!(
        "SELECT pid::bigint, pg_terminate_backend(pid)::int::bigint FROM pg_stat_activity \
         WHERE pid IN ({}) AND NOT EXISTS ({}) AND usename = current_user AND wait_event_type = 'Client' \
         AND state_change < statement_timestamp() - interval '{FROZEN_AFTER_SECONDS} seconds'",
        holders(WRITE_LOCK, schema),
        holders(SIGN_OF_LIFE, schema),
    );
    let outcome = connection.query(&sql, &[], |mut row| {
        let server_process: i64 = row.next()?;
        if row.next()? {
            tracing::warn!(server_process, "ended the connection of an instance that froze with the write lock");
        }
        Ok(())
    });
    match outcome {
        // A server may deny the role these functions. The database is then simply locked.
        Err(failure @ StoreError::Unreachable(_)) => {
            tracing::debug!(%failure, "cannot tell whether the write lock's holder has frozen");
            Ok(())
        }
        outcome => outcome,
    }
}

/// Keeps waiters from ending the holder for as long as this is polled. It costs a short statement only a timer.
pub(super) async fn show_life(url: &PostgresUrl) -> Infallible {
    loop {
        tokio::time::sleep(PULSE).await;
        // Boxing keeps the state of a whole connection out of every statement's future.
        if let Err(failure) = Box::pin(hold_sign_of_life(url)).await {
            tracing::debug!(%failure, "cannot show that the write lock's holder is alive");
        }
    }
}

async fn hold_sign_of_life(url: &PostgresUrl) -> Result<()> {
    let (client, traffic) = connect(url).await?;
    let take = take_with("pg_advisory_xact_lock_shared", SIGN_OF_LIFE, &url.schema);
    let renew = async {
        client.batch_execute(&format!("BEGIN; {take}")).await?;
        loop {
            tokio::time::sleep(PULSE).await;
            client.batch_execute("SELECT 1").await?;
        }
    };
    tokio::select! {
        outcome = renew => outcome,
        outcome = traffic => Ok(outcome?),
    }
}
