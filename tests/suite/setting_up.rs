//! Staff set the venue up through `get_venue` and `set_venue`.

use serde_json::{Value, json};

use crate::support::{Home, Host, IRIS, OMAR, Plan, Site, assert_has, text, with};

const DOJO: &str = "# Our price list\r\nname = 'Dōjō'\ntimezone = 'America/Lima'\ncurrency = 'JPY'\n\
                    [tiers.student]\n[rooms.mat]\ncapacity = 9\nhourly_rate = 3000\n\n";

fn closed_on_the_fourth() -> String {
    Plan { top: "closed = [2027-05-04]", ..Plan::default() }.toml()
}

/// The answer to a check, and the arguments that would apply it.
fn check(site: &Site, arguments: Value) -> (Value, Value) {
    let version = site.desk().ok("get_venue", json!({}))["version"].take();
    let answer = site.desk().ok("set_venue", arguments.clone());
    let applying = with(arguments, json!({ "apply": true, "version": version, "check_token": answer["check_token"] }));
    (answer, applying)
}

fn stored(site: &Site) -> Value {
    site.desk().ok("get_venue", json!({}))["toml"].take()
}

fn status(site: &Site, booking: &Value) -> Value {
    site.desk().details(booking)["booking"]["status"].take()
}

/// The arguments that replace a new database's sample.
fn replacing_the_sample(host: &mut Host) -> Value {
    let version = host.call("get_venue", json!({}))["version"].take();
    let token = host.call("set_venue", json!({ "toml": DOJO }))["check_token"].take();
    json!({ "toml": DOJO, "apply": true, "version": version, "check_token": token })
}

#[test]
fn the_sample_gives_way_to_a_wholly_different_venue_which_is_kept_as_written() {
    let home = Home::new();
    let mut host = home.serve();
    let applying = replacing_the_sample(&mut host);
    assert_has(&host.call("get_venue", json!({}))["toml"], "Sample Coworking");
    let applied = host.call("set_venue", applying);
    assert_has(&applied["differences"], "removed rooms.focus");
    let read = host.call("get_venue", json!({}));
    assert_eq!(read["toml"], DOJO);
    assert_eq!(read["version"], applied["version"]);
    assert_eq!(home.run(&["venue", "show"]).success(), DOJO);
    let booked = host.call("book_room", json!({ "room": "mat", "start": "tomorrow 10:00", "duration_minutes": 90 }));
    assert_eq!(booked["booking"]["price"]["total"], "4500");
    assert_has(&booked["booking"]["start"], "-05:00");
}

#[test]
fn the_calls_that_wait_behind_a_new_venue_see_it() {
    let home = Home::new();
    let mut host = home.serve();
    let applying = replacing_the_sample(&mut host);
    let other = DOJO.replace("3000", "1");
    let token = host.call("set_venue", json!({ "toml": other }))["check_token"].take();
    let book = |room| json!({ "room": room, "start": "tomorrow 10:00", "duration_minutes": 60 });
    let calls = [
        Host::tool_line(0, "set_venue", applying.clone()),
        Host::tool_line(1, "book_room", book("focus")),
        Host::tool_line(2, "set_venue", with(applying, json!({ "toml": other, "check_token": token }))),
        Host::tool_line(3, "book_room", book("mat")),
    ];
    host.send(&calls.concat()).unwrap();
    let mut replies = Vec::from_iter(calls.iter().map(|_| host.receive().unwrap()));
    replies.sort_by_key(|reply| reply["id"].as_u64());
    for (reply, expected) in replies.iter().zip(["is in force", "unknown_room", "venue_changed", "3000"]) {
        assert_has(reply, expected);
    }
}

#[test]
fn only_staff_read_or_set_the_venue() {
    let site = Plan::default().site();
    let (_, applying) = check(&site, json!({ "toml": closed_on_the_fourth(), "request_id": "a" }));
    site.omar().refused("forbidden", "get_venue", json!({}));
    site.omar().refused("forbidden", "set_venue", json!({ "toml": "?" }));
    site.omar().refused("forbidden", "set_venue", applying.clone());
    site.desk().save(OMAR, json!({ "role": "staff" }));
    assert_eq!(site.omar().ok("set_venue", applying.clone())["applied"], true);
    site.desk().save(OMAR, json!({ "role": "member" }));
    site.omar().refused("forbidden", "set_venue", applying);
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let site = Plan::default().site();
    for (toml, expected) in [
        (
            json!(DOJO.replace("capacity", "capcity")),
            "line 7: `rooms.mat.capcity` is not a known key. Did you mean `capacity`?",
        ),
        (json!(format!("{DOJO}# \0")), "line 10: this is not valid TOML"),
        (json!(format!("a = {}", "[".repeat(100_000))), "line 1: this is not valid TOML"),
        (json!("[rooms.a]"), "needs `currency`"),
        (json!({ "name": "A" }), "must be text"),
        (json!(" "), "is required"),
    ] {
        let refusal = site.desk().refused("invalid_argument", "set_venue", json!({ "toml": toml }));
        assert_eq!(refusal["argument"], "toml");
        assert_has(text(&refusal["message"]), expected);
    }
}

#[test]
fn applying_needs_the_version_and_the_check_of_that_very_text() {
    let site = Plan::default().site();
    let (_, applying) = check(&site, json!({ "toml": closed_on_the_fourth() }));
    for argument in ["version", "check_token"] {
        let without = with(applying.clone(), json!({ argument: null }));
        assert_eq!(site.desk().refused("invalid_argument", "set_venue", without)["argument"], argument);
    }
    let dearer = closed_on_the_fourth().replace("rate = 12", "rate = 99");
    for other in [json!({ "check_token": "yes" }), json!({ "toml": dearer })] {
        site.desk().refused("check_outdated", "set_venue", with(applying.clone(), other));
    }
    assert_eq!(site.desk().ok("set_venue", with(applying, json!({ "apply": false })))["applied"], false);
    assert_eq!(stored(&site), Plan::default().toml());
}

#[test]
fn a_venue_that_was_changed_meanwhile_is_not_overwritten() {
    let site = Plan::default().site();
    let (_, applying) = check(&site, json!({ "toml": closed_on_the_fourth() }));
    let theirs = Plan { top: "tax_percent = 6", ..Plan::default() }.toml();
    site.apply(&theirs).unwrap();
    site.desk().refused("venue_changed", "set_venue", applying.clone());
    site.desk().refused("venue_changed", "set_venue", with(applying.clone(), json!({ "apply": false })));
    let version = site.desk().ok("get_venue", json!({}))["version"].take();
    site.desk().refused("check_outdated", "set_venue", with(applying, json!({ "version": version })));
    assert_eq!(stored(&site), theirs);
}

#[test]
fn conflicts_need_a_choice_and_only_what_was_checked_is_done() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    let (undecided, _) = check(&site, json!({ "toml": closed_on_the_fourth() }));
    assert_eq!(undecided["differences"], json!(["added closed = [2027-05-04]"]));
    assert_has(&undecided["conflicts"], text(&booking["id"]));
    assert_eq!(undecided.get("check_token"), None);

    let (_, keeping) = check(&site, json!({ "toml": closed_on_the_fourth(), "conflicts": "keep" }));
    for choice in [json!("cancel"), Value::Null] {
        site.desk().refused("check_outdated", "set_venue", with(keeping.clone(), json!({ "conflicts": choice })));
    }
    site.desk().ok("set_venue", keeping);
    assert_eq!(status(&site, &booking), "confirmed");
    assert_eq!(site.omar().cancel(&booking, json!({})).unwrap()["refund"], "48.00");
}

#[test]
fn a_booking_that_was_made_after_the_check_is_not_cancelled_unseen() {
    let site = Plan::default().site();
    let early = site.omar().book("loft", "05-04 10:00", 60);
    let cancelling = json!({ "toml": closed_on_the_fourth(), "conflicts": "cancel" });
    let (_, applying) = check(&site, cancelling.clone());
    let late = site.iris().book("nook", "05-04 10:00", 60);
    site.desk().refused("check_outdated", "set_venue", applying);
    assert_eq!([&early, &late].map(|it| status(&site, it)), ["confirmed"; 2]);

    let (shown, applying) = check(&site, cancelling);
    assert_has(&shown["conflicts"], IRIS);
    let untouched = site.iris().book("nook", "05-05 10:00", 60);
    assert_eq!(site.desk().ok("set_venue", applying)["conflicts"], shown["conflicts"]);
    assert_eq!([&early, &late, &untouched].map(|it| status(&site, it)), ["cancelled", "cancelled", "confirmed"]);
}

#[test]
fn a_check_shows_new_prices_and_warnings_before_they_apply() {
    let site = Plan::default().site();
    let booking = site.omar().book_with("loft", "05-04 10:00", 120, json!({ "attendees": 8 }))["booking"].take();
    let toml = Plan { flex: "included_hours = 1", ..Plan::default() }.toml().replace("capacity = 8", "capacity = 4");
    let (shown, applying) = check(&site, json!({ "toml": toml }));
    assert_eq!([&shown["repriced"][0]["total_before"], &shown["repriced"][0]["total"]], ["96.00", "48.00"]);
    assert_has(&shown["warnings"], text(&booking["id"]));
    assert_eq!(site.omar().total(&booking), "96.00");
    site.desk().ok("set_venue", applying);
    assert_eq!(site.omar().total(&booking), "48.00");
}

#[test]
fn obstacles_are_an_answer_without_a_token() {
    let site = Plan::default().site();
    site.omar().book("loft", "05-04 10:00", 60);
    let (shown, _) = check(&site, json!({ "toml": DOJO }));
    for obstacle in ["must stay EUR", "must stay Europe/Lisbon", "`loft` is removed", "`plus` is removed"] {
        assert_has(&shown["obstacles"], obstacle);
    }
    assert_has(&shown["differences"], "added rooms.mat");
    assert_eq!(shown.get("check_token"), None);
}

#[test]
fn sending_an_apply_again_changes_nothing() {
    for request_id in [None, Some("a")] {
        let site = Plan::default().site();
        let (_, applying) = check(&site, json!({ "toml": closed_on_the_fourth(), "request_id": request_id }));
        assert_eq!(site.desk().ok("set_venue", applying.clone()).get("already_applied"), None);
        assert_eq!(site.desk().ok("set_venue", applying.clone())["already_applied"], true);

        let later = Plan { top: "tax_percent = 6", ..Plan::default() }.toml();
        site.apply(&later).unwrap();
        assert_eq!(site.desk().call("set_venue", applying).is_ok(), request_id.is_some());
        assert_eq!(stored(&site), later);
    }
}

#[test]
fn long_lists_are_cut_and_counted_and_the_token_covers_the_rest() {
    let site = Plan::default().site();
    site.omar().book_with("nook", "05-04 10:00", 60, json!({ "repeat": "FREQ=DAILY;COUNT=203" }));
    let top = format!("terms = '{}'\nclosed = ['2027-05-04..2027-12-31']", "é".repeat(1500));
    let rooms = String::from_iter((0..300).map(|number| format!("[rooms.r{number}]\ncapacity = 1\n")));
    let toml = Plan { top: &top, tables: &rooms, ..Plan::default() }.toml();
    let (shown, applying) = check(&site, json!({ "toml": toml, "conflicts": "cancel" }));
    assert_eq!(shown["left_out"], json!({ "differences": 102, "obstacles": 0, "conflicts": 3, "repriced": 0 }));
    assert_eq!(shown["conflicts"].as_array().unwrap().len(), 200);
    assert_has(&shown["differences"][0], "é… (516 more characters)");
    site.iris().book("loft", "12-30 10:00", 60);
    site.desk().refused("check_outdated", "set_venue", applying);
}

#[test]
fn a_late_copy_of_an_apply_does_not_redo_a_change_that_was_undone() {
    let site = Plan::default().site();
    let (_, applying) = check(&site, json!({ "toml": closed_on_the_fourth() }));
    site.desk().ok("set_venue", applying.clone());
    site.apply(&Plan::default().toml()).unwrap();
    site.desk().refused("check_outdated", "set_venue", applying);
    assert_eq!(stored(&site), Plan::default().toml());
    let (_, anew) = check(&site, json!({ "toml": closed_on_the_fourth() }));
    assert_eq!(site.desk().ok("set_venue", anew)["applied"], true);
}
