//! Reads a JSON-RPC message, borrowing from the line and leaving method-specific values unparsed.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::RpcError;

/// The longest message that a server reads.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 128;
const MAX_BATCH: usize = 256;

/// A request's id, kept as it was written so that the reply repeats it exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestId(Arc<str>);

impl RequestId {
    pub(crate) fn read(raw: &RawValue) -> Option<Self> {
        let json = raw.get();
        let is_integer = json.strip_prefix('-').unwrap_or(json).bytes().all(|byte| byte.is_ascii_digit());
        (is_integer || json.starts_with('"')).then(|| Self(json.into()))
    }

    pub(crate) fn as_json(&self) -> &str {
        &self.0
    }
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub(crate) enum Message<'a> {
    Request {
        id: RequestId,
        method: Cow<'a, str>,
        params: Params<'a>,
    },
    Notification {
        method: Cow<'a, str>,
        params: Params<'a>,
    },
    Batch(Vec<&'a RawValue>),
    /// A reply or a malformed notification, neither of which may be answered.
    Ignored,
    Invalid(Option<RequestId>, RpcError),
}

/// The parameters of every method that is served, so that one pass reads them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct Params<'a> {
    #[serde(borrow, rename = "_meta")]
    pub meta: Option<Meta<'a>>,
    #[serde(borrow)]
    pub name: Option<Text<'a>>,
    #[serde(borrow)]
    pub uri: Option<Text<'a>>,
    #[serde(borrow)]
    pub protocol_version: Option<Text<'a>>,
    pub arguments: Option<&'a RawValue>,
    pub cursor: Option<&'a RawValue>,
    pub request_id: Option<&'a RawValue>,
    #[serde(rename = "ref")]
    pub reference: Option<&'a RawValue>,
    pub argument: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub(crate) struct Meta<'a> {
    #[serde(borrow, rename = "io.modelcontextprotocol/protocolVersion")]
    pub protocol_version: Option<Text<'a>>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub client_capabilities: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "T: Deserialize<'de>, P: Deserialize<'de>"))]
struct Envelope<'a, T, P> {
    jsonrpc: Option<T>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    method: Option<T>,
    params: Option<P>,
    #[serde(default, deserialize_with = "even_if_null")]
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(Some)
}

impl<'a> Message<'a> {
    pub(crate) fn read(line: &'a [u8]) -> Self {
        Self::try_read(line).unwrap_or_else(|error| Self::Invalid(None, error))
    }

    fn try_read(line: &'a [u8]) -> Result<Self, RpcError> {
        if line.len() > MAX_MESSAGE_BYTES {
            return Err(RpcError::invalid_request("The message is longer than 1 MiB"));
        }
        let json = str::from_utf8(line).map_err(not_json)?.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
        if nests_too_deep(json) {
            return Err(RpcError::invalid_request(format!("The message nests deeper than {MAX_DEPTH} levels")));
        }
        if json.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(not_json)?;
            return match items.len() {
                1..=MAX_BATCH => Ok(Self::Batch(items)),
                _ => Err(RpcError::invalid_request(format!("A batch holds 1 to {MAX_BATCH} messages"))),
            };
        }
        match serde_json::from_str(json) {
            Ok(envelope) => Ok(Self::classify(envelope, None)),
            Err(cause) => Self::diagnose(json, &cause),
        }
    }

    /// Reads again, more loosely, to find the id and the part that is at fault.
    fn diagnose(json: &'a str, cause: &serde_json::Error) -> Result<Self, RpcError> {
        serde_json::from_str::<&RawValue>(json).map_err(not_json)?;
        let loose: Envelope<&RawValue, &RawValue> = serde_json::from_str(json)
            .map_err(|_| RpcError::invalid_request("A message is one JSON-RPC object, with no key twice"))?;
        let text = |raw: Option<&'a RawValue>| raw.and_then(|raw| serde_json::from_str(raw.get()).ok());
        let Envelope { jsonrpc, id, method, result, error, .. } = loose;
        let envelope = Envelope { jsonrpc: text(jsonrpc), id, method: text(method), params: None, result, error };
        Ok(Self::classify(envelope, Some(RpcError::invalid_params(format!("Invalid params: {cause}")))))
    }

    fn classify(envelope: Envelope<'a, Text<'a>, Params<'a>>, params_fault: Option<RpcError>) -> Self {
        let id = envelope.id.and_then(RequestId::read);
        let Some(Text(method)) = envelope.method else {
            if envelope.result.is_some() || envelope.error.is_some() {
                return Self::Ignored;
            }
            return Self::Invalid(id, RpcError::invalid_request("`method` must be a string"));
        };
        if envelope.jsonrpc.is_none_or(|version| version.0 != "2.0") {
            return Self::Invalid(id, RpcError::invalid_request("`jsonrpc` must be \"2.0\""));
        }
        let params = envelope.params.unwrap_or_default();
        match (id, params_fault) {
            (Some(id), None) => Self::Request { id, method, params },
            (Some(id), Some(fault)) => Self::Invalid(Some(id), fault),
            (None, _) if envelope.id.is_some() => {
                Self::Invalid(None, RpcError::invalid_request("`id` must be a string or an integer"))
            }
            (None, None) => Self::Notification { method, params },
            (None, Some(_)) => Self::Ignored,
        }
    }
}

fn not_json(cause: impl std::fmt::Display) -> RpcError {
    RpcError::new(RpcError::PARSE, format!("The message is not JSON: {cause}"))
}

/// `serde_json` limits depth only in what it decodes, and raw values are skipped.
fn nests_too_deep(json: &str) -> bool {
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(MAX_DEPTH).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0usize, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (_, b'"') => in_string = !in_string,
            (true, b'\\') => _ = bytes.next(),
            (false, b'[' | b'{') if depth == MAX_DEPTH => return true,
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
