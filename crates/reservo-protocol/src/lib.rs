//! The Model Context Protocol, without I/O.
//!
//! A [`Server`] holds typed [`Tool`]s, [`Resource`]s and [`Prompt`]s. A [`Session`] turns each incoming message into a
//! [`Step`] for a transport to carry out. It speaks the handshake revisions (2024-11-05 to 2025-11-25) and the
//! stateless one (2026-07-28) side by side. [`Client`] is the other end.
//!
//! A tool is an async function. Its description, both of its schemas and the decoding of its arguments come from its
//! types:
//!
//! ```
//! use reservo_protocol::{Server, Tool, ToolError};
//! use schemars::JsonSchema;
//! use serde::{Deserialize, Serialize};
//!
//! /// Doubles a number.
//! #[derive(Deserialize, JsonSchema)]
//! struct Double {
//!     number: i32,
//! }
//!
//! #[derive(Serialize, JsonSchema)]
//! struct Doubled {
//!     result: i64,
//! }
//!
//! async fn double(_: (), input: Double) -> Result<Doubled, ToolError> {
//!     Ok(Doubled { result: 2 * i64::from(input.number) })
//! }
//!
//! let server = Server::new("maths", "1.0.0").tool(Tool::new("double", double).read_only());
//! # assert_eq!(server.tool_definitions(Default::default())[0]["description"], "Doubles a number.");
//! ```

mod arguments;
mod client;
mod envelope;
mod error;
mod methods;
mod prompt;
mod reply;
mod resource;
mod revision;
mod schema;
mod server;
mod session;
mod tool;

pub use client::{Client, ClientError, Link, ToolOutcome};
pub use envelope::{MAX_MESSAGE_BYTES, RequestId};
pub use error::{RpcError, ToolError};
pub use prompt::{Prompt, PromptArguments};
pub use reply::{Outcome, Reply};
pub use resource::Resource;
pub use revision::Revision;
pub use server::{Audience, Context, Server};
pub use session::{Call, RequestHead, Session, Step};
pub use tool::Tool;
