//! Whole days run from midnight to midnight. In Lisbon, 31 October 2027 has 25 hours and 26 March 2028 has 23.

use serde_json::json;

use crate::support::{Plan, Site, short};

fn times(site: &Site) -> Vec<String> {
    site.omar().bookings().iter().map(|it| format!("{} to {}", short(&it["start"]), short(&it["end"]))).collect()
}

#[test]
fn a_long_or_short_day_is_one_day_for_limits_quotas_and_packages() {
    let loft = "min_minutes = 1440\nmax_minutes = 1440\npackages = [{ hours = 24, price = 100 }]";
    let site = Plan { loft, flex: "max_hours_per_week = 48", ..Plan::default() }.site();
    for (day, end) in [("2027-10-31", "11-01 00:00"), ("2027-10-30", "10-31 00:00"), ("2028-03-26", "03-27 00:00")] {
        let booking = site.omar().book("loft", &format!("{day}T00:00"), 1440);
        assert_eq!(json!([short(&booking["end"]), booking["price"]["total"]]), json!([end, "100.00"]));
    }
    assert_eq!(site.iris().quote("nook", "10-31 00:00", 1440, json!({}))["price"]["list"], "300.00");
}

#[test]
fn a_package_covers_a_long_day_inside_a_longer_stay() {
    let site = Plan { loft: "packages = [{ hours = 24, price = 100 }]", ..Plan::default() }.site();
    let stay = json!({ "room": "loft", "start": "2027-10-30T23:00", "end": "2027-11-02T00:00" });
    assert_eq!(site.omar().ok("get_quote", stay)["price"]["total"], "248.00");
}

#[test]
fn a_series_and_a_move_keep_whole_days_whole() {
    let site = Plan::default().site();
    let order = json!({ "room": "loft", "start": "2027-10-31T00:00", "end": "2027-11-01T00:00", "repeat": "FREQ=DAILY;COUNT=2" });
    let first = site.omar().ok("book_room", order)["booking"].take();
    assert_eq!(times(&site), ["10-31 00:00 to 11-01 00:00", "11-01 00:00 to 11-02 00:00"]);
    site.omar().change(&first, json!({ "start": "2027-10-30T00:00", "scope": "all" })).unwrap();
    assert_eq!(times(&site), ["10-30 00:00 to 10-31 00:00", "10-31 00:00 to 11-01 00:00"]);
}

#[test]
fn a_day_whose_midnight_is_skipped_begins_when_it_can() {
    let site = Site::new(&Plan::default().toml().replace("Europe/Lisbon", "America/Santiago"));
    site.omar().book_with("loft", "09-04 00:00", 1440, json!({ "repeat": "FREQ=DAILY;COUNT=3" }));
    assert_eq!(
        times(&site),
        ["09-04 00:00 to 09-05 01:00", "09-05 01:00 to 09-06 00:00", "09-06 00:00 to 09-07 00:00"]
    );
}

#[test]
fn a_package_covers_any_part_of_a_long_day() {
    let site = Plan { loft: "packages = [{ hours = 24, price = 100 }]", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "10-31 00:00", 1440);
    assert_eq!(site.omar().total_after(&booking, json!({ "end": "2027-10-31T23:30" })), "100.00");
}
