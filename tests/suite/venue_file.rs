use reservo_domain::{Conflicts, Venue};
use serde_json::json;

use crate::support::{Plan, Site, assert_has, text};

#[test]
fn a_mistake_is_named_with_its_line() {
    let plan = Plan::default;
    for (plan, culprit, message) in [
        (Plan { loft: "bufer_minutes = 5", ..plan() }, "bufer", "Did you mean `buffer_minutes`?"),
        (Plan { loft: "tax_percent = 5", ..plan() }, "tax_percent", "above the first [table]"),
        (Plan { top: "slot_minutes = 25", ..plan() }, "slot", "divides 60"),
        (Plan { top: "tax_percent = 7.125", ..plan() }, "tax", "two decimals"),
        (Plan { top: "tax_percent = 7,5", ..plan() }, "tax", "not valid TOML"),
        (Plan { top: "closed = [\n'03/04/2027']", ..plan() }, "03/04", "such as 2027-12-25"),
        (Plan { top: "closed = ['2027-05-09..2027-05-01']", ..plan() }, "closed", "in order"),
        (Plan { top: "guest_tier = 'flax'", ..plan() }, "flax", "The nearest are: flex"),
        (Plan { loft: "tier_rates = { plus = 9.999 }", ..plan() }, "9.999", "at most 2 decimals"),
        (Plan { loft: "tier_rates = { plus = -1 }", ..plan() }, "-1", "no minus sign"),
        (Plan { loft: "tier_rates = { plus = '1,50' }", ..plan() }, "1,50", "such as 40.00"),
        (Plan { loft: "min_minutes = 60\nmax_minutes = 30", ..plan() }, "max_min", "from 60"),
        (Plan { loft: "joins = ['loft']", ..plan() }, "joins", "plain rooms"),
        (Plan { loft: "joins = ['nook']\ncount = 2", ..plan() }, "joins", "`count`"),
        (Plan { tables: "name = 'the loft'", ..plan() }, "rooms.nook", "so is the room `loft`"),
        (Plan { tables: "[rooms.bare]", ..plan() }, "rooms.bare", "needs `capacity`"),
        (Plan { tables: "[hours]\nmon-fri = '9-5'", ..plan() }, "9-5", "08:00-12:00"),
        (Plan { tables: "[hours]\nmon-fri = '09:00-17:00'\nfri = '09:00-12:00'", ..plan() }, "12:00", "each day once"),
        (
            Plan {
                tables: "[[rate_bands]]\nhours = '22:00-02:00'\npercent = 50\n[[rate_bands]] # 2nd\nhours = '01:00-03:00'\npercent = 9",
                ..plan()
            },
            "2nd",
            "may not overlap",
        ),
    ] {
        let source = plan.toml();
        let mistake = Venue::parse(&source).unwrap_err();
        assert_has(&mistake, message);
        assert_has(source.lines().nth(mistake.line - 1).unwrap(), culprit);
    }
    assert_has(Venue::sample("Europe/Lisboa").unwrap_err(), "The nearest are: Europe/Lisbon");
    assert_has(Venue::parse(&plan().toml().replace("default_tier", "#")).unwrap_err(), "needs `default_tier`");
}

#[test]
fn other_spellings_give_the_same_venue() {
    let tidy = Plan { tables: "[hours]\nmon-fri = '08:00-18:00'", ..Plan::default() }.toml();
    let typed =
        (tidy.replace("'EUR'", "'eur'").replace("Europe/Lisbon", "europe/lisbon").replace("= 48\n", "= '48.0'\n"))
            .replace("mon-fri = '08:00-18:00'", "Monday-Friday = '8:00 – 18:00'\n'sat, sun' = 'closed'")
            .replace('\n', "\r\n");
    let rooms = |venue: &str| Site::new(venue).omar().ok("list_rooms", json!({}));
    assert_eq!(rooms(&format!("\u{feff}{typed}")), rooms(&tidy));
}

#[test]
fn a_venue_that_would_orphan_something_is_refused_with_its_name() {
    let venue = Plan { tables: "count = 3", ..Plan::default() }.toml();
    let site = Site::new(&venue);
    let booking = site.omar().book_with("nook", "05-04 10:00", 60, json!({ "quantity": 3 }))["booking"].take();
    let id = text(&booking["id"]);
    let edits = [
        ("rooms.nook", "rooms.niche", id, true),
        ("count = 3", "count = 2", id, true),
        ("Europe/Lisbon", "Europe/Oslo", id, true),
        ("EUR", "NOK", id, false),
        ("tiers.plus", "tiers.gold", "iris@example.org", false),
    ];
    for (old, new, named, _) in edits {
        assert_has(site.apply(&venue.replace(old, new)).unwrap_err(), named);
    }
    site.at("05-04 11:00");
    for (old, new, _, is_allowed_afterwards) in edits {
        assert_eq!(site.apply(&venue.replace(old, new)).is_ok(), is_allowed_afterwards, "{new}");
    }
}

#[test]
fn applying_says_what_changes_and_which_bookings_no_longer_fit() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    let crowded = site.desk().book_with("nook", "05-05 10:00", 60, json!({ "attendees": 99, "override": true }));
    let new = Plan { top: "closed = [2027-05-04]", ..Plan::default() }.toml();
    let applied = site
        .apply_with(&new.replace("rate = 12", "rate = 14").replace("name = 'The Loft'", ""), Conflicts::Keep)
        .unwrap();
    let differences =
        ["added closed = [2027-05-04]", "removed rooms.loft.name", "changed rooms.nook.hourly_rate from 12 to 14"];
    assert_eq!(applied.differences, differences);
    assert_has(&applied.conflicts[0], text(&booking["id"]));
    let warning = format!(
        "these bookings stay, but have more attendees than their room holds: {}",
        text(&crowded["booking"]["id"])
    );
    assert_eq!(applied.warnings, [warning]);
}

#[test]
fn the_policies_follow_the_venue_and_keep_its_words_as_text() {
    let plan = Plan {
        top: "terms = '<b>Pay</b> [here](x)'",
        plus: "included_hours = 2.5",
        tables: "[hours]\nsat = '22:00-02:00'",
        ..Plan::default()
    };
    let site = plan.site();
    let policy = |name| site.omar().resource(&format!("reservo://policies/{name}")).unwrap();
    assert_has(policy("membership-tiers"), "25% discount on rooms.\n- 2.5 hours are included");
    assert_has(policy("opening-hours"), "Saturday 22:00-02:00");
    assert_has(policy("cancellation-policy"), r"\<b\>Pay\</b\> \[here\](x)");
}

#[test]
fn the_example_venues_take_bookings_at_their_prices() {
    let total = |file: &str, room, start, minutes, more| {
        let site = Site::new(
            &std::fs::read_to_string(format!("{}/../docs/venues/{file}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        );
        site.omar().book_with(room, start, minutes, more)["booking"]["price"]["total"].take()
    };
    assert_eq!(
        total("coworking", "studio", "05-04 10:00", 120, json!({ "attendees": 4, "extras": ["coffee"] })),
        "96.80"
    );
    assert_eq!(total("coworking", "desk", "05-04 09:00", 480, json!({ "quantity": 3 })), "65.34");
    assert_eq!(total("office", "all-hands", "05-04 10:00", 60, json!({})), "0.00");
    assert_eq!(total("community-hall", "hall", "05-08 18:00", 420, json!({ "extras": ["cleaning"] })), "185.00");
}
