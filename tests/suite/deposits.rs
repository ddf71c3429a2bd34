//! A room's deposit is billed beside the price, until it is returned.

use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Plan, Site, assert_has, with};

fn site() -> Site {
    Plan { top: "tax_percent = 25", loft: "deposit = 200", ..Plan::default() }.site()
}

#[test]
fn it_is_quoted_and_held_until_staff_return_it() {
    let site = site();
    let price = &site.omar().quote("loft", "05-20 10:00", 60, json!({}))["price"];
    assert_eq!([&price["total"], &price["deposit"]], ["60.00", "200.00"]);
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.at("06-02 09:00");
    let report = site.desk().ok("get_report", json!({ "from": "2027-05-01", "to": "2027-05-31" }));
    assert_eq!(
        [&report["revenue"], &report["deposits"], &report["rooms"][0]["revenue"]],
        ["260.00", "200.00", "60.00"]
    );

    assert_has(&site.desk().charge(&booking, "-200", json!({})).unwrap_err()["message"], "at most 60.00");
    assert_eq!(site.desk().charge(&booking, "-150", json!({ "deposit": true })).unwrap()["tax"], "0.00");
    assert_has(
        &site.desk().charge(&booking, "-60", json!({ "deposit": true })).unwrap_err()["message"],
        "at most 50.00",
    );
    assert_eq!(site.omar().details(&booking)["deposit_held"], "50.00");
    assert_eq!(site.omar().month("06"), json!(["-150.00", 0]));
}

#[test]
fn a_search_names_it_beside_each_total() {
    let asked = json!({ "duration_minutes": 60, "from": "2027-05-20T10:00", "to": "2027-05-20T11:00" });
    let found = site().omar().ok("find_rooms", asked);
    let deposit =
        |room| found["options"].as_array().unwrap().iter().find(|it| it["room"] == room).unwrap()["deposit"].clone();
    assert_eq!([deposit("loft"), deposit("nook")], [json!("200.00"), Value::Null]);
}

#[test]
fn it_is_billed_ahead_and_goes_with_the_booking() {
    let site = site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.omar().change(&booking, json!({ "start": "2027-06-20T10:00" })).unwrap();
    assert_eq!([site.omar().month("05"), site.omar().month("06")], [json!(["200.00", 0]), json!(["60.00", 0])]);
    site.omar().change(&booking, json!({ "room": "nook" })).unwrap();
    assert_eq!(site.omar().month("05"), json!(["0.00", 0]));
    site.omar().change(&booking, json!({ "room": "loft" })).unwrap();
    site.desk().change(&booking, json!({ "member": IRIS })).unwrap();
    assert_eq!([site.omar().month("05"), site.iris().month("05")], [json!(["0.00", 0]), json!(["200.00", 0])]);

    site.at("06-20 09:00");
    site.iris().cancel(&booking, json!({ "accept_fee": true })).unwrap();
    assert_eq!(site.iris().month("06"), json!(["-155.00", 0]));
}

/// The deposit that is held for each of Omar's bookings, by start.
fn held(site: &Site) -> Value {
    site.omar().bookings().iter().map(|booking| site.omar().details(booking)["deposit_held"].take()).collect()
}

#[test]
fn a_series_has_one_whichever_dates_it_keeps_in_the_room() {
    let site = site();
    site.omar().book_with("nook", "05-10 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=4" }));
    let dates = site.omar().bookings();
    let moved = site.omar().change(&dates[1], json!({ "room": "loft", "scope": "following" })).unwrap();
    assert_eq!(moved["booking"]["price"]["deposit"], "200.00");
    assert_eq!(held(&site), json!([null, "200.00", null, null]));
    site.omar().cancel(&dates[1], json!({})).unwrap();
    assert_eq!(held(&site), json!([null, "200.00", null]));
    site.omar().change(&dates[2], json!({ "room": "nook" })).unwrap();
    assert_eq!(held(&site), json!([null, null, "200.00"]));
    assert_eq!(site.omar().month("05"), json!(["290.00", 0]));
}

#[test]
fn a_new_series_has_one_and_a_gift_none() {
    let site = site();
    let first = site.omar().book_with("loft", "05-10 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=3" }));
    assert_eq!(held(&site), json!(["200.00", null, null]));
    site.desk().change(&first["booking"], json!({ "price": "0", "scope": "all" })).unwrap();
    site.desk().book_with("loft", "05-11 10:00", 60, json!({ "member": OMAR, "price": "0" }));
    assert_eq!(site.omar().month("05"), json!(["0.00", 0]));
}

#[test]
fn one_for_a_key_goes_back_once_and_to_whoever_was_billed() {
    let site = site();
    let key = |who: Value, amount: &str| {
        site.desk().call("add_charge", with(who, json!({ "amount": amount, "reason": "Key", "deposit": true })))
    };
    for name in ["Acme", "Birch"] {
        site.desk().ok("save_company", json!({ "name": name }));
    }
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    key(json!({ "member": OMAR }), "50").unwrap();
    site.at("06-02 09:00");
    site.desk().save(OMAR, json!({ "company": "Birch" }));
    assert_has(&key(json!({ "member": OMAR }), "-60").unwrap_err()["message"], "at most 50.00");
    for is_resent in [false, true] {
        let returned = key(json!({ "member": OMAR }), "-50").unwrap();
        assert_eq!([&returned["paid_by"], &returned["already_added"]], [&json!("Acme"), &json!(is_resent)]);
    }
    assert_has(&key(json!({ "company": "Acme" }), "-50").unwrap_err()["message"], "at most 0.00");
}

#[test]
fn it_passes_only_to_the_same_holders_dates_that_cost_something() {
    let site = site();
    site.omar().book_with("loft", "05-10 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=4" }));
    let dates = site.omar().bookings();
    site.desk().change(&dates[1], json!({ "member": IRIS })).unwrap();
    site.desk().change(&dates[2], json!({ "price": "0" })).unwrap();
    site.desk().change(&dates[0], json!({ "price": "0" })).unwrap();
    assert_eq!(held(&site), json!([null, null, "200.00"]));
    assert_eq!(site.iris().month("05"), json!(["45.00", 0]));
}

#[test]
fn one_that_was_returned_is_asked_for_again_with_more_dates() {
    let site = site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    site.at("05-04 10:30");
    site.desk().change(&booking, json!({ "price": "0" })).unwrap();
    assert_eq!(held(&site), json!(["200.00"]));
    site.at("05-05 09:00");
    site.desk().charge(&booking, "-200", json!({ "deposit": true })).unwrap();
    site.omar().change(&booking, json!({ "repeat": "FREQ=WEEKLY;COUNT=3" })).unwrap();
    assert_eq!(held(&site), json!(["200.00", null]));
}
