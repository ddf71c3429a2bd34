//! What a release stored, every later one opens whole. The files in `tests/formats` are never made again.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::backup::everything;
use crate::support::{Home, Service, assert_has};

const TOKEN: &str = include_str!("../formats/1/token.txt");

/// Output without the units that 0.1 did not export: the bookings' last column, and a property of their events.
pub fn without_units(output: &str) -> String {
    let is_table = output.starts_with("id,kind,");
    let lines = output.split_inclusive('\n').filter(|line| !line.starts_with("X-RESERVO-UNIT:"));
    let cut = |line: &str| match line.rsplit_once(',').filter(|_| is_table) {
        Some((before, _)) => format!("{before}\n"),
        None => line.to_owned(),
    };
    lines.map(cut).collect()
}

/// Asserts that the database shows all that 0.1 showed of the files in `tests/formats/1`.
#[track_caller]
pub fn assert_contents_of_version_1(home: &Home) {
    let contents = Vec::from_iter(everything(home).iter().map(|output| without_units(output)));
    assert_eq!(contents.join("\n"), include_str!("../formats/1/contents.txt"));
}

fn check_version_1(home: &Home) {
    assert_contents_of_version_1(home);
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

fn version(home: &Home, file: &str) -> i64 {
    let database = rusqlite::Connection::open(home.path(file)).unwrap();
    database.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap()
}

fn files(home: &Home) -> Vec<String> {
    let names = std::fs::read_dir(home.path("")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| !name.ends_with("-wal") && !name.ends_with("-shm")).collect();
    names.sort();
    names
}

/// The version 1 database with so many more cancelled bookings, each with a fee.
pub fn large_version_1(more: u32) -> Home {
    let home = Home::new();
    home.write("venue.db", include_bytes!("../formats/1/database.db"));
    let script = format!(
        "CREATE TEMP TABLE numbers AS WITH RECURSIVE counted (n) AS \
         (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < {more}) SELECT n FROM counted;
         INSERT INTO bookings SELECT n, 'booking', 'cancelled', 'hall', 1700000000 + n * 3600, 1700003600 + n * 3600, 1, \
         'iris@example.org', NULL, 500, 0, 0, 1600000000, 0, 500, n, 1000, 0, 0, 0, 0, 1000, 60, NULL, NULL, NULL, \
         '[[\"hall\",1]]', '[]', '[0,null,[]]', 1600000000, 1600000000, 1 FROM numbers;
         INSERT INTO events SELECT id, 1, made_at, NULL, 'booked', room, starts, ends, total, NULL FROM bookings \
         WHERE id <= {more}"
    );
    rusqlite::Connection::open(&home.database).unwrap().execute_batch(&script).unwrap();
    home
}

fn count_fees(home: &Home) -> usize {
    home.run(&["export", "charges", "--to", "2030-01-01"]).success().matches(",5.00,0.00,5.00").count()
}

#[test]
fn an_upgrade_leaves_a_private_copy_and_overwrites_no_other() {
    let home = Home::new();
    home.write("venue.db", include_bytes!("../formats/1/database.db"));
    home.write("venue.db.format-1.db", "someone's");
    assert_has(home.run(&["venue", "show"]).stderr, "kept as");
    assert_eq!(files(&home), ["venue.db", "venue.db.format-1.2.db", "venue.db.format-1.db"]);
    assert_eq!([version(&home, "venue.db"), version(&home, "venue.db.format-1.2.db")], [2, 1]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&home.path("venue.db.format-1.2.db").metadata().unwrap()) & 0o777,
        0o600
    );
    let restored = Home::new();
    restored.run(&["restore", home.path("venue.db.format-1.2.db").to_str().unwrap()]).success();
    check_version_1(&restored);
    assert_eq!(version(&home, "venue.db.format-1.2.db"), 1);
}

#[test]
fn processes_that_start_together_upgrade_once_and_all_answer() {
    let home = large_version_1(5000);
    let counts: Vec<_> = std::thread::scope(|scope| {
        let starters: Vec<_> = (0..6).map(|_| scope.spawn(|| count_fees(&home))).collect();
        starters.into_iter().map(|starter| starter.join().unwrap()).collect()
    });
    assert_eq!(counts, [5000; 6]);
    assert_eq!(files(&home), ["venue.db", "venue.db.format-1.db"]);
}

#[test]
fn an_upgrade_that_is_killed_leaves_the_old_database_and_is_done_again() {
    let home = large_version_1(20_000);
    for milliseconds in [0, 30, 120] {
        let mut child = home.command(&["venue", "show"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(child.stderr.take().unwrap()).lines().next();
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
        // On a very fast machine it may have finished.
        if version(&home, "venue.db") == 2 {
            break;
        }
        assert_has(first_line.unwrap().unwrap(), "Upgrading");
    }
    assert_eq!(count_fees(&home), 20_000);
    assert!(files(&home).iter().all(|name| !name.ends_with(".part")));
    assert_eq!(version(&home, "venue.db.format-1.db"), 1);
}

#[test]
fn a_version_1_backup_that_was_altered_is_refused() {
    let home = Home::new();
    home.write("backup.db", include_bytes!("../formats/1/backup.db"));
    rusqlite::Connection::open(home.path("backup.db")).unwrap().execute_batch("UPDATE bookings SET total = 1").unwrap();
    assert_has(home.run(&["restore", "backup.db"]).failure(1), "checksum");
}
