//! Streamable HTTP without sessions: one POST in, one JSON reply out.

use std::cell::Cell;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use reservo_domain::Identity;
use reservo_operations::Caller;
use reservo_protocol::{MAX_MESSAGE_BYTES, Outcome, Reply, RequestHead, Revision, RpcError, Session, Step};
use reservo_store::Access;

use crate::Shared;
use crate::refusal::{Refusal, UNAVAILABLE};

const BODY_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn answer(State(service): Shared, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    // No body is read for a stranger.
    let (member, access) = match service.sign_in(&headers).await {
        Err(outage @ Refusal::Unavailable(_)) => {
            let failure = reservo_tools::tool_error(reservo_operations::Refusal::unavailable(UNAVAILABLE));
            let reply = service.server.fail_tool_call(&read(&headers, body).await?, failure);
            return reply.map(|reply| respond(&reply, false)).ok_or(outage);
        }
        signed_in => signed_in?,
    };
    let ticket = service.limiter.admit(&member)?;
    let message = read(&headers, body).await?;

    let revision = header(&headers, "mcp-protocol-version").and_then(|version| Revision::from_date(&version));
    let is_stateless = revision.is_some_and(Revision::is_stateless);
    let access = if service.options.access == Access::Read { Access::Read } else { access };
    let caller = Caller::new(service.backend.clone(), Identity::Member(member), access);
    let mut session = Session::new(service.server.clone(), caller).resume(revision.unwrap_or(Revision::March2025));
    let (step, calls) = {
        let calls = Cell::new(0u32);
        let check = |head: &RequestHead| {
            calls.update(|calls| calls + 1);
            check_headers(&headers, head)
        };
        (session.receive_checked(&message, &check), calls.get())
    };
    ticket.count(calls.saturating_sub(1))?;
    let reply = match step {
        Step::Nothing | Step::Cancel(_) => return Ok(StatusCode::ACCEPTED.into_response()),
        Step::Reply(reply) => reply,
        // Dropping the connection cancels a call in the stateless revision, and must not in the others.
        Step::Call(call) if is_stateless => ticket.run(call).await,
        Step::Call(call) => tokio::spawn(ticket.run(call)).await.map_err(|_| Refusal::Internal)?,
    };
    Ok(respond(&reply, is_stateless))
}

async fn read(headers: &HeaderMap, body: Body) -> Result<Bytes, Refusal> {
    let media_type = header(headers, CONTENT_TYPE.as_str()).unwrap_or_default();
    if !media_type.split(';').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Refusal::NotJson);
    }
    if header(headers, CONTENT_LENGTH.as_str()).and_then(|length| length.parse().ok()) > Some(MAX_MESSAGE_BYTES) {
        return Err(Refusal::TooLarge);
    }
    let reading = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, MAX_MESSAGE_BYTES));
    reading.await.map_err(|_| Refusal::TooSlow)?.map_err(|_| Refusal::TooLarge)
}

fn respond(reply: &Reply, is_stateless: bool) -> Response {
    let status = match reply.outcome {
        Outcome::Rejected => StatusCode::BAD_REQUEST,
        // In the handshake era, 404 would mean that a session has ended.
        Outcome::NoSuchMethod if is_stateless => StatusCode::NOT_FOUND,
        Outcome::NoSuchMethod | Outcome::Answered => StatusCode::OK,
    };
    (status, [(CONTENT_TYPE, "application/json")], reply.to_bytes()).into_response()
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
