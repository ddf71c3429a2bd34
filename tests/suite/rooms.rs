//! Joined rooms, identical units and blocks.

use serde_json::json;

use crate::support::{OMAR, Plan, Site, assert_has, each, short};

const FLOOR: &str = "[rooms.floor]\ncapacity = 10\nhourly_rate = 50\njoins = ['loft', 'nook']\nbuffer_minutes = 15";
const SEATS: &str = "[rooms.seat]\ncapacity = 1\nhourly_rate = 2.5\ncount = 3";

fn site(tables: &str) -> Site {
    Plan { loft: "buffer_minutes = 45", tables, ..Plan::default() }.site()
}

#[test]
fn a_joined_room_takes_its_parts_with_the_larger_buffer_on_each() {
    let site = site(FLOOR);
    site.iris().book("floor", "05-04 10:00", 60);
    for (room, too_early, free) in [("nook", "11:00", "11:15"), ("loft", "11:30", "11:45")] {
        site.omar().cannot_book("room_taken", room, &format!("05-04 {too_early}"), 60, json!({}));
        site.omar().book(room, &format!("05-04 {free}"), 60);
    }
    site.omar().book("nook", "05-05 10:00", 60);
    site.iris().cannot_book("room_taken", "floor", "05-05 09:00", 60, json!({}));
    site.iris().book("loft", "05-05 10:00", 60);
}

#[test]
fn units_are_the_lowest_that_are_free_throughout_and_are_kept_on_a_change() {
    let site = site(SEATS);
    let early = site.iris().book("seat", "05-20 09:00", 60);
    let pair =
        site.omar().book_with("seat", "05-20 09:30", 90, json!({ "quantity": 2, "attendees": 2 }))["booking"].take();
    assert_eq!(json!([early["units"], pair["units"], pair["price"]["total"]]), json!([[1], [2, 3], "7.50"]));
    assert_eq!(
        site.omar().change(&pair, json!({ "start": "2027-05-20T12:00" })).unwrap()["booking"]["units"],
        json!([2, 3])
    );
    site.iris().cannot_book("room_taken", "seat", "05-20 12:00", 15, json!({ "quantity": 2 }));
    site.iris().cannot_book("over_capacity", "seat", "05-21 12:00", 15, json!({ "quantity": 2, "attendees": 3 }));
    site.iris().cannot_book("invalid_argument", "seat", "05-21 12:00", 15, json!({ "quantity": 4 }));
    assert_eq!(site.omar().change(&pair, json!({ "room": "loft" })).unwrap_err()["argument"], "quantity");

    let day =
        site.iris().ok("get_schedule", json!({ "from": "2027-05-20T08:00", "to": "2027-05-20T14:00", "room": "seat" }));
    let free = each(&day["rooms"][0]["free"], |it| format!("{} {}", &short(&it["start"])[6..], it["available"]));
    assert_eq!(free, ["08:00 3", "09:00 2", "10:00 3", "12:00 1", "13:30 3"]);
}

#[test]
fn another_guest_or_title_books_another_unit() {
    let site = site(SEATS);
    let units = |more| site.desk().book_with("seat", "now", 60, more)["booking"]["units"].take();
    assert_eq!(units(json!({ "guest": "Noa" })), json!([1]));
    assert_eq!(units(json!({ "guest": "noa" })), json!([1]));
    assert_eq!(units(json!({ "guest": "Noa", "title": "Second" })), json!([2]));
}

#[test]
fn a_block_ignores_hours_and_buffers_and_takes_every_unit() {
    let site = site(&format!("{SEATS}\n[hours]\nmon-fri = '08:00-18:00'"));
    site.omar().book("loft", "05-04 09:00", 60);
    let block = site.desk().block("loft", "05-04 10:00", 3 * 24 * 60, json!({})).unwrap()["booking"].take();
    assert!(block["kind"] == "block" && block.get("price").is_none());
    site.omar().book("loft", "05-07 10:00", 60);
    site.desk().block("seat", "05-04 12:00", 366 * 24 * 60, json!({})).unwrap();
    site.omar().cannot_book("room_taken", "seat", "2028-04-28T10:00", 60, json!({}));
    assert_eq!(site.desk().block("nook", "now", 367 * 24 * 60, json!({})).unwrap_err()["error"], "too_long");
    assert_eq!(site.desk().block("nook", "05-03 08:45", 60, json!({})).unwrap_err()["error"], "in_the_past");
    assert_eq!(site.omar().block("nook", "now", 60, json!({})).unwrap_err()["error"], "forbidden");
    site.at("05-06 12:00");
    assert_eq!(
        each(&site.desk().ok("list_bookings", json!({}))["bookings"], |it| it["kind"].clone()),
        ["block", "block", "booking"]
    );
    site.desk().cancel(&block, json!({})).unwrap();
    site.omar().book("loft", "now", 60);
}

#[test]
fn a_block_cancels_bookings_only_when_told_and_never_another_block() {
    let site = site(FLOOR);
    let booking = site.omar().book("floor", "05-10 10:00", 60);
    site.at("05-10 09:00");
    let weekly = json!({ "repeat": "FREQ=WEEKLY;COUNT=2" });
    assert_eq!(
        site.desk().block("nook", "now", 120, weekly).unwrap_err()["unavailable"][0]["conflicts"],
        json!([booking["id"]])
    );
    let forced = site.desk().block("nook", "now", 120, json!({ "cancel_conflicts": true })).unwrap();
    assert_eq!(forced["cancelled"], json!([booking["id"]]));
    assert_eq!(site.desk().ok("get_account", json!({ "member": OMAR }))["charges"], "0.00");
    assert_eq!(site.desk().block("nook", "now", 120, json!({})).unwrap()["already_booked"], true);
    let second = site.desk().block("nook", "now", 30, json!({ "cancel_conflicts": true })).unwrap_err();
    assert_eq!(second["conflicts"], json!([forced["booking"]["id"]]));
}

#[test]
fn bookings_and_blocks_follow_their_rooms_new_parts_and_units() {
    let site = site(&format!("{SEATS}\n[rooms.floor]\ncapacity = 9"));
    site.iris().book("floor", "05-04 10:00", 60);
    site.desk().block("seat", "05-04 10:00", 60, json!({})).unwrap();
    let in_the_way = site.omar().book("nook", "05-04 10:30", 60);
    let grown = Plan { tables: &format!("{}\n{FLOOR}", SEATS.replace('3', "4")), ..Plan::default() }.toml();
    assert_has(site.apply(&grown).unwrap_err(), "`floor` would be double-booked");
    site.omar().cancel(&in_the_way, json!({})).unwrap();
    site.apply(&grown).unwrap();
    for room in ["nook", "loft", "seat"] {
        site.omar().cannot_book("room_taken", room, "05-04 10:00", 60, json!({}));
    }
}
