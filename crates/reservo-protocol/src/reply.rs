//! Writes JSON-RPC responses around result fields that are already serialized.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{RequestId, Revision, RpcError, ToolError};

/// A finished response.
#[derive(Debug)]
pub struct Reply {
    body: Body,
    error_code: Option<&'static str>,
    /// For transports that mirror it in a status.
    pub outcome: Outcome,
}

#[derive(Debug)]
enum Body {
    Written(Vec<u8>),
    /// Most replies are these, so they are put together only in the transport's own buffer.
    ToolResult {
        to: Responder,
        json: String,
    },
}

/// How far a request got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Its method answered, with a result or an error.
    Answered,
    /// It was no valid request in any revision that is spoken.
    Rejected,
    /// It was valid, but there is no such method.
    NoSuchMethod,
}

impl Reply {
    /// Appends the response as one line of JSON, without its newline.
    pub fn write_to(&self, out: &mut Vec<u8>) {
        match &self.body {
            Body::Written(bytes) => out.extend_from_slice(bytes),
            // In both forms, because some hosts show the model only one of them.
            Body::ToolResult { to, json } => to.write_result(out, |out| {
                out.extend_from_slice(br#""content":[{"type":"text","text":"#);
                json_escape_simd::escape_into(json, out);
                if self.error_code.is_some() {
                    out.extend_from_slice(br#"}],"isError":true"#);
                } else {
                    out.extend_from_slice(br#"}],"structuredContent":"#);
                    out.extend_from_slice(json.as_bytes());
                }
            }),
        }
    }

    /// The code of a tool's failure, or `protocol` for a JSON-RPC error. A batch has `too_large` if some
    /// of its calls were not run, and else its first.
    pub fn error_code(&self) -> Option<&'static str> {
        self.error_code
    }

    /// The same in a buffer of its own.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes);
        bytes
    }

    pub(crate) fn error(id: Option<&RequestId>, error: &RpcError, revision: Option<Revision>) -> Self {
        let id = match id {
            Some(id) => format!(r#""id":{},"#, id.as_json()),
            None if revision >= Some(Revision::November2025) => String::new(),
            None => r#""id":null,"#.to_owned(),
        };
        let json = format!(r#"{{"jsonrpc":"2.0",{id}"error":{}}}"#, json!(error));
        Self { body: Body::Written(json.into_bytes()), error_code: Some("protocol"), outcome: Outcome::Rejected }
    }

    pub(crate) fn batch(json: Vec<u8>, error_code: Option<&'static str>) -> Self {
        Self { error_code, ..Self::answered(Body::Written(json)) }
    }

    fn answered(body: Body) -> Self {
        Self { body, error_code: None, outcome: Outcome::Answered }
    }
}

/// All that is needed to answer one request.
#[derive(Debug)]
pub(crate) struct Responder {
    pub id: RequestId,
    /// The fields that open each stateless result. `None` in the handshake era.
    pub stateless_fields: Option<Arc<str>>,
}

impl Responder {
    pub(crate) fn error(&self, error: &RpcError) -> Reply {
        let outcome = if error.code == RpcError::METHOD_NOT_FOUND { Outcome::NoSuchMethod } else { Outcome::Answered };
        Reply { outcome, ..Reply::error(Some(&self.id), error, None) }
    }

    /// A result with the fields of a JSON object.
    pub(crate) fn object(&self, object: &str) -> Reply {
        self.object_after("", object)
    }

    /// A result that the stateless revision gives cache hints for.
    ///
    /// What a server lists and reads may depend on the caller and change at any moment, so none of it may be kept.
    pub(crate) fn uncached(&self, object: &str) -> Reply {
        let hints = if self.stateless_fields.is_some() { r#""ttlMs":0,"cacheScope":"private","# } else { "" };
        self.object_after(hints, object)
    }

    pub(crate) fn tool_result(self, outcome: Result<String, ToolError>) -> Reply {
        let error_code = outcome.as_ref().err().map(ToolError::code);
        let json = outcome.unwrap_or_else(|failure| json!(failure).to_string());
        Reply { error_code, ..Reply::answered(Body::ToolResult { to: self, json }) }
    }

    pub(crate) fn value(&self, outcome: Result<Value, RpcError>) -> Reply {
        outcome.map_or_else(|error| self.error(&error), |value| self.object(&value.to_string()))
    }

    fn object_after(&self, first_fields: &str, object: &str) -> Reply {
        let fields = object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default();
        let mut bytes = Vec::new();
        self.write_result(&mut bytes, |out| {
            out.extend_from_slice(first_fields.as_bytes());
            out.extend_from_slice(fields.as_bytes());
        });
        Reply::answered(Body::Written(bytes))
    }

    fn write_result(&self, out: &mut Vec<u8>, write_fields: impl FnOnce(&mut Vec<u8>)) {
        let opening = self.stateless_fields.as_deref().unwrap_or_default();
        for part in [r#"{"jsonrpc":"2.0","id":"#, self.id.as_json(), r#","result":{"#, opening] {
            out.extend_from_slice(part.as_bytes());
        }
        write_fields(out);
        out.extend_from_slice(b"}}");
    }
}
