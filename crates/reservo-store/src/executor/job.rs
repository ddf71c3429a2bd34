//! One piece of work in a queue, and its caller's wait for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tokio::sync::oneshot;

use crate::error::Result;
use crate::{Access, Transaction};

pub(super) struct Job {
    pub access: Access,
    /// From then on it no longer waits for the lock.
    pub deadline: Instant,
    pub work: Box<dyn Work>,
}

pub(super) trait Work: Send {
    fn is_abandoned(&self) -> bool;

    fn run(&mut self, transaction: &Transaction);

    fn finish(self: Box<Self>, committed: Result<()>);
}

/// Whoever claims a job first has it: its worker to run it, or its caller to withdraw it.
#[derive(Clone, Default)]
pub(super) struct Claim(Arc<AtomicBool>);

impl Claim {
    pub(super) fn take(&self) -> bool {
        !self.0.swap(true, Ordering::AcqRel)
    }
}

pub(super) struct Typed<F, T> {
    pub work: F,
    /// `None` once the worker has it, or if it cannot be withdrawn.
    pub claim: Option<Claim>,
    pub answer: Option<T>,
    pub reply: oneshot::Sender<Result<Option<T>>>,
}

impl<T: Send, F: Fn(&Transaction) -> T + Send> Work for Typed<F, T> {
    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }

    fn run(&mut self, transaction: &Transaction) {
        self.claim.take_if(|claim| claim.take());
        if self.claim.is_none() {
            self.answer = catch_unwind(AssertUnwindSafe(|| (self.work)(transaction))).ok();
        }
    }

    fn finish(self: Box<Self>, committed: Result<()>) {
        let Self { answer, reply, .. } = *self;
        let _ = reply.send(committed.map(|()| answer));
    }
}
