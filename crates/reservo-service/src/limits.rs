//! Each member's share of the service, so that a noisy one holds up only themself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reservo_domain::Email;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::refusal::Refusal;

const BURST: Duration = Duration::from_secs(5);
/// Of one member's requests, so many may be open, and so many of those may use the database at once.
const MAX_OPEN: usize = 512;
const MAX_RUNNING: usize = 4;

pub(crate) struct Limiter {
    cost_of_a_call: Duration,
    /// It has an entry for each member who has signed in, so the venue bounds it.
    members: Mutex<HashMap<Email, Arc<Share>>>,
}

struct Share {
    /// The time until which their calls so far are paid for.
    paid_until: Mutex<Instant>,
    open: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

/// One open request.
pub(crate) struct Ticket {
    share: Arc<Share>,
    cost_of_a_call: Duration,
    _open: OwnedSemaphorePermit,
}

impl Limiter {
    pub(crate) fn new(calls_per_second: u32) -> Self {
        Self { cost_of_a_call: Duration::from_secs(1) / calls_per_second, members: Mutex::default() }
    }

    /// Lets a request in, and counts it as one call.
    pub(crate) fn admit(&self, member: &Email) -> Result<Ticket, Refusal> {
        let new = || {
            let permits = |count| Arc::new(Semaphore::new(count));
            Arc::new(Share {
                paid_until: Instant::now().into(),
                open: permits(MAX_OPEN),
                running: permits(MAX_RUNNING),
            })
        };
        let share = self
            .members
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(member.clone())
            .or_insert_with(new)
            .clone();
        let open = share.open.clone().try_acquire_owned().map_err(|_| Refusal::TooMany)?;
        let ticket = Ticket { share, cost_of_a_call: self.cost_of_a_call, _open: open };
        ticket.count(1).map(|()| ticket)
    }
}

impl Ticket {
    pub(crate) fn count(&self, calls: u32) -> Result<(), Refusal> {
        let (mut paid_until, now) =
            (self.share.paid_until.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let after = (*paid_until).max(now) + self.cost_of_a_call * calls;
        if after > now + BURST {
            return Err(Refusal::TooMany);
        }
        *paid_until = after;
        Ok(())
    }

    /// Does the work once it is this request's turn.
    pub(crate) async fn run<T>(self, work: impl Future<Output = T>) -> T {
        let _turn = self.share.running.acquire().await;
        work.await
    }
}
