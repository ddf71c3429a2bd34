use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Plan, Site, each, short, text};

fn month(site: &Site, month: &str) -> Vec<String> {
    let account = site.omar().ok("get_account", json!({ "month": format!("2027-{month}") }));
    each(&account["lines"], |line| format!("{} {}", short(&line["date"]), text(&line["amount"])))
}

fn charge(site: &Site, booking: &Value, amount: &str) -> Value {
    site.desk().ok("add_charge", json!({ "booking_id": booking["id"], "amount": amount, "reason": "Cleaning" }))
}

#[test]
fn what_happens_after_the_start_is_a_further_line() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-31 23:00", 120);
    site.at("06-01 00:30");
    site.omar().change(&booking, json!({ "duration_minutes": 150 })).unwrap();
    site.at("06-01 00:45");
    site.desk().cancel(&booking, json!({ "waive_fee": true })).unwrap();
    assert_eq!(month(&site, "05"), ["05-31 23:00 96.00"]);
    assert_eq!(month(&site, "06"), ["06-01 00:30 24.00", "06-01 00:45 -120.00"]);
}

#[test]
fn staff_cannot_rewrite_a_month_that_is_over() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-31 23:00", 120);
    site.at("06-01 00:30");
    site.desk().change(&booking, json!({ "start": "2027-07-20T10:00", "room": "nook", "override": true })).unwrap();
    site.desk().book_with("nook", "05-20 10:00", 60, json!({ "member": OMAR, "override": true }));
    assert_eq!(month(&site, "05"), ["05-31 23:00 96.00"]);
    assert_eq!(month(&site, "06"), ["06-01 00:30 -96.00", "06-01 00:30 12.00"]);
    assert_eq!(month(&site, "07"), ["07-20 10:00 24.00"]);
}

#[test]
fn a_charge_is_never_dated_before_its_booking_and_is_added_once() {
    let site = Plan::default().site();
    let booking = site.omar().book("nook", "06-10 10:00", 60);
    assert_eq!(short(&charge(&site, &booking, "5")["date"]), "06-10 10:00");
    site.at("05-03 09:10");
    assert_eq!(charge(&site, &booking, "5.00")["already_added"], true);
    site.at("05-03 09:10:01");
    assert_eq!(charge(&site, &booking, "5")["already_added"], false);
    site.omar().change(&booking, json!({ "start": "2027-07-01T10:00" })).unwrap();
    assert!(month(&site, "06").is_empty());
    assert_eq!(month(&site, "07"), ["07-01 10:00 12.00", "07-01 10:00 5.00", "07-01 10:00 5.00"]);
}

#[test]
fn the_report_adds_up_by_room_and_by_member() {
    let site = Plan { tables: "[hours]\nmon-fri = '08:00-18:00'", ..Plan::default() }.site();
    site.omar().book("loft", "05-04 10:00", 300);
    site.desk().book_with("nook", "05-05 10:00", 60, json!({ "guest": "Noa" }));
    site.desk().block("nook", "05-06 10:00", 60, json!({})).unwrap();
    let dropped = site.iris().book("loft", "05-04 16:00", 60);
    site.at("05-04 09:00");
    site.iris().cancel(&dropped, json!({ "accept_fee": true })).unwrap();
    let report = site.desk().ok("get_report", json!({ "from": "2027-05-03", "to": "2027-05-09" }));
    let expected = json!({
        "revenue": "273.60",
        "guest_charges": "12.00",
        "currency": "EUR",
        "rooms": [
            { "room": "loft", "booked_minutes": 300, "utilization_percent": 10.0, "revenue": "261.60" },
            { "room": "nook", "booked_minutes": 60, "utilization_percent": 2.0, "revenue": "12.00" },
        ],
        "members": [{ "member": IRIS, "charges": "21.60" }, { "member": OMAR, "charges": "240.00" }],
    });
    assert_eq!(report, expected);
    site.desk().refused("invalid_argument", "get_report", json!({ "from": "2027-01-01", "to": "2028-01-02" }));
}

#[test]
fn history_says_who_did_what_and_shows_members_no_other_email() {
    let site = Plan::default().site();
    site.desk().ok("save_member", json!({ "email": IRIS, "role": "staff" }));
    let booking = site.omar().book("nook", "06-10 10:00", 60);
    site.iris().change(&booking, json!({ "room": "loft" })).unwrap();
    site.desk().cancel(&booking, json!({ "reason": "Asked by phone" })).unwrap();
    let line = |event: &Value| ["by", "action", "room", "amount"].map(|key| text(&event[key])).join(" ");
    let history =
        |who: &str| each(&site.member(who).ok("get_booking", json!({ "booking_id": booking["id"] }))["history"], line);
    assert_eq!(
        history(OMAR),
        ["omar@example.org booked nook 12.00", "staff changed loft 48.00", "staff cancelled loft 0.00"]
    );
    assert_eq!(history(IRIS)[1], "iris@example.org changed loft 48.00");
}
