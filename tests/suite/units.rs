//! Picking one desk, blocking one booth, and what desks take from the weekly quota.

use reservo_domain::{Email, Identity, Interval, Venue};
use serde_json::{Value, json};

use crate::support::{OMAR, Plan, Site, assert_has, each, short};

const NAMED: &str = "unit_names = ['Window', 'Door', 'Corner']";

/// `nook` has these keys.
fn venue(nook: &str) -> String {
    Plan { tables: nook, ..Plan::default() }.toml()
}

fn desk(site: &Site, start: &str, unit: &str) -> Value {
    site.omar().book_with("nook", start, 60, json!({ "unit": unit }))["booking"].take()
}

#[test]
fn a_unit_is_picked_by_its_number_or_its_name() {
    let site = Site::new(&venue(NAMED));
    assert_eq!(site.omar().ok("list_rooms", json!({}))["rooms"][1]["unit_names"], json!(["Window", "Door", "Corner"]));
    let door = desk(&site, "05-10 10:00", "DOOR");
    assert_eq!((&door["units"], &door["unit_names"]), (&json!([2]), &json!(["Door"])));
    assert_eq!(
        site.iris().quote("nook", "05-10 10:00", 60, json!({ "unit": "Door" }))["problem"]["error"],
        "room_taken"
    );
    let refusal = site.iris().cannot_book("room_taken", "nook", "05-10 10:00", 60, json!({ "unit": 2 }));
    assert_has(&refusal["message"], "Door in nook is taken");
    let offers = each(&refusal["alternatives"], |it| json!([it["room"], it["unit"], short(&it["start"])]));
    let nearest = json!([
        ["nook", 1, "05-10 10:00"],
        ["loft", null, "05-10 10:00"],
        ["nook", 2, "05-10 09:00"],
        ["nook", 2, "05-10 11:00"]
    ]);
    assert_eq!(json!(offers), nearest);
    for (room, more, advice) in [
        ("nook", json!({ "unit": "Dor" }), "The nearest are: Door"),
        ("nook", json!({ "unit": 0 }), "from 1 to 3"),
        ("nook", json!({ "unit": 4 }), "from 1 to 3"),
        ("nook", json!({ "unit": 1, "quantity": 2 }), "`quantity` must be 1"),
        ("loft", json!({ "unit": 1 }), "Leave it out"),
    ] {
        assert_has(site.omar().cannot_book("invalid_argument", room, "05-11 10:00", 60, more), advice);
    }
}

#[test]
fn another_unit_is_no_resend() {
    let site = Site::new(&venue(NAMED));
    let corner = desk(&site, "05-10 10:00", "3");
    assert_eq!(desk(&site, "05-10 10:00", "corner"), corner);
    assert_eq!(desk(&site, "05-10 10:00", "2")["units"], json!([2]));
    let block = |more| site.desk().block("nook", "05-11 10:00", 60, more);
    let is_resent = |unit| block(json!({ "unit": unit })).unwrap()["already_booked"].take();
    assert_eq!([is_resent(1), is_resent(2), is_resent(1)], [false, false, true]);
    assert_eq!(block(json!({})).unwrap_err()["error"], "room_taken");
    site.desk().block("nook", "05-12 10:00", 60, json!({})).unwrap();
    assert_eq!(site.desk().block("nook", "05-12 10:00", 60, json!({ "unit": 1 })).unwrap_err()["error"], "room_taken");
}

#[test]
fn a_booking_changes_its_unit_until_it_begins() {
    let site = Site::new(&venue("count = 3"));
    let booking = desk(&site, "05-04 10:00", "1");
    site.iris().book_with("nook", "05-04 10:00", 60, json!({ "unit": 2 }));
    assert_has(site.omar().change(&booking, json!({ "unit": 2 })).unwrap_err(), "Number 2 in nook is taken");
    assert_eq!(site.omar().ok("get_quote", json!({ "booking_id": booking["id"], "unit": 2 }))["bookable"], false);
    let changed = site.omar().change(&booking, json!({ "unit": 3 })).unwrap();
    assert_eq!((&changed["booking"]["units"], &changed["price_difference"]), (&json!([3]), &json!("0.00")));
    assert_eq!(site.omar().change(&booking, json!({ "unit": 3 })).unwrap()["changed"], 0);
    site.at("05-04 10:05");
    assert_eq!(site.omar().change(&booking, json!({ "unit": 1 })).unwrap_err()["error"], "booking_locked");

    let pair = site.omar().book_with("nook", "05-20 10:00", 60, json!({ "quantity": 2 }))["booking"].take();
    assert_eq!(site.omar().change(&pair, json!({ "quantity": 1, "unit": 2 })).unwrap()["booking"]["units"], json!([2]));
}

#[test]
fn a_series_has_its_unit_on_each_date() {
    let site = Site::new(&venue("count = 3"));
    let units = || json!(each(&json!(site.omar().bookings()), |it| it["units"][0].clone()));
    let weekly = json!({ "unit": 3, "repeat": "FREQ=WEEKLY;COUNT=2" });
    let first = site.omar().book_with("nook", "05-10 10:00", 60, weekly)["booking"].take();
    site.omar().change(&first, json!({ "unit": 3, "repeat": "FREQ=WEEKLY;COUNT=3" })).unwrap();
    assert_eq!(units(), json!([3, 3, 3]));
    for unit in [1, 2] {
        site.omar().change(&first, json!({ "unit": unit, "scope": "all" })).unwrap();
        assert_eq!(units(), json!([unit, unit, unit]));
    }
}

#[test]
fn a_block_of_one_unit_never_grows_to_the_room() {
    let site = Site::new(&venue("count = 3"));
    let kept = desk(&site, "05-10 10:00", "1");
    let lost = desk(&site, "05-10 10:00", "3");
    let blocked = site.desk().block("nook", "05-10 10:00", 60, json!({ "unit": 3, "cancel_conflicts": true })).unwrap();
    assert_eq!(blocked["cancelled"], json!([lost["id"]]));
    assert_eq!(site.omar().bookings(), [kept]);
    let block = &blocked["booking"];
    site.desk().change(block, json!({ "start": "2027-05-11T10:00", "duration_minutes": 120 })).unwrap();
    site.desk().change(block, json!({ "repeat": "FREQ=DAILY;COUNT=2" })).unwrap();
    site.desk().block("nook", "05-13 10:00", 60, json!({})).unwrap();
    site.apply(&venue("count = 4")).unwrap();
    let units = each(&json!(site.desk().bookings()), |it| it["units"].clone());
    assert_eq!(json!(units), json!([[1], [3], [3], [1, 2, 3, 4]]));
    assert_has(site.apply(&venue("count = 2")).unwrap_err(), "loses units");
}

#[test]
fn a_rooms_calendar_is_not_out_of_use_for_one_blocked_unit() {
    let site = Site::new(&venue("count = 2"));
    site.desk().block("nook", "05-10 10:00", 180, json!({ "unit": 1 })).unwrap();
    site.iris().book("nook", "05-10 11:00", 60);
    let omar = Identity::Member(Email::parse(OMAR).unwrap());
    let feed = site.command(|desk, transaction| {
        let desk = transaction.desk(&omar, desk.now())?;
        desk.room_calendar(desk.venue().room("nook")?, Interval::ALL)
    });
    assert_eq!(Vec::from_iter(feed.unwrap().busy.iter().map(|busy| busy.interval.minutes())), [60]);
}

#[test]
fn a_booking_keeps_the_quota_weight_that_it_was_made_with() {
    let venue = |nook| Plan { flex: "max_hours_per_week = 2", tables: nook, ..Plan::default() }.toml();
    let site = Site::new(&venue("quota_weight = 0"));
    let left = || site.omar().cannot_book("quota_exceeded", "loft", "05-14 10:00", 180, json!({}))["message"].take();
    let day = site.omar().book("nook", "05-10 09:00", 480);
    assert_has(left(), "120 are left");
    assert_has(site.omar().resource("reservo://policies/membership-tiers").unwrap(), "does not apply): nook 0");

    site.apply(&venue("quota_weight = 0.25")).unwrap();
    site.omar().change(&day, json!({ "duration_minutes": 600 })).unwrap();
    site.desk().change(&day, json!({ "price": "5" })).unwrap();
    assert_has(left(), "120 are left");
    site.omar().change(&day, json!({ "start": "2027-05-11T09:00", "duration_minutes": 120 })).unwrap();
    assert_has(left(), "90 are left");
    let weekly = site.omar().quote("nook", "05-12 09:00", 180, json!({ "repeat": "FREQ=DAILY;COUNT=3" }));
    assert_eq!(weekly["series"]["count"], 2);

    site.apply(&venue("quota_weight = 0")).unwrap();
    site.desk().book_with("loft", "05-13 09:00", 300, json!({ "member": OMAR, "override": true }));
    site.omar().book("nook", "05-12 09:00", 60);
}

#[test]
fn each_unit_needs_a_name_of_its_own() {
    for (nook, message) in [
        ("count = 2\nunit_names = ['A']", "one name for each unit"),
        ("unit_names = []", "one name for each unit"),
        ("unit_names = ['A', 'a']", "twice"),
        ("unit_names = ['2', 'B']", "another unit's number"),
    ] {
        assert_has(Venue::parse(&venue(nook)).unwrap_err(), message);
    }
}

#[test]
fn a_booking_that_has_begun_is_extended_only_at_its_own_desk() {
    let site = Site::new(&venue(NAMED));
    let booking = desk(&site, "05-04 09:00", "Door");
    site.iris().book_with("nook", "05-04 10:00", 60, json!({ "unit": "Door" }));
    site.at("05-04 09:50");
    let refusal = site.omar().change(&booking, json!({ "duration_minutes": 120 })).unwrap_err();
    assert_has(&refusal["message"], "Door in nook is taken");
    let offer = &refusal["alternatives"][0];
    assert_eq!(
        json!([offer["tool"], offer["room"], offer["unit"], short(&offer["start"])]),
        json!(["book_room", "nook", 1, "05-04 10:00"])
    );
}

#[test]
fn bookings_and_blocks_follow_the_names_of_their_units() {
    let site = Site::new(&venue(NAMED));
    desk(&site, "05-10 10:00", "Door");
    site.desk().block("nook", "05-10 10:00", 60, json!({ "unit": "Corner" })).unwrap();
    let apply = |names: &str| site.apply(&venue(&format!("unit_names = [{names}]")));
    for (names, units) in [
        ("'Door', 'Corner'", [1, 2]),
        ("'corner', 'door'", [2, 1]),
        ("'Corner', 'Porch'", [2, 1]),
        ("'Attic', 'Corner', 'Porch'", [3, 2]),
    ] {
        apply(names).unwrap();
        assert_eq!(each(&json!(site.desk().bookings()), |it| it["units"][0].clone()), units, "{names}");
    }
    for names in ["'Attic', 'Porch'", "'Attic', 'Porch', 'Cellar'"] {
        assert_has(apply(names).unwrap_err(), "loses units");
    }
}
