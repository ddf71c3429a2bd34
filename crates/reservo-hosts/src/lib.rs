//! Reservo's entry in the files of MCP hosts: reading it as a host would, and checking that it works.

mod entry;
mod launch;
mod variables;
mod verify;

pub use entry::{Entry, EntryError, Launch};
pub use verify::{Failure, Problem, Trial};

/// The name that Reservo is registered under. It must be the one that the server gives itself.
pub const ENTRY_NAME: &str = "reservo-mcp-server";
