//! What every operation has, whichever face offers it.

use reservo_domain::{Desk, Result};
use reservo_store::Transaction;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::CalendarLinks;

/// An operation's arguments. The doc comment of the type describes the operation to its callers.
pub trait Input: DeserializeOwned + JsonSchema + Send + 'static {}

impl<T: DeserializeOwned + JsonSchema + Send + 'static> Input for T {}

/// An operation's answer.
pub trait Output: Serialize + JsonSchema + Send + 'static {}

impl<T: Serialize + JsonSchema + Send + 'static> Output for T {}

/// A way in which callers reach the operations.
pub trait Face {
    /// Makes one operation available.
    fn offer<I: Input, O: Output>(&mut self, operation: Operation<I, O>);
}

/// What an operation does to the venue's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It only reads them.
    Reads,
    /// It only reads them, but shows bills. So it first makes sure that the months which are over are closed.
    ReadsBills,
    /// It adds to them, and alters nothing that is there.
    Adds,
    /// It may alter or end what is there.
    Alters,
}

/// One thing that can be asked for.
pub struct Operation<I, O> {
    /// What programs call it, such as `book_room`.
    pub name: &'static str,
    /// What people are shown.
    pub title: &'static str,
    /// What it does to the records.
    pub effect: Effect,
    /// Whether it is only of use to staff. It refuses anyone else, whether or not a face hides it from them.
    pub is_for_staff: bool,
    pub(crate) run: fn(&Call, &I) -> Result<O>,
}

impl<I, O> Operation<I, O> {
    pub(crate) fn new(
        name: &'static str,
        title: &'static str,
        effect: Effect,
        run: fn(&Call, &I) -> Result<O>,
    ) -> Self {
        Self { name, title, effect, is_for_staff: false, run }
    }

    pub(crate) fn for_staff(self) -> Self {
        Self { is_for_staff: true, ..self }
    }
}

// Deriving these would ask the same of the input and the output.
impl<I, O> Clone for Operation<I, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I, O> Copy for Operation<I, O> {}

/// What an operation works with while it runs.
pub(crate) struct Call<'a> {
    pub desk: &'a Desk<'a>,
    pub transaction: &'a Transaction<'a>,
    pub calendar_links: Option<&'a CalendarLinks>,
}
