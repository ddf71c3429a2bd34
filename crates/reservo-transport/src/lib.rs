//! Carries MCP messages, one JSON line each, over stdio or an in-process channel.
//!
//! Each transport gives a [`Connection`]. A server calls [`Connection::serve`] on it, and a client hands it to
//! [`Client::connect`](reservo_protocol::Client::connect). [`serve_stdio`] is the whole `main` of a stdio server.
//!
//! ```
//! use reservo_protocol::{Client, Revision, Server, Session};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (server_end, client_end) = reservo_transport::channel();
//! let session = Session::new(Server::new("example", "1.0.0"), ());
//! tokio::spawn(server_end.serve(session, std::future::pending()));
//!
//! let client = Client::connect(client_end, Revision::July2026).await?;
//! assert_eq!(client.server_name(), Some("example"));
//! # Ok(())
//! # }
//! ```

mod connection;
mod lines;
mod serve;
mod stdio;

pub use connection::{Connection, channel, launch};
pub use stdio::{serve_stdio, termination};
