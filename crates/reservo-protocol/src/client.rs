//! A small client that asks one thing at a time.

use std::io;

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::{Revision, RpcError};

/// The client's end of a transport.
#[async_trait]
pub trait Link: Send {
    /// Sends one message.
    async fn send(&mut self, message: &[u8]) -> io::Result<()>;

    /// The next message, or `None` once the server has closed its output.
    async fn receive(&mut self) -> io::Result<Option<Vec<u8>>>;

    /// Ends the server's input. What it still sends can be received.
    async fn close(&mut self) -> io::Result<()>;
}

/// Why a request got no result.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The transport failed.
    #[error("the connection failed: {0}")]
    Io(#[from] io::Error),
    /// The server closed its output before it answered.
    #[error("the server closed its output without answering")]
    Closed,
    /// The server sent this line, which is no JSON-RPC message.
    #[error("the server wrote something other than JSON-RPC: {0:.200}")]
    NotProtocol(String),
    /// The server answered with an error.
    #[error("the server answered with an error: {0}")]
    Rpc(#[from] RpcError),
    /// The server offered only this revision, which the client does not speak.
    #[error("the server offers the unknown revision {0}")]
    UnknownRevision(String),
}

/// What a tool answered.
#[derive(Clone, Debug)]
pub struct ToolOutcome {
    /// Its text blocks, joined by newlines.
    pub text: String,
    /// Its `structuredContent`.
    pub structured: Option<Value>,
    /// Whether the tool reports a failure.
    pub is_error: bool,
}

/// A connection to any MCP server.
pub struct Client<L> {
    link: L,
    revision: Revision,
    introduction: Value,
    last_id: u64,
}

impl<L: Link> Client<L> {
    /// Shakes hands or, in the stateless revision, asks `server/discover`.
    pub async fn connect(link: L, revision: Revision) -> Result<Self, ClientError> {
        let mut client = Self { link, revision, introduction: Value::Null, last_id: 0 };
        if revision.is_stateless() {
            client.introduction = client.request("server/discover", json!({})).await?;
            return Ok(client);
        }
        let hello = json!({ "protocolVersion": revision.as_str(), "capabilities": {}, "clientInfo": client_info() });
        client.introduction = client.request("initialize", hello).await?;
        let offered = &client.introduction["protocolVersion"];
        client.revision = (offered.as_str().and_then(Revision::from_date))
            .ok_or_else(|| ClientError::UnknownRevision(offered.to_string()))?;
        client.send(json!({ "method": "notifications/initialized" })).await?;
        Ok(client)
    }

    /// The revision in use.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The name that the server gave itself.
    pub fn server_name(&self) -> Option<&str> {
        let stateless = &self.introduction["_meta"]["io.modelcontextprotocol/serverInfo"];
        self.introduction.get("serverInfo").unwrap_or(stateless)["name"].as_str()
    }

    /// The server's instructions for the model.
    pub fn instructions(&self) -> Option<&str> {
        self.introduction["instructions"].as_str()
    }

    /// Sends a request, whose `params` are an object, and waits for its result.
    pub async fn request(&mut self, method: &str, mut params: Value) -> Result<Value, ClientError> {
        if let (true, Some(params)) = (self.revision.is_stateless(), params.as_object_mut()) {
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": self.revision.as_str(),
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
            params.insert("_meta".into(), meta);
        }
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await?;
        loop {
            let line = self.link.receive().await?.ok_or(ClientError::Closed)?;
            let stray = || ClientError::NotProtocol(String::from_utf8_lossy(&line).into_owned());
            let mut message: Value = serde_json::from_slice(&line).map_err(|_| stray())?;
            if message["jsonrpc"] != "2.0" {
                return Err(stray());
            }
            if message.get("method").is_some() {
                self.answer(&message).await?;
            } else if message.get("error").is_some() && (message["id"] == self.last_id || message["id"].is_null()) {
                return Err(serde_json::from_value(message["error"].take()).map_or_else(|_| stray(), ClientError::Rpc));
            } else if message["id"] == self.last_id {
                return message.get_mut("result").map(Value::take).ok_or_else(stray);
            }
        }
    }

    /// Every item of a list method, such as `tools/list` with the key `tools`, through all of its pages.
    pub async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Value>, ClientError> {
        let (mut items, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.request(method, params).await?;
            items.extend(page[key].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(items),
            }
        }
    }

    /// Calls a tool.
    pub async fn call_tool(&mut self, name: &str, arguments: Value) -> Result<ToolOutcome, ClientError> {
        let mut result = self.request("tools/call", json!({ "name": name, "arguments": arguments })).await?;
        let blocks = result["content"].as_array().into_iter().flatten();
        Ok(ToolOutcome {
            text: blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
            is_error: result["isError"] == true,
            structured: result.get_mut("structuredContent").map(Value::take),
        })
    }

    /// Gives the transport back, to close it or to read what is left.
    pub fn into_link(self) -> L {
        self.link
    }

    /// A server may ping its client at any time. This client offers nothing else.
    async fn answer(&mut self, message: &Value) -> io::Result<()> {
        match (message.get("id"), message["method"].as_str()) {
            (None, _) => Ok(()),
            (Some(id), Some("ping")) => self.send(json!({ "id": id, "result": {} })).await,
            (Some(id), method) => {
                let error = crate::methods::method_not_found(method.unwrap_or_default());
                self.send(json!({ "id": id, "error": error })).await
            }
        }
    }

    async fn send(&mut self, mut message: Value) -> io::Result<()> {
        message["jsonrpc"] = "2.0".into();
        self.link.send(message.to_string().as_bytes()).await
    }
}

fn client_info() -> Value {
    json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") })
}
