//! A call reads what it asks about, also before the server has statistics, as after a restore or an upgrade.

use std::time::Duration;

use serde_json::json;

use super::{home_at, psql};
use crate::support::{Home, fresh_postgres};

/// A server process hands its counts in as it ends, so this waits for those of the name to be gone.
fn bookings_read(schema: &str) -> u32 {
    let running = format!("SELECT count(*) FROM pg_stat_activity WHERE application_name = '{schema}'");
    while psql("POSTGRES", &running) != "0" {
        std::thread::sleep(Duration::from_millis(20));
    }
    let counts = format!("pg_stat_user_indexes WHERE schemaname = '{schema}' AND relname = 'bookings'");
    psql("POSTGRES", &format!("SELECT sum(idx_tup_read) FROM {counts}")).parse().unwrap()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_call_goes_through_other_bookings() {
    let daily = |start: String, count: u32| {
        let repeat = format!("FREQ=DAILY;COUNT={count}");
        json!({ "room": "focus", "start": start, "duration_minutes": 60, "repeat": repeat, "override": true })
    };
    let source = Home::new();
    for hour in 8..18 {
        source.call("book_room", daily(format!("2091-01-01T{hour:02}:00"), 366));
    }
    source.run(&["backup", "backup.db"]).success();
    let url = fresh_postgres();
    let schema = url.rsplit('=').next().unwrap();
    let home = home_at(&format!("{url}&application_name={schema}"));
    home.run(&["restore", source.path("backup.db").to_str().unwrap()]).success();

    let call = |tool, arguments| {
        let before = bookings_read(schema);
        let reply = home.call(tool, arguments);
        let read = bookings_read(schema) - before;
        assert!(read < 100, "{tool} read {read} bookings");
        reply
    };
    call("save_member", json!({ "email": "ada@example.org", "company": "Acme" }));
    call("save_company", json!({ "name": "Acme", "included_hours": 1 }));
    let mut series = daily("2090-06-01T10:00".into(), 3);
    series["member"] = "ada@example.org".into();
    let id = call("book_room", series)["booking"]["id"].take();
    call("grant_hours", json!({ "company": "Acme", "hours": 1 }));
    for (key, whose) in [("member", "ada@example.org"), ("company", "Acme")] {
        call("list_bookings", json!({ key: whose }));
        call("get_account", json!({ key: whose, "month": "2090-06" }));
    }
    call("get_booking", json!({ "booking_id": id }));
    call("change_booking", json!({ "booking_id": id, "start": "2090-06-01T11:00", "scope": "all", "override": true }));
    call("cancel_booking", json!({ "booking_id": id, "scope": "all" }));
}
