//! A month that is over never changes.

use std::sync::mpsc;
use std::time::Duration;

use reservo_domain::{BookingRequest, Customer, Identity, Period};
use reservo_store::Access;
use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Plan, Site, each, moment};

fn may(site: &Site) -> Value {
    let report = site.desk().ok("get_report", json!({ "from": "2027-05-01", "to": "2027-05-31" }));
    let mut rooms = each(&report["rooms"], |room| format!("{} {}", room["room"], room["revenue"]));
    rooms.retain(|room| !room.ends_with("\"0.00\""));
    rooms.sort();
    let account = site.iris().ok("get_account", json!({ "month": "2027-05" }));
    json!([site.export("05"), report["revenue"], rooms, account["lines"], account["tier"], site.iris().month("05")])
}

#[test]
fn nothing_that_happens_to_people_rooms_tiers_or_the_zone_changes_it() {
    let site = Plan { plus: "included_hours = 2", ..Plan::default() }.site();
    site.desk().save(IRIS, json!({ "company": "Acme" }));
    site.iris().book("loft", "05-20 10:00", 60);
    site.omar().book("nook", "05-31 23:30", 30);
    let credited = site.iris().book("nook", "05-21 10:00", 30);
    site.desk().charge(&credited, "4", json!({})).unwrap();
    site.at("06-02 12:00");
    let billed = may(&site);
    assert_eq!(billed[5], json!(["4.00", 30]));

    site.desk().save(IRIS, json!({ "company": "Birch", "name": "Íris Other", "tier": "flex", "from": "2027-06-01" }));
    let other =
        Plan::default().toml().replace("Europe/Lisbon", "Pacific/Auckland").replace("rooms.nook", "rooms.booth");
    site.apply(&other.replace("[tiers.plus]", "[tiers.gold]")).unwrap();
    site.desk().charge(&credited, "-4", json!({})).unwrap();
    assert_eq!(may(&site), billed);
    let june = site.export("06");
    assert!(june.len() == 1 && june[0].contains("Íris Other,Acme"), "{june:?}");
}

#[test]
fn a_zone_in_which_it_is_still_that_month_does_not_open_it_again() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.at("06-01 01:00");
    let billed = site.export("05");
    site.apply(&Plan::default().toml().replace("Europe/Lisbon", "America/Los_Angeles")).unwrap();
    site.desk().charge(&booking, "5", json!({})).unwrap();
    let evening = site.omar().book("nook", "05-31 20:00", 60);
    site.omar().change(&evening, json!({ "duration_minutes": 120 })).unwrap();
    site.desk().refused("invalid_argument", "save_member", json!({ "email": OMAR, "tier": "plus", "from": "today" }));
    assert_eq!((site.export("05"), &site.omar().month("06")[0]), (billed, &json!("29.00")));
}

#[test]
fn it_is_not_shown_until_a_write_that_began_in_it_has_ended() {
    let site = Plan::default().site();
    let mut slow = site.database();
    let (begun, has_begun) = mpsc::channel();
    let writer = std::thread::spawn(move || {
        slow.transact(Access::Write, |transaction| {
            let desk = transaction.desk(&Identity::FrontDesk, moment("2027-05-31T23:59:59+01:00"))?;
            let member = desk.named_member(OMAR)?;
            let mut request = BookingRequest::new("loft", Period::lasting(desk.read_time("start", "now")?, 15));
            request.customer = Some(Customer::Member(&member));
            transaction.store(desk.book(&request)?)?;
            begun.send(()).unwrap();
            std::thread::sleep(Duration::from_millis(300));
            reservo_domain::Result::Ok(())
        })
    });
    has_begun.recv().unwrap();
    site.at("06-01 00:00:01");
    assert_eq!(site.omar().month("05")[0], "12.00");
    writer.join().unwrap().unwrap();

    // A machine whose clock is a little slow cannot add to it either.
    site.at("05-31 23:59:58");
    site.omar().book("nook", "now", 15);
    assert_eq!([&site.omar().month("05")[0], &site.omar().month("06")[0]], ["12.00", "3.00"]);
}

#[test]
fn a_clock_that_once_ran_years_ahead_does_not_close_the_books_for_good() {
    let site = Plan::default().site();
    site.set_clock(moment("2090-01-01T12:00Z"));
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    site.at("05-03 10:00");
    site.iris().book("loft", "05-20 10:00", 60);
    assert_eq!(site.iris().month("05")[0], "36.00");
}

#[test]
fn a_report_counts_the_time_used_before_a_cancellation_and_keeps_a_retired_room() {
    let site = Plan::default().site();
    let booking = site.omar().book("nook", "now", 240);
    site.at("05-03 12:00");
    site.desk().cancel(&booking, json!({ "waive_fee": true })).unwrap();
    site.apply(&Plan::default().toml().replace("rooms.nook", "rooms.booth")).unwrap();
    let report = site.desk().ok("get_report", json!({ "from": "today", "to": "today" }));
    assert_eq!(
        report["rooms"][2],
        json!({ "room": "nook", "booked_minutes": 180, "utilization_percent": 12.5, "revenue": "0.00" })
    );
}
