use reservo_domain::Conflicts;
use serde_json::{Value, json};

use crate::support::{Plan, each, short, text};

fn code(outcome: Result<Value, Value>) -> String {
    outcome.map_or_else(|refusal| text(&refusal["error"]).into(), |_| "ok".into())
}

#[test]
fn a_booking_does_not_compete_with_itself() {
    let site =
        Plan { plus: "included_hours = 2\nmax_hours_per_week = 2", loft: "buffer_minutes = 30", ..Plan::default() }
            .site();
    let booking = site.iris().book("loft", "05-07 10:00", 120);
    let moved = site.iris().change(&booking, json!({ "start": "2027-05-07T10:30" })).unwrap();
    assert_eq!(
        (short(&moved["booking"]["end"]), &moved["booking"]["price"]),
        ("05-07 12:30".into(), &booking["price"])
    );
    assert_eq!(code(site.iris().change(&booking, json!({ "duration_minutes": 135 }))), "quota_exceeded");
    assert_eq!(site.iris().change(&booking, json!({ "start": "2027-05-07T10:30" })).unwrap()["changed"], 0);
    site.omar().book("loft", "05-07 09:00", 60);
}

#[test]
fn only_a_change_that_bears_on_the_price_is_priced_afresh() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    let dearer = Plan { top: "closed = [2027-05-20]", ..Plan::default() }.toml().replace("rate = 48", "rate = 60");
    site.apply_with(&dearer, Conflicts::Keep).unwrap();
    let difference = |change| site.omar().change(&booking, change).unwrap()["price_difference"].take();
    assert_eq!(difference(json!({ "title": "Renamed", "attendees": 8 })), "0.00");
    assert_eq!(code(site.omar().change(&booking, json!({ "attendees": 9 }))), "over_capacity");
    assert_eq!(difference(json!({ "duration_minutes": 30 })), "-24.00");
    let dearer = json!({ "start": "2027-05-21T10:00", "duration_minutes": 60, "expected_total": "30.00" });
    assert_eq!(site.omar().change(&booking, dearer).unwrap_err()["total"], "60.00");
}

#[test]
fn a_locked_booking_keeps_its_place_and_what_it_paid() {
    let site = Plan { loft: "min_minutes = 60", tables: "[extras.kit]\nprice = 5", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-04 10:00", 120);
    site.at("05-03 12:00");
    for escape in [json!({ "start": "2027-06-01T10:07" }), json!({ "room": "nook" })] {
        assert_eq!(code(site.omar().change(&booking, escape)), "booking_locked");
    }
    for (change, total) in [
        (json!({ "duration_minutes": 15 }), "96.00"),
        (json!({ "duration_minutes": 120 }), "96.00"),
        (json!({ "extras": ["kit"] }), "101.00"),
        (json!({ "extras": [] }), "101.00"),
        (json!({ "extras": ["kit"], "duration_minutes": 150 }), "125.00"),
    ] {
        assert_eq!(
            site.omar().change(&booking, change.clone()).unwrap()["booking"]["price"]["total"],
            total,
            "{change}"
        );
    }
    let total = |change| site.desk().change(&booking, change).unwrap()["booking"]["price"]["total"].take();
    assert_eq!(total(json!({ "duration_minutes": 60, "override": true })), "125.00");
    assert_eq!(total(json!({ "room": "nook", "override": true })), "17.00");
}

#[test]
fn added_time_is_priced_at_todays_rates_with_what_is_left_of_the_allowance() {
    let plan = Plan { top: "tax_percent = 10", plus: "included_hours = 1.5", ..Plan::default() };
    let site = plan.site();
    let booking = site.iris().book("loft", "now", 60);
    site.apply(&plan.toml().replace("rate = 48", "rate = 80")).unwrap();
    let price = site.iris().change(&booking, json!({ "duration_minutes": 120 })).unwrap()["booking"]["price"].take();
    let lines = ["list", "included", "discount", "tax", "total"].map(|line| text(&price[line]));
    assert_eq!((lines, &price["included_minutes"]), (["128.00", "88.00", "10.00", "3.00", "33.00"], &json!(90)));
}

#[test]
fn a_change_notice_allows_moves_until_then() {
    let site = Plan { cancellation: "change_notice_hours = 12", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    site.at("05-03 22:00");
    assert_eq!(code(site.omar().change(&booking, json!({ "room": "nook" }))), "ok");
    site.at("05-03 22:00:01");
    assert_eq!(code(site.omar().change(&booking, json!({ "room": "loft" }))), "booking_locked");
}

#[test]
fn a_running_meeting_ends_early_or_runs_over() {
    let site = Plan { loft: "notice_minutes = 60", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-03 10:00", 120);
    site.at("05-03 10:50");
    assert_eq!(code(site.omar().change(&booking, json!({ "end": "today 10:30" }))), "in_the_past");
    assert_eq!(code(site.omar().change(&booking, json!({ "end": "now" }))), "ok");
    site.at("05-03 11:15");
    assert_eq!(code(site.omar().change(&booking, json!({ "title": "Late" }))), "booking_over");
    assert_eq!(code(site.omar().change(&booking, json!({ "end": "today 11:00" }))), "in_the_past");
    assert_eq!(site.omar().change(&booking, json!({ "end": "today 12:15" })).unwrap()["price_difference"], "12.00");
    site.at("05-03 12:45:01");
    assert_eq!(code(site.omar().change(&booking, json!({ "end": "today 13:00" }))), "booking_over");
}

#[test]
fn a_meeting_that_cannot_run_over_is_offered_another_room_for_the_rest() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "now", 60);
    site.iris().book("loft", "05-03 10:00", 60);
    let refusal = site.omar().change(&booking, json!({ "duration_minutes": 90 })).unwrap_err();
    let offers = each(&refusal["alternatives"], |it| {
        format!("{} {} {}", text(&it["room"]), short(&it["start"]), text(&it["total"]))
    });
    assert_eq!(offers, ["nook 05-03 10:00 6.00"]);
}

#[test]
fn a_cancelled_booking_stays_cancelled() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.omar().cancel(&booking, json!({})).unwrap();
    assert_eq!(code(site.omar().change(&booking, json!({ "room": "nook" }))), "booking_cancelled");
}

#[test]
fn an_hourly_extra_cannot_be_added_while_a_locked_booking_is_short() {
    let site = Plan { tables: "[extras.host]\nprice = 20\nper = 'hour'", ..Plan::default() }.site();
    let booking = site.omar().book("nook", "now", 240);
    site.omar().change(&booking, json!({ "duration_minutes": 15, "extras": ["host"] })).unwrap();
    let restored = site.omar().change(&booking, json!({ "duration_minutes": 240 })).unwrap();
    assert_eq!(restored["booking"]["price"]["extras"], "80.00");
}

#[test]
fn a_locked_booking_pays_a_dearer_extra_only_for_what_it_adds() {
    let plan = Plan { tables: "[extras.kit]\nprice = 10\n[extras.host]\nprice = 20\nper = 'hour'", ..Plan::default() };
    let site = plan.site();
    let booking = site.omar().book_with("nook", "now", 60, json!({ "extras": ["kit", "host"] }))["booking"].take();
    site.apply(&plan.toml().replace("price = 10", "price = 50").replace("price = 20", "price = 40")).unwrap();
    for (minutes, extras) in [(75, "40.00"), (90, "50.00")] {
        let longer = site.omar().change(&booking, json!({ "duration_minutes": minutes })).unwrap();
        assert_eq!(longer["booking"]["price"]["extras"], extras);
    }
}

#[test]
fn moving_into_a_room_needs_its_notice() {
    let site = Plan { loft: "notice_minutes = 10080", ..Plan::default() }.site();
    let booking = site.omar().book("nook", "05-07 10:00", 60);
    assert_eq!(code(site.omar().change(&booking, json!({ "room": "loft" }))), "too_soon");
    assert_eq!(code(site.desk().change(&booking, json!({ "room": "loft", "override": true }))), "ok");
    assert_eq!(code(site.omar().change(&booking, json!({ "duration_minutes": 90 }))), "ok");
}

#[test]
fn moving_a_begun_booking_leaves_its_line_on_the_bill_word_for_word() {
    let site = Plan::default().site();
    site.at("05-31 10:00");
    let booking = site.omar().book("loft", "now", 2 * 24 * 60);
    let may = || site.omar().ok("get_account", json!({ "month": "2027-05" }))["lines"].take();
    let billed = may();
    site.at("06-01 10:00");
    site.desk().change(&booking, json!({ "room": "nook", "override": true })).unwrap();
    assert_eq!((may(), billed.as_array().unwrap().len()), (billed.clone(), 1));
}
