use serde_json::json;

use crate::support::{Plan, Site, assert_has, each, short};

#[test]
fn each_spelling_names_the_right_instant() {
    let site = Plan::default().site();
    site.at("05-03 09:14:59");
    for (spelling, instant) in [
        ("2027-05-04T10:00", "2027-05-04T10:00:00+01:00"),
        ("2027-05-04 10:00:00", "2027-05-04T10:00:00+01:00"),
        ("2027-05-04T9:30", "2027-05-04T09:30:00+01:00"),
        ("2027-05-04T24:00", "2027-05-05T00:00:00+01:00"),
        ("2027-12-06T10:00", "2027-12-06T10:00:00+00:00"),
        ("2027-05-04T10:00:00.000Z", "2027-05-04T11:00:00+01:00"),
        ("2027-05-04T10:00+05:30", "2027-05-04T05:30:00+01:00"),
        ("Tomorrow at 8:00", "2027-05-04T08:00:00+01:00"),
        ("today 23:45", "2027-05-03T23:45:00+01:00"),
        ("NOW", "2027-05-03T09:00:00+01:00"),
    ] {
        assert_eq!(site.omar().quote("nook", spelling, 15, json!({}))["start"], instant, "{spelling}");
    }
}

#[test]
fn what_is_not_one_instant_is_refused_with_the_time_now() {
    let site = Plan::default().site();
    let unclear = ["2027-05-04", "tomorrow", "10:00", "tomorrow 10pm", "4/5/2027 10:00", "2027-04-31T10:00"];
    for spelling in unclear.into_iter().chain(["9999-01-01T10:00", "2027-05-04T10:00[Asia/Tokyo]", "é"]) {
        let refusal = site.omar().cannot_book("invalid_time", "nook", spelling, 60, json!({}));
        assert_eq!(refusal["now"], "2027-05-03T09:00:00+01:00");
    }
}

#[test]
fn a_skipped_or_repeated_time_comes_with_its_choices() {
    let site = Plan::default().site();
    let choices = |start| site.omar().cannot_book("invalid_time", "nook", start, 60, json!({}))["choices"].take();
    assert_eq!(choices("2028-03-26T01:30"), json!(["2028-03-26T00:30:00+00:00", "2028-03-26T02:30:00+01:00"]));
    assert_eq!(choices("2027-10-31T01:30"), json!(["2027-10-31T01:30:00+01:00", "2027-10-31T01:30:00+00:00"]));
}

#[test]
fn lengths_and_prices_are_elapsed_time_across_a_clock_change() {
    let site = Plan::default().site();
    let night = |day: &str| {
        let span = json!({ "room": "nook", "start": format!("{day}T00:00"), "end": format!("{day}T03:00") });
        site.omar().ok("get_quote", span)
    };
    assert_eq!(night("2027-10-31")["price"]["total"], "48.00");
    assert_eq!(night("2028-03-26")["price"]["total"], "24.00");
    assert_has(&night("2027-10-31")["when"], "Sun 31 Oct 2027 00:00-03:00 (Europe/Lisbon, the clocks change");
    assert_eq!(site.omar().book("nook", "2027-10-31T01:00+01:00", 60)["end"], "2027-10-31T01:00:00+00:00");
    site.omar().book("nook", "2027-10-31T01:00+00:00", 60);
}

#[test]
fn the_grid_is_on_the_wall_clock() {
    let venue = Plan { top: "slot_minutes = 60", ..Plan::default() }.toml().replace("Europe/Lisbon", "Asia/Kathmandu");
    let site = Site::new(&venue);
    assert_eq!(site.omar().book("nook", "05-04 10:00", 60)["start"], "2027-05-04T10:00:00+05:45");
    site.omar().cannot_book("off_grid", "nook", "2027-05-05T10:00Z", 60, json!({}));
}

#[test]
fn a_day_that_has_no_midnight_starts_when_it_starts() {
    let site = Site::new(&Plan::default().toml().replace("Europe/Lisbon", "America/Santiago"));
    let day = site.omar().ok("get_schedule", json!({ "from": "2027-09-05", "room": "nook" }));
    let whole_day = json!([{ "start": "2027-09-05T01:00:00-03:00", "end": "2027-09-06T00:00:00-03:00" }]);
    assert_eq!(day["rooms"][0]["free"], whole_day);
}

#[test]
fn hours_run_past_midnight_and_a_booking_is_listed_on_both_days() {
    let site = Plan { tables: "[hours]\nsun = '21:00-03:00'", ..Plan::default() }.site();
    site.omar().book("nook", "05-09 23:00", 240);
    site.omar().cannot_book("closed", "loft", "05-10 02:30", 45, json!({}));
    for (day, starts) in [("08", vec![]), ("09", vec!["05-09 23:00"]), ("10", vec!["05-09 23:00"]), ("11", vec![])] {
        let day = format!("2027-05-{day}");
        let listed = site.omar().ok("list_bookings", json!({ "from": day, "to": day }));
        assert_eq!(each(&listed["bookings"], |booking| short(&booking["start"])), starts);
    }
}

#[test]
fn an_end_and_a_length_must_agree() {
    let site = Plan::default().site();
    site.omar().book_with("nook", "05-04 10:00", 60, json!({ "end": "tomorrow 11:00" }));
    site.omar().cannot_book("invalid_argument", "nook", "05-05 10:00", 30, json!({ "end": "2027-05-05T11:00" }));
    site.omar().refused("invalid_argument", "book_room", json!({ "room": "nook", "start": "now" }));
    site.omar().refused(
        "invalid_argument",
        "book_room",
        json!({ "room": "nook", "start": "now", "end": "today 08:00" }),
    );
}

#[test]
fn a_named_day_is_read_in_any_letter_case() {
    let site = crate::support::Plan::default().site();
    site.omar().book("loft", "TOMORROWT10:00", 60);
    for (day, count) in [("Today", 0), ("TODAY", 0), ("Tomorrow", 1), ("Tuesday", 1), ("This Week", 1)] {
        let listed = site.omar().ok("list_bookings", json!({ "from": day, "to": day }));
        assert_eq!(listed["bookings"].as_array().unwrap().len(), count, "{day}");
    }
}
