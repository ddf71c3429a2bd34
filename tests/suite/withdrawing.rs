//! Nobody pays for a room that the venue withdrew.

use reservo_domain::Conflicts;
use serde_json::json;

use crate::support::{Home, IRIS, OMAR, Plan, assert_has, text};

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

#[test]
fn nobody_uses_a_room_that_was_once_withdrawn_and_then_has_it_all_back() {
    let closed = Plan { top: "closed = [2027-05-04]", ..Plan::default() }.toml();
    let shorter = Plan { tables: "[hours]\nmon-sun = '08:00-11:30'", ..Plan::default() }.toml();
    let open = Plan::default().toml();
    let elsewhere = json!({ "start": "2027-05-05T10:00" });
    for (venues, staff_change, day, fee) in [
        (vec![&closed], json!({}), "05-04", "0.00"),
        (vec![&closed, &open], json!({}), "05-04", "96.00"),
        (vec![&shorter], json!({}), "05-04", "96.00"),
        (vec![&closed], elsewhere, "05-05", "96.00"),
    ] {
        let site = Plan::default().site();
        let booking = site.omar().book("loft", "05-04 10:00", 120);
        venues.into_iter().for_each(|venue| drop(site.apply_with(venue, Conflicts::Keep).unwrap()));
        site.desk().change(&booking, crate::support::with(staff_change, json!({ "title": "Kept" }))).unwrap();
        site.at(&format!("{day} 09:59"));
        assert_eq!(site.omar().details(&booking)["if_cancelled_now"]["fee"], "0.00");
        site.at(&format!("{day} 11:29"));
        assert_eq!(site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap()["fee"], fee);
    }
}

#[test]
fn a_holder_who_adds_to_a_booking_has_agreed_to_its_terms_again() {
    let site = Plan::default().site();
    let booking = site.iris().book("loft", "05-04 10:00", 30);
    site.desk().save(IRIS, json!({ "tier": "flex" }));
    site.iris().change(&booking, json!({ "duration_minutes": 600 })).unwrap();
    site.at("05-04 09:59");
    assert_eq!(site.iris().cancel(&booking, json!({})).unwrap_err()["fee"], "480.00");
}

#[test]
fn a_leaver_gets_no_more_time_unless_staff_override() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.desk().save(OMAR, json!({ "active": false, "from": "2027-05-15" }));
    assert_eq!(site.omar().change(&booking, json!({ "duration_minutes": 120 })).unwrap_err()["error"], "inactive");
    site.at("05-16 10:00");
    site.desk().cannot_book("invalid_argument", "loft", "05-10 10:00", 60, json!({ "member": OMAR }));
    site.desk().book_with("loft", "05-10 10:00", 60, json!({ "member": OMAR, "override": true }));
}
