//! No included minute is wasted.

use serde_json::json;

use crate::support::{IRIS, Plan, Site, each};

fn site(hours: u32) -> Site {
    Plan { plus: &format!("included_hours = {hours}"), ..Plan::default() }.site()
}

#[test]
fn freed_minutes_go_to_bookings_in_the_order_in_which_they_were_made() {
    let site = site(3);
    let free = site.iris().book("loft", "05-20 10:00", 180);
    let first = site.iris().book("loft", "05-28 10:00", 120);
    let second = site.iris().book("loft", "05-10 10:00", 120);
    let next_month = site.iris().book("loft", "06-01 10:00", 240);
    let cancelled = site.iris().cancel(&free, json!({})).unwrap();
    let repriced = each(&cancelled["repriced"], |it| json!([it["id"], it["total_before"], it["total"]]));
    assert_eq!(repriced, [json!([first["id"], "72.00", "0.00"]), json!([second["id"], "72.00", "36.00"])]);
    assert_eq!(site.iris().total(&next_month), "36.00");
    let event = site.iris().details(&first)["history"][1].take();
    assert_eq!([&event["by"], &event["action"], &event["reason"]], ["system", "repriced", "Included hours"]);
}

#[test]
fn shortening_and_moving_out_of_the_month_free_minutes_too() {
    let site = site(2);
    let free = site.iris().book("loft", "05-20 10:00", 120);
    let owing = site.iris().book("loft", "05-21 10:00", 120);
    site.iris().change(&free, json!({ "duration_minutes": 90 })).unwrap();
    assert_eq!(site.iris().total(&owing), "54.00");
    assert_eq!(site.iris().total_after(&free, json!({ "duration_minutes": 120 })), "18.00");
    site.iris().change(&free, json!({ "start": "2027-06-20T10:00" })).unwrap();
    assert_eq!([site.iris().month("05"), site.iris().month("06")], [json!(["0.00", 0]), json!(["0.00", 0])]);
}

#[test]
fn a_booking_that_is_over_gets_a_line_of_its_own() {
    let site = site(1);
    let free = site.iris().book("loft", "05-28 10:00", 60);
    site.iris().book("nook", "05-04 10:00", 60);
    site.at("05-10 12:00");
    site.iris().cancel(&free, json!({})).unwrap();
    let account = site.iris().ok("get_account", json!({}));
    let lines = each(&account["lines"], |line| json!([line["description"], line["amount"]]));
    assert_eq!(
        lines,
        [
            json!(["Booking: nook, Tue 4 May 2027 10:00", "9.00"]),
            json!(["Included hours: nook, Tue 4 May 2027 10:00", "-9.00"])
        ]
    );
}

#[test]
fn a_fee_is_fixed_and_all_fees_of_a_call_come_before_the_sharing() {
    let site = site(1);
    let series = site.iris().book_with("loft", "05-04 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=2" }));
    site.at("05-03 12:00");
    let cancelled = site.iris().cancel(&series["booking"], json!({ "scope": "all", "accept_fee": true })).unwrap();
    assert_eq!(json!([cancelled["fee"], cancelled["included_minutes_returned"]]), json!(["21.60", 24]));
    assert_eq!(site.iris().month("05"), json!(["21.60", 24]));
}

#[test]
fn a_booking_that_is_on_the_house_takes_no_minutes_from_one_that_owes() {
    let site = site(1);
    let [free, gift, owing] = ["10", "11", "12"].map(|day| site.iris().book("loft", &format!("05-{day} 10:00"), 60));
    site.desk().charge(&gift, "-36", json!({})).unwrap();
    site.iris().cancel(&free, json!({})).unwrap();
    assert_eq!([site.iris().total(&gift), site.iris().total(&owing)], ["36.00", "0.00"]);
}

#[test]
fn a_larger_allowance_is_shared_out_and_a_smaller_one_takes_nothing_back() {
    let site = site(1);
    let booking = site.iris().book("loft", "05-20 10:00", 180);
    let with_hours =
        |hours| site.apply(&Plan { plus: &format!("included_hours = {hours}"), ..Plan::default() }.toml()).unwrap();
    assert_eq!(with_hours(2).repriced.len(), 1);
    assert_eq!(with_hours(0).repriced.len(), 0);
    assert_eq!(site.iris().total_after(&booking, json!({ "start": "2027-05-21T10:00" })), "36.00");
}

#[test]
fn a_booking_that_is_entered_late_uses_what_its_month_had_left() {
    let site = site(2);
    site.iris().book("loft", "05-20 10:00", 60);
    site.at("06-02 10:00");
    site.apply(&Plan { plus: "included_hours = 9", ..Plan::default() }.toml()).unwrap();
    let late = site.desk().book_with("loft", "05-31 10:00", 120, json!({ "member": IRIS, "override": true }));
    assert_eq!(late["booking"]["price"]["included_minutes"], 60);
    assert_eq!([site.iris().month("05"), site.iris().month("06")], [json!(["0.00", 60]), json!(["36.00", 540])]);
}
