use serde_json::json;

use crate::support::{Plan, Site, assert_has};

#[test]
fn the_refund_follows_the_longest_notice_that_is_still_met() {
    for (now, refund, fee) in [
        ("05-05 10:00:00", "48.00", "0.00"),
        ("05-05 10:00:01", "19.20", "28.80"),
        ("05-07 07:00:00", "19.20", "28.80"),
        ("05-07 07:00:01", "0.00", "48.00"),
        ("05-07 10:59:59", "0.00", "48.00"),
    ] {
        let site = Plan::default().site();
        let booking = site.omar().book("loft", "05-07 10:00", 60);
        site.at(now);
        let foreseen = site.omar().ok("get_booking", json!({ "booking_id": booking["id"] }))["if_cancelled_now"].take();
        let done = site.omar().cancel(&booking, json!({})).unwrap_or_else(|refusal| {
            assert_eq!((&refusal["error"], &refusal["fee"]), (&json!("fee_not_accepted"), &json!(fee)));
            assert_eq!(site.omar().bookings().len(), 1);
            site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap()
        });
        for figures in [foreseen, done] {
            assert_eq!((&figures["refund"], &figures["fee"]), (&json!(refund), &json!(fee)), "{now}");
        }
    }
}

#[test]
fn grace_ends_after_its_minutes_or_at_the_start() {
    for (start, now, is_free) in
        [("10:00", "09:05:00", true), ("10:00", "09:05:01", false), ("09:00", "09:00:00", false)]
    {
        let site = Plan::default().site();
        let booking = site.omar().book("loft", &format!("05-03 {start}"), 60);
        site.at(&format!("05-03 {now}"));
        assert_eq!(site.omar().cancel(&booking, json!({})).is_ok(), is_free, "{now}");
    }
}

#[test]
fn without_a_policy_cancelling_is_free_until_the_start() {
    let site = Site::new(
        "name = 'Bare'\ntimezone = 'Europe/Lisbon'\ncurrency = 'GBP'\n[rooms.a]\ncapacity = 1\nhourly_rate = 9",
    );
    let booking = site.omar().book("a", "05-03 12:00", 60);
    site.at("05-03 11:59:59");
    assert_eq!(site.omar().cancel(&booking, json!({})).unwrap()["refund"], "9.00");
}

#[test]
fn a_booking_keeps_its_price_and_terms() {
    let site = Plan { plus: "refunds = [{ notice_hours = 1, percent = 100 }]", ..Plan::default() }.site();
    let booking = site.iris().book("loft", "05-04 10:00", 60);
    site.apply(&Plan::default().toml().replace("rate = 48", "rate = 99").replace("hours = 48", "hours = 72")).unwrap();
    site.at("05-04 09:00");
    assert_eq!(site.iris().cancel(&booking, json!({})).unwrap()["refund"], "36.00");
    assert_has(
        site.iris().resource("reservo://policies/cancellation-policy").unwrap(),
        "**plus**: 100% refund until 72 h",
    );
}

#[test]
fn losing_included_minutes_is_a_cost_too() {
    let site = Plan { plus: "included_hours = 1", ..Plan::default() }.site();
    let booking = site.iris().book("nook", "05-04 10:00", 45);
    site.at("05-03 12:00");
    assert_eq!(site.iris().cancel(&booking, json!({})).unwrap_err()["included_minutes_lost"], 27);
    assert_eq!(site.iris().cancel(&booking, json!({ "accept_fee": true })).unwrap()["included_minutes_returned"], 18);
    assert_eq!(site.iris().ok("get_account", json!({}))["included_minutes_left"], 33);
}

#[test]
fn staff_can_waive_a_fee_but_not_cancel_the_past() {
    let site = Plan::default().site();
    let (running, over) = (site.omar().book("loft", "now", 120), site.omar().book("nook", "now", 60));
    site.at("05-03 10:00");
    assert_eq!(site.omar().cancel(&running, json!({ "waive_fee": true })).unwrap_err()["error"], "forbidden");
    assert_eq!(site.desk().cancel(&running, json!({ "waive_fee": true })).unwrap()["refund"], "96.00");
    assert_eq!(site.desk().cancel(&over, json!({ "waive_fee": true })).unwrap_err()["error"], "booking_over");
    site.iris().book("loft", "now", 60);
}

#[test]
fn a_resent_cancellation_gives_the_first_figures() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    site.at("05-03 12:00");
    let mut first = site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap();
    site.at("06-01 12:00");
    first["already_cancelled"] = true.into();
    assert_eq!(site.omar().cancel(&booking, json!({})).unwrap(), first);
}
