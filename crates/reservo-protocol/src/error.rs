use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Revision;

/// A JSON-RPC error: the request itself could not be served.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message} ({code})")]
pub struct RpcError {
    /// One of the constants below.
    pub code: i32,
    /// What went wrong.
    pub message: String,
    /// Details whose shape depends on the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl RpcError {
    /// The message is not JSON.
    pub const PARSE: i32 = -32700;
    /// The message is JSON, but no request.
    pub const INVALID_REQUEST: i32 = -32600;
    /// The revision in use has no such method.
    pub const METHOD_NOT_FOUND: i32 = -32601;
    /// The method's parameters are wrong.
    pub const INVALID_PARAMS: i32 = -32602;
    /// The server failed.
    pub const INTERNAL: i32 = -32603;
    /// No such resource, in the handshake revisions.
    pub const RESOURCE_NOT_FOUND: i32 = -32002;
    /// An HTTP header is missing or contradicts the body.
    pub const HEADER_MISMATCH: i32 = -32020;
    /// The request names a revision that the server does not speak.
    pub const UNSUPPORTED_VERSION: i32 = -32022;

    /// An error without details.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    /// The refusal of a protocol version, with the ones on offer.
    pub fn unsupported_version(requested: &str) -> Self {
        Self::new(Self::UNSUPPORTED_VERSION, "Unsupported protocol version")
            .with_data(json!({ "supported": Revision::ALL.map(Revision::as_str), "requested": requested }))
    }

    pub(crate) fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub(crate) fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub(crate) fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }
}

/// A failure that the model gets to read, as the JSON `{error, message, …}`.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    error: &'static str,
    message: String,
    #[serde(flatten)]
    details: Map<String, Value>,
}

impl ToolError {
    /// An expected failure: a stable code, then what went wrong and what to do next.
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { error: code, message: message.into(), details: Map::new() }
    }

    /// An argument that cannot be used. The problem follows its name in the message.
    pub fn invalid_argument(name: &str, problem: impl Display) -> Self {
        Self::new("invalid_argument", format!("`{name}` {problem}.")).with("argument", name)
    }

    /// An unexpected failure. The cause goes to the log, and never to the model.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "a call failed");
        Self::new("internal", "The server failed on this call. Its log has the cause.")
    }

    /// Adds a field that the caller can act on.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.extend(serde_json::to_value(value).ok().map(|value| (key.to_owned(), value)));
        self
    }

    /// The stable code.
    pub fn code(&self) -> &'static str {
        self.error
    }
}

/// Resources and prompts have no `isError`, so their failures travel as JSON-RPC errors.
impl From<ToolError> for RpcError {
    fn from(failure: ToolError) -> Self {
        Self::new(Self::INTERNAL, failure.message).with_data(json!({ "error": failure.error }))
    }
}
