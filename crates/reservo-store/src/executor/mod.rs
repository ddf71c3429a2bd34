//! Runs synchronous work for async callers. Work that waits together shares one transaction.

mod job;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};

use self::job::{Claim, Job, Typed};
use crate::database::{LOCK_WAIT, pause};
use crate::error::Result;
use crate::{Access, Database, Location, StoreError, Transaction};

const QUEUE_LENGTH: usize = 1024;
const MAX_BATCH: usize = 128;
/// Reads have no sync to share. In smaller batches, the client works on one's replies while the next one runs.
const MAX_INLINE_READS: usize = 32;
/// Where several threads read, each takes few at a time, so that a slow call holds up few others.
const MAX_SHARED_READS: usize = 8;
/// A caller waits this much past its deadline, so that a worker which is waiting for the lock can name the cause.
const LAST_TRY: Duration = Duration::from_millis(250);

/// A queue in front of a [`Database`]. Clones share it.
#[derive(Clone)]
pub struct Executor {
    reads: mpsc::Sender<Job>,
    writes: mpsc::Sender<Job>,
    /// Its callers can go on while the database keeps a worker waiting.
    has_threads: bool,
}

impl Executor {
    /// The cheapest executor for one client on a single-threaded runtime.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    pub fn for_one_client(database: Database) -> Self {
        if matches!(database.location(), Location::File(_)) {
            Self::inline(database)
        } else {
            Self::threaded(database, 1)
        }
    }

    /// Runs work in a task of the current runtime, in the order of arrival.
    ///
    /// On a single-threaded runtime no thread is ever woken, which suits SQLite behind one client. While another
    /// process holds the lock, the task sleeps and reads go on.
    fn inline(mut database: Database) -> Self {
        let (sender, mut queue) = mpsc::channel(QUEUE_LENGTH);
        tokio::spawn(async move {
            let mut jobs = Vec::new();
            while !jobs.is_empty() || queue.recv_many(&mut jobs, MAX_INLINE_READS).await > 0 {
                if has_writes(&jobs) {
                    top_up(&mut jobs, &mut queue, MAX_BATCH);
                }
                run_batch(&mut database, &mut jobs);
                if !jobs.is_empty() {
                    tokio::time::sleep(pause()).await;
                    top_up(&mut jobs, &mut queue, QUEUE_LENGTH);
                } else if !queue.is_empty() {
                    tokio::task::yield_now().await;
                }
            }
        });
        Self { reads: sender.clone(), writes: sender, has_threads: false }
    }

    /// Runs work on threads with a connection each: one for writing, and so many for reading.
    pub fn threaded(database: Database, readers: usize) -> Self {
        let (reads, writes) = (mpsc::channel(QUEUE_LENGTH), mpsc::channel(QUEUE_LENGTH));
        let (read_queue, write_queue) = (Arc::new(Mutex::new(reads.1)), Arc::new(Mutex::new(writes.1)));
        for _ in 0..readers.max(1) {
            let (database, queue) = (database.another_connection(), read_queue.clone());
            std::thread::spawn(move || work_off(database, &queue, MAX_SHARED_READS));
        }
        std::thread::spawn(move || work_off(database, &write_queue, MAX_BATCH));
        Self { reads: reads.0, writes: writes.0, has_threads: true }
    }

    /// Runs the work, and gives its answer once all that it wrote or saw is on disk.
    ///
    /// Work whose future is dropped before its turn is skipped. If the database refuses one of the jobs that share a
    /// transaction, each runs again in one of its own, so the work must have no effect outside the transaction.
    ///
    /// # Errors
    ///
    /// If the database failed, or the work could not begin within five seconds. `Ok(None)` means that it panicked.
    pub async fn run<T, F>(&self, access: Access, work: F) -> Result<Option<T>>
    where
        T: Send + 'static,
        F: Fn(&Transaction) -> T + Send + 'static,
    {
        self.run_since(Instant::now(), access, work).await
    }

    /// Like [`run`](Self::run), for work that has been waiting elsewhere since `arrival`. That time counts too.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub async fn run_since<T, F>(&self, arrival: Instant, access: Access, work: F) -> Result<Option<T>>
    where
        T: Send + 'static,
        F: Fn(&Transaction) -> T + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let deadline = arrival + LOCK_WAIT;
        let claim = self.has_threads.then(Claim::default);
        let job = Job { access, deadline, work: Box::new(Typed { work, claim: claim.clone(), answer: None, reply }) };
        let queue = if access == Access::Read { &self.reads } else { &self.writes };
        let mut answering = std::pin::pin!(async {
            // Trying first keeps the order of arrival even when tokio would make this task yield.
            if let Err(TrySendError::Full(job)) = queue.try_send(job) {
                queue.send(job).await.map_err(|_| StoreError::Interrupted)?;
            }
            answer.await.map_err(|_| StoreError::Interrupted)?
        });
        let Some(claim) = claim else { return answering.await };
        match tokio::time::timeout_at((deadline.max(Instant::now()) + LAST_TRY).into(), &mut answering).await {
            Ok(answer) => answer,
            Err(_) if claim.take() => {
                tracing::warn!(failure = %StoreError::Slow, "the database is unavailable");
                Err(StoreError::Slow)
            }
            // Work that has begun may yet be stored, so its caller must hear how it ends.
            Err(_) => answering.await,
        }
    }
}

fn work_off(mut database: Database, queue: &Mutex<mpsc::Receiver<Job>>, max_batch: usize) {
    let mut jobs = Vec::new();
    while queue.lock().is_ok_and(|mut queue| queue.blocking_recv_many(&mut jobs, max_batch) > 0) {
        run_batch(&mut database, &mut jobs);
        while !jobs.is_empty() {
            std::thread::sleep(pause());
            if let Ok(mut queue) = queue.try_lock() {
                top_up(&mut jobs, &mut queue, QUEUE_LENGTH);
            }
            run_batch(&mut database, &mut jobs);
        }
    }
}

fn top_up(jobs: &mut Vec<Job>, queue: &mut mpsc::Receiver<Job>, max_jobs: usize) {
    let room = max_jobs.saturating_sub(jobs.len());
    jobs.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(room));
}

fn has_writes(jobs: &[Job]) -> bool {
    jobs.iter().any(|job| job.access == Access::Write)
}

/// Finishes what it can, and leaves in `jobs` what must wait for the lock.
fn run_batch(database: &mut Database, jobs: &mut Vec<Job>) {
    jobs.retain(|job| !job.work.is_abandoned());
    if has_writes(jobs) {
        let Err(failure) = run_together(database, Access::Write, jobs) else { return };
        // Reads need not share the fate of the writes.
        let (mut reads, writes) = jobs.drain(..).partition(|job| job.access == Access::Read);
        *jobs = writes;
        wait_or_fail(jobs, &failure);
        run_batch(database, &mut reads);
        jobs.append(&mut reads);
    } else if let Err(failure) = run_together(database, Access::Read, jobs) {
        wait_or_fail(jobs, &failure);
    }
}

/// An error means that a transaction could not begin, and that the jobs which are left have stored nothing.
fn run_together(database: &mut Database, access: Access, jobs: &mut Vec<Job>) -> Result<()> {
    while !jobs.is_empty() {
        let mut calls = 0;
        let committed = database.attempt(access, |transaction| {
            // A transaction keeps the venue that it began with, so the jobs after a new one get the next transaction.
            for job in jobs.iter_mut().take_while(|_| !transaction.has_replaced_venue.get()) {
                calls += 1;
                job.work.run(transaction);
            }
            Ok(())
        });
        let committed = committed.flatten();
        if calls == 0 {
            return committed;
        }
        if let Err(failure) = &committed {
            if calls > 1 && failure.may_lie_with_one_call() {
                return run_one_by_one(database, jobs);
            }
            tracing::warn!(%failure, calls, "a transaction failed");
        }
        jobs.drain(..calls).for_each(|job| job.work.finish(committed.clone()));
    }
    Ok(())
}

/// Finds the job that failed a shared transaction. Savepoints would do that too, but at a cost to every call.
fn run_one_by_one(database: &mut Database, jobs: &mut Vec<Job>) -> Result<()> {
    while !jobs.is_empty() {
        let access = jobs[0].access;
        let mut alone = vec![jobs.remove(0)];
        if let Err(failure) = run_together(database, access, &mut alone) {
            jobs.splice(..0, alone);
            return Err(failure);
        }
    }
    Ok(())
}

fn wait_or_fail(jobs: &mut Vec<Job>, failure: &StoreError) {
    let now = Instant::now();
    let gives_up =
        |job: &mut Job| !matches!(failure, StoreError::Locked | StoreError::Upgrading) || now >= job.deadline;
    let failed = jobs.extract_if(.., gives_up).map(|job| job.work.finish(Err(failure.clone()))).count();
    if failed > 0 {
        tracing::warn!(%failure, calls = failed, "the database is unavailable");
    }
}
