//! Counters for Prometheus. They name no member, and are served on an address of their own.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use reservo_store::Rows;

use crate::SettingError;
use crate::refusal::Refusal;

const BUCKET_SECONDS: [f64; 9] = [0.001, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0];

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, String); 2], Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    calls: Family<Labels<2>, Counter>,
    refused_sign_ins: Family<Labels<1>, Counter>,
    rows: Family<Labels<1>, Counter>,
}

/// Checks that metrics at this address are not offered to the public.
///
/// # Errors
///
/// Unless it is on loopback or in a private network.
pub fn check_metrics_address(address: SocketAddr) -> Result<(), SettingError> {
    let is_private = match address.ip().to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    let problem = "--metrics must be on loopback or in a private network, such as 127.0.0.1:9464 or 10.0.0.5:9464";
    if is_private { Ok(()) } else { Err(SettingError(problem.into())) }
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("reservo"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)),
            calls: Family::default(),
            refused_sign_ins: Family::default(),
            rows: Family::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "HTTP requests, by route and status", metrics.requests.clone());
        registry.register("request_seconds", "The time to each answer, by route", metrics.durations.clone());
        registry.register("calls", "Tool calls, by tool and by ok or their error", metrics.calls.clone());
        registry.register("refused_sign_ins", "Refused sign-ins, by cause", metrics.refused_sign_ins.clone());
        registry.register("rows", "The database's rows that were read or written", metrics.rows.clone());
        metrics
    }

    pub(crate) fn count_call(&self, tool: &'static str, error: Option<&'static str>) {
        self.calls.get_or_create(&[("tool", tool), ("outcome", error.unwrap_or("ok"))]).inc();
    }

    pub(crate) fn count_request(
        &self,
        route: &'static str,
        status: Option<StatusCode>,
        refusal: Option<&Refusal>,
        elapsed: Duration,
        rows: Rows,
    ) {
        let status = status.as_ref().map_or("abandoned", StatusCode::as_str).to_owned();
        self.requests.get_or_create(&[("route", route.to_owned()), ("status", status)]).inc();
        self.durations.get_or_create(&[("route", route)]).observe(elapsed.as_secs_f64());
        self.rows.get_or_create(&[("kind", "read")]).inc_by(rows.read);
        self.rows.get_or_create(&[("kind", "written")]).inc_by(rows.written);
        if let Some(Refusal::SignIn(denial, _)) = refusal {
            self.refused_sign_ins.get_or_create(&[("cause", denial.cause())]).inc();
        }
    }

    pub(crate) fn routes(self: Arc<Self>) -> Router {
        Router::new().route("/metrics", get(scrape)).with_state(self)
    }
}

async fn scrape(State(metrics): State<Arc<Metrics>>) -> Result<impl IntoResponse, Refusal> {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &metrics.registry).map_err(|_| Refusal::Internal)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
