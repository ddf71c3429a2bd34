//! A tier that books only in the evening, and one that has a key.

use reservo_domain::Conflicts;
use serde_json::json;

use crate::support::{IRIS, OMAR, Person, Plan, Site, assert_has, spans, text};

const EVENINGS: &str = "hours = { mon-sun = '17:00-23:00' }";
const ALWAYS: &str = "extra_hours = { mon-sun = '00:00-24:00' }";

/// The venue is open from 08:00 to 20:00, and `nook` until 18:00.
fn venue(flex: &str, plus: &str) -> String {
    let tables = "hours = { mon-sun = '08:00-18:00' }\n[hours]\nmon-sun = '08:00-20:00'";
    Plan { top: "closed = [2027-05-12]", flex, plus, tables, ..Plan::default() }.toml()
}

fn free(person: &Person) -> Vec<String> {
    spans(&person.ok("get_schedule", json!({ "room": "loft", "from": "2027-05-10" }))["rooms"][0]["free"])
}

#[test]
fn a_tiers_hours_narrow_the_opening_hours() {
    let site = Site::new(&venue(EVENINGS, ""));
    let refusal = site.omar().cannot_book("closed", "loft", "05-10 14:00", 60, json!({}));
    assert_has(&refusal["message"], "The tier flex books only Monday to Sunday 17:00-23:00");
    assert_eq!(spans(&refusal["alternatives"])[0], "05-10 17:00-18:00");
    site.omar().cannot_book("closed", "loft", "05-10 21:00", 60, json!({}));
    site.desk().cannot_book("closed", "loft", "05-10 14:00", 60, json!({ "guest": "Noa" }));
    assert_eq!([free(&site.omar()), free(&site.desk())], [["05-10 17:00-20:00"], ["05-10 08:00-20:00"]]);
    let mornings = site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "hours": "08:00-12:00" }));
    assert_has(&mornings["note"], "The tier flex books only");

    let evening = site.omar().book("loft", "05-10 17:00", 60);
    assert_eq!(site.omar().change(&evening, json!({ "start": "2027-05-10T16:00" })).unwrap_err()["error"], "closed");
    let noon = site.iris().book("loft", "05-10 12:00", 60);
    assert_eq!(site.desk().change(&noon, json!({ "member": OMAR })).unwrap_err()["error"], "closed");
}

#[test]
fn extra_hours_open_the_venue_but_not_a_closed_day_or_a_room_with_its_own_hours() {
    let site = Site::new(&venue("", ALWAYS));
    assert_eq!(free(&site.iris()), ["05-10 00:00-00:00"]);
    let night = site.iris().ok("find_rooms", json!({ "duration_minutes": 60, "from": "2027-05-10 22:00", "limit": 2 }));
    assert_eq!(spans(&night["options"]), ["05-10 22:00-23:00", "05-11 08:00-09:00"]);
    site.iris().book("loft", "05-10 19:00", 600);
    site.omar().cannot_book("closed", "loft", "05-11 21:00", 60, json!({}));
    site.iris().cannot_book("closed", "nook", "05-11 21:00", 60, json!({}));
    site.iris().cannot_book("closed", "loft", "05-12 21:00", 60, json!({}));
    let listed = site.omar().ok("list_rooms", json!({}))["tier_hours"].take();
    assert_eq!(listed[0]["tier"], "plus");
    for policy in ["opening-hours", "membership-tiers"] {
        assert_has(site.omar().resource(&format!("reservo://policies/{policy}")).unwrap(), text(&listed[0]["books"]));
    }
}

#[test]
fn the_plan_on_each_date_decides_the_hours() {
    let site = Site::new(&venue(EVENINGS, ""));
    site.desk().save(IRIS, json!({ "tier": "flex", "from": "2027-05-11" }));
    let found = site
        .iris()
        .ok("find_rooms", json!({ "duration_minutes": 60, "room": "loft", "from": "2027-05-10", "limit": 2 }));
    assert_eq!(spans(&found["options"]), ["05-10 08:00-09:00", "05-11 17:00-18:00"]);
    let daily = site.iris().quote("loft", "05-10 09:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=2" }));
    assert_eq!((&daily["series"]["count"], &daily["series"]["unavailable"][0]["error"]), (&json!(1), &json!("closed")));
}

#[test]
fn taking_hours_from_a_tier_withdraws_its_bookings_in_them() {
    let site = Site::new(&venue("", ALWAYS));
    let night = site.iris().book("loft", "05-04 22:00", 60);
    let noon = site.omar().book("loft", "05-04 12:00", 60);
    assert!(site.apply(&venue("", ALWAYS)).unwrap().warnings.is_empty());
    assert_has(site.apply(&venue(EVENINGS, ALWAYS)).unwrap_err(), text(&noon["id"]));
    assert_eq!(site.apply_with(&venue("", ""), Conflicts::Keep).unwrap().conflicts.len(), 1);
    site.at("05-04 21:00");
    assert_eq!(site.iris().cancel(&night, json!({})).unwrap()["fee"], "0.00");
}

#[test]
fn handing_a_booking_over_does_not_depend_on_a_third_tier() {
    for third in ["", EVENINGS] {
        let site = Site::new(&format!("{}\n[tiers.third]\n{third}", venue("", "")));
        let night = site.desk().book_with("loft", "05-10 21:00", 60, json!({ "member": IRIS, "override": true }));
        site.desk().change(&night["booking"], json!({ "member": OMAR })).unwrap();
    }
}
