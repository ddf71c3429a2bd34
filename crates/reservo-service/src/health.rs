//! Whether calls would get through just now. Anyone may ask, so the cause goes only to the log.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use reservo_store::{Access, StoreError};
use serde_json::json;
use tokio::time::Instant;

use crate::Shared;
use crate::refusal::Refusal;

/// However many ask, the database is tried no more often than this.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// When the last check ended, and how. It is held while one runs, and those who wait share its outcome.
pub(crate) type LastCheck = tokio::sync::Mutex<Option<(Instant, Result<(), StoreError>)>>;

pub(crate) async fn answer(State(service): Shared) -> Response {
    let asked = Instant::now();
    let mut last = service.last_check.lock().await;
    let outcome = match &*last {
        Some((ended, outcome)) if *ended > asked => outcome.clone(),
        earlier => {
            tokio::time::sleep_until(earlier.as_ref().map_or(asked, |(ended, _)| *ended + CHECK_INTERVAL)).await;
            let check = |access| service.backend.executor.run(access, |_| ());
            let checked = tokio::try_join!(check(Access::Read), check(service.options.access));
            last.insert((Instant::now(), checked.map(drop))).1.clone()
        }
    };
    match outcome {
        Ok(()) => Json(json!({ "status": "ok" })).into_response(),
        Err(failure) => {
            let body = Json(json!({ "status": "unavailable" }));
            (StatusCode::SERVICE_UNAVAILABLE, Extension(Refusal::from(failure)), body).into_response()
        }
    }
}
