//! One request from its arrival to its line in the log. Nothing that the caller typed gets into that line.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use reservo_domain::Email;
use reservo_operations::Ended;
use reservo_store::Rows;

use crate::Shared;
use crate::limits::locked;
use crate::metrics::Metrics;
use crate::refusal::Refusal;

/// A caller who is past a limit is answered this much later, which slows a loop that does not wait by itself.
const PAUSE_BEFORE_429: Duration = Duration::from_millis(250);

const METHODS: [&str; 11] = [
    "tools/call",
    "tools/list",
    "initialize",
    "server/discover",
    "ping",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "prompts/list",
    "prompts/get",
    "completion/complete",
];

/// The other end of the connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer(pub IpAddr);

/// It is logged when it is dropped, so also if its client has gone.
pub(crate) struct Visit {
    pub arrival: Instant,
    route: &'static str,
    pub address: IpAddr,
    metrics: Option<Arc<Metrics>>,
    facts: Mutex<Facts>,
}

#[derive(Default)]
struct Facts {
    member: Option<Email>,
    /// Whether the request was counted against the member's share.
    is_members: bool,
    method: Option<&'static str>,
    requests: u32,
    tool: Option<&'static str>,
    error: Option<&'static str>,
    cause: Option<&'static str>,
    rows: Rows,
    refusal: Option<Refusal>,
    status: Option<StatusCode>,
}

/// Counts strangers against their address, and takes note of how each request ends.
pub(crate) async fn observe(State(service): Shared, mut request: Request, next: Next) -> Response {
    let visit = Arc::new(Visit::new(&request, service.metrics.clone()));
    request.extensions_mut().insert(visit.clone());
    let mut response = next.run(request).await;
    let refusal = response.extensions_mut().remove::<Refusal>();
    let is_outage = matches!(refusal, Some(Refusal::Unavailable(_)));
    let is_members = visit.note_refusal(refusal);
    if !is_members
        && !is_outage
        && visit.route != "/health"
        && let Err(refusal) = service.strangers.count(visit.address)
    {
        response = refusal.clone().into_response();
        // The log keeps the cause of a refused sign-in.
        locked(&visit.facts).refusal.get_or_insert(refusal);
    }
    locked(&visit.facts).status = Some(response.status());
    drop(visit);
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        tokio::time::sleep(PAUSE_BEFORE_429).await;
    }
    response
}

impl Visit {
    fn new(request: &Request, metrics: Option<Arc<Metrics>>) -> Self {
        // The proxy in front adds the last entry. The caller may have made up the others.
        let forwarded = request.headers().get_all("x-forwarded-for").iter().next_back();
        let forwarded = forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        let peer = request.extensions().get().map_or(IpAddr::from([0; 4]), |Peer(address)| *address);
        // A calendar's path is its secret, and a wrong path may hold one too.
        let path = request.uri().path();
        let starts_it =
            |route: &&str| path.strip_prefix(route).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let route =
            ["/mcp", "/calendar", "/health", "/.well-known", "/"].into_iter().find(starts_it).unwrap_or("other");
        Self { arrival: Instant::now(), route, address: forwarded.unwrap_or(peer), metrics, facts: Mutex::default() }
    }

    /// Whom the provider vouches for, who may be no member.
    pub(crate) fn note_claim(&self, email: &Email) {
        locked(&self.facts).member = Some(email.clone());
    }

    pub(crate) fn note_member(&self, member: &Email) {
        let mut facts = locked(&self.facts);
        facts.member = Some(member.clone());
        facts.is_members = true;
    }

    /// Counts one JSON-RPC request.
    pub(crate) fn note_request(&self, method: &str, tool: Option<&'static str>) {
        let mut facts = locked(&self.facts);
        facts.method = Some(METHODS.into_iter().find(|known| *known == method).unwrap_or("other"));
        facts.tool = tool.or(facts.tool);
        facts.requests += 1;
    }

    pub(crate) fn requests(&self) -> u32 {
        locked(&self.facts).requests
    }

    pub(crate) fn note_call(&self, call: &Ended) {
        if let Some((metrics, tool)) = self.metrics.as_ref().zip(call.operation) {
            metrics.count_call(tool, call.error);
        }
        self.note_rows(call.rows);
        let mut facts = locked(&self.facts);
        facts.error = facts.error.or(call.error);
    }

    /// For a failure that came before any operation ran, such as arguments that cannot be read.
    pub(crate) fn note_error(&self, error: Option<&'static str>) {
        let mut facts = locked(&self.facts);
        if facts.error.is_none() && error.is_some() {
            facts.error = error;
            // In a batch, it is not known which tool that was.
            let tool = facts.tool.filter(|_| facts.requests == 1);
            self.metrics.iter().zip(tool).for_each(|(metrics, tool)| metrics.count_call(tool, error));
        }
    }

    /// Why one of its calls was not let run.
    pub(crate) fn note_cause(&self, cause: &'static str) {
        locked(&self.facts).cause.get_or_insert(cause);
    }

    pub(crate) fn note_rows(&self, rows: Rows) {
        let mut facts = locked(&self.facts);
        facts.rows.read += rows.read;
        facts.rows.written += rows.written;
    }

    /// Gives whether a member answers for the request.
    fn note_refusal(&self, refusal: Option<Refusal>) -> bool {
        let mut facts = locked(&self.facts);
        facts.refusal = refusal;
        facts.is_members
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let facts = locked(&self.facts);
        let elapsed = self.arrival.elapsed();
        if let Some(metrics) = &self.metrics {
            metrics.count_request(self.route, facts.status, facts.refusal.as_ref(), elapsed, facts.rows);
        }
        tracing::info!(
            target: "reservo_service::requests",
            from = %self.address,
            route = %self.route,
            member = facts.member.as_ref().map(display),
            method = facts.method.map(display),
            batch = Some(facts.requests).filter(|count| *count > 1),
            tool = facts.tool.map(display),
            status = facts.status.map(|status| status.as_u16()),
            abandoned = facts.status.is_none().then_some(true),
            error = facts.refusal.as_ref().map(Refusal::code).or(facts.error).map(display),
            cause = facts.refusal.as_ref().and_then(Refusal::cause).or(facts.cause),
            rows_read = Some(facts.rows.read).filter(|count| *count > 0),
            rows_written = Some(facts.rows.written).filter(|count| *count > 0),
            ms = %format_args!("{:.1}", elapsed.as_secs_f64() * 1e3),
        );
    }
}
