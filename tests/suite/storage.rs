//! One file shared by many processes, and what happens when it is not a healthy one.

use serde_json::{Value, json};

use crate::support::{Home, Host, assert_has, with};

fn focus(time: &str) -> Value {
    json!({ "room": "focus", "start": format!("tomorrow {time}"), "duration_minutes": 60 })
}

#[test]
fn processes_that_create_the_file_together_and_race_for_a_room_leave_one_winner() {
    let home = Home::new();
    let race = |number: usize| {
        let mut wish = focus(["10:00", "10:15", "10:45"][number % 3]);
        wish["title"] = number.into();
        home.serve().call("book_room", wish)["error"].as_str().unwrap_or("won").to_owned()
    };
    let mut outcomes: Vec<String> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..12).map(|number| scope.spawn(move || race(number))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    outcomes.sort();
    assert_eq!(outcomes, [vec!["room_taken"; 11], vec!["won"]].concat());
    // Each server was killed, so this was really stored.
    assert_eq!(home.call("list_bookings", json!({}))["bookings"].as_array().unwrap().len(), 1);
}

#[test]
fn the_database_itself_refuses_an_overlap() {
    let home = Home::new();
    home.call("book_room", focus("10:00"));
    let database = rusqlite::Connection::open(&home.database).unwrap();
    let copy = |from: i32, to: i32| {
        let sql =
            format!("INSERT INTO holds SELECT room, unit, starts + {from}, ends + {to}, 1, 0, NULL FROM holds LIMIT 1");
        database.execute(&sql, [])
    };
    for (from, to) in [(1, -1), (-1, 1), (-60, -3599), (3599, 60)] {
        assert_has(copy(from, to).unwrap_err(), "would overlap");
    }
    assert!(database.execute("UPDATE holds SET ends = ends + 1", []).is_err());
    assert_eq!(copy(3600, 3600), Ok(1));
}

#[test]
fn a_foreign_newer_or_damaged_file_is_named_and_left_as_it_is() {
    let sql = |home: &Home, sql: &str| rusqlite::Connection::open(&home.database).unwrap().execute_batch(sql).unwrap();
    let from_the_future = |home: &Home| {
        home.call("book_room", focus("10:00"));
        sql(home, "PRAGMA user_version = 99");
    };
    let cut_short = |home: &Home| {
        home.call("book_room", focus("10:00"));
        home.write("venue.db", &std::fs::read(&home.database).unwrap()[..6000]);
    };
    type Damage<'a> = &'a dyn Fn(&Home);
    let cases: [(Damage, &str); 5] = [
        (&|home| home.write("venue.db", "x"), "not a Reservo database"),
        (&|home| home.write("venue.db", "name,email\n".repeat(500)), "not a Reservo database"),
        (&|home| sql(home, "CREATE TABLE recipes (name)"), "not a Reservo database"),
        (&from_the_future, "newer Reservo"),
        (&cut_short, "damaged"),
    ];
    for (spoil, cause) in cases {
        let home = Home::new();
        spoil(&home);
        let before = std::fs::read(&home.database).unwrap();
        assert_has(home.run(&[]).failure(1), cause);
        assert_has(home.run(&["call", "save_member", "email=a@example.org"]).failure(1), cause);
        assert!(std::fs::read(&home.database).unwrap() == before, "{cause}");
    }
}

#[test]
fn a_read_only_file_is_named() {
    let home = Home::new();
    home.call("list_rooms", json!({}));
    // Permissions do not bind root, so the header says it: a write version above 2 makes SQLite read only.
    let mut file = std::fs::read(&home.database).unwrap();
    file[18] = 3;
    home.write("venue.db", file);
    let mut host = home.serve();
    assert_has(&host.call("book_room", focus("10:00"))["message"], "read-only");
    assert_eq!(host.call("get_quote", focus("10:00"))["bookable"], true);
}

#[cfg(unix)]
#[test]
fn a_file_that_was_deleted_meanwhile_is_neither_written_nor_read() {
    for tool in ["book_room", "get_quote"] {
        let home = Home::new();
        let mut host = home.serve();
        host.call("list_rooms", json!({}));
        std::fs::remove_file(&home.database).unwrap();
        assert_has(&host.call(tool, focus("10:00"))["message"], "deleted or replaced");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_file_is_private_and_the_same_under_every_host() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let mut command = home.command(&["call", "list_rooms"]);
    command
        .env_remove("RESERVO_DATABASE")
        .env("XDG_DATA_HOME", home.path("xdg"))
        .env("DATABASE_URL", home.path("other.db"));
    assert_has(crate::support::Output::of(&mut command).success(), "Asia/Tokyo");
    assert_eq!(home.path(".local/share/reservo/reservo.db").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!home.path("xdg").exists() && !home.path("other.db").exists());
}

#[test]
fn a_call_that_the_database_refuses_fails_none_of_those_that_share_its_commit() {
    let home = Home::new();
    let mut host = home.serve();
    host.call("list_rooms", json!({}));
    let trap =
        "CREATE TRIGGER trap BEFORE INSERT ON bookings WHEN NEW.title = '3' BEGIN SELECT RAISE(ABORT, 'no'); END";
    rusqlite::Connection::open(&home.database).unwrap().execute_batch(trap).unwrap();
    let call = |number: u32| {
        let arguments = with(focus(&format!("{}:00", 10 + number)), json!({ "title": number }));
        Host::tool_line(number, "book_room", arguments)
    };
    host.send(&(0..8).map(call).collect::<String>()).unwrap();
    let replies = (0..8).map(|_| host.receive().unwrap());
    let failed: Vec<_> = replies.filter(|it| it["result"]["isError"] == true).map(|it| it["id"].clone()).collect();
    assert_eq!(failed, [3]);
    assert_eq!(home.call("list_bookings", json!({}))["bookings"].as_array().unwrap().len(), 7);
}
