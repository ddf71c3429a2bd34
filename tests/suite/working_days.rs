//! Notice that skips weekends and closed days.

use reservo_domain::Venue;
use serde_json::json;

use crate::support::{Plan, Site, assert_has, short, spans};

const NOTICE: &str = "notice_working_days = 2";

/// The venue is closed on Monday 17 May.
fn site() -> Site {
    Plan { top: "closed = [2027-05-17]", loft: NOTICE, ..Plan::default() }.site()
}

#[test]
fn the_clock_stops_for_weekends_and_closed_days() {
    let site = site();
    for (now, earliest) in [
        ("05-03 09:05", "05-05 09:15"),
        ("05-06 16:00", "05-10 16:00"),
        ("05-08 12:00", "05-12 00:00"),
        ("05-13 10:00", "05-18 10:00"),
        ("05-17 10:00", "05-20 00:00"),
    ] {
        site.at(now);
        let found = site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "room": "loft" }));
        assert_eq!(short(&found["options"][0]["start"]), earliest);
        assert_eq!(site.omar().quote("loft", earliest, 60, json!({}))["bookable"], true);
    }
}

#[test]
fn the_notice_holds_wherever_a_start_is_chosen() {
    let site = site();
    site.at("05-06 16:00");
    let refusal = site.omar().cannot_book("too_soon", "loft", "05-10 15:45", 60, json!({}));
    assert_has(&refusal["message"], "needs 2 working days' notice. The earliest start is Mon 10 May 2027 16:00");
    let later = site.omar().book("loft", "05-10 16:00", 60);
    assert_eq!(site.omar().change(&later, json!({ "start": "2027-05-09T16:00" })).unwrap_err()["error"], "too_soon");
    let taken = site.iris().cannot_book("room_taken", "loft", "05-10 16:00", 60, json!({ "attendees": 5 }));
    assert_eq!(spans(&taken["alternatives"]), ["05-10 17:00-18:00"]);
    let schedule = site.iris().ok("get_schedule", json!({ "room": "loft", "from": "2027-05-09", "to": "2027-05-10" }));
    assert_eq!(spans(&schedule["rooms"][0]["free"]), ["05-10 17:00-00:00"]);
    site.desk().book_with("loft", "05-07 10:00", 60, json!({ "override": true }));

    assert_eq!(site.omar().ok("list_rooms", json!({}))["rooms"][0]["notice_working_days"], 2);
    assert_has(
        site.omar().resource("reservo://policies/opening-hours").unwrap(),
        "The Loft needs 2 working days' notice",
    );
}

#[test]
fn a_room_that_never_opens_again_is_still_answered() {
    let site = Plan { top: "closed = ['2027-01-01..9999-12-31']", loft: NOTICE, ..Plan::default() }.site();
    site.omar().cannot_book("too_soon", "loft", "05-20 10:00", 60, json!({}));
}

#[test]
fn a_room_has_one_kind_of_notice() {
    let both = Plan { loft: "notice_minutes = 60\nnotice_working_days = 1", ..Plan::default() }.toml();
    assert_has(Venue::parse(&both).unwrap_err(), "cannot go with `notice_minutes`");
}
