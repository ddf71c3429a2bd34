//! The lifecycle: which era a request belongs to, and what may be asked when.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use serde_json::value::RawValue;

use crate::envelope::{Message, Params};
use crate::methods::{method_not_found, required};
use crate::reply::Responder;
use crate::{Context, Reply, RequestId, Revision, RpcError, Server};

/// Once the replies to a batch have so many bytes, its other calls are not run.
const MAX_BATCH_REPLY_BYTES: usize = 1 << 20;

/// What a transport does about one incoming message.
pub enum Step {
    /// Nothing: it needs no answer.
    Nothing,
    /// Send this.
    Reply(Reply),
    /// Drive this while reading on, and send what it gives.
    Call(Call),
    /// Drop the call with this id, if it is still running, and send nothing for it.
    Cancel(RequestId),
}

/// A request that is being worked on. Dropping it cancels it.
pub struct Call {
    id: Option<RequestId>,
    reply: BoxFuture<'static, Reply>,
}

impl Call {
    pub(crate) fn step(id: RequestId, reply: impl Future<Output = Reply> + Send + 'static) -> Step {
        Step::Call(Self { id: Some(id), reply: reply.boxed() })
    }

    /// Whether it answers the request with this id. A batch answers none by itself.
    pub fn answers(&self, id: &RequestId) -> bool {
        self.id.as_ref() == Some(id)
    }
}

impl Future for Call {
    type Output = Reply;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Reply> {
        self.reply.poll_unpin(context)
    }
}

/// The parts of a request that HTTP repeats in its headers.
pub struct RequestHead<'a> {
    /// The JSON-RPC method.
    pub method: &'a str,
    /// The tool, prompt or resource that the method is about.
    pub target: Option<&'a str>,
    /// The protocol version in `_meta`, which makes the request stateless.
    pub version: Option<&'a str>,
}

type Check<'a> = &'a dyn Fn(&RequestHead) -> Result<(), RpcError>;

/// One client's conversation with a [`Server`]. Its only state is the revision agreed in the handshake.
pub struct Session<C> {
    server: Arc<Server<C>>,
    context: C,
    agreed: Option<Revision>,
}

impl<C: Context> Session<C> {
    /// A session that awaits a handshake or stateless requests.
    pub fn new(server: impl Into<Arc<Server<C>>>, context: C) -> Self {
        Self { server: server.into(), context, agreed: None }
    }

    /// Carries on after a handshake that took place elsewhere, as HTTP without session ids must.
    pub fn resume(self, revision: Revision) -> Self {
        Self { agreed: Some(revision), ..self }
    }

    /// Takes one message. Any bytes will do: what is no valid request gets an error.
    pub fn receive(&mut self, message: &[u8]) -> Step {
        self.receive_checked(message, &|_| Ok(()))
    }

    /// Like [`receive`](Self::receive), but the transport may refuse each request before it is served.
    pub fn receive_checked(&mut self, message: &[u8], check: Check) -> Step {
        match Message::read(message) {
            Message::Batch(items) if self.agreed == Some(Revision::March2025) => self.batch(&items, check),
            message => self.single(message, check),
        }
    }

    fn single(&mut self, message: Message, check: Check) -> Step {
        match message {
            Message::Request { id, method, params } => self.request(id, &method, &params, check),
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                params.request_id.and_then(RequestId::read).map_or(Step::Nothing, Step::Cancel)
            }
            Message::Notification { .. } | Message::Ignored => Step::Nothing,
            Message::Batch(_) => {
                self.refuse(None, &RpcError::invalid_request("Batches exist only in revision 2025-03-26, unnested"))
            }
            Message::Invalid(id, error) => self.refuse(id.as_ref(), &error),
        }
    }

    fn batch(&mut self, items: &[&RawValue], check: Check) -> Step {
        let check = |head: &RequestHead| match head.method {
            "initialize" => Err(RpcError::invalid_request("`initialize` cannot be part of a batch")),
            _ => check(head),
        };
        let steps = items.iter().map(|item| self.single(Message::read(item.get().as_bytes()), &check));
        let steps: Vec<_> = steps.filter(|step| matches!(step, Step::Reply(_) | Step::Call(_))).collect();
        if steps.is_empty() {
            return Step::Nothing;
        }
        Step::Call(Call { id: None, reply: answer_in_turn(steps).boxed() })
    }

    fn request(&mut self, id: RequestId, method: &str, params: &Params, check: Check) -> Step {
        let version = params.meta.as_ref().and_then(|meta| meta.protocol_version.as_ref()).map(|text| &*text.0);
        let target = if method == "resources/read" { &params.uri } else { &params.name };
        let head = RequestHead { method, target: target.as_ref().map(|text| &*text.0), version };
        if let Err(error) = check(&head).and_then(|()| self.admit(&head, params)) {
            return self.refuse(Some(&id), &error);
        }
        let stateless = version.is_some();
        let to = Responder { id, stateless_fields: stateless.then(|| self.server.stateless_fields.clone()) };
        Step::Reply(match (method, stateless) {
            ("initialize", false) => self.initialize(params).map_or_else(|error| to.error(&error), |it| to.object(&it)),
            ("ping", false) => to.object("{}"),
            ("server/discover", true) => {
                to.uncached(&self.server.introduce(json!({ "supportedVersions": Revision::ALL.map(Revision::as_str) })))
            }
            ("initialize" | "ping" | "server/discover", _) => to.error(&method_not_found(method)),
            _ => return self.server.serve(&self.context, method, params, to),
        })
    }

    fn admit(&self, head: &RequestHead, params: &Params) -> Result<(), RpcError> {
        let Some(version) = head.version else {
            return if self.agreed.is_some() || matches!(head.method, "initialize" | "ping") {
                Ok(())
            } else {
                Err(RpcError::invalid_params(
                    "Send `initialize` first, or put `io.modelcontextprotocol/protocolVersion` in `params._meta`",
                ))
            };
        };
        if !Revision::from_date(version).is_some_and(Revision::is_stateless) {
            return Err(RpcError::unsupported_version(version));
        }
        match params.meta.as_ref().and_then(|meta| meta.client_capabilities) {
            Some(capabilities) if capabilities.get().starts_with('{') => Ok(()),
            _ => Err(RpcError::invalid_params("`params._meta` needs `io.modelcontextprotocol/clientCapabilities`")),
        }
    }

    fn initialize(&mut self, params: &Params) -> Result<String, RpcError> {
        let asked = Revision::from_date(required(&params.protocol_version, "protocolVersion")?);
        let revision = asked.filter(|revision| !revision.is_stateless()).unwrap_or(Revision::November2025);
        self.agreed = Some(revision);
        Ok(self.server.introduce(json!({ "protocolVersion": revision.as_str(), "serverInfo": self.server.info })))
    }

    fn refuse(&self, id: Option<&RequestId>, error: &RpcError) -> Step {
        tracing::debug!(code = error.code, "refused a message");
        Step::Reply(Reply::error(id, error, self.agreed))
    }
}

/// One after the other, so that a batch takes no more than one request's share of the server.
async fn answer_in_turn(steps: Vec<Step>) -> Reply {
    let mut json = Vec::new();
    let mut error_code = None;
    for step in steps {
        let reply = match step {
            Step::Call(call) if json.len() >= MAX_BATCH_REPLY_BYTES => {
                error_code = Some("too_large");
                let problem =
                    "This was not run, as the replies to its batch have passed 1 MiB. Send it again by itself";
                Reply::error(call.id.as_ref(), &RpcError::invalid_request(problem), None)
            }
            Step::Call(call) => call.await,
            Step::Reply(reply) => reply,
            Step::Nothing | Step::Cancel(_) => continue,
        };
        error_code = error_code.or(reply.error_code());
        json.push(if json.is_empty() { b'[' } else { b',' });
        reply.write_to(&mut json);
    }
    json.push(b']');
    Reply::batch(json, error_code)
}
