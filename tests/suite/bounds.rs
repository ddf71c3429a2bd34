//! One call is cheap, or is refused at once, or answers in parts.

use reservo_domain::{BookingRequest, Customer, Identity, Interval, Period};
use reservo_store::Access;
use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Person, Plan, Site, assert_has, each, moment, short, text, with};

const HALL: &str = "[rooms.hall]\ncapacity = 1\nhourly_rate = 1\ncount = 1000";

fn daily(dates: usize, quantity: usize) -> Value {
    json!({ "repeat": format!("FREQ=DAILY;COUNT={dates}"), "quantity": quantity })
}

fn many_rooms(count: usize) -> String {
    (0..count).map(|number| format!("[rooms.r{number}]\ncapacity = 4\nhourly_rate = 9\n")).collect()
}

/// Books the hall from 09:00 on so many days from 4 May, for each of these titles. It goes round the bounds.
fn fill_hall(site: &Site, days: usize, quantity: u32, titles: impl Iterator<Item = String>) {
    let filled = site.command(|desk, transaction| {
        let rule = desk.read_rule(&format!("FREQ=DAILY;COUNT={days}"))?;
        for title in titles {
            let mut request = BookingRequest::new("hall", Period::lasting(moment("2027-05-04T09:00+01:00"), 60));
            request.customer = Some(Customer::Guest(None));
            request.title = Some(&title);
            request.quantity = Some(quantity);
            request.repeat = Some(&rule);
            transaction.store(desk.book(&request)?)?;
        }
        Ok(())
    });
    filled.unwrap();
}

/// Each page of a list, none of which may be much larger than 200 kB.
fn pages(person: &Person, tool: &str, arguments: Value) -> Vec<Value> {
    let next =
        |last: &Value| Some(person.ok(tool, with(arguments.clone(), json!({ "cursor": last.get("next_cursor")? }))));
    let pages = Vec::from_iter(std::iter::successors(Some(person.ok(tool, arguments.clone())), next));
    assert!(pages.iter().all(|page| page.to_string().len() < 230_000));
    pages
}

fn joined(pages: &[Value], key: &str) -> Vec<Value> {
    pages.iter().flat_map(|page| each(&page[key], Value::clone)).collect()
}

#[test]
fn a_member_has_only_so_much_to_come() {
    let site = Plan { flex: "max_upcoming = 10", tables: HALL, ..Plan::default() }.site();
    let omar = site.omar();
    let desks = omar.book_with("hall", "05-04 10:00", 60, json!({ "quantity": 7 }))["booking"].take();
    let stay = omar.book("loft", "05-10 12:00", 25 * 60);
    assert_has(omar.cannot_book("series_unavailable", "nook", "05-20 10:00", 60, daily(2, 1)), "quota_exceeded");
    omar.book("nook", "05-20 10:00", 60);
    assert_has(omar.cannot_book("quota_exceeded", "nook", "05-21 10:00", 60, json!({})), "may have 10 bookings");
    assert_has(&omar.ok("find_rooms", json!({ "duration_minutes": 60 }))["note"], "may have 10 bookings");

    site.desk().book_with("nook", "05-22 10:00", 60, json!({ "member": OMAR, "override": true }));
    omar.change(&stay, json!({ "start": "2027-05-12 12:00" })).unwrap();
    assert_eq!(omar.change(&desks, json!({ "quantity": 8 })).unwrap_err()["error"], "quota_exceeded");
    omar.cancel(&stay, json!({})).unwrap();
    omar.book("nook", "05-21 10:00", 60);
    site.at("05-04 11:00");
    omar.book_with("hall", "05-05 10:00", 60, json!({ "quantity": 7 }));

    site.iris().book_with("hall", "06-01 10:00", 60, json!({ "quantity": 1000 }));
    site.iris().cannot_book("quota_exceeded", "nook", "06-01 10:00", 60, json!({}));
}

#[test]
fn one_call_takes_or_frees_only_so_many_desks() {
    let site = Plan { plus: "max_upcoming = 1000000", tables: HALL, ..Plan::default() }.site();
    let iris = site.iris();
    assert_has(iris.cannot_book("too_large", "hall", "06-01 10:00", 60, daily(366, 1000)), "2000 rooms or desks");
    let wish = json!({ "room": "hall", "start": "2027-06-01 10:00", "duration_minutes": 60 });
    iris.refused("too_large", "get_quote", with(wish, daily(3, 1000)));
    assert_eq!(
        site.desk().block("hall", "06-01 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=21" })).unwrap_err()["error"],
        "too_large"
    );

    let first = site.desk().book_with("hall", "06-01 10:00", 60, with(daily(3, 1000), json!({ "member": IRIS })));
    let first = &first["booking"];
    for refusal in [
        iris.change(first, json!({ "scope": "all", "start": "2027-06-01 12:00" })),
        iris.change(first, json!({ "repeat": "FREQ=DAILY;COUNT=6" })),
        iris.cancel(first, json!({ "scope": "all" })),
    ] {
        assert_eq!(refusal.unwrap_err()["error"], "too_large");
    }
    iris.change(first, json!({ "scope": "all", "title": "Exams" })).unwrap();
    iris.cancel(&iris.bookings()[1], json!({ "scope": "following" })).unwrap();
    assert_eq!(iris.bookings().len(), 1);
}

#[test]
fn a_member_is_not_let_read_a_whole_busy_month_in_one_call() {
    let site = Plan { tables: HALL, ..Plan::default() }.site();
    fill_hall(&site, 31, 1000, ["Exams".into()].into_iter());
    assert_has(site.iris().cannot_book("too_large", "hall", "05-04 12:00", 60, daily(31, 1)), "half as many dates");
    site.iris().book_with("hall", "05-04 12:00", 60, daily(15, 1));
    let taken = site.iris().cannot_book("room_taken", "hall", "05-20 09:00", 60, json!({}));
    assert!(each(&taken["alternatives"], |offer| offer["room"] == "hall").contains(&true), "{taken}");

    let wish = json!({ "duration_minutes": 60, "room": "hall", "hours": "09:00-10:00", "to": "2027-06-30" });
    let mut found = site.iris().ok("find_rooms", wish.clone());
    while found["options"].as_array().unwrap().iter().all(|option| short(&option["start"]).as_str() < "06") {
        found = site.iris().ok("find_rooms", with(wish.clone(), json!({ "from": text(&found["searched_until"]) })));
    }
    assert_eq!(short(&found["options"][0]["start"]), "06-04 09:00");
}

#[test]
fn a_series_that_only_just_fits_is_still_known_when_it_is_resent() {
    let site = Plan { tables: HALL, ..Plan::default() }.site();
    fill_hall(&site, 20, 990, ["Exams".into()].into_iter());
    site.iris().cannot_book("too_large", "hall", "05-04 09:00", 60, daily(20, 10));
    let book = || site.iris().book_with("hall", "05-04 09:00", 60, daily(20, 9))["already_booked"].take();
    assert_eq!([book(), book()], [false, true]);
}

#[test]
fn a_long_block_counts_for_each_date_that_meets_it() {
    let site = Plan { tables: HALL, ..Plan::default() }.site();
    site.desk().block("hall", "05-04 00:00", 365 * 1440, json!({})).unwrap();
    site.iris().cannot_book("too_large", "hall", "05-05 12:00", 60, daily(360, 1));
    site.iris().cannot_book("series_unavailable", "hall", "05-05 12:00", 60, daily(15, 1));
}

#[test]
fn a_search_of_many_rooms_says_how_far_it_got() {
    let site = Plan { top: "closed = ['2027-05-03']", tables: &many_rooms(1998), ..Plan::default() }.site();
    let wish = json!({ "duration_minutes": 120, "hours": "09:00-10:00", "to": "2027-12-31" });
    let found = site.iris().ok("find_rooms", wish.clone());
    assert_eq!(short(&found["searched_until"]), "06-12 07:00");
    assert_has(&found["note"], "searched_until");
    assert!(site.iris().ok("find_rooms", with(wish, json!({ "room": "loft" }))).get("searched_until").is_none());
    site.iris().refused("too_large", "find_rooms", json!({ "duration_minutes": 10 * 1440 }));
    site.desk().ok("find_rooms", json!({ "duration_minutes": 10 * 1440, "attendees": 5 }));
}

#[test]
fn a_busy_rooms_schedule_comes_in_parts_that_make_up_the_whole() {
    let site = Plan { tables: HALL, ..Plan::default() }.site();
    fill_hall(&site, 2, 1, (0..400).map(|number| format!("{number} {}", "😀".repeat(190))));
    fill_hall(&site, 30, 500, ["Exams".into()].into_iter());
    for person in [site.desk(), site.iris()] {
        let pages = pages(&person, "get_schedule", json!({ "from": "2027-05-04", "to": "2027-06-02", "limit": 200 }));
        let parts = Vec::from_iter(joined(&pages, "rooms").into_iter().filter(|part| part["room"] == "hall"));
        assert!(parts.len() > 1);
        let mut places: Vec<_> =
            joined(&parts, "busy").iter().map(|it| format!("{} {}", it["start"], it["units"])).collect();
        assert_eq!(places.len(), 830);
        places.sort();
        places.dedup();
        assert_eq!(places.len(), 830);

        let minutes =
            |span: &Value| (moment(text(&span["end"])).seconds() - moment(text(&span["start"])).seconds()) / 60;
        assert_eq!(joined(&parts, "open").iter().map(minutes).sum::<i64>(), 30 * 1440);
        let free: i64 = joined(&parts, "free").iter().map(|it| minutes(it) * it["available"].as_i64().unwrap()).sum();
        assert_eq!(free, 30 * 1440 * 1000 - 60 * (2 * 400 + 30 * 500));
    }
    let refusal = site.desk().block("hall", "05-04 09:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=20" })).unwrap_err();
    let first = &refusal["unavailable"][0];
    assert_eq!((first["conflicts"].as_array().unwrap().len(), &first["conflicts_left_out"]), (100, &json!(301)));
}

#[test]
fn lists_end_their_pages_by_bytes_whatever_the_limit() {
    let site = Plan { tables: &format!("{}{HALL}", many_rooms(197)), ..Plan::default() }.site();
    fill_hall(&site, 60, 1000, ["Exams".into()].into_iter());
    let bookings = pages(&site.desk(), "list_bookings", json!({ "limit": 200 }));
    assert_eq!((bookings.len(), joined(&bookings, "bookings").len()), (2, 60));

    let hours = "[hours]\nmon-sun = '08:00-20:00'\n";
    let site = Plan { tables: &format!("{}{hours}", many_rooms(198)), ..Plan::default() }.site();
    let schedule =
        pages(&site.iris(), "get_schedule", json!({ "from": "2027-05-04", "to": "2027-06-02", "limit": 200 }));
    assert!(schedule.len() > 1);
    assert_eq!(joined(&schedule, "rooms").len(), 200);
}

#[test]
fn a_calendar_with_too_many_bookings_covers_less_time() {
    let site = Plan { tables: HALL, ..Plan::default() }.site();
    fill_hall(&site, 30, 1000, ["Exams".into()].into_iter());
    let shown = site.command(|desk, _| {
        let year = desk.venue().zone().days(desk.read_day("from", "2027-04-01")?, desk.read_day("to", "2028-03-31")?);
        desk.room_calendar(desk.venue().room("hall")?, year)
    });
    let shown = shown.unwrap();
    assert_eq!(shown.window.start(), moment("2027-05-03T00:00+01:00"));
    assert_eq!(shown.bookings.len() as u32, (shown.window.minutes() - 9 * 60).div_ceil(1440) - 1);

    let site = Plan { tables: HALL, ..Plan::default() }.site();
    fill_hall(&site, 180, 1, (0..30).map(|number| number.to_string()));
    let shown = site.command(|desk, _| desk.room_calendar(desk.venue().room("hall")?, Interval::since(desk.now())));
    let shown = shown.unwrap();
    assert_eq!((shown.bookings.len(), shown.window.end()), (166 * 30, moment("2027-10-17T09:00+01:00")));
}

#[test]
fn what_was_cancelled_or_changed_before_is_not_read_again() {
    let site = Plan { plus: "included_hours = 2\nmax_hours_per_week = 50", ..Plan::default() }.site();
    let iris = site.iris();
    let kept = iris.book("nook", "05-20 10:00", 60);
    let rows_read = || {
        let read = site.database().transact(Access::Read, |transaction| {
            let member = Identity::Member(reservo_domain::Email::parse(IRIS).unwrap());
            let desk = transaction.desk(&member, (site.backend.clock)())?;
            let _ = desk.book(&BookingRequest::new("loft", Period::lasting(moment("2027-05-20T10:00+01:00"), 60)))?;
            desk.bookings(&Default::default())?;
            Ok::<_, reservo_domain::Error>(transaction.take_rows().read)
        });
        read.unwrap()
    };
    let before = rows_read();
    for round in 0..110 {
        iris.cancel(&iris.book("loft", "05-20 10:00", 60), json!({})).unwrap();
        iris.change(&kept, json!({ "title": format!("Round {round}") })).unwrap();
    }
    assert_eq!(rows_read(), before);
    let details = iris.details(&kept);
    assert_eq!(
        (details["history"].as_array().unwrap().len(), &details["earlier_history_left_out"]),
        (100, &json!(true))
    );
}

#[test]
fn a_rule_is_followed_for_a_hundred_years_at_most() {
    let site = Plan::default().site();
    for rule in ["FREQ=DAILY;INTERVAL=65535;UNTIL=99991231", "FREQ=YEARLY;INTERVAL=200;COUNT=2"] {
        assert_has(
            site.iris().cannot_book("invalid_argument", "loft", "05-04 10:00", 60, json!({ "repeat": rule })),
            "100 years",
        );
    }
}
