//! Each caller's share of the service, so that a noisy one holds up only themself.

mod allowance;
mod members;
mod strangers;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use members::{Members, Ticket};
pub(crate) use strangers::Strangers;

/// Every value here is whole after each step, so a panic elsewhere spoils none.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
