//! What a release stored, every later one opens whole. The files in `tests/formats` are never made again.

use serde_json::json;

use crate::backup::everything;
use crate::support::{Home, Service, assert_has};

const TOKEN: &str = include_str!("../formats/1/token.txt");

fn check_version_1(home: &Home) {
    assert_eq!(everything(home).join("\n"), include_str!("../formats/1/contents.txt"));
    let service = Service::start(home, &[]);
    let calendar = service.call(TOKEN.trim(), "get_account", json!({}))["calendar_url"].take();
    assert_has(calendar, include_str!("../formats/1/calendar.txt").trim());
    let mut series = json!({ "room": "hall", "start": "2090-05-02T10:00", "duration_minutes": 60, "override": true });
    assert_eq!(home.serve().call("book_room", series.clone())["error"], "room_taken");
    series = crate::support::with(
        series,
        json!({ "member": "Íris Peña", "repeat": "FREQ=WEEKLY;COUNT=3", "title": "Planning" }),
    );
    assert_eq!(home.call("book_room", series)["already_booked"], true);
}

#[test]
fn a_version_1_database_opens_whole() {
    let home = Home::new();
    home.write("venue.db", include_bytes!("../formats/1/database.db"));
    check_version_1(&home);
}

#[test]
fn a_version_1_backup_restores_whole() {
    let home = Home::new();
    home.write("backup.db", include_bytes!("../formats/1/backup.db"));
    home.run(&["restore", "backup.db"]).success();
    check_version_1(&home);
}
