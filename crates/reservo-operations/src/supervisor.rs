//! How a service keeps watch over one caller's calls.

use std::time::Instant;

use reservo_domain::Desk;
use reservo_store::{Access, Rows, Transaction};
use tokio::sync::Mutex;

use crate::Refusal;

/// Is asked before each of a [`Caller`](crate::Caller)'s calls, and told after it.
pub trait Supervisor: Send + Sync {
    /// Since when the next call has been waiting. It gives up five seconds after that.
    ///
    /// # Errors
    ///
    /// The refusal of a call that is not even to wait.
    fn waiting_since(&self) -> Result<Instant, Refusal>;

    /// Each write holds this until it has ended. Callers who share it write one at a time, with others in between.
    fn write_turn(&self) -> &Mutex<()>;

    /// Whether the call may go ahead. It is asked in the call's own transaction, and may be asked more than once.
    ///
    /// # Errors
    ///
    /// The refusal that the call gets.
    fn admit(&self, desk: &Desk, transaction: &Transaction, access: Access) -> Result<(), Refusal>;

    /// Takes note of a call that has ended.
    fn record(&self, call: &Ended);
}

/// What came of a call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ended {
    /// The operation, unless it was some other question.
    pub operation: Option<&'static str>,
    /// The code of its refusal, if it got one.
    pub error: Option<&'static str>,
    /// What it asked of the database.
    pub rows: Rows,
}
