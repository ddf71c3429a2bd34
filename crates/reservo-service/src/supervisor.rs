//! Holds each call of a request to its member's limits, and to a token that may be revoked meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use reservo_domain::Desk;
use reservo_operations::{Ended, Refusal, Supervisor};
use reservo_store::{Access, Transaction};

use crate::limits::Ticket;
use crate::refusal::{Denial, Excess, WRONG_TOKEN};
use crate::visit::Visit;

/// For so long after a request's arrival, its first call relies on the sign-in and saves a query.
const SIGN_IN_IS_FRESH: Duration = Duration::from_millis(50);

pub(crate) struct RequestSupervisor {
    visit: Arc<Visit>,
    ticket: Arc<Ticket>,
    revocable: Option<String>,
    received: Instant,
    is_first_call: AtomicBool,
    has_met_outage: AtomicBool,
    is_cancelled: AtomicBool,
}

/// Dropping it keeps the request's calls from starting. One that has begun runs to its end, and is counted.
pub(crate) struct CancelOnDrop(pub Arc<RequestSupervisor>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl RequestSupervisor {
    /// For a request whose whole body has just come.
    pub(crate) fn new(visit: Arc<Visit>, ticket: Arc<Ticket>, revocable: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            visit,
            ticket,
            revocable,
            received: Instant::now(),
            is_first_call: true.into(),
            has_met_outage: false.into(),
            is_cancelled: false.into(),
        })
    }

    fn rate_limited(&self, excess: Excess) -> Refusal {
        self.visit.note_cause(excess.cause());
        Refusal::new("rate_limited", format!("{}.", excess.message())).with("retry_after_seconds", excess.seconds())
    }
}

impl Supervisor for RequestSupervisor {
    fn waiting_since(&self) -> Result<Instant, Refusal> {
        if self.has_met_outage.load(Ordering::Relaxed) {
            return Err(Refusal::unavailable("The database was not available to an earlier call of this batch"));
        }
        Ok(if self.is_first_call.load(Ordering::Relaxed) { self.received } else { Instant::now() })
    }

    fn write_turn(&self) -> &tokio::sync::Mutex<()> {
        self.ticket.write_turn()
    }

    fn admit(&self, desk: &Desk, transaction: &Transaction, access: Access) -> Result<(), Refusal> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Refusal::new("cancelled", "The caller hung up before this call's turn.".into()));
        }
        let is_fresh = self.is_first_call.load(Ordering::Relaxed) && self.visit.arrival.elapsed() < SIGN_IN_IS_FRESH;
        if let Some(hash) = self.revocable.as_ref().filter(|_| !is_fresh)
            && transaction.token(hash).map_err(Refusal::unavailable)?.is_none()
        {
            self.visit.note_cause(Denial::UnknownToken.cause());
            return Err(Refusal::new("forbidden", format!("{WRONG_TOKEN}.")));
        }
        // A request's first call was checked when its turn came, where a refusal can still be a status.
        if !self.is_first_call.load(Ordering::Relaxed) {
            self.ticket.check_debt().map_err(|excess| self.rate_limited(excess))?;
        }
        if access == Access::Write && !desk.is_staff() {
            self.ticket.check_daily_writes().map_err(|excess| self.rate_limited(excess))?;
        }
        Ok(())
    }

    fn record(&self, call: &Ended) {
        self.is_first_call.store(false, Ordering::Relaxed);
        self.has_met_outage.fetch_or(call.error == Some("unavailable"), Ordering::Relaxed);
        self.ticket.count_rows(call.rows);
        self.visit.note_call(call);
    }
}
