//! Dates that a series leaves out, and dates that are added to it.

use serde_json::{Value, json};

use crate::support::{OMAR, Person, Plan, assert_has, each, short, text};

fn days(person: &Person) -> Vec<String> {
    person.bookings().iter().map(|booking| short(&booking["start"])[..5].to_owned()).collect()
}

fn errors(dates: &Value) -> Vec<String> {
    each(dates, |date| format!("{} {}", &text(&date["start"])[5..10], text(&date["error"])))
}

#[test]
fn a_series_leaves_dates_out_and_names_those_that_it_never_had() {
    let site = Plan::default().site();
    let order = json!({ "repeat": "FREQ=WEEKLY;COUNT=4", "except": ["2027-05-04", "2027-05-18", "2027-05-19"] });
    assert_eq!(short(&site.omar().quote("loft", "05-04 10:00", 60, order.clone())["start"]), "05-11 10:00");
    let booked = site.omar().book_with("loft", "05-04 10:00", 60, order.clone());
    assert_eq!(json!([booked["series"]["total"], booked["series"]["not_in_rule"]]), json!(["96.00", ["2027-05-19"]]));
    assert_eq!(site.omar().book_with("loft", "05-04 10:00", 60, order)["series"], booked["series"]);
    assert_eq!(days(&site.omar()), ["05-11", "05-25"]);
    for wrong in
        [json!({ "except": ["2027-05-04"] }), json!({ "repeat": "FREQ=DAILY;COUNT=1", "except": ["2027-05-04"] })]
    {
        assert_eq!(site.omar().cannot_book("invalid_argument", "nook", "05-04 10:00", 60, wrong)["argument"], "except");
    }
}

#[test]
fn a_resent_series_names_each_date_that_it_does_not_hold() {
    let site = Plan::default().site();
    let [freed, _] = ["05-11 10:00", "05-12 10:00"].map(|start| site.iris().book("loft", start, 60));
    let order = json!({ "repeat": "FREQ=DAILY;COUNT=4", "skip_unavailable": true });
    site.omar().book_with("loft", "05-10 10:00", 60, order.clone());
    site.iris().cancel(&freed, json!({})).unwrap();
    let again = site.omar().book_with("loft", "05-10 10:00", 60, order);
    assert_eq!(errors(&again["series"]["unavailable"]), ["05-11 not_booked", "05-12 room_taken"]);
    assert_eq!(days(&site.omar()), ["05-10", "05-13"]);
}

#[test]
fn added_dates_are_new_bookings_at_todays_rules_and_rates() {
    let site = Plan::default().site();
    let order = json!({ "member": OMAR, "title": "Weekly", "price": "1" });
    let first = site.desk().book_with("loft", "05-04 10:00", 60, order)["booking"].take();
    site.iris().book("loft", "05-18 10:00", 60);
    let weekly =
        |more| site.omar().change(&first, crate::support::with(json!({ "repeat": "FREQ=WEEKLY;COUNT=4" }), more));
    assert_eq!(errors(&weekly(json!({})).unwrap_err()["unavailable"]), ["05-18 room_taken"]);
    assert_eq!(weekly(json!({ "room": "nook" })).unwrap_err()["argument"], "repeat");
    assert_eq!(weekly(json!({ "skip_unavailable": true, "expected_total": "2" })).unwrap_err()["total"], "96.00");
    let added = weekly(json!({ "skip_unavailable": true })).unwrap();
    assert_eq!(
        json!([added["changed"], added["price_difference"], added["series"]["id"]]),
        json!([2, "96.00", first["id"]])
    );
    assert!(site.omar().bookings().iter().all(|it| it["series"] == first["id"] && it["title"] == "Weekly"));
    assert_eq!(weekly(json!({ "skip_unavailable": true })).unwrap()["changed"], 0);
}

#[test]
fn a_longer_rule_revives_nothing_and_a_rule_that_drops_dates_is_refused() {
    let site = Plan::default().site();
    site.omar().book_with(
        "loft",
        "05-10 10:00",
        60,
        json!({ "repeat": "FREQ=DAILY;COUNT=5", "except": ["2027-05-13"] }),
    );
    let dates = site.omar().bookings();
    site.omar().cancel(&dates[1], json!({})).unwrap();
    site.omar().change(&dates[2], json!({ "start": "2027-05-25T10:00" })).unwrap();
    let repeat = |rule: &str, except| site.omar().change(&dates[0], json!({ "repeat": rule, "except": except }));
    assert_has(&repeat("FREQ=DAILY;COUNT=3", json!([])).unwrap_err()["message"], "leaves out 2027-05-14");
    assert_eq!(repeat("FREQ=DAILY;COUNT=7", json!(["2027-05-15"])).unwrap()["changed"], 1);
    assert_eq!(repeat("FREQ=DAILY;COUNT=8", json!([])).unwrap()["changed"], 1);
    assert_eq!(days(&site.omar()), ["05-10", "05-14", "05-16", "05-17", "05-25"]);
}

#[test]
fn a_value_is_cleared_only_by_name() {
    let site = Plan::default().site();
    let booking =
        site.omar().book_with("loft", "05-10 10:00", 60, json!({ "title": "Old", "attendees": 3 }))["booking"].take();
    assert_eq!(site.omar().change(&booking, json!({ "title": "" })).unwrap()["changed"], 0);
    assert_eq!(
        site.omar().change(&booking, json!({ "title": "New", "clear": ["title"] })).unwrap_err()["argument"],
        "title"
    );
    let cleared = site.omar().change(&booking, json!({ "clear": ["title", "attendees"] })).unwrap()["booking"].take();
    assert!(cleared.get("title").is_none() && cleared.get("attendees").is_none());
}
