//! Reservo for a whole venue: the same tools over Streamable HTTP, with sign-in, limits and calendar feeds.
//!
//! Nothing is remembered between requests but what the limits count and the provider's keys, so any instance can
//! answer any request.

mod calendars;
mod connections;
mod health;
mod limits;
mod mcp;
mod metrics;
mod oauth;
mod origin;
mod page;
mod refusal;
mod sign_in;
mod supervisor;
pub mod tokens;
mod visit;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Router, middleware};
pub use metrics::check_metrics_address;
pub use oauth::Provider;
pub use origin::{PublicUrl, is_private_enough};
use reservo_operations::{Backend, Caller};
use reservo_protocol::Server;
use reservo_store::{Access, Transaction};
use tokio::net::TcpListener;

use crate::limits::{Members, Strangers};
use crate::metrics::Metrics;
use crate::refusal::Refusal;

/// For each member. Together they are fewer than the connections that read, so one is always left for others.
const RUNNING_CALLS: usize = 2;
const RUNNING_FEEDS: usize = 1;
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
    /// Where Prometheus finds `/metrics`. See [`check_metrics_address`].
    pub metrics: Option<TcpListener>,
}

struct Service {
    options: Options,
    backend: Backend,
    server: Arc<Server<Caller>>,
    members: Members,
    /// Others may hold a member's calendar links, so what those ask for is counted apart from the member's calls.
    feeds: Members,
    strangers: Strangers,
    metrics: Option<Arc<Metrics>>,
    last_check: health::LastCheck,
}

type Shared = State<Arc<Service>>;

impl Service {
    /// Reads the database as nobody in particular.
    async fn look_up<T: Send + 'static>(
        &self,
        find: impl Fn(&Transaction) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.backend.executor.run(Access::Read, find).await?.ok_or(Refusal::Internal)
    }
}

/// Serves until `stop` completes, and then finishes the calls in flight.
pub async fn serve(listener: TcpListener, mut backend: Backend, mut options: Options, stop: impl Future<Output = ()>) {
    let public_url = options.public_url.clone();
    backend.calendar_links = Some(Arc::new(move |key, room| calendars::link(&public_url, key, room)));
    let rate = options.rate_limit.map_or(100, NonZeroU32::get);
    let metrics = options.metrics.is_some().then(|| Arc::new(Metrics::new()));
    let scraping = (options.metrics.take().zip(metrics.clone())).map(|(listener, metrics)| {
        tokio::spawn(connections::accept(listener, metrics.routes(), std::future::pending()))
    });
    let settling = tokio::spawn(keep_settling(backend.clone()));
    let service = Arc::new(Service {
        members: Members::new(rate, RUNNING_CALLS),
        feeds: Members::new(rate, RUNNING_FEEDS),
        strangers: Strangers::new(),
        server: Arc::new(reservo_tools::server()),
        last_check: health::LastCheck::default(),
        options,
        backend,
        metrics,
    });
    let routes = Router::new()
        .route("/", get(page::serve))
        .route("/mcp", post(mcp::answer))
        .route("/calendar/{key}/{file}", get(calendars::feed))
        .route(sign_in::METADATA_PATH, get(sign_in::metadata))
        .route("/.well-known/oauth-protected-resource", get(sign_in::metadata))
        .layer(middleware::from_fn_with_state(service.clone(), origin::guard))
        // Load balancers ask by address, so this one takes any host.
        .route("/health", get(health::answer))
        .layer(middleware::from_fn_with_state(service.clone(), visit::observe))
        .with_state(service);
    connections::accept(listener, routes, stop).await;
    settling.abort();
    scraping.inspect(|task| task.abort());
}

/// Calls settle what is due by themselves. This does it while there are none.
async fn keep_settling(backend: Backend) {
    loop {
        tokio::time::sleep(SETTLING_INTERVAL).await;
        // The executor has logged any failure, and the next round tries again.
        let _ = backend.settle().await;
    }
}
