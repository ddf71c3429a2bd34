use serde_json::{Value, json};

use crate::support::{Plan, Site, assert_has, each, short, text, with};

const HOURS: &str = "[hours]\nmon-fri = '08:00-18:00'";

fn options(site: &Site, search: Value) -> Vec<String> {
    let found = site.omar().ok("find_rooms", with(json!({ "duration_minutes": 60 }), search));
    each(&found["options"], |it| {
        format!("{} {} to {}", text(&it["room"]), short(&it["start"]), short(&it["free_until"]))
    })
}

#[test]
fn each_free_stretch_gives_its_earliest_start() {
    let site = Plan { loft: "buffer_minutes = 10\nnotice_minutes = 50", tables: HOURS, ..Plan::default() }.site();
    site.iris().book("loft", "05-03 12:00", 60);
    let expected =
        ["nook 05-03 09:00 to 05-03 18:00", "loft 05-03 10:00 to 05-03 11:45", "loft 05-03 13:15 to 05-03 18:00"];
    assert_eq!(options(&site, json!({ "to": "today" })), expected);
    assert_eq!(options(&site, json!({ "to": "today", "amenities": ["screen"], "limit": 1 })), expected[1..2]);
    assert_eq!(options(&site, json!({ "to": "today 13:50", "attendees": 3 })), expected[1..2]);
}

#[test]
fn hours_cut_stretches_by_day_and_a_long_stretch_keeps_its_true_end() {
    let site = Plan::default().site();
    site.iris().book("nook", "05-12 10:00", 60);
    assert_eq!(
        options(&site, json!({ "limit": 2 })),
        ["nook 05-03 09:00 to 05-12 10:00", "loft 05-03 09:00 to 05-17 09:00"]
    );
    let nights = options(&site, json!({ "room": "loft", "hours": "22:00-02:00", "limit": 2 }));
    assert_eq!(nights, ["loft 05-03 22:00 to 05-04 02:00", "loft 05-04 22:00 to 05-05 02:00"]);
    let days = options(&site, json!({ "room": "loft", "hours": "00:00-24:00", "limit": 2 }));
    assert_eq!(days, ["loft 05-03 09:00 to 05-04 00:00", "loft 05-04 00:00 to 05-05 00:00"]);
}

#[test]
fn a_full_quota_moves_the_option_to_monday_and_an_empty_answer_says_why() {
    let site = Plan { flex: "max_hours_per_week = 1", ..Plan::default() }.site();
    site.omar().book("loft", "now", 15);
    assert_eq!(options(&site, json!({ "room": "nook" })), ["nook 05-10 00:00 to 05-17 09:00"]);
    let note = |search| site.omar().ok("find_rooms", with(json!({ "duration_minutes": 60 }), search))["note"].take();
    assert_has(note(json!({ "to": "tomorrow" })), "limit of 60 minutes");
    assert_has(note(json!({ "amenities": ["piano"] })), "[Screen]");
}

#[test]
fn alternatives_are_other_rooms_then_and_the_same_room_nearby() {
    let site = Plan { tables: HOURS, ..Plan::default() }.site();
    site.iris().book("nook", "05-04 10:00", 120);
    let offers = |code, start| {
        let refusal = site.omar().cannot_book(code, "nook", start, 60, json!({}));
        each(&refusal["alternatives"], |it| format!("{} {}", text(&it["room"]), short(&it["start"])))
    };
    assert_eq!(offers("room_taken", "05-04 10:15")[..3], ["loft 05-04 10:15", "nook 05-04 09:00", "nook 05-04 12:00"]);
    assert_eq!(offers("closed", "05-04 17:30")[0], "nook 05-04 17:00");
}

#[test]
fn pages_neither_skip_nor_repeat() {
    let rooms: String = (0..45).map(|number| format!("[rooms.r{number}]\ncapacity = 4\nhourly_rate = 1\n")).collect();
    let site = Plan { tables: &rooms, ..Plan::default() }.site();
    for number in 0..45 {
        site.omar().book(&format!("r{number}"), "05-04 10:00", 60);
    }
    for (tool, key, arguments, expected) in [
        ("list_rooms", "rooms", json!({}), 47),
        ("list_bookings", "bookings", json!({}), 45),
        ("get_schedule", "rooms", json!({ "from": "tomorrow" }), 47),
        ("get_report", "rooms", json!({ "from": "today", "to": "tomorrow" }), 47),
        ("list_members", "members", json!({ "limit": 1 }), 2),
    ] {
        let (mut seen, mut cursor, mut pages) = (std::collections::BTreeSet::new(), Value::Null, 0);
        while pages == 0 || !cursor.is_null() {
            let page = site.desk().ok(tool, with(arguments.clone(), json!({ "cursor": cursor })));
            assert!(page.to_string().len() < 8192, "{tool}");
            assert!(each(&page[key], |item| seen.insert(item.to_string())).iter().all(|is_new| *is_new), "{tool}");
            (cursor, pages) = (page["next_cursor"].clone(), pages + 1);
        }
        assert_eq!((seen.len(), pages > 1), (expected, true), "{tool}");
        site.desk().refused("invalid_argument", tool, with(arguments, json!({ "cursor": "?" })));
    }
}

/// The search against asking for a quote on every slot.
#[test]
fn a_search_finds_the_start_of_every_run_of_bookable_slots() {
    let tables = "[rooms.floor]\ncapacity = 9\njoins = ['loft', 'nook']\n[rooms.seat]\ncapacity = 1\ncount = 3\n\
                  [hours]\ntue = '06:00-13:00, 14:00-22:00'";
    for seed in 0..6 {
        let site = Plan { top: "slot_minutes = 30", loft: "buffer_minutes = 20", tables, ..Plan::default() }.site();
        let (mut random, rooms) =
            (fastrand::Rng::with_seed(seed), [("loft", 1), ("nook", 1), ("floor", 1), ("seat", 2)]);
        let time = |slot: u32| format!("2027-05-04T{:02}:{:02}", slot / 2, slot % 2 * 30);
        for number in 0..25 {
            let wish =
                json!({ "room": rooms[random.usize(..4)].0, "start": time(random.u32(12..42)), "title": number });
            let _ = site.iris().call("book_room", with(wish, json!({ "duration_minutes": 30 * random.u32(1..5) })));
        }
        for (room, quantity) in rooms {
            let minutes = 30 * random.u32(2..4);
            let search = json!({ "room": room, "quantity": quantity, "duration_minutes": minutes, "to": "tomorrow", "limit": 50 });
            let found =
                each(&site.omar().ok("find_rooms", search)["options"], |it| text(&it["start"])[..16].to_owned());
            let is_bookable = |slot| {
                site.omar().quote(room, &time(slot), minutes, json!({ "quantity": quantity }))["bookable"] == true
            };
            let bookable: Vec<u32> = (11..44).filter(|slot| is_bookable(*slot)).collect();
            let run_starts = bookable.iter().filter(|slot| !bookable.contains(&(*slot - 1))).map(|slot| time(*slot));
            let missed: Vec<_> = run_starts.filter(|start| !found.contains(start)).collect();
            assert!(missed.is_empty(), "seed {seed}: {room} lacks {missed:?} in {found:?}");
            assert!(found.iter().all(|start| bookable.iter().any(|slot| time(*slot) == *start)), "seed {seed}");
        }
    }
}

#[test]
fn a_search_needs_no_date_and_offers_later_times_if_it_finds_none() {
    let site = Plan { tables: HOURS, ..Plan::default() }.site();
    let first = |days: &str| options(&site, json!({ "from": days, "to": days, "room": "nook" }));
    assert_eq!(first("Monday"), ["nook 05-03 09:00 to 05-03 18:00"]);
    assert_eq!(first("wed"), ["nook 05-05 08:00 to 05-05 18:00"]);
    assert_eq!((first("next week").len(), &first("next week")[0][..10]), (5, "nook 05-10"));
    let weekend = site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "from": "sat", "to": "sun" }));
    assert_eq!((&weekend["options"], short(&weekend["later"][0]["start"])), (&json!([]), "05-10 08:00".into()));
    let unclear = json!({ "duration_minutes": 60, "from": "next wednesday" });
    assert_eq!(site.omar().refused("invalid_time", "find_rooms", unclear)["today"], "Mon 3 May 2027");
}
