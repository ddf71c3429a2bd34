use serde_json::{Value, json};

use crate::support::{Plan, Site, each, short, text, with};

fn weekly(count: u32) -> Value {
    json!({ "repeat": format!("FREQ=WEEKLY;COUNT={count}") })
}

fn starts(site: &Site) -> Vec<String> {
    site.omar().bookings().iter().map(|booking| short(&booking["start"])).collect()
}

fn failures(answer: &Value) -> Vec<String> {
    each(&answer["unavailable"], |date| format!("{} {}", short(&date["start"]), text(&date["error"])))
}

#[test]
fn occurrences_keep_the_wall_clock_and_fail_in_a_repeated_hour() {
    let site = Plan::default().site();
    site.omar().book_with("nook", "10-25 09:00", 60, json!({ "repeat": "rrule:freq=weekly;until=2027-11-01" }));
    let booked: Vec<_> = site.omar().bookings().iter().map(|it| it["start"].clone()).collect();
    assert_eq!(booked, ["2027-10-25T09:00:00+01:00", "2027-11-01T09:00:00+00:00"]);
    let refusal = site.omar().cannot_book("series_unavailable", "loft", "10-24 01:15", 30, weekly(3));
    assert_eq!(failures(&refusal), ["10-31 01:15 invalid_time"]);
}

#[test]
fn a_rule_must_end_start_on_its_first_date_and_be_daily_or_slower() {
    let site = Plan::default().site();
    for rule in [
        "FREQ=DAILY",
        "FREQ=DAILY;COUNT=367",
        "FREQ=DAILY;COUNT=0",
        "FREQ=DAILY;INTERVAL=0;COUNT=2",
        "FREQ=DAILY;UNTIL=20270503",
        "FREQ=HOURLY;COUNT=2",
        "FREQ=DAILY;BYHOUR=10,15;COUNT=2",
        "FREQ=WEEKLY;BYDAY=WE;COUNT=2",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=2",
        "FREQ=YEARLY;COUNT=200",
        "FREQ=WEEKLY;BYDAY=é1;COUNT=2",
        "FREQ=YEARLY;INTERVAL=9000;COUNT=3",
        "FREQ=WEEKLY;BYDAY=1TU;COUNT=2",
        "FREQ=MONTHLY;BYMONTHDAY=4,0;COUNT=2",
        "every tuesday",
    ] {
        let refusal = site.omar().cannot_book("invalid_argument", "nook", "05-04 10:00", 60, json!({ "repeat": rule }));
        assert_eq!(refusal["argument"], "repeat", "{rule}");
    }
    let year = site.omar().book_with("nook", "05-03 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=366" }));
    assert_eq!(year["series"]["total"], "4392.00");
}

#[test]
fn each_failing_date_is_named_and_can_be_skipped() {
    let site = Plan { top: "closed = [2027-05-25]", ..Plan::default() }.site();
    site.iris().book("nook", "05-04 10:45", 60);
    let expected = ["05-04 10:00 room_taken", "05-25 10:00 closed"];
    assert_eq!(
        failures(&site.omar().cannot_book("series_unavailable", "nook", "05-04 10:00", 60, weekly(5))),
        expected
    );
    assert_eq!(failures(&site.omar().quote("nook", "05-04 10:00", 60, weekly(5))["series"]), expected);
    assert!(starts(&site).is_empty());

    let skipping = with(weekly(5), json!({ "skip_unavailable": true, "expected_total": "36.00" }));
    let first = site.omar().book_with("nook", "05-04 10:00", 60, skipping.clone());
    let again = site.omar().book_with("nook", "05-04 10:00", 60, skipping);
    assert_eq!((&again["already_booked"], &again["series"]), (&json!(true), &first["series"]));
    assert_eq!(starts(&site), ["05-11 10:00", "05-18 10:00", "06-01 10:00"]);
}

#[test]
fn occurrences_are_decided_in_order_against_each_other() {
    let site = Plan { plus: "included_hours = 1.5\nmax_hours_per_week = 3", ..Plan::default() }.site();
    let daily = json!({ "repeat": "FREQ=DAILY;COUNT=4", "skip_unavailable": true });
    let series = site.iris().book_with("nook", "05-04 10:00", 60, daily.clone())["series"].take();
    assert_eq!((failures(&series), &series["total"]), (vec!["05-07 10:00 quota_exceeded".into()], &json!("13.50")));
    let long = site.omar().book_with("loft", "05-04 10:00", 30 * 60, daily);
    assert_eq!(failures(&long["series"]), ["05-05 10:00 room_taken", "05-07 10:00 room_taken"]);
}

#[test]
fn a_series_can_move_onto_its_own_old_places_and_a_resent_move_does_nothing() {
    let site = Plan::default().site();
    let first = site.omar().book_with("nook", "05-11 10:00", 60, weekly(3))["booking"].take();
    for changed in [3, 0] {
        let a_week_on = json!({ "start": "2027-05-18T10:00", "scope": "all" });
        assert_eq!(site.omar().change(&first, a_week_on).unwrap()["changed"], changed);
        assert_eq!(starts(&site), ["05-18 10:00", "05-25 10:00", "06-01 10:00"]);
    }
}

#[test]
fn a_skipped_occurrence_stays_and_stays_in_the_way() {
    let site = Plan::default().site();
    let first = site.omar().book_with("nook", "05-11 10:00", 60, weekly(4))["booking"].take();
    site.iris().book("nook", "06-08 11:15", 60);
    let mut later = json!({ "start": "2027-05-18T10:30", "scope": "following" });
    assert_eq!(failures(&site.omar().change(&first, later.clone()).unwrap_err()), ["06-08 10:30 room_taken"]);
    // Each one that stays blocks the one before it, down to the named one.
    later["skip_unavailable"] = true.into();
    assert_eq!(failures(&site.omar().change(&first, later).unwrap_err()).len(), 4);

    let other_day = json!({ "start": "2027-05-18T11:00", "scope": "following", "skip_unavailable": true });
    for changed in [3, 0] {
        assert_eq!(site.omar().change(&first, other_day.clone()).unwrap()["changed"], changed);
        assert_eq!(starts(&site), ["05-18 11:00", "05-25 11:00", "06-01 10:00", "06-01 11:00"]);
    }
}

#[test]
fn a_wide_change_gives_each_only_what_it_names() {
    let site = Plan::default().site();
    site.omar().book_with("nook", "05-11 10:00", 60, weekly(3));
    let each_one = site.omar().bookings();
    site.omar().change(&each_one[2], json!({ "start": "2027-05-26T15:00", "room": "loft" })).unwrap();
    site.omar().change(&each_one[1], json!({ "end": "2027-05-18T10:30", "scope": "following" })).unwrap();
    let ends: Vec<_> =
        site.omar().bookings().iter().map(|it| format!("{} {}", text(&it["room"]), short(&it["end"]))).collect();
    assert_eq!(ends, ["nook 05-11 11:00", "nook 05-18 10:30", "loft 05-26 15:30"]);
}

#[test]
fn cancelling_a_series_sums_its_fees_and_leaves_what_has_begun() {
    let site = Plan::default().site();
    site.omar().book_with("nook", "05-03 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=5" }));
    let each_one = site.omar().bookings();
    site.omar().cancel(&each_one[4], json!({})).unwrap();
    site.at("05-03 10:30");
    assert_eq!(site.omar().cancel(&each_one[3], json!({ "scope": "all" })).unwrap_err()["fee"], "14.40");
    for is_repeat in [false, true] {
        let done = site.omar().cancel(&each_one[3], json!({ "scope": "all", "accept_fee": true })).unwrap();
        assert_eq!(
            json!([done["cancelled"], done["refund"], done["already_cancelled"]]),
            json!([3, "21.60", is_repeat])
        );
    }
    assert_eq!(starts(&site), ["05-03 10:00"]);
}

#[test]
fn an_extra_that_is_priced_by_the_head_needs_a_head_count_on_every_date() {
    let site = Plan { tables: "[extras.tea]\nprice = 2\nper = 'attendee'", ..Plan::default() }.site();
    let first = site.omar().book_with("loft", "05-11 10:00", 60, weekly(2))["booking"].take();
    site.omar().change(&first, json!({ "attendees": 4 })).unwrap();
    assert_eq!(
        site.omar().change(&first, json!({ "extras": ["tea"], "scope": "all" })).unwrap_err()["argument"],
        "attendees"
    );
}

#[test]
fn what_one_occurrence_gives_up_another_can_take() {
    let site = Plan { plus: "included_hours = 2\nmax_hours_per_week = 2", ..Plan::default() }.site();
    site.iris().book_with("nook", "05-11 10:00", 30, json!({ "repeat": "FREQ=DAILY;COUNT=2" }));
    let each_one = site.iris().bookings();
    site.iris().change(&each_one[1], json!({ "duration_minutes": 90 })).unwrap();
    let evened = site.iris().change(&each_one[0], json!({ "duration_minutes": 60, "scope": "all" })).unwrap();
    assert_eq!(json!([evened["changed"], evened["price_difference"]]), json!([2, "0.00"]));
}

#[test]
fn a_skipped_date_follows_once_its_obstacle_is_gone() {
    let site = Plan::default().site();
    let first = site.omar().book_with("nook", "05-11 10:00", 60, weekly(2))["booking"].take();
    let obstacle = site.iris().book("nook", "05-18 11:00", 60);
    let later = json!({ "start": "2027-05-11T11:00", "scope": "all" });
    site.omar().change(&first, with(later.clone(), json!({ "skip_unavailable": true }))).unwrap();
    site.iris().cancel(&obstacle, json!({})).unwrap();
    site.omar().change(&first, later).unwrap();
    assert_eq!(starts(&site), ["05-11 11:00", "05-18 11:00"]);
}
