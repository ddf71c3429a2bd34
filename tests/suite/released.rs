//! Data that the released 0.1.0 binary writes is upgraded whole. `.ci/released` builds that binary.

use serde_json::{Value, json};

use crate::formats::without_units;
use crate::support::{
    BINARY, Home, Host, IRIS, OMAR, Output, Plan, Service, assert_has, each, fresh_postgres, text, with,
};

const NOW: &str = "2027-06-10 12:00";

/// One of the two binaries, with its clock set.
struct Program<'a> {
    home: &'a Home,
    path: String,
    time: &'a str,
}

impl<'a> Program<'a> {
    fn released(home: &'a Home, time: &'a str) -> Self {
        let path = std::env::var("RESERVO_TEST_RELEASED").expect("first run: eval \"$(.ci/released)\"");
        Self { home, path, time }
    }

    fn present(home: &'a Home) -> Self {
        Self { home, path: BINARY.into(), time: NOW }
    }

    fn command(&self, words: &[&str]) -> std::process::Command {
        let time = format!("{} UTC", self.time);
        let mut command = self.home.program("/usr/bin/faketime", &[&["-m", &time, &self.path], words].concat());
        command.env("PATH", "/usr/bin:/bin").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
        command
    }

    #[track_caller]
    fn run(&self, words: &str) -> String {
        Output::of(&mut self.command(&Vec::from_iter(words.split(' ')))).success()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&Output::of(&mut self.command(&["call", tool, &arguments.to_string()])).success()).unwrap()
    }

    fn book(&self, room: &str, start: &str, minutes: u32, more: Value) -> Value {
        let slot = json!({ "room": room, "start": format!("2027-{start}"), "duration_minutes": minutes });
        json!({ "booking_id": self.call("book_room", with(slot, more))["booking"]["id"] })
    }

    fn about(&self, tool: &str, booking: &Value, more: Value) -> Value {
        self.call(tool, with(booking.clone(), more))
    }

    fn apply(&self, venue: &str) {
        self.home.write("venue.toml", venue);
        self.run("venue apply venue.toml");
    }

    /// All that can be seen of the records.
    fn everything(&self) -> Vec<String> {
        let commands = [
            "venue show",
            "token list",
            "export members",
            "export bookings --status all",
            "export bookings --format ics",
            "export charges",
            "export charges --month 2027-05 --format json",
        ];
        let mut all = Vec::from(commands.map(|words| self.run(words)));
        let bookings = self.call("list_bookings", json!({ "status": "all", "from": "2027-01-01", "limit": 200 }));
        all.extend(each(&bookings["bookings"], |it| {
            self.call("get_booking", json!({ "booking_id": it["id"] })).to_string()
        }));
        for month in ["2027-05", "2027-06"] {
            for member in [IRIS, OMAR] {
                let mut account = self.call("get_account", json!({ "member": member, "month": month }));
                // 0.1 did not show this, so it is checked apart.
                account.as_object_mut().unwrap().shift_remove("included_minutes_used");
                all.push(account.to_string());
            }
        }
        let report = self.call("get_report", json!({ "from": "2027-05-01", "to": "2027-06-30" }));
        all.push(
            json!([report["revenue"], report["members"], each(&report["rooms"], |room| room["revenue"].clone())])
                .to_string(),
        );
        all
    }
}

/// What the old release wrote, with the bookings that the tests go on with.
struct History {
    token: String,
    with_extras: Value,
    imported: Value,
    in_credit: Value,
}

/// Five weeks with a record of every kind.
fn write_history(home: &Home) -> History {
    let tables = "[rooms.seat]\ncapacity = 1\nhourly_rate = 3.33\ncount = 3\n[extras.kit]\nprice = 10\n[extras.tea]\nprice = 2\nper = 'attendee'";
    let venue = Plan { top: "tax_percent = 23", plus: "included_hours = 3", tables, ..Plan::default() }.toml();
    let old = Program::released(home, "2027-05-03 08:00");
    old.apply(&venue);
    old.call("save_member", json!({ "email": IRIS, "name": "Íris Peña", "company": "Acme", "tier": "plus" }));
    old.call("save_member", json!({ "email": OMAR, "name": "=Omar", "role": "staff" }));
    old.call("save_member", json!({ "email": "zero\u{200b}width@example.org" }));
    let token = old.run(&format!("token create {OMAR}")).trim().to_owned();
    let [iris, omar] = [IRIS, OMAR].map(|member| json!({ "member": member }));
    old.book(
        "loft",
        "05-04T10:00",
        120,
        with(iris.clone(), json!({ "repeat": "FREQ=WEEKLY;COUNT=8", "title": "Weekly" })),
    );
    let late = old.book("seat", "05-05T09:00", 180, with(omar.clone(), json!({ "quantity": 2 })));
    let overnight = old.book("nook", "05-31T22:00", 240, omar.clone());
    let guest = old.book("nook", "05-04T10:00", 60, json!({ "guest": "Noa" }));
    let with_extras =
        old.book("loft", "06-24T10:00", 120, with(omar.clone(), json!({ "extras": ["kit", "tea"], "attendees": 4 })));
    let in_credit = old.book("nook", "06-25T10:00", 60, omar.clone());
    old.call("block_room", json!({ "room": "seat", "start": "2027-06-20T00:00", "duration_minutes": 4320 }));
    old.about("add_charge", &in_credit, json!({ "amount": "-14.76", "reason": "On the house" }));
    old.about("cancel_booking", &in_credit, json!({}));
    home.write("bookings.csv", format!("room,start,end,member\nloft,2027-06-26 10:00,12:00,{OMAR}"));
    old.run("import bookings bookings.csv");
    let imported =
        json!({ "booking_id": old.call("list_bookings", json!({ "from": "2027-06-26" }))["bookings"][0]["id"] });

    let old = Program::released(home, "2027-05-04 12:00");
    old.about("cancel_booking", &late, json!({ "accept_fee": true, "reason": "Ill" }));
    old.about("add_charge", &guest, json!({ "amount": "9.99", "reason": "Cleaning" }));
    let old = Program::released(home, "2027-05-31 23:30");
    old.about("change_booking", &overnight, json!({ "duration_minutes": 300 }));
    old.about("change_booking", &overnight, json!({ "room": "seat", "override": true }));
    old.apply(&venue.replace("tax_percent = 23", "tax_percent = 10").replace("rate = 48", "rate = 60"));
    old.book("loft", "05-20T15:00", 60, with(omar, json!({ "override": true })));
    History { token, with_extras, imported, in_credit }
}

fn calendar_link(program: &str, home: &Home, token: &str) -> String {
    let service = Service::start_command(home.program(program, &["serve", "--http", "127.0.0.1:0"]));
    let link = service.call(token, "get_account", json!({}))["calendar_url"].take();
    assert_eq!(service.get(text(&link), &[]).status, 200);
    text(&link).replace(&service.url, "")
}

fn check_upgrade(home: &Home, other: &Home) {
    let history = write_history(home);
    let old = Program::released(home, NOW);
    let before = old.everything();
    let link = calendar_link(&old.path, home, &history.token);
    old.run(&format!("backup {}", other.path("backup.db").display()));
    let mut old_server = Host::start(&mut home.program(&old.path, &[]));
    assert_eq!(old_server.call("list_rooms", json!({}))["venue"], "Harbour");

    Program::present(other).run("restore backup.db");
    for home in [home, other] {
        let new = Program::present(home);
        before.iter().zip(new.everything()).for_each(|(before, after)| assert_eq!(*before, without_units(&after)));
        go_on(&new, &history);
        assert_eq!(calendar_link(BINARY, home, &history.token), link);
    }
    let before = Program::present(home).everything();
    for _ in 0..2 {
        let order = json!({ "room": "nook", "start": "2090-01-01T10:00", "duration_minutes": 60, "override": true });
        assert_has(&old_server.call("book_room", order)["message"], "newer Reservo");
    }
    assert_eq!(Program::present(home).everything(), before);
}

/// The new rules apply to the old bookings, at the rates and the tax that they were made with.
fn go_on(new: &Program, history: &History) {
    assert_eq!(new.call("get_account", json!({ "member": IRIS, "month": "2027-05" }))["included_minutes_used"], 180);
    let total = |booking, change| new.about("change_booking", booking, change)["booking"]["price"]["total"].take();
    // 48 for the hour that is left, and 10 for the kit, with 23% tax.
    assert_eq!(total(&history.with_extras, json!({ "duration_minutes": 60, "extras": ["kit"] })), "71.34");
    assert_eq!(total(&history.imported, json!({ "start": "2027-06-27T10:00", "extras": ["kit"] })), "11.00");
    new.about("add_charge", &history.in_credit, json!({ "amount": "14.76", "reason": "Credit withdrawn" }));
    let repriced = new.call("save_member", json!({ "email": OMAR, "tier": "plus" }))["repriced"].take();
    assert_eq!(each(&repriced, |it| it["total"].clone()), ["12.30"]);
    let odd = new.call("save_member", json!({ "email": "zero\u{200b}width@example.org", "active": false }));
    assert_eq!(odd["created"], false);
}

fn on_postgres() -> Home {
    let mut home = Home::new();
    home.database = fresh_postgres();
    home
}

#[test]
#[ignore = "needs the released binary, faketime and PostgreSQL"]
fn an_sqlite_file_and_its_backup_are_upgraded_whole() {
    check_upgrade(&Home::new(), &on_postgres());
}

#[test]
#[ignore = "needs the released binary, faketime and PostgreSQL"]
fn a_postgres_schema_and_its_backup_are_upgraded_whole() {
    check_upgrade(&on_postgres(), &Home::new());
}

#[test]
#[ignore = "needs the released binary, faketime and PostgreSQL"]
fn a_postgres_upgrade_survives_a_kill_and_several_starting_at_once() {
    use std::io::BufRead;

    let home = on_postgres();
    write_history(&home);
    let old = Program::released(&home, NOW);
    let day = |number: u32| jiff::civil::date(2028, 1, 1).saturating_add(jiff::Span::new().days(number / 20));
    let rows: String =
        (0..8000).map(|number| format!("loft,{} {}:00,30,{OMAR}\n", day(number), 3 + number % 20)).collect();
    home.write("many.csv", format!("room,start,minutes,member\n{rows}"));
    old.run("import bookings many.csv --charge --to 2030-01-01");
    let before = old.run("export charges");

    let mut child = home.command(&["venue", "show"]).stderr(std::process::Stdio::piped()).spawn().unwrap();
    assert_has(std::io::BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap(), "Upgrading");
    std::thread::sleep(std::time::Duration::from_millis(60));
    child.kill().unwrap();
    child.wait().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(Program::present(&home).run("export charges") == before));
        }
    });
}

#[test]
#[ignore = "needs the released binary and faketime"]
fn saving_a_tier_again_prices_what_was_booked_under_another() {
    let home = Home::new();
    let old = Program::released(&home, "2027-06-01 08:00");
    old.apply(&Plan { plus: "included_hours = 3", ..Plan::default() }.toml());
    for (member, first, then, room) in [(IRIS, "plus", "flex", "loft"), (OMAR, "flex", "plus", "nook")] {
        old.call("save_member", json!({ "email": member, "tier": first }));
        old.book(room, "06-20T10:00", 240, json!({ "member": member }));
        old.call("save_member", json!({ "email": member, "tier": then }));
    }
    let new = Program::present(&home);
    for (member, tier, total) in [(IRIS, "flex", "192.00"), (OMAR, "plus", "9.00")] {
        assert_eq!(new.call("save_member", json!({ "email": member, "name": "Renamed" }))["repriced"], json!([]));
        new.call("save_member", json!({ "email": member, "tier": tier }));
        assert_eq!(new.call("get_account", json!({ "member": member }))["charges"], total);
    }
}
