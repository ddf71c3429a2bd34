//! A hall that is let for the morning, the afternoon, the evening or the whole day.

use reservo_domain::Venue;
use serde_json::{Value, json};

use crate::support::{Plan, Site, assert_has, each, moment, spans, text, with};

const SESSIONS: &str = "sessions = [\n\
    { name = 'morning', hours = '09:00-13:00', price = { before = 50, 2027-06-01 = 55 } },\n\
    { name = 'afternoon', hours = '14:00-18:00', price = 60 },\n\
    { name = 'evening', days = 'sun-fri', hours = '18:00-23:00', price = 70 },\n\
    { name = 'party', days = 'sat', hours = '18:00-01:00', price = 120 },\n\
    { name = 'whole day', days = 'mon-fri', hours = '09:00-23:00', price = 150 }]";

fn venue(hall: &str) -> String {
    Plan { tables: &format!("[rooms.hall]\ncapacity = 80\n{hall}"), ..Plan::default() }.toml()
}

fn site() -> Site {
    Site::new(&venue(SESSIONS))
}

fn in_hall(offers: &Value) -> Vec<String> {
    let all = each(offers, Value::clone);
    spans(&all.into_iter().filter(|offer| offer["room"] == "hall").collect())
}

#[test]
fn sessions_in_a_row_cost_the_cheapest_mix() {
    let site = site();
    for (start, hours, total) in [
        ("05-10 09:00", 4, "50.00"),
        ("05-10 09:00", 9, "110.00"),
        ("05-10 14:00", 9, "130.00"),
        ("05-10 09:00", 14, "150.00"),
        ("05-15 18:00", 7, "120.00"),
        ("05-15 09:00", 16, "230.00"),
        ("06-01 09:00", 4, "55.00"),
    ] {
        let quote = site.omar().quote("hall", start, 60 * hours, json!({}));
        assert_eq!((&quote["bookable"], &quote["price"]["total"]), (&json!(true), &json!(total)), "{start} {hours}");
    }
    assert_eq!(site.iris().book("hall", "05-10 14:00", 240)["price"]["total"], "45.00");
    let estimate =
        site.omar().refused("invalid_argument", "get_quote", json!({ "room": "hall", "duration_minutes": 240 }));
    assert_has(estimate, "let by sessions");
}

/// A hall whose sessions have these hours and prices on each day.
fn hall_with(sessions: &[(&str, u32)]) -> Site {
    let each =
        sessions.iter().map(|(hours, price)| format!("{{ name = '{hours}', hours = '{hours}', price = {price} }}"));
    Site::new(&venue(&format!("sessions = [{}]", Vec::from_iter(each).join(", "))))
}

#[test]
fn a_break_is_free_for_two_hours_at_most_and_holds_no_session() {
    for (sessions, hours, total) in [
        ([("09:00-13:00", 50), ("18:00-23:00", 70), ("09:00-23:00", 250)], 14, "250.00"),
        ([("09:00-13:00", 50), ("15:00-23:00", 70), ("09:00-23:00", 250)], 14, "120.00"),
        ([("09:00-12:00", 50), ("12:30-14:00", 20), ("13:00-17:00", 60)], 8, "110.00"),
        ([("09:00-12:00", 50), ("12:00-13:00", 20), ("13:00-17:00", 60)], 8, "130.00"),
        ([("09:00-12:00", 50), ("09:00-13:00", 80), ("14:00-17:00", 10)], 4, "80.00"),
    ] {
        let quote = hall_with(&sessions).omar().quote("hall", "05-10 09:00", 60 * hours, json!({}));
        assert_eq!((&quote["bookable"], &quote["price"]["total"]), (&json!(true), &json!(total)), "{sessions:?}");
    }
    let site = hall_with(&[("14:00-17:00", 30)]);
    site.omar().cannot_book("not_a_session", "hall", "05-08 14:00", 27 * 60, json!({}));
    assert_eq!(site.omar().ok("find_rooms", json!({ "room": "hall", "duration_minutes": 240 }))["options"], json!([]));
}

#[test]
fn a_session_need_only_start_in_the_window_and_the_hours() {
    for more in [json!({ "hours": "18:00-19:00" }), json!({ "from": "2027-05-10 18:00", "to": "2027-05-10 19:00" })] {
        let search = json!({ "room": "hall", "from": "2027-05-10", "duration_minutes": 120, "limit": 1 });
        assert_eq!(spans(&site().omar().ok("find_rooms", with(search, more))["options"]), ["05-10 18:00-23:00"]);
    }
}

#[test]
fn new_sessions_warn_of_the_bookings_that_no_longer_fit() {
    let site = site();
    let morning = site.omar().book("hall", "05-10 09:00", 240);
    site.omar().book("hall", "05-10 14:00", 240);
    let applied = site.apply(&venue(&SESSIONS.replace("09:00-13:00", "09:00-12:00"))).unwrap();
    assert_eq!(
        applied.warnings,
        [format!("these bookings stay, but are not whole sessions: {}", text(&morning["id"]))]
    );
}

#[test]
fn part_of_a_session_is_refused_and_whole_ones_are_offered() {
    let site = site();
    for (start, hours) in
        [("05-10 09:00", 2), ("05-10 09:00", 5), ("05-10 13:00", 1), ("05-10 13:00", 5), ("05-15 18:00", 5)]
    {
        assert_has(site.omar().cannot_book("not_a_session", "hall", start, 60 * hours, json!({})), "morning (Monday");
    }
    let refusal = site.omar().cannot_book("not_a_session", "hall", "05-10 12:00", 180, json!({ "attendees": 40 }));
    assert_eq!(in_hall(&refusal["alternatives"])[..3], ["05-10 09:00-18:00", "05-10 14:00-18:00", "05-10 09:00-13:00"]);
    site.iris().book("hall", "05-10 18:00", 300);
    let taken = site.omar().cannot_book("room_taken", "hall", "05-10 18:00", 300, json!({ "attendees": 40 }));
    assert_eq!(in_hall(&taken["alternatives"])[..2], ["05-09 18:00-23:00", "05-11 18:00-23:00"]);

    let daily = site.omar().quote("hall", "05-14 18:00", 300, json!({ "repeat": "FREQ=DAILY;COUNT=3" }));
    assert_eq!(each(&daily["series"]["unavailable"], |it| text(&it["error"]).to_owned()), ["not_a_session"]);
    let saturdays = Site::new(&venue("sessions = [{ name = 'day', days = 'sat', hours = '09:00-18:00', price = 9 }]"));
    saturdays.omar().cannot_book("not_a_session", "hall", "05-08 09:00", (7 * 24 + 9) * 60, json!({}));
}

#[test]
fn staff_can_let_part_of_a_session_at_its_whole_price() {
    let site = site();
    let odd = site.desk().book_with("hall", "05-20 10:00", 60, json!({ "override": true }))["booking"].take();
    assert_eq!(odd["price"]["total"], "50.00");
    assert_eq!(site.desk().change(&odd, json!({ "end": "2027-05-20T17:00" })).unwrap_err()["error"], "not_a_session");
    assert_eq!(site.desk().total_after(&odd, json!({ "end": "2027-05-20T18:00" })), "110.00");
}

#[test]
fn a_change_keeps_to_whole_sessions_until_the_booking_is_locked() {
    let site = site();
    let booking = site.omar().book("hall", "05-10 09:00", 240);
    assert_eq!(site.omar().total_after(&booking, json!({ "end": "2027-05-10T23:00" })), "150.00");
    assert_eq!(site.omar().total_after(&booking, json!({ "end": "2027-05-10T18:00" })), "110.00");
    for change in [
        json!({ "end": "2027-05-10T17:00" }),
        json!({ "end": "2027-05-10T19:00" }),
        json!({ "start": "2027-05-11T10:00" }),
    ] {
        assert_eq!(site.omar().change(&booking, change).unwrap_err()["error"], "not_a_session");
    }
    site.at("05-10 11:00");
    assert_eq!(site.omar().total_after(&booking, json!({ "end": "now" })), "110.00");
}

#[test]
fn a_search_gives_the_first_whole_sessions_that_are_long_enough() {
    let site = site();
    let find = |more| {
        site.omar().ok("find_rooms", with(json!({ "room": "hall", "from": "2027-05-10 09:30" }), more))["options"]
            .take()
    };
    assert_eq!(spans(&find(json!({ "duration_minutes": 60 }))), ["05-10 14:00-18:00"]);
    assert_eq!(spans(&find(json!({ "duration_minutes": 300 }))), ["05-10 14:00-23:00"]);
    let evenings = find(json!({ "duration_minutes": 60, "hours": "16:00-24:00", "limit": 2 }));
    assert_eq!(spans(&evenings), ["05-10 18:00-23:00", "05-11 18:00-23:00"]);
    let saturday = json!({ "duration_minutes": 60, "from": "2027-05-15 15:00", "to": "2027-05-15" });
    assert_eq!(spans(&find(saturday.clone())), ["05-15 18:00-01:00"]);
    let morning = find(json!({ "duration_minutes": 60, "hours": "08:00-12:00", "limit": 1 }));
    assert_eq!((spans(&morning), &morning[0]["free_until"]), (vec!["05-11 09:00-13:00".into()], &morning[0]["end"]));
    site.desk().block("hall", "05-23 00:30", 30, json!({})).unwrap();
    assert_eq!(find(with(saturday, json!({ "from": "2027-05-22 15:00", "to": "2027-05-22" }))), json!([]));
    site.desk().block("hall", "05-10 17:00", 30, json!({})).unwrap();
    let first = find(json!({ "duration_minutes": 60 }))[0].take();
    let booked = json!({ "room": "hall", "start": first["start"], "end": first["end"], "expected_total": "70.00" });
    assert_eq!(spans(&json!([site.omar().ok("book_room", booked)["booking"]])), ["05-10 18:00-23:00"]);

    // The party starts first, though it ends long after the others' hour.
    for room in ["loft", "nook"] {
        site.desk().block(room, "05-15 18:00", 60, json!({})).unwrap();
    }
    let soonest =
        site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "from": "2027-05-15 18:00", "limit": 1 }));
    assert_eq!(spans(&soonest["options"]), ["05-15 18:00-01:00"]);
}

#[test]
fn a_schedule_shows_only_whole_sessions_as_free() {
    let site = site();
    let free = |day| spans(&site.omar().ok("get_schedule", json!({ "room": "hall", "from": day }))["rooms"][0]["free"]);
    site.at("05-03 09:30");
    assert_eq!(free("today"), ["05-03 14:00-23:00"]);
    assert_eq!(free("2027-05-15"), ["05-15 09:00-13:00", "05-15 14:00-00:00"]);
    site.desk().block("hall", "05-16 00:30", 30, json!({})).unwrap();
    assert_eq!(free("2027-05-15"), ["05-15 09:00-13:00", "05-15 14:00-18:00"]);
}

#[test]
fn a_session_keeps_its_times_on_the_wall_when_the_clocks_change() {
    let site = Site::new(&venue("sessions = [{ name = 'night', hours = '20:00-04:00', price = 90 }]"));
    site.set_clock(moment("2027-10-01T09:00+01:00"));
    let night = json!({ "room": "hall", "start": "2027-10-30T20:00", "end": "2027-10-31T04:00" });
    assert_eq!(site.omar().ok("book_room", night)["booking"]["price"]["total"], "90.00");
}

#[test]
fn the_sessions_are_listed_with_their_prices() {
    let site = site();
    let hall = site.omar().ok("list_rooms", json!({}))["rooms"][2].take();
    assert!(hall["hourly_rate"].is_null());
    assert_eq!(hall["sessions"][3], json!({ "name": "party", "hours": "Saturday 18:00-01:00", "price": "120.00" }));
    let policy = site.omar().resource("reservo://policies/opening-hours").unwrap();
    assert_has(policy, "hall, morning: Monday to Sunday 09:00-13:00, for 50.00 (55.00 from 2027-06-01)");
}

#[test]
fn a_mistake_in_a_session_says_what_to_do() {
    for (hall, message) in [
        (format!("hourly_rate = 5\n{SESSIONS}"), "cannot go with `sessions`"),
        (SESSIONS.replace("09:00-13:00", "09:10-13:00"), "on the grid of 15 minutes"),
        (SESSIONS.replace("09:00-13:00", "09:00-10:00, 11:00-13:00"), "one range"),
        (SESSIONS.replace(", price = 60", ""), "needs `price`"),
    ] {
        assert_has(Venue::parse(&venue(&hall)).unwrap_err(), message);
    }
}
