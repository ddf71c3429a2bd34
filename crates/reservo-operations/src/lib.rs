//! What callers can ask of Reservo: arguments in, a domain call, a view out.
//!
//! Each [`Operation`] is defined once, with a typed input and output from which its schemas are derived. A [`Face`],
//! such as the MCP server, gets them all from [`offer_all`], and has a [`Caller`] run them.

mod arguments;
mod caller;
mod operation;
mod operations;
mod refusal;
mod supervisor;
mod views;
mod write;

pub use caller::{Backend, CalendarLinks, Caller, Clock, Standing};
pub use operation::{Effect, Face, Input, Operation, Output};
pub use operations::{describe_booking, describe_room, offer_all};
pub use refusal::Refusal;
pub use supervisor::{Ended, Supervisor};
