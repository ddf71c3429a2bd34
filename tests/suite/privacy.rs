use serde_json::json;

use crate::support::{IRIS, OMAR, Plan, each, text};

#[test]
fn nothing_that_a_member_can_ask_shows_anothers_details() {
    let site = Plan::default().site();
    let secret =
        site.iris().book_with("loft", "05-04 10:00", 60, json!({ "title": "Merger", "repeat": "FREQ=DAILY;COUNT=2" }));
    let (id, omar) = (text(&secret["booking"]["id"]), site.omar());
    let own = omar.book("loft", "05-07 10:00", 60);
    let seen = json!([
        omar.cannot_book("room_taken", "loft", "05-04 10:00", 60, json!({})),
        omar.quote("loft", "05-04 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=3" })),
        omar.book_with("loft", "05-04 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=3", "skip_unavailable": true })),
        omar.change(&own, json!({ "start": "2027-05-05T10:00" })).unwrap_err(),
        omar.ok("get_schedule", json!({ "to": "2027-05-09" })),
        omar.ok("list_bookings", json!({ "status": "all" })),
        omar.ok("list_bookings", json!({ "series": id })),
        omar.ok("list_rooms", json!({})),
        omar.ok("get_account", json!({})),
        omar.request(
            "completion/complete",
            json!({
                "ref": { "type": "ref/resource", "uri": "reservo://bookings/{id}" },
                "argument": { "name": "id", "value": "" },
            })
        )
        .unwrap(),
    ])
    .to_string();
    for private in ["Merger", IRIS, "Peña", id] {
        assert!(!seen.contains(private), "{private} is in {seen}");
    }
    for tool in ["get_booking", "cancel_booking", "change_booking"] {
        omar.refused("unknown_booking", tool, json!({ "booking_id": id }));
    }
    let uri = format!("reservo://bookings/{id}");
    assert!(omar.resource(&uri).unwrap_err().contains("-32002"));
    assert!(site.iris().resource(&uri).unwrap().contains("Merger"));
}

#[test]
fn a_busy_time_is_bare_unless_the_venue_shows_names() {
    for (top, name) in [("", json!({})), ("show_names = true", json!({ "name": "Íris Peña" }))] {
        let site = Plan { top, ..Plan::default() }.site();
        site.iris().book_with("loft", "now", 60, json!({ "title": "Merger" }));
        let time = json!({ "start": "2027-05-03T09:00:00+01:00", "end": "2027-05-03T10:00:00+01:00" });
        assert_eq!(
            site.omar().ok("get_schedule", json!({}))["rooms"][0]["busy"],
            json!([crate::support::with(time, name)])
        );
        assert_eq!(site.desk().ok("get_schedule", json!({}))["rooms"][0]["busy"][0]["title"], "Merger");
    }
}

#[test]
fn staff_tools_and_arguments_are_neither_listed_nor_allowed() {
    let site = Plan::default().site();
    let tools = site.omar().request("tools/list", json!({})).unwrap()["tools"].take();
    let arguments =
        each(&tools, |tool| tool["inputSchema"]["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>());
    assert_eq!(arguments.len(), 10);
    assert!(
        !arguments.concat().iter().any(|name| ["member", "guest", "override", "waive_fee"].contains(&name.as_str()))
    );
    for staff_only in [
        json!({ "member": IRIS }),
        json!({ "member": "nobody" }),
        json!({ "guest": "Noa" }),
        json!({ "override": true }),
    ] {
        site.omar().cannot_book("forbidden", "nook", "now", 60, staff_only);
    }
    for (tool, arguments) in [
        ("save_member", json!({ "email": OMAR, "role": "staff" })),
        ("list_members", json!({})),
        ("add_charge", json!({ "booking_id": "X", "amount": 1, "reason": "x" })),
        ("get_report", json!({ "from": "today", "to": "today" })),
        ("get_account", json!({ "member": IRIS })),
        ("list_bookings", json!({ "member": IRIS })),
        ("find_rooms", json!({ "duration_minutes": 60, "member": IRIS })),
    ] {
        site.omar().refused("forbidden", tool, arguments);
    }
    site.omar().book_with("nook", "now", 60, json!({ "member": OMAR, "override": false }));
}

#[test]
fn role_and_activity_are_read_on_each_call() {
    let site = Plan::default().site();
    let omar = site.omar();
    site.desk().ok("save_member", json!({ "email": OMAR, "role": "staff" }));
    assert_eq!(each(&omar.ok("list_members", json!({ "query": "PENA" }))["members"], |it| it["email"].clone()), [IRIS]);
    assert_eq!(omar.ok("list_members", json!({ "query": "%" }))["members"], json!([]));
    assert_eq!(omar.book_with("nook", "now", 60, json!({ "member": "me" }))["booking"]["member"], OMAR);
    assert_eq!(
        site.desk().ok("save_member", json!({ "email": OMAR, "active": false }))["member"]["name"],
        "Omar Haddad"
    );
    omar.refused("forbidden", "list_rooms", json!({}));
    site.member("stranger@example.org").refused("forbidden", "list_rooms", json!({}));
}

#[test]
fn a_name_that_two_members_share_names_neither() {
    let site = Plan::default().site();
    site.desk().ok("save_member", json!({ "email": "second@example.org", "name": "omar haddad" }));
    let refusal = site.desk().cannot_book("unknown_member", "nook", "now", 60, json!({ "member": "Omar Haddad" }));
    assert_eq!(refusal["near"], json!([OMAR, "second@example.org"]));
}
