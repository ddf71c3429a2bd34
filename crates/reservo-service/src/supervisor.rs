//! Holds each call of a request to its member's limits, and to a token that may be revoked meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use reservo_domain::Desk;
use reservo_operations::{Ended, Refusal, Supervisor};
use reservo_store::{Access, Transaction};

use crate::limits::Ticket;
use crate::refusal::{Excess, WRONG_TOKEN};
use crate::visit::Visit;

/// For so long after a request's arrival, its first call relies on the sign-in and saves a query.
const SIGN_IN_IS_FRESH: Duration = Duration::from_millis(50);

pub(crate) struct RequestSupervisor {
    pub visit: Arc<Visit>,
    pub ticket: Arc<Ticket>,
    pub revocable: Option<String>,
    /// When the whole body was there.
    pub received: Instant,
    pub is_first_call: AtomicBool,
}

impl Supervisor for RequestSupervisor {
    fn waiting_since(&self) -> Instant {
        if self.is_first_call.load(Ordering::Relaxed) { self.received } else { Instant::now() }
    }

    fn admit(&self, desk: &Desk, transaction: &Transaction, access: Access) -> Result<(), Refusal> {
        let is_fresh = self.is_first_call.load(Ordering::Relaxed) && self.visit.arrival.elapsed() < SIGN_IN_IS_FRESH;
        if let Some(hash) = self.revocable.as_ref().filter(|_| !is_fresh)
            && transaction.token(hash).map_err(Refusal::unavailable)?.is_none()
        {
            return Err(Refusal::new("forbidden", format!("{WRONG_TOKEN}.")));
        }
        // A request's first call was checked when its turn came, where a refusal can still be a status.
        if !self.is_first_call.load(Ordering::Relaxed) {
            self.ticket.check_debt().map_err(rate_limited)?;
        }
        if access == Access::Write && !desk.is_staff() {
            self.ticket.check_daily_writes().map_err(rate_limited)?;
        }
        Ok(())
    }

    fn record(&self, call: &Ended) {
        self.is_first_call.store(false, Ordering::Relaxed);
        self.ticket.count_rows(call.rows);
        self.visit.note_call(call);
    }
}

fn rate_limited(excess: Excess) -> Refusal {
    Refusal::new("rate_limited", format!("{}.", excess.message())).with("retry_after_seconds", excess.seconds())
}
