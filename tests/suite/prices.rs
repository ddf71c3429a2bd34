use serde_json::{Value, json};

use crate::support::{OMAR, Plan, Site, text};

/// list, included, discount, extras, tax, total.
fn lines(priced: &Value) -> String {
    ["list", "included", "discount", "extras", "tax", "total"].map(|line| text(&priced["price"][line])).join(" ")
}

#[test]
fn each_line_is_rounded_half_up_in_the_currencys_own_unit() {
    for (currency, rate, expected) in [
        ("EUR", "10.10", "2.53 0.00 0.63 0.00 0.15 2.05"),
        ("USD", "'0.02'", "0.01 0.00 0.00 0.00 0.00 0.01"),
        ("JPY", "1_002", "251 0 63 0 14 202"),
        ("BHD", "7.777", "1.944 0.000 0.486 0.000 0.112 1.570"),
    ] {
        let venue = Plan { top: "tax_percent = 7.7", ..Plan::default() }.toml();
        let site = Site::new(&venue.replace("EUR", currency).replace("rate = 48", &format!("rate = {rate}")));
        assert_eq!(lines(&site.iris().quote("loft", "05-04 10:00", 15, json!({}))), expected);
    }
}

#[test]
fn the_cheapest_mix_of_packages_and_banded_hours_is_taken() {
    let site = Plan {
        loft: "packages = [{ hours = 3, price = 120 }, { hours = 8, price = 280 }]",
        tables: "[[rate_bands]]\ndays = 'mon-fri'\nhours = '12:00-14:00'\npercent = 200\n\
                 [[rate_bands]]\ndays = 'sat'\nhours = '20:00-06:00'\npercent = 50",
        ..Plan::default()
    }
    .site();
    for (start, minutes, total) in [
        ("05-04 11:30", 60, "72.00"),
        ("05-04 08:00", 135, "108.00"),
        ("05-04 08:00", 165, "120.00"),
        // The package is best spent on the peak, in the middle.
        ("05-04 10:30", 300, "216.00"),
        ("05-04 08:00", 540, "328.00"),
        ("05-09 04:00", 180, "96.00"),
    ] {
        assert_eq!(site.omar().quote("loft", start, minutes, json!({}))["price"]["total"], total, "{start}");
    }
    let estimate = site.omar().ok("get_quote", json!({ "room": "loft", "duration_minutes": 240 }));
    assert_eq!((&estimate["estimate"], &estimate["price"]["total"]), (&json!(true), &json!("168.00")));
    assert!(estimate.get("bookable").is_none());
}

#[test]
fn a_room_with_only_packages_is_not_free() {
    let site =
        Plan { tables: "[rooms.barn]\ncapacity = 90\npackages = [{ hours = 4, price = 100 }]", ..Plan::default() }
            .site();
    assert_eq!(site.omar().quote("barn", "05-04 10:00", 270, json!({}))["price"]["total"], "200.00");
}

#[test]
fn extras_are_never_discounted_and_a_tier_rate_gets_no_discount_on_top() {
    let extras = "[extras.host]\nprice = 10\nper = 'hour'\n[extras.lunch]\nprice = 8.25\nper = 'attendee'\n[extras.kit]\nprice = 5";
    let site =
        Plan { top: "tax_percent = 23", loft: "tier_rates = { plus = 30 }", tables: extras, ..Plan::default() }.site();
    let order = json!({ "attendees": 2, "extras": ["Kit", "host", "lunch", "kit"] });
    assert_eq!(
        lines(&site.iris().quote("nook", "05-04 10:00", 90, order.clone())),
        "18.00 0.00 4.50 36.50 11.50 61.50"
    );
    assert_eq!(lines(&site.iris().quote("loft", "05-04 10:00", 90, order)), "45.00 0.00 0.00 36.50 18.75 100.25");
    for (extra, argument) in [("lunch", "attendees"), ("cake", "extras")] {
        let refusal = site.iris().cannot_book("invalid_argument", "nook", "now", 60, json!({ "extras": [extra] }));
        assert_eq!(refusal["argument"], argument);
    }
}

#[test]
fn tax_may_be_part_of_the_price() {
    let site = Plan { top: "tax_percent = 23\nprices_include_tax = true", ..Plan::default() }.site();
    assert_eq!(lines(&site.iris().quote("loft", "05-04 10:00", 60, json!({}))), "48.00 0.00 12.00 0.00 6.73 36.00");
}

#[test]
fn included_hours_are_weighted_and_belong_to_the_month_of_the_start() {
    let free_room = "[rooms.porch]\ncapacity = 4";
    let site =
        Plan { plus: "included_hours = 2.5", loft: "included_weight = 2", tables: free_room, ..Plan::default() }.site();
    assert_eq!(site.iris().book("porch", "05-20 10:00", 600)["price"]["included_minutes"], 0);
    assert_eq!(lines(&site.iris().book("nook", "05-20 10:00", 60)), "12.00 12.00 0.00 0.00 0.00 0.00");
    let last = site.iris().book("loft", "05-31 23:30", 90);
    assert_eq!(
        (lines(&last).as_str(), &last["price"]["included_minutes"]),
        ("72.00 36.00 9.00 0.00 0.00 27.00", &json!(90))
    );
    assert_eq!(site.iris().quote("nook", "05-21 10:00", 60, json!({}))["price"]["total"], "9.00");
    assert_eq!(site.iris().quote("nook", "06-01 00:00", 60, json!({}))["price"]["total"], "0.00");
    assert_eq!(site.iris().quote("nook", "06-01 00:00", 60, json!({ "tier": "plus" }))["price"]["total"], "9.00");
}

#[test]
fn the_holders_tier_sets_the_price_and_a_guest_has_no_allowance() {
    let site = Plan { top: "guest_tier = 'plus'", plus: "included_hours = 9", ..Plan::default() }.site();
    let total = |whom| site.desk().quote("loft", "05-04 10:00", 60, whom)["price"]["total"].take();
    assert_eq!(total(json!({ "member": OMAR.to_uppercase() })), "48.00");
    assert_eq!(total(json!({ "member": "i\u{301}ris  PEÑA" })), "0.00");
    assert_eq!(total(json!({ "guest": "Lu" })), "36.00");
    assert_eq!(total(json!({})), "36.00");
}

#[test]
fn another_total_than_the_agreed_one_books_nothing() {
    let site = Plan::default().site();
    assert_eq!(
        site.omar().cannot_book("price_changed", "loft", "now", 60, json!({ "expected_total": "36" }))["total"],
        "48.00"
    );
    site.omar().cannot_book("invalid_argument", "loft", "now", 60, json!({ "expected_total": "48.001" }));
    site.omar().book_with("loft", "now", 60, json!({ "expected_total": 48.0 }));
}

#[test]
fn an_amount_is_written_as_it_is_read() {
    for (code, amounts) in [("EUR", "0.00 0.05 -0.05 -0.50 1.00 -120.30"), ("JPY", "0 7 -400"), ("BHD", "-0.001 0.020")]
    {
        let venue = reservo_domain::Venue::sample("UTC").unwrap().source().replace("EUR", code);
        let venue = reservo_domain::Venue::parse(&venue).unwrap();
        for amount in amounts.split(' ') {
            assert_eq!(venue.amount(venue.currency().parse(amount).unwrap()).to_string(), amount);
        }
    }
}

#[test]
fn a_rooms_own_rate_bands_replace_the_venues() {
    let site = Plan {
        loft: "rate_bands = [{ hours = '18:00-22:00', percent = 50 }]",
        tables: "[rooms.flat]\ncapacity = 2\nhourly_rate = 10\nrate_bands = []\n\
                 [[rate_bands]]\nhours = '17:00-19:00'\npercent = 200",
        ..Plan::default()
    }
    .site();
    let total = |room| site.omar().quote(room, "05-04 17:00", 120, json!({}))["price"]["total"].take();
    assert_eq!(["loft", "nook", "flat"].map(total), ["72.00", "48.00", "20.00"]);
    let bands = site.omar().ok("list_rooms", json!({}))["rooms"][0]["rate_bands"].take();
    assert_eq!(bands, json!([{ "hours": "Monday to Sunday 18:00-22:00", "percent": 50.0 }]));
    let policy = site.omar().resource("reservo://policies/opening-hours").unwrap();
    assert!(policy.contains("The Loft: Monday to Sunday 18:00-22:00: 50%") && policy.contains("flat: the same rate"));
}
