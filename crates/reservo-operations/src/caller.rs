//! Who is calling, and how their calls reach the database.

use std::sync::Arc;
use std::time::Instant;

use reservo_domain::{Desk, Identity, Moment};
use reservo_store::{Access, CalendarKey, Executor, Rows, StoreError, Transaction};

use crate::operation::Call;
use crate::{Effect, Ended, Input, Operation, Output, Refusal, Supervisor};

/// Tells the time. It is read once for each call, when that has the database.
pub type Clock = Arc<dyn Fn() -> Moment + Send + Sync>;

/// Makes the URL of a member's own calendar or, given a room's id, of that room's.
pub type CalendarLinks = Arc<dyn Fn(&CalendarKey, Option<&str>) -> String + Send + Sync>;

/// What all callers share.
#[derive(Clone)]
pub struct Backend {
    /// The database.
    pub executor: Executor,
    /// The time.
    pub clock: Clock,
    /// Only a shared service has calendars to link to.
    pub calendar_links: Option<CalendarLinks>,
}

impl Backend {
    /// A database and a clock.
    pub fn new(executor: Executor, clock: Clock) -> Self {
        Self { executor, clock, calendar_links: None }
    }

    /// Stores whatever has fallen due, and gives a moment at which all was settled. If nothing is due, it only reads.
    ///
    /// # Errors
    ///
    /// If another writer keeps the database. Any other failure to store leaves nothing half done, and is passed over.
    pub async fn settle(&self) -> Result<Moment, Refusal> {
        self.settle_since(Instant::now()).await
    }

    async fn settle_since(&self, arrival: Instant) -> Result<Moment, Refusal> {
        let now = (self.clock)();
        let look = |access| {
            self.executor.run_since(arrival, access, move |it| {
                it.desk(&Identity::FrontDesk, now).is_ok_and(|desk| desk.is_settled())
            })
        };
        if look(Access::Read).await.map_err(Refusal::unavailable)? != Some(true)
            && let Err(failure @ (StoreError::Locked | StoreError::Slow)) = look(Access::Write).await
        {
            return Err(Refusal::unavailable(failure));
        }
        Ok(now)
    }
}

/// For whom a caller may act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// They act only for themselves.
    Member,
    /// They also act for the people of their company.
    Admin,
    /// They act for anyone.
    Staff,
}

/// The context of each call.
#[derive(Clone)]
pub struct Caller(Arc<Inner>);

struct Inner {
    backend: Backend,
    identity: Identity,
    access: Access,
    supervisor: Option<Arc<dyn Supervisor>>,
}

impl Caller {
    /// With [`Access::Read`], the operations that write are refused.
    pub fn new(backend: Backend, identity: Identity, access: Access) -> Self {
        Self(Arc::new(Inner { backend, identity, access, supervisor: None }))
    }

    /// The same, with each call watched over.
    pub fn supervised(backend: Backend, identity: Identity, access: Access, supervisor: Arc<dyn Supervisor>) -> Self {
        Self(Arc::new(Inner { backend, identity, access, supervisor: Some(supervisor) }))
    }

    /// Whether they can change nothing, whoever they are.
    pub fn is_read_only(&self) -> bool {
        self.0.access == Access::Read
    }

    /// For whom they may act just now. Someone who cannot be looked up is like any member.
    pub async fn standing(self) -> Standing {
        if self.0.identity == Identity::FrontDesk {
            return Standing::Staff;
        }
        let standing = self.read(|desk| match desk.is_staff() {
            true => Ok(Standing::Staff),
            false if desk.is_admin() => Ok(Standing::Admin),
            false => Ok(Standing::Member),
        });
        standing.await.unwrap_or(Standing::Member)
    }

    /// Runs an operation, and gives its answer once all that it changed is on disk.
    ///
    /// # Errors
    ///
    /// A refusal, after which nothing has changed.
    // Inputs and outputs are large, and pass through several futures, so they travel in boxes.
    pub async fn run<I: Input, O: Output>(self, operation: Operation<I, O>, input: Box<I>) -> Result<Box<O>, Refusal> {
        let name = Some(operation.name);
        let access = match operation.effect {
            Effect::Reads | Effect::ReadsBills => Access::Read,
            Effect::Adds | Effect::Alters if self.is_read_only() => return self.refuse(name, Refusal::read_only()),
            Effect::Adds | Effect::Alters => Access::Write,
        };
        let settled_at = match operation.effect {
            Effect::ReadsBills => {
                let settling = Box::pin(self.0.backend.settle_since(self.waiting_since(name)?));
                Some(settling.await.or_else(|refusal| self.refuse(name, refusal))?)
            }
            Effect::Reads | Effect::Adds | Effect::Alters => None,
        };
        self.at_desk(name, access, settled_at, move |call| (operation.run)(call, &input).map(Box::new)).await
    }

    /// Asks the caller's desk something that no operation answers.
    ///
    /// # Errors
    ///
    /// If the question is refused, or the database cannot be read.
    pub async fn read<T: Send + 'static>(
        self,
        ask: impl Fn(&Desk) -> reservo_domain::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.at_desk(None, Access::Read, None, move |call| ask(call.desk)).await
    }

    async fn at_desk<T: Send + 'static>(
        self,
        name: Option<&'static str>,
        access: Access,
        fixed_time: Option<Moment>,
        work: impl Fn(&Call) -> reservo_domain::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let caller = self.0.clone();
        let arrival = self.waiting_since(name)?;
        let _turn = match self.0.supervisor.as_deref().filter(|_| access == Access::Write) {
            Some(supervisor) => Some(supervisor.write_turn().lock().await),
            None => None,
        };
        let running = self.0.backend.executor.run_since(arrival, access, move |transaction| {
            transaction.take_rows();
            let now = fixed_time.unwrap_or_else(|| (caller.backend.clock)());
            let answer = caller.answer(transaction, access, now, &work);
            (answer, transaction.take_rows())
        });
        match running.await {
            Ok(Some((answer, rows))) => self.record(name, answer, rows),
            Ok(None) => self.refuse(name, Refusal::panicked()),
            Err(failure) => self.refuse(name, Refusal::unavailable(failure)),
        }
    }

    fn waiting_since(&self, operation: Option<&'static str>) -> Result<Instant, Refusal> {
        let arrival = self.0.supervisor.as_deref().map_or_else(|| Ok(Instant::now()), Supervisor::waiting_since);
        arrival.or_else(|refusal| self.refuse(operation, refusal))
    }

    fn refuse<T>(&self, operation: Option<&'static str>, refusal: Refusal) -> Result<T, Refusal> {
        self.record(operation, Err(refusal), Rows::default())
    }

    fn record<T>(&self, operation: Option<&'static str>, answer: Result<T, Refusal>, rows: Rows) -> Result<T, Refusal> {
        if let Some(supervisor) = &self.0.supervisor {
            supervisor.record(&Ended { operation, error: answer.as_ref().err().map(|refusal| refusal.error), rows });
        }
        answer
    }
}

impl Inner {
    fn answer<T>(
        &self,
        transaction: &Transaction,
        access: Access,
        now: Moment,
        work: impl Fn(&Call) -> reservo_domain::Result<T>,
    ) -> Result<T, Refusal> {
        let refusal = |error| Refusal::of(&error, transaction.venue(), now);
        let desk = transaction.desk(&self.identity, now).map_err(refusal)?.bounded();
        if let Some(supervisor) = &self.supervisor {
            supervisor.admit(&desk, transaction, access)?;
        }
        work(&Call { desk: &desk, transaction, calendar_links: self.backend.calendar_links.as_ref() }).map_err(refusal)
    }
}
