//! A room's deposit is billed beside the price, until it is returned.

use serde_json::json;

use crate::support::{IRIS, Plan, Site, assert_has};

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
fn it_goes_with_the_booking_and_is_dropped_with_it() {
    let site = site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.omar().change(&booking, json!({ "start": "2027-06-20T10:00" })).unwrap();
    assert_eq!([site.omar().month("05"), site.omar().month("06")], [json!(["0.00", 0]), json!(["260.00", 0])]);
    site.omar().change(&booking, json!({ "room": "nook" })).unwrap();
    assert_eq!(site.omar().month("06"), json!(["15.00", 0]));
    site.desk().change(&booking, json!({ "room": "loft", "member": IRIS })).unwrap();
    assert_eq!([site.omar().month("06"), site.iris().month("06")], [json!(["0.00", 0]), json!(["245.00", 0])]);

    site.at("06-20 09:00");
    site.iris().cancel(&booking, json!({ "accept_fee": true })).unwrap();
    assert_eq!(site.export("06").len(), 1);
    assert_eq!(site.iris().month("06"), json!(["45.00", 0]));
}

#[test]
fn a_series_has_one_and_a_gift_none() {
    let site = site();
    site.omar().book_with("loft", "05-10 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=3" }));
    assert_eq!(site.omar().month("05"), json!(["380.00", 0]));
    site.desk().book_with("loft", "05-11 10:00", 60, json!({ "member": IRIS, "price": "0" }));
    assert_eq!(site.iris().month("05"), json!(["0.00", 0]));
}
