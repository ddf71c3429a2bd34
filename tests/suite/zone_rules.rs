//! When an upgrade brings new rules for the venue's zone, bookings to come keep their wall-clock times.

use serde_json::json;

use crate::support::{Plan, Site, assert_has, each, text};

fn edit(site: &Site, sql: &str) {
    let database = rusqlite::Connection::open(site.location.setting()).unwrap();
    database.execute_batch(&format!("{sql}; UPDATE venue SET revision = revision + 1")).unwrap();
}

/// Another zone stands in for the new rules. It is swapped behind Reservo's back, as an upgrade would swap them.
fn take_the_rules_of(site: &Site, zone: &str) {
    edit(site, &format!("UPDATE venue SET source = replace(source, 'Europe/Lisbon', '{zone}')"));
}

fn starts(site: &Site) -> Vec<String> {
    let list = site.omar().ok("list_bookings", json!({ "from": "2027-05-01" }));
    each(&list["bookings"], |booking| text(&booking["start"])[5..].to_owned())
}

#[test]
fn bookings_to_come_keep_their_wall_clock_time_their_price_and_their_room() {
    let site = Plan::default().site();
    let bookings = ["05-04 10:00", "11-10 10:00", "11-10 11:00"].map(|start| site.omar().book("loft", start, 60));
    site.at("06-01 12:00");
    // Lagos is as if Lisbon stayed on summer time.
    take_the_rules_of(&site, "Africa/Lagos");
    let expected = ["05-04T10:00:00+01:00", "11-10T10:00:00+01:00", "11-10T11:00:00+01:00"];
    assert_eq!(starts(&site), expected, "before anything is written");
    site.iris().cannot_book("room_taken", "loft", "11-10 10:00", 15, json!({}));
    site.iris().book("loft", "11-10 12:00", 60);
    assert_eq!(starts(&site), expected);
    let history = |booking| each(&site.omar().details(booking)["history"], |it| json!([it["by"], it["changed"]]));
    assert_eq!(history(&bookings[0]).len(), 1);
    assert_eq!(history(&bookings[1])[1..], [json!(["system", "the time zone's rules"])]);
    let account = site.omar().ok("get_account", json!({ "month": "2027-11" }));
    assert_eq!([&account["charges"], &account["lines"][0]["date"]], ["96.00", "2027-11-10T10:00:00+01:00"]);
}

#[test]
fn two_bookings_in_an_hour_that_no_longer_repeats_do_not_collide() {
    let site = Plan::default().site();
    for offset in ["+01:00", "+00:00"] {
        site.omar().book("loft", &format!("2027-10-31T01:00{offset}"), 30);
    }
    take_the_rules_of(&site, "Africa/Lagos");
    site.iris().book("nook", "05-20 10:00", 60);
    assert_eq!(starts(&site), ["10-31T01:00:00+01:00", "10-31T01:30:00+01:00"]);
}

#[test]
fn a_build_with_older_rules_moves_nothing_back() {
    let site = Plan::default().site();
    edit(&site, "UPDATE books SET zone_release = '2999a'");
    site.omar().book("loft", "11-10 10:00", 60);
    edit(&site, "UPDATE books SET zone_digest = 1");
    assert_has(
        &site.omar().refused("unavailable", "list_bookings", json!({}))["message"],
        "newer rules for Europe/Lisbon",
    );
}
