use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::{Home, Plan, assert_has, text};

/// A venue with a record of every kind.
pub fn used_venue(home: &Home) {
    home.apply(&Plan::default().toml());
    home.call("save_member", json!({ "email": "ada@example.org", "name": "Ada" }));
    let wish = json!({ "room": "loft", "start": "2090-05-02T10:00", "duration_minutes": 60, "title": "Quarterly", "member": "Ada" });
    let id =
        home.call("book_room", crate::support::with(wish, json!({ "repeat": "FREQ=DAILY;COUNT=3", "override": true })))
            ["booking"]["id"]
            .take();
    home.call("add_charge", json!({ "booking_id": id, "amount": 3, "reason": "Tea" }));
    home.call("cancel_booking", json!({ "booking_id": id }));
}

pub fn everything(home: &Home) -> Vec<String> {
    let commands = ["venue show", "export members", "export bookings --status all", "export charges"];
    let mut all: Vec<_> =
        commands.iter().map(|words| home.run(&words.split(' ').collect::<Vec<_>>()).success()).collect();
    let first =
        home.call("list_bookings", json!({ "status": "all", "from": "2020-01-01" }))["bookings"][0]["id"].take();
    all.push(home.call("get_booking", json!({ "booking_id": first }))["history"].to_string());
    all
}

#[test]
fn a_backup_restores_everything_and_only_into_an_unused_database() {
    let (source, target) = (Home::new(), Home::new());
    used_venue(&source);
    let backup = source.path("backup.db").display().to_string();
    source.run(&["backup", &backup]).success();
    assert_has(source.run(&["backup", &backup]).failure(1), "exists");
    assert_has(source.run(&["restore", &backup]).failure(1), "already has 1 members and 3 bookings");
    target.run(&["restore", &backup]).success();
    assert_eq!(everything(&target), everything(&source));
    let clash = json!({ "room": "loft", "start": "2090-05-03T10:30", "duration_minutes": 60, "override": true });
    assert_eq!(target.serve().call("book_room", clash)["error"], "room_taken");
}

#[test]
fn a_damaged_backup_changes_nothing() {
    let (source, target) = (Home::new(), Home::new());
    used_venue(&source);
    source.run(&["backup", "backup.db"]).success();
    let (whole, before) = (std::fs::read(source.path("backup.db")).unwrap(), target.run(&["venue", "show"]).success());
    let mut one_letter = whole.clone();
    one_letter[whole.windows(9).position(|bytes| bytes == b"Quarterly").unwrap()] = b'K';
    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "damaged"),
        (&one_letter, "checksum"),
        (b"room,start", "not a Reservo backup"),
        (b"", "not a Reservo backup"),
    ] {
        target.write("backup.db", bytes);
        assert_has(target.run(&["restore", "backup.db"]).failure(1), cause);
        assert_eq!(target.run(&["venue", "show"]).success(), before);
        assert_eq!(target.call("list_members", json!({}))["members"], json!([]));
    }
}

#[test]
fn a_backup_that_is_made_while_a_server_writes_has_no_half_series() {
    let (source, is_done) = (Home::new(), AtomicBool::new(false));
    source.apply(&Plan::default().toml());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut host = source.serve();
            for year in (2090..2400).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                let wish = json!({ "room": "loft", "start": format!("{year}-05-01T10:00"), "duration_minutes": 60 });
                let booked = host.call(
                    "book_room",
                    crate::support::with(wish, json!({ "repeat": "FREQ=DAILY;COUNT=50", "override": true })),
                );
                assert_eq!(text(&booked["booking"]["status"]), "confirmed");
            }
        });
        let codes: Vec<_> = (0..4).map(|number| source.run(&["backup", &format!("{number}.db")]).code).collect();
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(codes, [Some(0); 4]);
    });
    for number in 0..4 {
        let counts = "SELECT (SELECT count(*) FROM bookings), (SELECT count(*) FROM holds), (SELECT count(*) FROM events WHERE booking IS NOT NULL), 50 * count(*) FROM series";
        let backup = rusqlite::Connection::open(source.path(&format!("{number}.db"))).unwrap();
        let (bookings, holds, events, by_series): (i64, i64, i64, i64) =
            backup.query_row(counts, [], |row| row.try_into()).unwrap();
        assert_eq!([bookings, holds, events], [by_series; 3]);
    }
}
