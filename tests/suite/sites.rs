//! A venue in several buildings.

use reservo_domain::{Conflicts, Interval, StatusFilter, Venue};
use serde_json::{Value, json};

use crate::support::{Plan, Site, assert_has, each, short, spans, text, with};

/// `loft`, `east`, `west` and `both` are at the quay, `nook` and `attic` are on the hill, and `shed` is at no site.
fn venue(hill: &str, attic: &str) -> String {
    let tables = format!(
        "site = 'hill'\n[rooms.attic]\ncapacity = 8\nsite = 'Hill'\ndescription = 'No lift'\n{attic}\n\
         [rooms.east]\ncapacity = 8\nsite = 'quay'\nclosed = [2027-05-07]\n[rooms.west]\ncapacity = 8\nsite = 'quay'\n\
         [rooms.both]\ncapacity = 16\nsite = 'quay'\njoins = ['east', 'west']\n[rooms.shed]\ncapacity = 8\n\
         [hours]\nmon-sun = '08:00-20:00'\n[sites.quay]\nname = 'Old Quay'\naddress = '1 Rua do Cais'\n\
         [sites.hill]\nname = 'The Hill'\n{hill}"
    );
    Plan { top: "closed = [2027-05-06]", loft: "site = 'quay'", tables: &tables, ..Plan::default() }.toml()
}

fn rooms(list: &Value) -> Vec<String> {
    each(list, |item| text(item.get("room").unwrap_or(&item["id"])).to_owned())
}

fn block_quay(site: &Site, more: Value) -> Result<Value, Value> {
    let block = json!({ "site": "old quay", "start": "2027-05-10T08:00", "end": "2027-05-10T20:00" });
    site.desk().call("block_room", with(block, more))
}

#[test]
fn the_nearest_hours_hold_and_closed_days_add_up() {
    let hill = "hours = { mon-sun = '10:00-22:00' }\nclosed = [2027-05-05]";
    let site = Site::new(&venue(hill, "hours = { mon-sun = '06:00-12:00' }\nclosed = [2027-05-08]"));
    for (room, start) in [
        ("loft", "05-04 08:00"),
        ("nook", "05-04 21:00"),
        ("attic", "05-04 06:00"),
        ("loft", "05-05 11:00"),
        ("west", "05-07 11:00"),
    ] {
        assert_eq!(site.omar().quote(room, start, 60, json!({}))["bookable"], true, "{room} {start}");
    }
    for (room, start, why) in [
        ("nook", "05-04 09:00", "10:00-22:00"),
        ("attic", "05-04 13:00", "06:00-12:00"),
        ("attic", "05-05 11:00", "The Hill is closed on 2027-05-05"),
        ("attic", "05-06 11:00", "The venue is closed on 2027-05-06"),
        ("attic", "05-08 11:00", "It is closed on 2027-05-08"),
        ("both", "05-07 11:00", "It is closed on 2027-05-07"),
    ] {
        assert_has(&site.omar().cannot_book("closed", room, start, 60, json!({}))["message"], why);
    }
    let found = site
        .omar()
        .ok("find_rooms", json!({ "duration_minutes": 60, "from": "2027-05-07", "to": "2027-05-07", "limit": 20 }));
    let options = each(&found["options"], |it| format!("{} {}", text(&it["room"]), short(&it["start"])));
    assert_eq!(
        options,
        ["attic 05-07 06:00", "west 05-07 08:00", "shed 05-07 08:00", "loft 05-07 08:00", "nook 05-07 10:00"]
    );
}

#[test]
fn lists_searches_schedules_and_reports_keep_to_a_site() {
    let site = Site::new(&venue("hours = { mon-sun = '10:00-14:00' }", ""));
    site.omar().book("loft", "05-04 10:00", 60);
    assert_eq!(site.omar().book("nook", "05-04 10:00", 60)["site"], "hill");
    site.omar().book("loft", "05-04 11:00", 60);
    site.omar().book("attic", "05-04 12:00", 60);
    site.iris().book("loft", "05-04 13:00", 60);
    let day = json!({ "from": "2027-05-04", "to": "2027-05-04" });
    for (tool, arguments, list) in [
        ("list_rooms", json!({}), "rooms"),
        ("find_rooms", json!({ "duration_minutes": 60, "to": "today" }), "options"),
        ("get_schedule", json!({}), "rooms"),
        ("list_bookings", json!({}), "bookings"),
        ("get_report", day.clone(), "rooms"),
    ] {
        let ask = |name: &str| site.desk().call(tool, with(arguments.clone(), json!({ "site": name })));
        let mut found = rooms(&ask("the HILL").unwrap()[list]);
        found.sort();
        assert_eq!(found, ["attic", "nook"], "{tool}");
        let refusal = ask("hil").unwrap_err();
        assert_eq!((&refusal["error"], &refusal["near"][0]), (&json!("unknown_site"), &json!("hill")));
    }
    let first = site.omar().ok("list_bookings", json!({ "site": "hill", "limit": 1 }));
    let second = site.omar().ok("list_bookings", json!({ "site": "hill", "limit": 1, "cursor": first["next_cursor"] }));
    assert_eq!([rooms(&first["bookings"]), rooms(&second["bookings"])], [["nook"], ["attic"]]);
    assert!(second["next_cursor"].is_null());
    assert_eq!(site.iris().ok("list_bookings", json!({ "site": "hill" }))["bookings"], json!([]));

    let report = site.desk().ok("get_report", with(day, json!({ "site": "hill" })));
    assert_eq!(report["revenue"], "12.00");
    assert_eq!(report["rooms"][0]["utilization_percent"], 25.0);
    assert_eq!(report["members"], json!([{ "member": "omar@example.org", "charges": "12.00" }]));
    let elsewhere = site.omar().refused("invalid_argument", "get_schedule", json!({ "site": "hill", "room": "loft" }));
    assert_has(elsewhere, "not at The Hill");
}

#[test]
fn alternatives_stay_at_the_site() {
    let site = Site::new(&venue("", ""));
    site.iris().book("nook", "05-04 10:00", 60);
    let refusal = site.omar().cannot_book("room_taken", "nook", "05-04 10:00", 60, json!({}));
    assert_eq!(rooms(&refusal["alternatives"]), ["attic", "nook", "nook", "nook", "nook"]);
}

#[test]
fn the_address_shows_where_people_need_it() {
    let site = Site::new(&venue("closed = [2027-05-01, '2027-08-09..2027-08-20']", ""));
    let listed = site.omar().ok("list_rooms", json!({}));
    let quay = json!({ "id": "quay", "name": "Old Quay", "address": "1 Rua do Cais" });
    assert_eq!(
        listed["sites"],
        json!([quay, { "id": "hill", "name": "The Hill", "closed": ["2027-08-09..2027-08-20"] }])
    );
    assert_eq!(listed["rooms"][2]["description"], "No lift");
    let hours = site.omar().resource("reservo://policies/opening-hours").unwrap();
    assert_has(&hours, "**Old Quay**, 1 Rua do Cais. Rooms: The Loft, east, west, both.");
    assert_has(&hours, "- both: 2027-05-07");
    site.omar().book("loft", "05-04 10:00", 60);
    let mut calendar = Vec::new();
    let written = site
        .command(|desk, _| Ok(reservo_files::export::calendar(desk, Interval::ALL, StatusFilter::All, &mut calendar)));
    written.unwrap().unwrap();
    assert_has(String::from_utf8(calendar).unwrap(), r"LOCATION:The Loft\, Old Quay\, 1 Rua do Cais");
}

#[test]
fn a_venue_without_sites_shows_none() {
    let site = Plan::default().site();
    let found = site.omar().ok("find_rooms", json!({ "duration_minutes": 60 }));
    for reply in [site.omar().ok("list_rooms", json!({})), site.omar().book("loft", "05-04 10:00", 60), found] {
        assert!(!reply.to_string().contains("site") && !reply.to_string().contains("unit"), "{reply}");
    }
    assert_has(site.omar().refused("unknown_site", "list_rooms", json!({ "site": "north" })), "leave `site` out");
}

#[test]
fn one_call_blocks_a_whole_site_or_nothing() {
    let site = Site::new(&venue("", ""));
    let in_the_way = [site.omar().book("both", "05-10 10:00", 60), site.iris().book("loft", "05-10 12:00", 60)];
    let ids = json!(in_the_way.map(|booking| booking["id"].clone()));
    site.omar().book("nook", "05-10 10:00", 60);
    assert_eq!(block_quay(&site, json!({})).unwrap_err()["conflicts"], ids);
    assert_eq!(site.desk().bookings().len(), 3);

    let blocked = block_quay(&site, json!({ "cancel_conflicts": true })).unwrap();
    assert_eq!((&blocked["cancelled"], &blocked["series"]["count"]), (&ids, &json!(3)));
    assert_eq!(rooms(&json!(site.desk().bookings())), ["loft", "east", "west", "nook"]);
    site.omar().cannot_book("room_taken", "both", "05-10 10:00", 60, json!({}));
    let again = block_quay(&site, json!({ "cancel_conflicts": true })).unwrap();
    assert_eq!((&again["already_booked"], &again["booking"]), (&json!(true), &blocked["booking"]));
    let longer = site.desk().change(&blocked["booking"], json!({ "repeat": "FREQ=DAILY;COUNT=2" }));
    assert_has(longer.unwrap_err(), "whole site");

    site.at("05-10 09:00");
    site.desk().cancel(&blocked["booking"], json!({ "scope": "following" })).unwrap();
    assert_eq!(rooms(&json!(site.desk().bookings())), ["nook"]);
    assert_eq!(block_quay(&site, json!({ "room": "loft" })).unwrap_err()["argument"], "site");
    assert_eq!(block_quay(&site, json!({ "site": null })).unwrap_err()["argument"], "room");
}

#[test]
fn a_sites_series_skips_a_date_for_all_its_rooms() {
    let site = Site::new(&venue("", ""));
    let kept = site.omar().book("loft", "05-17 12:00", 60);
    let weekly = json!({ "repeat": "FREQ=WEEKLY;COUNT=3" });
    assert_eq!(block_quay(&site, weekly.clone()).unwrap_err()["error"], "series_unavailable");
    for is_resent in [false, true] {
        let blocked = block_quay(&site, with(weekly.clone(), json!({ "skip_unavailable": true }))).unwrap();
        assert_eq!((&blocked["already_booked"], &blocked["series"]["count"]), (&json!(is_resent), &json!(6)));
        assert_eq!(each(&blocked["series"]["unavailable"], |it| short(&it["start"])), ["05-17 08:00"]);
    }
    assert_eq!(site.omar().bookings(), [kept]);
}

#[test]
fn a_sites_block_leaves_a_rooms_series_alone() {
    let weekly = json!({ "repeat": "FREQ=WEEKLY;COUNT=10" });
    for more in [json!({}), weekly.clone()] {
        let site = Site::new(&venue("", ""));
        site.desk().block("loft", "05-10 08:00", 720, weekly.clone()).unwrap();
        let blocked = block_quay(&site, more).unwrap();
        site.desk().cancel(&blocked["booking"], json!({ "scope": "following" })).unwrap();
        assert_eq!(rooms(&json!(site.desk().bookings())), ["loft"; 10]);
    }
}

#[test]
fn a_sites_block_takes_what_is_not_blocked_yet_and_ends_as_one() {
    let site = Site::new(&venue("", "count = 2"));
    site.desk().block("attic", "05-10 10:00", 60, json!({ "unit": 2 })).unwrap();
    site.desk().block("nook", "05-10 07:00", 120, json!({})).unwrap();
    let block_hill = || block_quay(&site, json!({ "site": "hill" })).unwrap();
    let blocked = block_hill();
    let all = json!(site.desk().bookings());
    let times = ["07:00-09:00", "08:00-20:00", "08:00-10:00", "09:00-20:00", "10:00-11:00", "11:00-20:00"];
    assert_eq!(spans(&all), times.map(|time| format!("05-10 {time}")));
    assert_eq!(json!(each(&all, |it| it["units"].clone())), json!([null, [1], [2], null, [2], [2]]));
    let again = block_hill();
    assert_eq!((&again["already_booked"], &again["booking"]), (&json!(true), &blocked["booking"]));

    site.desk().cancel(&all[3], json!({})).unwrap();
    assert_eq!(block_hill()["booking"]["series"], blocked["booking"]["series"]);
    site.at("05-10 09:30");
    assert_eq!(site.desk().cancel(&blocked["booking"], json!({ "scope": "all" })).unwrap()["cancelled"], 4);
}

#[test]
fn a_longer_or_shorter_block_of_a_site_is_no_resend() {
    let site = Site::new(&venue("", ""));
    let first = block_quay(&site, json!({})).unwrap();
    assert_eq!(block_quay(&site, json!({ "end": "2027-05-10T12:00" })).unwrap_err()["error"], "room_taken");
    let longer = block_quay(&site, json!({ "end": "2027-05-10T22:00" })).unwrap();
    assert_eq!(spans(&json!([longer["booking"]])), ["05-10 20:00-22:00"]);
    assert_ne!(longer["booking"]["series"], first["booking"]["series"]);
}

#[test]
fn closing_a_site_or_a_room_withdraws_its_bookings_only() {
    for (hill, attic) in
        [("closed = [2027-05-04]", ""), ("hours = { mon-sun = '12:00-20:00' }", ""), ("", "closed = [2027-05-04]")]
    {
        let site = Site::new(&venue("", ""));
        site.omar().book("loft", "05-04 10:00", 60);
        let lost = site.omar().book("attic", "05-04 10:00", 60);
        assert_has(site.apply(&venue(hill, attic)).unwrap_err(), text(&lost["id"]));
        site.apply_with(&venue(hill, attic), Conflicts::Cancel).unwrap();
        assert_eq!(rooms(&json!(site.omar().bookings())), ["loft"]);
    }
}

#[test]
fn a_mistake_about_sites_says_what_to_do() {
    for (source, message) in [
        (venue("", "").replace("site = 'hill'", "site = 'hil'"), "The nearest are: hill"),
        (venue("", "").replace("16\nsite = 'quay'", "16"), "`site` differs"),
        (venue("", "").replace("site = 'hill'", "sites = 'hill'"), "Did you mean `site`?"),
        (venue("", "").replace("The Hill", "QUAY"), "so is the site `quay`"),
        (Plan { loft: "site = 'quay'", ..Plan::default() }.toml(), "Add a table such as [sites.north]"),
    ] {
        assert_has(Venue::parse(&source).unwrap_err(), message);
    }
}

#[test]
fn a_block_is_ended_whole_after_its_first_part_is_over() {
    let site = Site::new(&venue("", ""));
    let first = site.desk().block("loft", "05-04 09:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=3" })).unwrap();
    site.at("05-05 09:30");
    assert_eq!(site.desk().cancel(&first["booking"], json!({})).unwrap_err()["error"], "booking_over");
    assert_eq!(site.desk().cancel(&first["booking"], json!({ "scope": "all" })).unwrap()["cancelled"], 2);
}
