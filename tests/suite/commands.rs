use serde_json::{Value, json};

use crate::support::{Home, Host, Output, Plan, assert_has, each};

#[test]
fn call_takes_pairs_and_exits_by_the_outcome() {
    let home = Home::new();
    let found = home.run(&["call", "list_rooms", "amenities=screen", "amenities=video"]).success();
    assert_eq!(
        each(&serde_json::from_str::<Value>(&found).unwrap()["rooms"], |room| room["id"].clone()),
        ["boardroom"]
    );
    let refused = home.run(&["call", "get_quote", "room=attic", "duration_minutes=60"]);
    assert_has(&refused.stdout, "unknown_room");
    assert_has(refused.failure(1), "no room \"attic\"");
    assert_has(home.run(&["call", "fly"]).failure(2), "list_rooms, get_quote");
    assert_has(home.run(&["call", "get_quote", "start=today", "10:00"]).failure(2), "Quote a value");
}

#[test]
fn a_blank_or_unexpanded_setting_stops_the_start() {
    let home = Home::new();
    for variable in ["RESERVO_MEMBER", "RESERVO_DATABASE", "RESERVO_LOG_LEVEL"] {
        for value in ["", " ", "${UNSET}", "mysql://user:hunter2@db@host/x"] {
            let stderr = Output::of(home.command(&[]).env(variable, value)).failure(2);
            assert!(stderr.contains(variable) && !stderr.contains("hunter2"), "{stderr}");
        }
    }
}

#[test]
fn read_only_neither_lists_nor_runs_a_write() {
    let home = Home::new();
    let mut host = Host::start(&mut home.command(&["serve", "--read-only"]));
    host.send(&Host::line(1, "tools/list", json!({}))).unwrap();
    let hints = each(&host.receive().unwrap()["result"]["tools"], |tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(hints, [true; 10]);
    assert_eq!(host.call("save_member", json!({ "email": "a@example.org" }))["error"], "forbidden");
}

#[test]
fn a_venue_is_shown_as_written_and_running_servers_follow_it() {
    let (home, venue) = (Home::new(), Plan { top: "# A remark", ..Plan::default() }.toml());
    let mut running = home.serve();
    assert_eq!(running.call("list_rooms", json!({}))["venue"], "Sample Coworking");
    home.apply(&venue);
    assert_eq!(home.run(&["venue", "show"]).success(), venue);
    assert_eq!(running.call("list_rooms", json!({}))["venue"], "Harbour");

    home.write("bad.toml", venue.replace("capacity = 2", "capacity = 0"));
    assert_has(home.run(&["venue", "check", "bad.toml"]).failure(1), "bad.toml: line ");
    home.call("save_member", json!({ "email": "a@example.org" }));
    assert_has(home.run(&["venue", "apply", "venue.toml", "--member", "a@example.org"]).failure(1), "Only staff");
}

#[test]
fn starting_afresh_keeps_the_trial_in_a_backup() {
    let mut home = Home::new();
    home.call("book_room", json!({ "room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60 }));
    home.write("venue.toml", Plan::default().toml());
    assert_has(home.run(&["venue", "apply", "venue.toml"]).failure(1), "--start-afresh");
    let told = home.run(&["venue", "apply", "venue.toml", "--start-afresh"]).stderr;
    assert_eq!(home.call("list_bookings", json!({}))["bookings"], json!([]));
    home.database = told.lines().find_map(|line| line.split_once("They are in ")).unwrap().1.into();
    assert_eq!(home.call("list_bookings", json!({}))["bookings"][0]["room"], "focus");
}
