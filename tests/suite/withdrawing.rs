//! Nobody pays for a room that the venue withdrew.

use reservo_domain::Conflicts;
use serde_json::json;

use crate::support::{Home, OMAR, Plan, assert_has, text};

#[test]
fn shorter_hours_conflict_only_with_the_bookings_that_lose_time() {
    let hours = |hours| Plan { tables: hours, ..Plan::default() }.toml();
    let site = crate::support::Site::new(&hours("[hours]\nmon-sun = '08:00-20:00'"));
    let evening = site.omar().book("loft", "05-04 17:00", 120);
    site.omar().book("nook", "05-04 17:00", 60);
    site.desk().book_with("nook", "05-04 21:00", 60, json!({ "override": true, "guest": "Noa" }));
    site.desk().block("nook", "05-04 19:00", 60, json!({})).unwrap();
    site.at("05-04 17:30");
    let shorter = hours("[hours]\nmon-sun = '08:00-18:00'");
    let named = [format!("{}: loft, Tue 4 May 2027 17:00-19:00 (Europe/Lisbon), {OMAR}", text(&evening["id"]))];
    assert_has(site.apply(&shorter).unwrap_err(), &named[0]);
    assert_eq!(site.apply_with(&shorter, Conflicts::Keep).unwrap().conflicts, named);
    assert!(site.apply(&shorter).unwrap().conflicts.is_empty());
    assert_eq!(site.omar().cancel(&evening, json!({})).unwrap()["refund"], "96.00");
}

#[test]
fn a_retired_rooms_bookings_can_be_cancelled_but_not_kept() {
    let site = Plan { flex: "included_hours = 1", ..Plan::default() }.site();
    site.omar().book("nook", "05-04 10:00", 120);
    site.omar().book("loft", "05-20 10:00", 60);
    site.at("05-04 09:00");
    let without = Plan { flex: "included_hours = 1", ..Plan::default() }.toml().replace("rooms.nook", "rooms.booth");
    assert_has(site.apply_with(&without, Conflicts::Keep).unwrap_err(), "`nook` is removed");
    assert_eq!(site.apply_with(&without, Conflicts::Cancel).unwrap().conflicts.len(), 1);
    assert_eq!(site.omar().month("05"), json!(["0.00", 0]));
}

#[test]
fn the_command_names_the_bookings_and_the_two_ways_on() {
    let home = Home::new();
    home.apply(&Plan::default().toml());
    let order = json!({ "room": "loft", "start": "2090-05-02T10:00", "duration_minutes": 60, "guest": "Noa", "override": true });
    let id = home.call("book_room", order)["booking"]["id"].take();
    home.write("venue.toml", Plan { top: "closed = [2090-05-02]", ..Plan::default() }.toml());
    let refusal = home.run(&["venue", "apply", "venue.toml"]).failure(1);
    for part in [text(&id), "Noa", "--cancel-conflicts", "--keep-conflicts"] {
        assert_has(&refusal, part);
    }
    home.run(&["venue", "apply", "venue.toml", "--cancel-conflicts", "--keep-conflicts"]).failure(2);
    assert_has(
        home.run(&["venue", "apply", "venue.toml", "--cancel-conflicts"]).stderr,
        "cancelled with a full refund",
    );
    assert_eq!(home.call("get_booking", json!({ "booking_id": id }))["booking"]["status"], "cancelled");
}
