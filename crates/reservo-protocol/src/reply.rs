//! Writes JSON-RPC responses around result fields that are already serialized.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{RequestId, Revision, RpcError, ToolError};

/// A finished response: one line of JSON, without its newline.
#[derive(Debug)]
pub struct Reply {
    /// The response as UTF-8.
    pub bytes: Vec<u8>,
    /// For transports that mirror it in a status.
    pub outcome: Outcome,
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
    pub(crate) fn error(id: Option<&RequestId>, error: &RpcError, revision: Option<Revision>) -> Self {
        let id = match id {
            Some(id) => format!(r#""id":{},"#, id.as_json()),
            None if revision >= Some(Revision::November2025) => String::new(),
            None => r#""id":null,"#.to_owned(),
        };
        let json = format!(r#"{{"jsonrpc":"2.0",{id}"error":{}}}"#, json!(error));
        Self { bytes: json.into_bytes(), outcome: Outcome::Rejected }
    }

    pub(crate) fn batch(replies: Vec<Self>) -> Self {
        let items: Vec<Vec<u8>> = replies.into_iter().map(|reply| reply.bytes).collect();
        Self { bytes: [&b"["[..], &items.join(&b','), b"]"].concat(), outcome: Outcome::Answered }
    }
}

/// All that is needed to answer one request.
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
        self.result(object.len(), |out| out.extend_from_slice(fields_of(object)))
    }

    /// A result that the stateless revision gives cache hints for.
    ///
    /// What a server lists and reads may depend on the caller and change at any moment, so none of it may be kept.
    pub(crate) fn uncached(&self, object: &str) -> Reply {
        self.result(object.len(), |out| {
            if self.stateless_fields.is_some() {
                out.extend_from_slice(br#""ttlMs":0,"cacheScope":"private","#);
            }
            out.extend_from_slice(fields_of(object));
        })
    }

    /// A tool's result, in both forms, because some hosts show the model only one of them.
    pub(crate) fn tool_result(&self, outcome: Result<String, ToolError>) -> Reply {
        let (json, is_error) = match outcome {
            Ok(json) => (json, false),
            Err(failure) => (json!(failure).to_string(), true),
        };
        self.result(json.len() * 5 / 2, |out| {
            out.extend_from_slice(br#""content":[{"type":"text","text":"#);
            // Writing a string into memory cannot fail.
            let _ = serde_json::to_writer(&mut *out, &json);
            if is_error {
                out.extend_from_slice(br#"}],"isError":true"#);
            } else {
                out.extend_from_slice(br#"}],"structuredContent":"#);
                out.extend_from_slice(json.as_bytes());
            }
        })
    }

    pub(crate) fn value(&self, outcome: Result<Value, RpcError>) -> Reply {
        outcome.map_or_else(|error| self.error(&error), |value| self.object(&value.to_string()))
    }

    fn result(&self, size_hint: usize, write_fields: impl FnOnce(&mut Vec<u8>)) -> Reply {
        let opening = self.stateless_fields.as_deref().unwrap_or_default();
        let mut bytes = Vec::with_capacity(size_hint + opening.len() + 160);
        for part in [r#"{"jsonrpc":"2.0","id":"#, self.id.as_json(), r#","result":{"#, opening] {
            bytes.extend_from_slice(part.as_bytes());
        }
        write_fields(&mut bytes);
        bytes.extend_from_slice(b"}}");
        Reply { bytes, outcome: Outcome::Answered }
    }
}

fn fields_of(object: &str) -> &[u8] {
    object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default().as_bytes()
}
