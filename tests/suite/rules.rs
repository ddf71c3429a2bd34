use serde_json::json;

use crate::support::{OMAR, Plan, Site, assert_has};

fn strict() -> Site {
    Plan {
        top: "closed = [2027-05-06, '2027-05-11..2027-05-12']",
        flex: "horizon_days = 10\nmax_hours_per_week = 3",
        loft: "min_minutes = 45\nmax_minutes = 300\nnotice_minutes = 90",
        tables: "tiers = ['plus']\n[hours]\nmon-fri = '08:00-13:00, 14:00-19:00'",
        ..Plan::default()
    }
    .site()
}

#[test]
fn each_rule_is_reported_by_quote_and_booking_alike_and_most_can_be_overridden() {
    for (code, room, start, minutes, attendees) in [
        ("off_grid", "loft", "05-02 10:10", 60, 99),
        ("off_grid", "loft", "05-04 10:00", 50, 1),
        ("in_the_past", "nook", "05-03 08:45", 60, 99),
        ("tier_not_allowed", "nook", "05-04 10:00", 60, 99),
        ("over_capacity", "loft", "05-04 10:00", 15, 9),
        ("too_short", "loft", "05-03 09:00", 30, 8),
        ("too_long", "loft", "05-03 09:00", 315, 8),
        ("too_soon", "loft", "05-03 10:15", 300, 8),
        ("too_far_ahead", "loft", "05-14 00:00", 60, 8),
        ("closed", "loft", "05-04 12:30", 240, 8),
        ("closed", "loft", "05-06 10:00", 60, 8),
        ("closed", "loft", "05-12 10:00", 60, 8),
        ("closed", "loft", "05-08 10:00", 60, 8),
        ("quota_exceeded", "loft", "05-04 08:00", 195, 8),
    ] {
        let (site, heads) = (strict(), json!({ "attendees": attendees }));
        let refusal = site.omar().cannot_book(code, room, start, minutes, heads.clone());
        let quote = site.omar().quote(room, start, minutes, heads);
        assert_eq!((&quote["bookable"], &quote["problem"]), (&json!(false), &refusal));
        assert!(site.desk().bookings().is_empty());

        let lifted = json!({ "member": OMAR, "attendees": attendees, "override": true });
        match code {
            "off_grid" => site.desk().cannot_book(code, room, start, minutes, lifted),
            _ => site.desk().book_with(room, start, minutes, lifted),
        };
    }
}

#[test]
fn each_limit_may_be_met_exactly() {
    let site = strict();
    site.omar().book_with("loft", "05-03 10:30", 45, json!({ "attendees": 8 }));
    site.omar().book("loft", "05-07 16:45", 135);
    site.omar().book("loft", "05-13 18:00", 60);
    site.iris().book("loft", "05-04 08:00", 300);
}

#[test]
fn an_override_lifts_neither_a_clash_nor_31_days() {
    let (site, lifted) = (strict(), json!({ "override": true }));
    site.desk().book_with("loft", "05-04 10:00", 31 * 24 * 60, lifted.clone());
    site.desk().cannot_book("room_taken", "loft", "05-20 10:00", 60, lifted.clone());
    site.desk().cannot_book("too_long", "nook", "05-04 10:00", 31 * 24 * 60 + 15, lifted);
}

#[test]
fn bookings_touch_without_overlapping() {
    let site = Plan::default().site();
    site.iris().book("loft", "05-04 10:00", 120);
    for (start, minutes) in [("09:15", 60), ("10:30", 15), ("11:45", 60), ("09:00", 240), ("10:00", 120)] {
        site.omar().cannot_book("room_taken", "loft", &format!("05-04 {start}"), minutes, json!({}));
    }
    site.omar().book("loft", "05-04 09:00", 60);
    site.omar().book("loft", "05-04 12:00", 60);
}

#[test]
fn a_buffer_follows_old_and_new_bookings_and_may_pass_closing_time() {
    let hours = "[hours]\ntue = '08:00-14:00'";
    let site = Plan { tables: hours, ..Plan::default() }.site();
    site.iris().book("loft", "05-04 10:00", 60);
    site.apply(&Plan { loft: "buffer_minutes = 20", tables: hours, ..Plan::default() }.toml()).unwrap();
    assert_has(site.omar().cannot_book("room_taken", "loft", "05-04 11:15", 60, json!({})), "buffer");
    site.omar().cannot_book("room_taken", "loft", "05-04 08:45", 60, json!({}));
    site.omar().book("loft", "05-04 08:30", 60);
    site.omar().book("loft", "05-04 11:30", 150);
}

#[test]
fn the_quota_is_by_local_week_and_keeps_time_that_was_used() {
    let site = Plan { flex: "max_hours_per_week = 2", ..Plan::default() }.site();
    let running = site.omar().book("nook", "now", 120);
    site.omar().cannot_book("quota_exceeded", "nook", "05-09 23:45", 15, json!({}));
    site.omar().book("nook", "05-10 00:00", 120);
    site.at("05-03 09:45");
    site.omar().cancel(&running, json!({ "accept_fee": true })).unwrap();
    site.omar().cannot_book("quota_exceeded", "nook", "05-05 10:00", 90, json!({}));
    site.omar().book("nook", "05-05 10:00", 75);
    site.desk().book_with("loft", "05-05 10:00", 600, json!({ "guest": "A visitor" }));
}

#[test]
fn a_resent_booking_is_the_first_one_even_after_it_has_begun() {
    let site = Plan::default().site();
    let first = site.omar().book_with("loft", "05-03 10:00", 120, json!({ "title": "Demo", "expected_total": 96 }));
    site.at("05-03 10:40");
    let again = site.omar().book_with("The LOFT", "2027-05-03T09:00Z", 120, json!({ "title": " Demo " }));
    assert_eq!((&again["already_booked"], &again["booking"]), (&json!(true), &first["booking"]));
    let clash = site.omar().cannot_book("room_taken", "loft", "05-03 11:00", 60, json!({ "title": "Demo" }));
    assert_eq!(clash["conflicts"], json!([first["booking"]["id"]]));
}

#[test]
fn text_is_cleaned_and_limited() {
    let site = Plan::default().site();
    let booked = site.omar().book_with("nook", "now", 15, json!({ "title": "a\r\nb\u{1b}[2J\u{202e}\0c" }));
    assert_eq!(booked["booking"]["title"], "a b[2Jc");
    site.omar().book_with("loft", "now", 15, json!({ "title": "ü".repeat(200) }));
    site.omar().cannot_book("invalid_argument", "loft", "05-04 10:00", 15, json!({ "title": "x".repeat(201) }));
}

#[test]
fn an_unknown_name_comes_with_the_nearest() {
    let site = Plan::default().site();
    assert_eq!(site.omar().cannot_book("unknown_room", "noook", "now", 60, json!({}))["near"][0], "nook");
    let unknown = site.desk().cannot_book("unknown_member", "nook", "now", 60, json!({ "member": "Omar" }));
    assert_eq!(unknown["near"], json!([OMAR]));
    let tier = site.desk().refused("unknown_tier", "save_member", json!({ "email": OMAR, "tier": "pluss" }));
    assert_eq!(tier["near"][0], "plus");
}
