//! A resent call does nothing twice, and a new one is never mistaken for it.

use serde_json::{Value, json};

use crate::support::{OMAR, Plan, with};

fn id(request_id: &str) -> Value {
    json!({ "request_id": request_id })
}

#[test]
fn a_call_that_is_resent_after_midnight_gets_its_booking_as_it_is_now() {
    let site = Plan::default().site();
    let booking = site.omar().book_with("loft", "tomorrow 10:00", 60, id("a"))["booking"].take();
    site.omar().cancel(&booking, json!({})).unwrap();
    site.at("05-04 09:00");
    let again = site.omar().book_with("loft", "tomorrow 10:00", 60, id("a"));
    assert_eq!(
        json!([again["already_booked"], again["booking"]["id"], again["booking"]["status"]]),
        json!([true, booking["id"], "cancelled"])
    );
    assert!(site.omar().bookings().is_empty());
    site.at("05-05 09:01");
    assert_eq!(site.omar().book_with("loft", "tomorrow 10:00", 60, id("a"))["already_booked"], false);
}

#[test]
fn an_id_belongs_to_its_caller_and_to_one_call_that_succeeded() {
    let site = Plan { loft: "count = 3", ..Plan::default() }.site();
    site.omar().cannot_book("off_grid", "loft", "05-20 10:07", 60, id("a"));
    let booking = site.omar().book_with("loft", "05-20 10:00", 60, id("a"))["booking"].take();
    assert_eq!(
        site.omar().cannot_book("invalid_argument", "loft", "05-20 11:00", 60, id("a"))["argument"],
        "request_id"
    );
    assert_eq!(site.omar().cancel(&booking, id("a")).unwrap_err()["argument"], "request_id");
    assert_eq!(site.iris().book_with("loft", "05-20 10:00", 60, id("a"))["booking"]["units"], json!([2]));
    assert_eq!(site.omar().book_with("loft", "05-20 10:00", 60, json!({}))["already_booked"], true);
    assert_eq!(site.omar().book_with("loft", "05-20 10:00", 60, id("b"))["booking"]["units"], json!([3]));
    site.omar().cannot_book("invalid_argument", "nook", "05-20 10:00", 60, id(&"x".repeat(201)));
}

#[test]
fn a_late_copy_of_any_write_undoes_nothing_that_came_after_it() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    let about = |more| with(json!({ "booking_id": booking["id"] }), more);
    let block = json!({ "room": "nook", "start": "2027-05-20T10:00", "duration_minutes": 60 });
    let calls = [
        ("change_booking", about(json!({ "start": "2027-05-21T10:00" })), "changed", json!(0)),
        ("add_charge", about(json!({ "amount": 5, "reason": "Tea" })), "already_added", json!(true)),
        ("save_member", json!({ "email": OMAR, "tier": "plus" }), "already_saved", json!(true)),
        ("block_room", block, "already_booked", json!(true)),
    ];
    let send = |(tool, arguments, ..): &(&str, Value, _, _)| site.desk().ok(tool, with(arguments.clone(), id(tool)));
    let firsts = calls.each_ref().map(send);
    site.at("05-03 20:00");
    site.omar().change(&booking, json!({ "start": "2027-05-22T10:00" })).unwrap();
    site.desk().save(OMAR, json!({ "tier": "flex" }));
    site.desk().cancel(&firsts[3]["booking"], json!({})).unwrap();
    let before = json!([site.desk().bookings(), site.export("05")]);
    for call in &calls {
        assert_eq!(send(call)[call.2], call.3, "{}", call.0);
    }
    assert_eq!(json!([site.desk().bookings(), site.export("05")]), before);
    assert_eq!(send(&calls[2])["member"]["tier"], "flex");
}

#[test]
fn without_an_id_a_charge_repeats_only_its_bookings_last_line() {
    let site = Plan::default().site();
    let booking = site.omar().book("nook", "05-20 10:00", 60);
    let is_repeat = |amount, more| site.desk().charge(&booking, amount, more).unwrap()["already_added"].take();
    let repeats = [("10", json!({})), ("-10", json!({})), ("10", json!({})), ("10", json!({})), ("10", id("a"))];
    assert_eq!(repeats.map(|(amount, more)| is_repeat(amount, more)), [false, false, false, true, false]);
    assert_eq!(site.omar().month("05")[0], "32.00");
}

#[test]
fn a_booking_that_has_become_a_series_is_not_made_again() {
    let site = Plan { tables: "[rooms.seat]\ncapacity = 1\ncount = 4", ..Plan::default() }.site();
    let booking = site.omar().book("seat", "05-20 10:00", 60);
    site.omar().change(&booking, json!({ "repeat": "FREQ=DAILY;COUNT=2" })).unwrap();
    assert_eq!(site.omar().book("seat", "05-20 10:00", 60)["id"], booking["id"]);
}
