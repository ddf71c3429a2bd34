//! The tools in this process, on a scratch database, with a clock that the test sets.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, LazyLock};

use reservo_domain::{Applied, Conflicts, Desk, Email, Identity, Moment, Venue};
use reservo_operations::{Backend, Caller};
use reservo_protocol::{Audience, Client, Revision, Server, Session};
use reservo_store::{Access, Database, Executor, Location, Transaction};
use serde_json::{Value, json};

use super::{each, runtime, text, with};

/// In the tier `plus`.
pub const IRIS: &str = "iris@example.org";
/// In the tier `flex`.
pub const OMAR: &str = "omar@example.org";

static SERVER: LazyLock<Arc<Server<Caller>>> = LazyLock::new(|| Arc::new(reservo_tools::server()));
static RESULT_SCHEMAS: LazyLock<HashMap<String, jsonschema::Validator>> = LazyLock::new(|| {
    let tools = SERVER.tool_definitions(Audience { privileged: true, ..Audience::default() });
    tools
        .iter()
        .map(|tool| (text(&tool["name"]).into(), jsonschema::validator_for(&tool["outputSchema"]).unwrap()))
        .collect()
});

pub fn moment(rfc3339: &str) -> Moment {
    rfc3339.parse::<jiff::Timestamp>().unwrap().into()
}

fn executor(runtime: &tokio::runtime::Runtime, location: &Location) -> Executor {
    runtime.block_on(async { Executor::for_one_client(Database::new(location.clone(), || "UTC".into())) })
}

pub struct Site {
    pub backend: Backend,
    pub location: Location,
    pub runtime: tokio::runtime::Runtime,
    clock: Arc<AtomicI64>,
    _folder: tempfile::TempDir,
}

impl Site {
    /// A venue with Iris and Omar, on Monday 3 May 2027 at 09:00 in Lisbon.
    pub fn new(venue: &str) -> Self {
        Self::in_database(None, venue)
    }

    /// The same in this database, or else in a new file.
    pub fn in_database(location: Option<Location>, venue: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let runtime = runtime();
        let location = location.unwrap_or_else(|| Location::File(folder.path().join("site.db")));
        let clock = Arc::new(AtomicI64::new(moment("2027-05-03T09:00+01:00").seconds()));
        let shown = clock.clone();
        let backend = Backend::new(
            executor(&runtime, &location),
            Arc::new(move || Moment::from_seconds(shown.load(Ordering::Relaxed))),
        );
        let site = Self { backend, location, runtime, clock, _folder: folder };
        site.apply(venue).unwrap();
        let tier = |id: &str| venue.contains(&format!("[tiers.{id}]")).then(|| id.to_owned());
        site.desk().ok("save_member", json!({ "email": IRIS, "name": "Íris Peña", "tier": tier("plus") }));
        site.desk().ok("save_member", json!({ "email": OMAR, "name": "Omar Haddad" }));
        site
    }

    /// Through a connection of its own, as another process would.
    pub fn apply(&self, venue: &str) -> reservo_domain::Result<Applied> {
        self.apply_with(venue, Conflicts::Refuse)
    }

    pub fn apply_with(&self, venue: &str, conflicts: Conflicts) -> reservo_domain::Result<Applied> {
        let venue = Venue::parse(venue).unwrap();
        self.command(|desk, transaction| {
            transaction.store(desk.apply_venue(desk.require_staff("test")?, &venue, conflicts)?)
        })
    }

    /// Sets the clock to a summer time in Lisbon, such as `05-04 10:00`.
    pub fn at(&self, time: &str) {
        self.set_clock(moment(&format!("2027-{time}+01:00")));
    }

    pub fn set_clock(&self, now: Moment) {
        self.clock.store(now.seconds(), Ordering::Relaxed);
    }

    pub fn restart(&mut self) {
        self.backend.executor = executor(&self.runtime, &self.location);
    }

    /// Another connection to its database.
    pub fn database(&self) -> Database {
        Database::new(self.location.clone(), || "UTC".into())
    }

    /// Works at the front desk in a transaction of its own, as a command does.
    pub fn command<T>(
        &self,
        work: impl FnOnce(&Desk, &Transaction) -> reservo_domain::Result<T>,
    ) -> reservo_domain::Result<T> {
        let now = (self.backend.clock)();
        self.database()
            .transact(Access::Write, |transaction| work(&transaction.desk(&Identity::FrontDesk, now)?, transaction))
    }

    /// The charges of a month such as `05`, as `export` writes them but for the header.
    pub fn export(&self, month: &str) -> Vec<String> {
        let mut csv = Vec::new();
        let written = self.command(|desk, _| {
            let window = desk.venue().zone().month(desk.read_month(&format!("2027-{month}"))?);
            Ok(reservo_files::export::charges(desk, window, reservo_files::export::Format::Csv, &mut csv))
        });
        written.unwrap().unwrap();
        String::from_utf8(csv).unwrap().lines().skip(1).map(Into::into).collect()
    }

    pub fn desk(&self) -> Person<'_> {
        Person { site: self, caller: Caller::new(self.backend.clone(), Identity::FrontDesk, Access::Write) }
    }

    pub fn member(&self, email: &str) -> Person<'_> {
        let identity = Identity::Member(Email::parse(email).unwrap());
        Person { site: self, caller: Caller::new(self.backend.clone(), identity, Access::Write) }
    }

    pub fn iris(&self) -> Person<'_> {
        self.member(IRIS)
    }

    pub fn omar(&self) -> Person<'_> {
        self.member(OMAR)
    }
}

pub struct Person<'a> {
    site: &'a Site,
    caller: Caller,
}

/// Times in the helpers below are in 2027, and may leave the year out: `05-04 10:00`.
fn slot(room: &str, start: &str, minutes: u32, more: Value) -> Value {
    let start = if start.as_bytes().get(2) == Some(&b'-') { format!("2027-{start}") } else { start.into() };
    with(json!({ "room": room, "start": start, "duration_minutes": minutes }), more)
}

impl Person<'_> {
    /// The result, which must fit the tool's schema and hold no null, or the refusal.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let running = SERVER.call_tool(self.caller.clone(), tool, &arguments.to_string()).unwrap();
        let json = self.site.runtime.block_on(running).map_err(|refusal| json!(refusal))?;
        let result = serde_json::from_str(&json).unwrap();
        RESULT_SCHEMAS[tool].validate(&result).unwrap();
        assert!(!json.contains(":null"), "{json}");
        Ok(result)
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).unwrap()
    }

    #[track_caller]
    pub fn refused(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let refusal = self.call(tool, arguments).unwrap_err();
        assert_eq!(refusal["error"], code, "{refusal}");
        refusal
    }

    #[track_caller]
    pub fn book(&self, room: &str, start: &str, minutes: u32) -> Value {
        self.book_with(room, start, minutes, json!({}))["booking"].take()
    }

    #[track_caller]
    pub fn book_with(&self, room: &str, start: &str, minutes: u32, more: Value) -> Value {
        self.ok("book_room", slot(room, start, minutes, more))
    }

    #[track_caller]
    pub fn cannot_book(&self, code: &str, room: &str, start: &str, minutes: u32, more: Value) -> Value {
        self.refused(code, "book_room", slot(room, start, minutes, more))
    }

    #[track_caller]
    pub fn quote(&self, room: &str, start: &str, minutes: u32, more: Value) -> Value {
        self.ok("get_quote", slot(room, start, minutes, more))
    }

    #[track_caller]
    pub fn block(&self, room: &str, start: &str, minutes: u32, more: Value) -> Result<Value, Value> {
        self.call("block_room", slot(room, start, minutes, more))
    }

    pub fn change(&self, booking: &Value, more: Value) -> Result<Value, Value> {
        self.call("change_booking", with(json!({ "booking_id": booking["id"] }), more))
    }

    pub fn cancel(&self, booking: &Value, more: Value) -> Result<Value, Value> {
        self.call("cancel_booking", with(json!({ "booking_id": booking["id"] }), more))
    }

    /// The booking's total after a change that must succeed.
    #[track_caller]
    pub fn total_after(&self, booking: &Value, change: Value) -> Value {
        self.change(booking, change).unwrap()["booking"]["price"]["total"].take()
    }

    #[track_caller]
    pub fn details(&self, booking: &Value) -> Value {
        self.ok("get_booking", json!({ "booking_id": booking["id"] }))
    }

    #[track_caller]
    pub fn total(&self, booking: &Value) -> Value {
        self.details(booking)["booking"]["price"]["total"].take()
    }

    /// What they owe for a month such as `05`, and the included minutes that are left in it.
    #[track_caller]
    pub fn month(&self, month: &str) -> Value {
        let account = self.ok("get_account", json!({ "month": format!("2027-{month}") }));
        json!([account["charges"], account["included_minutes_left"]])
    }

    pub fn charge(&self, booking: &Value, amount: &str, more: Value) -> Result<Value, Value> {
        self.call("add_charge", with(json!({ "booking_id": booking["id"], "amount": amount, "reason": "Extra" }), more))
    }

    #[track_caller]
    pub fn save(&self, email: &str, more: Value) -> Value {
        self.ok("save_member", with(json!({ "email": email }), more))
    }

    /// Their confirmed bookings to come.
    pub fn bookings(&self) -> Vec<Value> {
        each(&self.ok("list_bookings", json!({ "limit": 200 }))["bookings"], Value::clone)
    }

    /// Any request, through the protocol.
    pub fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        self.site.runtime.block_on(async {
            let (server_end, client_end) = reservo_transport::channel();
            tokio::spawn(server_end.serve(Session::new(SERVER.clone(), self.caller.clone()), std::future::pending()));
            let mut client = Client::connect(client_end, Revision::June2025).await.unwrap();
            client.request(method, params).await.map_err(|error| error.to_string())
        })
    }

    pub fn resource(&self, uri: &str) -> Result<String, String> {
        Ok(text(&self.request("resources/read", json!({ "uri": uri }))?["contents"][0]["text"]).to_owned())
    }
}
