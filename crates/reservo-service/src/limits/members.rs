//! What one member may ask of the service: calls, rows, and the bytes that wait in memory for them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use reservo_domain::Email;
use reservo_store::Rows;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::allowance::Allowance;
use super::locked;
use crate::refusal::{Excess, Refusal};

const BURST: Duration = Duration::from_secs(5);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_OPEN: usize = 512;
/// A little longer than those that run may wait for the database, so that an outage is reported as one.
const TURN_WAIT: Duration = Duration::from_secs(6);
/// For the bodies of a member's open requests, and the replies that they have not read.
const MAX_HELD_BYTES: usize = 4 << 20;

/// Work is counted in thousandths of a call.
const CALL: u64 = 1000;
const ROWS_READ_IN_A_CALL: u64 = 400;
const ROWS_WRITTEN_IN_A_CALL: u64 = 5;
const BYTES_IN_A_CALL: u64 = 10_000;
/// What is written stays, so it also has a limit for each day: so many rows for each call a second.
const DAILY_ROWS_BY_RATE: u32 = 500;

pub(crate) struct Members {
    calls_per_second: u32,
    /// So many of one member's open requests may use the database at once.
    max_running: usize,
    /// It has an entry for each member who has signed in, so the venue bounds it.
    shares: Mutex<HashMap<Email, Arc<Share>>>,
}

struct Share {
    calls: Mutex<Allowance>,
    written_rows: Mutex<Allowance>,
    held_bytes: AtomicUsize,
    open: Arc<Semaphore>,
    running: Semaphore,
    writing: tokio::sync::Mutex<()>,
}

/// One open request. It is open until its reply has been written.
pub(crate) struct Ticket {
    share: Arc<Share>,
    paid_calls: AtomicU64,
    work: AtomicU64,
    held_bytes: AtomicUsize,
    _open: OwnedSemaphorePermit,
}

impl Members {
    pub(crate) fn new(calls_per_second: u32, max_running: usize) -> Self {
        Self { calls_per_second, max_running, shares: Mutex::default() }
    }

    /// Lets a request in, and counts it as one call.
    pub(crate) fn admit(&self, member: &Email) -> Result<Arc<Ticket>, Refusal> {
        let share = locked(&self.shares).entry(member.clone()).or_insert_with(|| self.new_share()).clone();
        let open = share.open.clone().try_acquire_owned().map_err(|_| Refusal::TooMany(Excess::Open))?;
        let ticket = Ticket { share, paid_calls: 0.into(), work: 0.into(), held_bytes: 0.into(), _open: open };
        ticket.pay_for_calls(1).map(|()| Arc::new(ticket))
    }

    fn new_share(&self) -> Arc<Share> {
        let now = Instant::now();
        let rate = self.calls_per_second;
        Arc::new(Share {
            calls: Allowance::new(Duration::from_secs(1) / rate, BURST, now).into(),
            written_rows: Allowance::new(DAY / DAILY_ROWS_BY_RATE / rate, DAY, now).into(),
            held_bytes: 0.into(),
            open: Arc::new(Semaphore::new(MAX_OPEN)),
            running: Semaphore::new(self.max_running),
            writing: tokio::sync::Mutex::default(),
        })
    }
}

impl Ticket {
    /// Pays for so many more calls, before they run.
    pub(crate) fn pay_for_calls(&self, calls: u32) -> Result<(), Refusal> {
        if calls > 0 {
            locked(&self.share.calls).take(calls, Instant::now()).map_err(|it| Refusal::TooMany(Excess::Calls(it)))?;
            self.paid_calls.fetch_add(calls.into(), Ordering::Relaxed);
        }
        Ok(())
    }

    /// Refuses while earlier work has not been paid off.
    pub(crate) fn check_debt(&self) -> Result<(), Excess> {
        locked(&self.share.calls).check(0, Instant::now()).map_err(Excess::Calls)
    }

    pub(crate) fn check_daily_writes(&self) -> Result<(), Excess> {
        locked(&self.share.written_rows).check(0, Instant::now()).map_err(Excess::Writes)
    }

    pub(crate) fn count_rows(&self, Rows { read, written }: Rows) {
        self.count_work(read * CALL / ROWS_READ_IN_A_CALL + written * CALL / ROWS_WRITTEN_IN_A_CALL);
        if written > 0 {
            locked(&self.share.written_rows).charge(written.try_into().unwrap_or(u32::MAX), Instant::now());
        }
    }

    /// Charges for the whole calls by which the request's work has passed what it has paid for.
    fn count_work(&self, more: u64) {
        let calls = (self.work.fetch_add(more, Ordering::Relaxed) + more) / CALL;
        let owed = calls.saturating_sub(self.paid_calls.fetch_max(calls, Ordering::Relaxed));
        if owed > 0 {
            locked(&self.share.calls).charge(owed.try_into().unwrap_or(u32::MAX), Instant::now());
        }
    }

    /// Counts a piece of the request's body, unless the member has too many bytes waiting.
    pub(crate) fn receive(&self, bytes: usize) -> Result<(), Refusal> {
        self.hold(bytes);
        self.check_held_bytes()
    }

    /// Keeps the request open, and the reply's bytes counted, until they have been written.
    pub(crate) fn send(self: Arc<Self>, mut reply: Vec<u8>) -> Bytes {
        struct Unwritten(Vec<u8>, #[expect(dead_code, reason = "it is only kept")] Arc<Ticket>);

        impl AsRef<[u8]> for Unwritten {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        reply.shrink_to_fit();
        self.hold(reply.len());
        Bytes::from_owner(Unwritten(reply, self))
    }

    fn hold(&self, bytes: usize) {
        self.held_bytes.fetch_add(bytes, Ordering::Relaxed);
        self.share.held_bytes.fetch_add(bytes, Ordering::Relaxed);
        self.count_work(bytes as u64 * CALL / BYTES_IN_A_CALL);
    }

    fn check_held_bytes(&self) -> Result<(), Refusal> {
        let is_too_much = self.share.held_bytes.load(Ordering::Relaxed) > MAX_HELD_BYTES;
        if is_too_much { Err(Refusal::TooMany(Excess::Bytes)) } else { Ok(()) }
    }

    pub(crate) fn write_turn(&self) -> &tokio::sync::Mutex<()> {
        &self.share.writing
    }

    /// Does the work once it is this request's turn, unless the requests before it have used up the member's share.
    ///
    /// It goes on if its client hangs up, or the database would do work that nobody is charged for.
    pub(crate) async fn run<T: Send + 'static>(
        self: Arc<Self>,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let in_turn = async move {
            let turn = tokio::time::timeout(TURN_WAIT, self.share.running.acquire()).await;
            let _turn = turn.map_err(|_| Refusal::TooMany(Excess::Open))?;
            self.check_held_bytes()?;
            self.check_debt().map_err(Refusal::TooMany)?;
            Ok(work.await)
        };
        tokio::spawn(in_turn).await.map_err(|_| Refusal::Internal)?
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.share.held_bytes.fetch_sub(*self.held_bytes.get_mut(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the service, the limit on calls would make this take two minutes.
    #[test]
    fn a_days_writes_run_out_and_come_back_slowly() {
        let member = Email::parse("ada@example.org").expect("an address");
        let ticket = Members::new(100, 1).admit(&member).expect("a first request");
        ticket.count_rows(Rows { read: 1_000_000, written: 49_999 });
        assert!(ticket.check_daily_writes().is_ok());
        ticket.count_rows(Rows { read: 0, written: 1001 });
        let seconds = ticket.check_daily_writes().map_err(Excess::seconds).expect_err("too many rows");
        assert!((1700..=1728).contains(&seconds), "{seconds}");
    }
}
