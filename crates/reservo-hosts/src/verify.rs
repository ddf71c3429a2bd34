//! Does with an entry what a host and an assistant would, on a scratch database.

use std::path::Path;
use std::time::Duration;

use reservo_protocol::{Client, ClientError, Revision};
use reservo_transport::Connection;
use serde_json::{Value, json};

use crate::Launch;
use crate::launch::READ_ONLY;
use crate::process::converse;

const TOOLS: [&str; 4] = ["list_rooms", "get_quote", "book_room", "cancel_booking"];
const RESOURCES: [&str; 2] = ["reservo://policies/cancellation-policy", "reservo://policies/membership-tiers"];
const PROMPTS: [&str; 1] = ["plan_booking"];

/// Why an entry does not work.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// Its program is missing or cannot be run.
    #[error("the command `{command}` cannot be started: {cause}")]
    CannotStart {
        /// As the entry names it.
        command: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// It does not answer.
    #[error("the server hangs: it has not answered within {0:?}")]
    Hangs(Duration),
    /// It would pile up as hosts come and go.
    #[error("the server outlives its input: it is still running {0:?} after that ended")]
    Lingers(Duration),
    /// It breaks the protocol, or ends early.
    #[error(transparent)]
    Protocol(#[from] ClientError),
    /// It answers, but not as Reservo does.
    #[error("{0}")]
    Wrong(String),
}

/// A problem, with the end of what the server wrote to stderr.
#[derive(Debug, thiserror::Error)]
#[error("{problem}{}{stderr}", if stderr.is_empty() { "" } else { "\nThe server's stderr:\n" })]
pub struct Failure {
    /// What went wrong.
    pub problem: Problem,
    /// What the server said.
    pub stderr: String,
}

/// How entries are tried out.
pub struct Trial<'a> {
    /// Where the host is opened. A relative command starts from here.
    pub folder: &'a Path,
    /// How long one conversation, or the server's exit, may take.
    pub patience: Duration,
    /// Is told of each step that succeeded.
    pub report: &'a dyn Fn(&str),
}

impl Trial<'_> {
    /// Launches the entry with this name in both eras of the protocol, checks its catalogue, and quotes, books and cancels a room.
    ///
    /// Only the database differs from what a host would launch.
    ///
    /// # Errors
    ///
    /// The first step that failed.
    pub async fn verify(&self, name: &str, launch: &Launch) -> Result<(), Failure> {
        let no_scratch =
            |cause| Failure { problem: Problem::Wrong(format!("no scratch folder: {cause}")), stderr: String::new() };
        let scratch = tempfile::tempdir().map_err(no_scratch)?;
        let database = scratch.path().join("scratch.db");
        let launch = launch.with_setting("database", database.to_str());
        let is_read_only = launch.is_read_only();

        if let Some(email) = launch.setting("member") {
            let mut desk = launch.with_setting("member", None);
            desk.args.retain(|arg| arg != READ_ONLY);
            let enrol = async |client: &mut Client<_>| {
                require_scratch(&database)?;
                call(client, "save_member", json!({ "email": email })).await
            };
            converse(&desk, self.folder, (Revision::June2025, self.patience), enrol).await?;
        }
        for revision in [Revision::June2025, Revision::July2026] {
            let talk = async |client: &mut Client<_>| {
                self.check_name(client, name, revision)?;
                self.check_catalogue(client, is_read_only).await?;
                require_scratch(&database)?;
                self.book(client, is_read_only).await
            };
            converse(&launch, self.folder, (revision, self.patience), talk).await?;
            self.step("exit", "at the end of its input");
        }
        Ok(())
    }

    fn step(&self, name: &str, outcome: &str) {
        (self.report)(&format!("{name:<11}{outcome}"));
    }

    fn check_name(&self, client: &Client<Connection>, registered: &str, asked: Revision) -> Result<(), Problem> {
        let (own, revision) = (client.server_name().unwrap_or_default(), client.revision());
        let names = format!("registered as \"{registered}\", serverInfo.name is \"{own}\"");
        if own != registered {
            return Err(Problem::Wrong(format!("the names differ: {names}")));
        }
        if revision != asked {
            return Err(Problem::Wrong(format!("the server offers {revision} when asked for {asked}")));
        }
        self.step(if revision.is_stateless() { "stateless" } else { "handshake" }, &format!("{revision}: {names}"));
        Ok(())
    }

    async fn check_catalogue(&self, client: &mut Client<Connection>, is_read_only: bool) -> Result<(), Problem> {
        let tools = if is_read_only { &TOOLS[..2] } else { &TOOLS[..] };
        for (kind, key, required) in
            [("tools", "name", tools), ("resources", "uri", &RESOURCES), ("prompts", "name", &PROMPTS)]
        {
            let listed = client.list(&format!("{kind}/list"), kind).await?;
            let names: Vec<&str> = listed.iter().filter_map(|item| item[key].as_str()).collect();
            if let Some(missing) = required.iter().find(|name| !names.contains(name)) {
                return Err(Problem::Wrong(format!("the server's {kind} lack {missing}")));
            }
            self.step(kind, &format!("{} listed, with {}", names.len(), required.join(", ")));
        }
        Ok(())
    }

    async fn book(&self, client: &mut Client<Connection>, is_read_only: bool) -> Result<(), Problem> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut wish = json!({ "room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60 });
        let quote = call(client, "get_quote", wish.clone()).await?;
        let (total, currency) = (text(&quote["price"]["total"]), text(&quote["price"]["currency"]));
        self.step("quote", &format!("focus, {}: {total} {currency}", text(&quote["when"])));
        if is_read_only {
            return Ok(());
        }
        wish["expected_total"] = total.into();
        let booking = call(client, "book_room", wish).await?["booking"].take();
        self.step("book", &format!("{} is {}", text(&booking["id"]), text(&booking["status"])));
        let done = call(client, "cancel_booking", json!({ "booking_id": booking["id"] })).await?;
        let (status, refund) = (text(&done["booking"]["status"]), text(&done["refund"]));
        self.step("cancel", &format!("{} is {status}, with a refund of {refund} {currency}", text(&booking["id"])));
        Ok(())
    }
}

/// A wrapper script may choose the database itself. Then it is a real one, and nothing may be written.
fn require_scratch(database: &Path) -> Result<(), Problem> {
    if database.exists() {
        Ok(())
    } else {
        Err(Problem::Wrong("the server ignores RESERVO_DATABASE, so nothing was booked".into()))
    }
}

async fn call(client: &mut Client<Connection>, tool: &str, arguments: Value) -> Result<Value, Problem> {
    let outcome = client.call_tool(tool, arguments).await?;
    let result = outcome.structured.filter(|result| !outcome.is_error && result.is_object());
    result.ok_or_else(|| Problem::Wrong(format!("{tool} failed: {}", outcome.text)))
}
