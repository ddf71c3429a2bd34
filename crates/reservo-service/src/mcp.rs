//! Streamable HTTP without sessions: one POST in, one JSON reply out.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use futures_util::StreamExt;
use reservo_domain::Identity;
use reservo_operations::Caller;
use reservo_protocol::{MAX_MESSAGE_BYTES, Outcome, Reply, RequestHead, Revision, RpcError, Session, Step};
use reservo_store::Access;

use crate::limits::Ticket;
use crate::refusal::{Refusal, UNAVAILABLE};
use crate::sign_in::SignedIn;
use crate::supervisor::{CancelOnDrop, RequestSupervisor};
use crate::visit::Visit;
use crate::{Service, Shared};

const BODY_TIME: Duration = Duration::from_secs(10);
/// During an outage nobody can be told from a stranger, so no more than this is read.
const MAX_UNSIGNED_BYTES: usize = 16 * 1024;

pub(crate) async fn answer(
    State(service): Shared,
    Extension(visit): Extension<Arc<Visit>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    // No body is read for a stranger.
    let SignedIn { member, access, revocable, ticket } = match service.sign_in(&headers, &visit).await {
        Err(outage @ Refusal::Unavailable(_)) => return tell_of_outage(&service, &headers, body, outage).await,
        signed_in => signed_in?,
    };
    let message = read(&headers, body, MAX_MESSAGE_BYTES, |bytes| ticket.receive(bytes)).await?;

    let revision = header(&headers, "mcp-protocol-version").and_then(|version| Revision::from_date(&version));
    let is_stateless = revision.is_some_and(Revision::is_stateless);
    let access = if service.options.access == Access::Read { Access::Read } else { access };
    let supervisor = RequestSupervisor::new(visit.clone(), ticket.clone(), revocable);
    // Dropping the connection cancels a call in the stateless revision, and must not in the others.
    let _cancel = is_stateless.then(|| CancelOnDrop(supervisor.clone()));
    let caller = Caller::supervised(service.backend.clone(), Identity::Member(member), access, supervisor);
    let mut session = Session::new(service.server.clone(), caller).resume(revision.unwrap_or(Revision::March2025));
    let step = session.receive_checked(&message, &|head| {
        visit.note_request(head.method, head.target.and_then(|name| service.server.tool_name(name)));
        check_headers(&headers, head)
    });
    drop(message);
    ticket.pay_for_calls(visit.requests().saturating_sub(1))?;
    let respond = move |reply: Reply, ticket: Arc<Ticket>| {
        visit.note_error(reply.error_code());
        respond(&reply, ticket.send(reply.to_bytes()), is_stateless)
    };
    let call = match step {
        Step::Nothing | Step::Cancel(_) => return Ok(StatusCode::ACCEPTED.into_response()),
        Step::Reply(reply) => return Ok(respond(reply, ticket)),
        Step::Call(call) => call,
    };
    // The reply is counted before the member's next request has its turn.
    ticket.clone().run(async move { respond(call.await, ticket) }).await
}

/// A tool call is answered as a tool would, so that the model learns what to do.
async fn tell_of_outage(
    service: &Service,
    headers: &HeaderMap,
    body: Body,
    outage: Refusal,
) -> Result<Response, Refusal> {
    let failure = reservo_tools::tool_error(reservo_operations::Refusal::unavailable(UNAVAILABLE));
    let message = read(headers, body, MAX_UNSIGNED_BYTES, |_| Ok(())).await.unwrap_or_default();
    match service.server.fail_tool_call(&message, failure) {
        Some(reply) => Ok((Extension(outage), respond(&reply, reply.to_bytes().into(), false)).into_response()),
        None => Err(outage),
    }
}

/// `count` is told the size of each piece, and may refuse it.
async fn read(
    headers: &HeaderMap,
    body: Body,
    max_bytes: usize,
    count: impl Fn(usize) -> Result<(), Refusal>,
) -> Result<Vec<u8>, Refusal> {
    let media_type = header(headers, CONTENT_TYPE.as_str()).unwrap_or_default();
    if !media_type.split(';').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Refusal::NotJson);
    }
    if header(headers, CONTENT_LENGTH.as_str()).and_then(|length| length.parse().ok()) > Some(max_bytes) {
        return Err(Refusal::TooLarge);
    }
    let reading = async move {
        let mut pieces = body.into_data_stream();
        let mut message = Vec::new();
        while let Some(piece) = pieces.next().await {
            let piece = piece.map_err(|_| Refusal::TooSlow)?;
            if message.len() + piece.len() > max_bytes {
                return Err(Refusal::TooLarge);
            }
            count(piece.len())?;
            message.extend_from_slice(&piece);
        }
        Ok(message)
    };
    tokio::time::timeout(BODY_TIME, reading).await.map_err(|_| Refusal::TooSlow)?
}

fn respond(reply: &Reply, body: Bytes, is_stateless: bool) -> Response {
    let status = match reply.outcome {
        Outcome::Rejected => StatusCode::BAD_REQUEST,
        // In the handshake era, 404 would mean that a session has ended.
        Outcome::NoSuchMethod if is_stateless => StatusCode::NOT_FOUND,
        Outcome::NoSuchMethod | Outcome::Answered => StatusCode::OK,
    };
    (status, [(CONTENT_TYPE, "application/json")], body).into_response()
}

/// A header's value. One that is not plain ASCII travels as `=?base64?…?=`.
fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?.to_str().ok()?.trim();
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(base64::engine::general_purpose::STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}

/// Proxies route by these headers, so they must say what the body says.
fn check_headers(headers: &HeaderMap, head: &RequestHead) -> Result<(), RpcError> {
    let expect = |name: &str, in_body: Option<&str>| match header(headers, name).as_deref() == in_body {
        true => Ok(()),
        false => Err(RpcError::new(
            RpcError::HEADER_MISMATCH,
            format!("The header {name} is missing, or differs from the body"),
        )),
    };
    if head.version.is_some() {
        expect("MCP-Protocol-Version", head.version)?;
        expect("Mcp-Method", Some(head.method))?;
        let names_something = matches!(head.method, "tools/call" | "prompts/get" | "resources/read");
        return if names_something { expect("Mcp-Name", head.target) } else { Ok(()) };
    }
    match header(headers, "mcp-protocol-version").map(|version| (Revision::from_date(&version), version)) {
        Some((Some(revision), _)) if revision.is_stateless() => Err(RpcError::new(
            RpcError::INVALID_PARAMS,
            "`params._meta` needs `io.modelcontextprotocol/protocolVersion`",
        )),
        Some((None, version)) if head.method != "initialize" => Err(RpcError::unsupported_version(&version)),
        _ => Ok(()),
    }
}
