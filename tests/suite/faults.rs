//! Whatever goes wrong around it, Reservo answers clearly or exits cleanly, and goes on once the cause is gone.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, Host, Output, Plan, assert_has, text, with};

fn nook(day: i64, more: Value) -> Value {
    let start = jiff::Timestamp::from_second((50_000 + day) * 86_400 + 12 * 3600).unwrap().to_string();
    with(json!({ "room": "nook", "start": start, "duration_minutes": 60, "override": true }), more)
}

fn home() -> Home {
    let home = Home::new();
    home.apply(&Plan::default().toml().replace("Europe/Lisbon", "UTC"));
    home
}

fn stored(home: &Home) -> Vec<Value> {
    let integrity =
        rusqlite::Connection::open(&home.database)
            .unwrap()
            .query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0));
    assert_eq!(integrity.unwrap(), "ok");
    serde_json::from_str(&home.run(&["export", "bookings", "--format", "json"]).success()).unwrap()
}

/// Runs the binary from a shell that has done this first.
fn after(home: &Home, preparation: &str, arguments: &[&str]) -> Command {
    home.program("/bin/sh", &[&["-c", &format!("{preparation}; exec \"$0\" \"$@\""), BINARY], arguments].concat())
}

#[test]
fn sixteen_racing_processes_that_are_killed_at_random_lose_nothing() {
    let (home, mut random) = (home(), fastrand::Rng::with_seed(7));
    let mut hosts: Vec<Host> = (0..16).map(|_| home.serve()).collect();
    let (mut acknowledged, mut cut_off) = (BTreeSet::new(), 0);
    for round in 0..1000 {
        random.shuffle(&mut hosts);
        for (number, host) in hosts.iter_mut().enumerate() {
            let series = nook(5 * round + random.i64(0..3), json!({ "repeat": "FREQ=DAILY;COUNT=3", "title": number }));
            host.send(&Host::tool_line(1, "book_room", series)).unwrap();
        }
        // The first ones are the most likely to be in the middle of their write.
        let victim = (random.u8(..3) == 0).then(|| random.usize(..3));
        if let Some(victim) = victim {
            std::thread::sleep(Duration::from_micros(random.u64(..4000)));
            hosts[victim].child.kill().unwrap();
        }
        for host in &mut hosts {
            match host.receive().map(|reply| Host::body(&reply)) {
                Some(body) if body["error"].is_null() => {
                    _ = acknowledged.insert(text(&body["series"]["id"]).to_owned())
                }
                Some(body) => assert_eq!(body["error"], "series_unavailable", "{body}"),
                None => cut_off += 1,
            }
        }
        victim.into_iter().for_each(|victim| hosts[victim] = home.serve());
    }
    drop(hosts);
    let stored = stored(&home);
    let series: Vec<_> = stored.chunk_by(|a, b| a["series"] == b["series"]).collect();
    assert!(series.iter().all(|dates| dates.len() == 3), "a series is half made");
    assert!(stored.iter().flat_map(|it| [text(&it["start"]), text(&it["end"])]).is_sorted(), "two bookings overlap");
    assert!(
        acknowledged.is_subset(&series.iter().map(|dates| text(&dates[0]["series"]).to_owned()).collect()),
        "one is lost"
    );
    assert_eq!((series.len(), cut_off > 0), (1000, true));
}

/// Books until the disk is full, and again once there is room.
fn outlasts_a_full_disk(home: &Home, mut host: Host, fill: impl FnOnce(&Host), free: impl FnOnce(&Host)) {
    host.call("book_room", nook(0, json!({})));
    fill(&host);
    let mut attempts = (1..2000).map(|day| (day, host.call("book_room", nook(day, json!({})))));
    let (day, refusal) = attempts.find(|(_, answer)| !answer["error"].is_null()).unwrap();
    assert_eq!(refusal["error"], "unavailable");
    assert_has(&refusal["message"], "full");
    assert_eq!(host.call("get_quote", json!({ "room": "nook", "duration_minutes": 60 }))["price"]["total"], "12.00");
    free(&host);
    assert_eq!(host.call("book_room", nook(day, json!({})))["already_booked"], false);
    assert_eq!(stored(home).len() as i64, day + 1);
}

#[test]
fn a_limit_on_file_size_is_outlasted() {
    let home = home();
    let limit = |current| {
        move |host: &Host| {
            _ = prlimit(Some(Pid::from_child(&host.child)), Resource::Fsize, Rlimit { current, maximum: None }).unwrap()
        }
    };
    outlasts_a_full_disk(&home, Host::start(&mut after(&home, "trap '' XFSZ", &[])), limit(Some(200_000)), limit(None));
}

#[test]
#[ignore = "needs the right to mount"]
fn a_full_disk_is_outlasted() {
    struct Mounted(std::path::PathBuf);
    impl Drop for Mounted {
        fn drop(&mut self) {
            let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
        }
    }
    let mut home = Home::new();
    home.write("disk/.keep", "");
    Output::of(Command::new("mount").args(["-t", "tmpfs", "-o", "size=2m", "tmpfs"]).arg(home.path("disk"))).success();
    let (_disk, ballast) = (Mounted(home.path("disk")), home.path("disk/ballast"));
    home.database = home.path("disk/venue.db").display().to_string();
    home.apply(&Plan::default().toml());
    let fill = |_: &Host| _ = std::fs::write(&ballast, vec![0; 3 << 20]).unwrap_err();
    outlasts_a_full_disk(&home, home.serve(), fill, |_| std::fs::remove_file(&ballast).unwrap());
}

#[test]
fn a_lock_that_is_never_released_is_named_and_outlasted() {
    let home = home();
    let other = rusqlite::Connection::open(&home.database).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut host = home.serve();
    let refusal = host.call("book_room", nook(0, json!({})));
    assert_eq!(refusal["error"], "unavailable");
    assert_has(&refusal["message"], "locked by another program");
    drop(other);
    assert_eq!(host.call("book_room", nook(0, json!({})))["already_booked"], false);
}

#[test]
fn a_host_that_stops_reading_stdout_holds_up_nobody_else_and_can_resume_or_stop_it() {
    for resumes in [true, false] {
        let home = home();
        let mut host = home.serve();
        host.call("list_rooms", json!({}));
        let mut input = host.input.take().unwrap();
        let requests: String = (0..3000).map(|day| Host::tool_line(1, "book_room", nook(day, json!({})))).collect();
        let sending = std::thread::spawn(move || input.write_all(requests.as_bytes()));
        // Once its queues are full, it reads no further.
        let count = || {
            std::thread::sleep(Duration::from_millis(500));
            stored(&home).len()
        };
        let stalled_at = std::iter::repeat_with(|| (count(), count())).find(|(a, b)| a == b && *a > 0).unwrap().0;
        assert!(stalled_at < 1500 && !sending.is_finished());
        home.call("book_room", nook(-1, json!({})));
        if resumes {
            assert_eq!(std::iter::from_fn(|| host.receive()).count(), 3000);
        } else {
            kill_process(Pid::from_child(&host.child), Signal::TERM).unwrap();
        }
        assert_eq!(host.child.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn a_host_that_never_reads_stderr_stalls_nothing() {
    let home = home();
    let mut host = Host::start(home.command(&["--log-level", "debug"]).stderr(Stdio::piped()));
    for _ in 0..4000 {
        host.send("logged\n").unwrap();
        assert_eq!(host.receive().unwrap()["error"]["code"], -32700);
    }
    host.input = None;
    assert_eq!(host.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_clock_that_steps_back_undoes_no_fee() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-10 10:00", 60);
    site.at("05-10 10:30");
    site.omar().change(&booking, json!({ "duration_minutes": 90 })).unwrap();
    site.at("05-04 10:30");
    for refusal in [site.omar().cancel(&booking, json!({})), site.omar().change(&booking, json!({ "room": "nook" }))] {
        assert_has(refusal.unwrap_err(), "Check the clock");
    }
    site.iris().cannot_book("room_taken", "loft", "05-10 11:00", 60, json!({}));
    site.at("05-10 10:31");
    assert_eq!(site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap()["fee"], "72.00");
}

#[test]
fn input_past_each_limit_is_refused_within_64_mb() {
    const CAP: &str = "ulimit -d 65536";
    let home = home();
    let (mut host, megabyte) = (Host::start(&mut after(&home, CAP, &[])), "[".repeat(1 << 20));
    (0..200).for_each(|_| host.send(&megabyte).unwrap());
    assert_has(host.receive().unwrap(), "longer than 1 MiB");
    host.send("\n").unwrap();
    let long = "x".repeat(900_000);
    for (tool, arguments, limit) in [
        ("book_room", nook(0, json!({ "title": long })), "200 characters"),
        ("book_room", nook(0, json!({ "extras": vec!["x"; 200_000] })), "at most 100"),
        ("book_room", nook(0, json!({ "repeat": "FREQ=DAILY;COUNT=60000" })), "at most 366"),
        ("book_room", nook(0, json!({ "duration_minutes": u32::MAX })), "too long"),
        ("book_room", nook(0, json!({ "room": long })), "no room"),
        ("book_room", nook(0, json!({ "member": long })), "exactly one member"),
        ("list_bookings", json!({ "limit": 201 }), "at most 200"),
        ("get_schedule", json!({ "from": "2030-01-01", "to": "2030-02-01" }), "at most 31 days"),
        ("find_rooms", json!({ "duration_minutes": 60, "to": "2999-01-01" }), "at most 366 days"),
    ] {
        let refusal = host.call(tool, arguments);
        assert_has(&refusal["message"], limit);
        assert!(refusal.to_string().len() < 1000);
    }
    std::fs::File::create(home.path("huge")).unwrap().set_len(257 << 20).unwrap();
    std::fs::File::create(home.path("large")).unwrap().set_len(200 << 20).unwrap();
    assert_has(Output::of(&mut after(&home, CAP, &["import", "bookings", "huge"])).failure(1), "256 MiB");
    assert_has(Output::of(&mut after(&home, CAP, &["venue", "apply", "large"])).failure(1), "1 MiB");
}
