//! Who is calling, and how their calls reach the database.

use std::sync::Arc;

use reservo_domain::{Decision, Desk, Identity, Moment};
use reservo_protocol::{Audience, ToolError};
use reservo_store::{Access, CalendarKey, Executor, Transaction};

use crate::refusal::{refusal, unavailable};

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
}

/// The context of each call.
#[derive(Clone)]
pub struct Caller(Arc<Inner>);

struct Inner {
    backend: Backend,
    identity: Identity,
    access: Access,
}

impl Caller {
    /// With [`Access::Read`], the tools that write are neither listed nor run.
    pub fn new(backend: Backend, identity: Identity, access: Access) -> Self {
        Self(Arc::new(Inner { backend, identity, access }))
    }

    pub(crate) fn calendar_links(&self) -> Option<CalendarLinks> {
        self.0.backend.calendar_links.clone()
    }

    pub(crate) async fn read<T: Send + 'static>(
        self,
        ask: impl Fn(&Desk) -> reservo_domain::Result<T> + Send + 'static,
    ) -> Result<T, ToolError> {
        self.run(Access::Read, move |desk, _| ask(desk)).await
    }

    pub(crate) async fn write<T: Send + 'static>(
        self,
        decide: impl Fn(&Desk) -> reservo_domain::Result<Decision<T>> + Send + 'static,
    ) -> Result<T, ToolError> {
        self.run(Access::Write, move |desk, transaction| transaction.store(decide(desk)?)).await
    }

    pub(crate) async fn run<T: Send + 'static>(
        self,
        access: Access,
        work: impl Fn(&Desk, &Transaction) -> reservo_domain::Result<T> + Send + 'static,
    ) -> Result<T, ToolError> {
        if (access, self.0.access) == (Access::Write, Access::Read) {
            return Err(ToolError::new("forbidden", "This connection is read-only. Make changes through another one."));
        }
        let caller = self.0.clone();
        let running = self.0.backend.executor.run(access, move |transaction| {
            let now = (caller.backend.clock)();
            let answer = transaction.desk(&caller.identity, now).and_then(|desk| work(&desk, transaction));
            answer.map_err(|error| refusal(&error, transaction.venue(), now))
        });
        running.await.map_err(unavailable)?.ok_or_else(|| ToolError::internal("a tool panicked"))?
    }

    /// Someone who cannot be looked up gets the members' list, and each call tells them why it fails.
    pub(crate) async fn audience(self) -> Audience {
        let read_only = self.0.access == Access::Read;
        let is_front_desk = self.0.identity == Identity::FrontDesk;
        Audience { read_only, privileged: is_front_desk || self.read(|desk| Ok(desk.is_staff())).await == Ok(true) }
    }
}
