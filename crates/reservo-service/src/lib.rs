//! Reservo for a whole venue: the same tools over Streamable HTTP, with sign-in, limits and calendar feeds.
//!
//! Nothing is remembered between requests but rate counters and the provider's keys, so any instance can answer any
//! request.

mod calendars;
mod connections;
mod limits;
mod mcp;
mod oauth;
mod origin;
mod page;
mod refusal;
mod sign_in;
pub mod tokens;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
pub use oauth::Provider;
pub use origin::{PublicUrl, is_private_enough};
use reservo_operations::{Backend, Caller};
use reservo_protocol::Server;
use reservo_store::{Access, Transaction};
use serde_json::json;
use tokio::net::TcpListener;

use crate::limits::Limiter;
use crate::refusal::Refusal;

const SETTLING_INTERVAL: Duration = Duration::from_secs(60);

/// A setting that cannot work, or would not be safe.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

/// How the service runs.
pub struct Options {
    /// Where members reach it.
    pub public_url: PublicUrl,
    /// The OpenID provider whose tokens it accepts beside its own.
    pub provider: Option<Provider>,
    /// With [`Access::Read`], nobody can change anything.
    pub access: Access,
    /// Calls a second for each member. `None` is 100.
    pub rate_limit: Option<NonZeroU32>,
}

struct Service {
    options: Options,
    backend: Backend,
    server: Arc<Server<Caller>>,
    limiter: Limiter,
}

type Shared = State<Arc<Service>>;

impl Service {
    /// Reads the database as nobody in particular.
    async fn look_up<T: Send + 'static>(
        &self,
        find: impl Fn(&Transaction) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let found = self.backend.executor.run(Access::Read, find).await;
        found.map_err(|fault| Refusal::Unavailable(fault.to_string()))?.ok_or(Refusal::Internal)
    }
}

/// Serves until `stop` completes, and then finishes the calls in flight.
pub async fn serve(listener: TcpListener, mut backend: Backend, options: Options, stop: impl Future<Output = ()>) {
    let public_url = options.public_url.clone();
    backend.calendar_links = Some(Arc::new(move |key, room| calendars::link(&public_url, key, room)));
    let limiter = Limiter::new(options.rate_limit.map_or(100, NonZeroU32::get));
    let settling = tokio::spawn(keep_settling(backend.clone()));
    let service = Arc::new(Service { options, backend, server: Arc::new(reservo_tools::server()), limiter });
    let routes = Router::new()
        .route("/", get(page::serve))
        .route("/mcp", post(mcp::answer))
        .route("/calendar/{key}/{file}", get(calendars::feed))
        .route(sign_in::METADATA_PATH, get(sign_in::metadata))
        .route("/.well-known/oauth-protected-resource", get(sign_in::metadata))
        .layer(middleware::from_fn_with_state(service.clone(), origin::guard))
        // Load balancers ask by address, so this one takes any host.
        .route("/health", get(health))
        .with_state(service);
    connections::accept(listener, routes, stop).await;
    settling.abort();
}

/// Calls settle what is due by themselves. This does it while there are none.
async fn keep_settling(backend: Backend) {
    loop {
        tokio::time::sleep(SETTLING_INTERVAL).await;
        // The executor has logged any failure, and the next round tries again.
        let _ = backend.settle().await;
    }
}

/// Anyone may ask, so the cause goes only to the log.
async fn health(State(service): Shared) -> Response {
    match service.look_up(|_| ()).await {
        Ok(()) => Json(json!({ "status": "ok" })).into_response(),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "unavailable" }))).into_response(),
    }
}
