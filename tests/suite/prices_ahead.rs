//! A price that is set ahead applies to the bookings that start from its date on.

use reservo_domain::jiff::civil::date;
use reservo_domain::{Money, Venue};
use serde_json::json;

use crate::support::{IRIS, OMAR, Plan, Site, assert_has};

/// Everything rises on 1 June, and the loft again on 1 July.
fn rising() -> String {
    let plan = Plan {
        plus: "monthly_fee = { before = 0, 2027-06-01 = 90 }",
        loft: "tier_rates = { plus = { before = 30, 2027-06-01 = 33 } }\n\
               packages = [{ hours = 8, price = { before = 200, 2027-06-01 = 250 } }]",
        tables: "[extras.tea]\nprice = { before = 4, 2027-06-01 = 5 }",
        ..Plan::default()
    };
    plan.toml().replace("= 48\n", "= { 2027-07-01 = 70, before = 48, 2027-06-01 = 60 }\n")
}

#[test]
fn the_local_date_of_the_start_decides_each_price() {
    let site = Site::new(&rising());
    let tea = json!({ "extras": ["tea"] });
    // Midnight in Lisbon is still May in UTC.
    for (member, start, minutes, total) in [
        (OMAR, "05-31 23:00", 120, "100.00"),
        (OMAR, "06-01 00:00", 60, "65.00"),
        (OMAR, "07-01 10:00", 60, "75.00"),
        (OMAR, "05-31 10:00", 480, "204.00"),
        (OMAR, "06-01 10:00", 480, "255.00"),
        (IRIS, "05-31 10:00", 60, "34.00"),
        (IRIS, "06-01 10:00", 60, "38.00"),
    ] {
        assert_eq!(site.member(member).quote("loft", start, minutes, tea.clone())["price"]["total"], total, "{start}");
    }
    let series = site.omar().book_with("loft", "05-25 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=2" }));
    assert_eq!(series["series"]["total"], "108.00");
    let found = site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "room": "loft", "from": "2027-06-02" }));
    assert_eq!(found["options"][0]["total"], "60.00");
    let estimate =
        || site.omar().ok("get_quote", json!({ "room": "loft", "duration_minutes": 60 }))["price"]["total"].take();
    assert_eq!(estimate(), "48.00");
    site.at("06-01 00:00");
    assert_eq!(estimate(), "60.00");
}

#[test]
fn a_booking_keeps_its_price_and_what_it_adds_costs_the_rate_for_its_date() {
    let site = Plan::default().site();
    let may = site.omar().book("loft", "05-20 10:00", 60);
    let june = site.omar().book("loft", "06-20 10:00", 60);
    site.apply(&rising()).unwrap();
    assert_eq!(site.omar().total(&june), "48.00");
    let longer = json!({ "duration_minutes": 120, "extras": ["tea"] });
    assert_eq!(site.omar().total_after(&may, longer.clone()), "100.00");
    assert_eq!(site.omar().total_after(&june, longer), "113.00");
    assert_eq!(site.omar().total_after(&may, json!({ "start": "2027-06-21T10:00" })), "125.00");
    site.desk().save(OMAR, json!({ "tier": "plus" }));
    assert_eq!(site.omar().total(&june), "71.00");
}

#[test]
fn people_see_todays_price_and_those_to_come() {
    let site = Site::new(&rising());
    let listed = site.omar().ok("list_rooms", json!({}));
    let loft = &listed["rooms"][0];
    let june = |price| json!({ "from": "2027-06-01", "price": price });
    let july = json!({ "from": "2027-07-01", "price": "70.00" });
    assert_eq!((&loft["hourly_rate"], &loft["hourly_rate_ahead"]), (&json!("48.00"), &json!([june("60.00"), july])));
    assert_eq!(loft["tier_rates"][0]["hourly_rate_ahead"], json!([june("33.00")]));
    assert_eq!(loft["packages"], json!([{ "minutes": 480, "price": "200.00", "ahead": [june("250.00")] }]));
    assert_eq!(listed["extras"][0]["ahead"], json!([june("5.00")]));
    let policy = || site.omar().resource("reservo://policies/membership-tiers").unwrap();
    for line in [
        "The Loft, per hour: 48.00 (60.00 from 2027-06-01, 70.00 from 2027-07-01)",
        "The Loft, for up to 8 hours: 200.00 (250.00 from 2027-06-01)",
        "The Loft 30.00 (33.00 from 2027-06-01)",
        "Each month costs 0.00 (90.00 from 2027-06-01)",
        "tea, per booking: 4.00 (5.00 from 2027-06-01)",
    ] {
        assert_has(policy(), line);
    }
    site.at("07-01 00:00");
    let listed = site.omar().ok("list_rooms", json!({}));
    assert_eq!(listed["rooms"][0]["hourly_rate"], "70.00");
    assert!(!listed.to_string().contains("ahead") && !policy().contains("set ahead"));
}

#[test]
fn a_tier_has_a_fee_if_it_has_one_on_any_date() {
    let venue = Venue::parse(&rising().replace("[tiers.flex]", "[tiers.flex]\nmonthly_fee = { before = 0 }")).unwrap();
    let [flex, plus] = venue.tiers() else { panic!("there are two tiers") };
    assert!(flex.monthly_fee.is_none() && plus.monthly_fee.is_some());
    let fees = [date(2027, 5, 31), date(2027, 6, 1)].map(|day| plus.monthly_fee_on(day));
    assert_eq!(fees, [Money::ZERO, Money::from_minor(9000)]);
}

#[test]
fn a_mistake_in_a_dated_price_shows_the_form() {
    for (price, message) in [
        ("{ 2027-06-01 = 5 }", "needs the price before its first date, as in { before = 40"),
        ("{ before = 4, june = 5 }", "must be `before` or a date"),
        ("{ before = 4, 2027-02-30 = 5 }", "must be `before` or a date"),
        ("{ before = 4, 2027-06-01 = -5 }", "no minus sign"),
        ("{ before = 4, 2027-06-01 = 5, ' 2027-06-01' = 6 }", "two prices for one date"),
    ] {
        let source = Plan { tables: &format!("[extras.tea]\nprice = {price}"), ..Plan::default() }.toml();
        assert_has(Venue::parse(&source).unwrap_err(), message);
    }
}
