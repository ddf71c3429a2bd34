//! Reservo's entry in the files of MCP hosts: writing it, reading it as the host would, and checking that it works.

mod document;
mod earlier;
mod entry;
mod host;
mod launch;
mod process;
mod register;
mod variables;
mod verify;

pub use earlier::Earlier;
pub use entry::{Entry, EntryError, Target};
pub use host::{Host, HostFile, Places, Scope};
pub use launch::Launch;
pub use register::{RegisterError, Registered, Registration, TOKEN_VARIABLE};
pub use verify::{Failure, Problem, Trial};

/// The name that Reservo is registered under. It must be the one that the server gives itself.
pub const ENTRY_NAME: &str = "reservo-mcp-server";
