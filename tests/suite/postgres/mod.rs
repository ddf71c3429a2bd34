//! What needs a PostgreSQL server. Some tests restart it, so run them with `--ignored --test-threads=1`.

mod erasing;
mod frozen;
mod pooler;
mod reading;
mod tls;
mod urls;

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reservo_store::{Database, Location, PostgresUrl};
use serde_json::{Value, json};

use crate::support::{AnyLedger, Home, Host, Output, Plan, Service, assert_has, cluster, fresh_postgres, text};
use crate::{backup, ledgers, simulation};

fn home_at(url: &str) -> Home {
    let mut home = Home::new();
    home.database = url.into();
    home
}

/// The same database and schema, through PgBouncer.
fn pooled(url: &str) -> String {
    url.replace(&cluster("POSTGRES"), &cluster("POOLER"))
}

fn location(url: &str) -> Location {
    Location::Postgres(Box::new(PostgresUrl::parse(url).unwrap()))
}

fn database(url: &str) -> Database {
    Database::new(location(url), || "UTC".into())
}

fn show_venue(url: &str) -> Output {
    home_at(url).run(&["venue", "show"])
}

/// What another client is answered, at the server that this variable of the cluster names.
#[track_caller]
fn psql(server: &str, sql: &str) -> String {
    let options = ["--no-psqlrc", "--tuples-only", "--no-align", "--command", sql];
    Output::of(Command::new("psql").args(options).arg(cluster(server))).success().trim().to_owned()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_ledger_suite_passes() {
    reservo_domain::check_ledger(&mut AnyLedger::postgres()).unwrap();
    ledgers::refuses_a_stale_change_set(AnyLedger::postgres());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_simulation_agrees_with_sqlite() {
    for seed in simulation::seeds() {
        assert!(
            simulation::run(seed, || Some(crate::support::postgres_location())) == simulation::run(seed, || None),
            "SIMULATION_SEED={seed}"
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_venue_moves_there_and_back_with_its_tokens_and_links() {
    check_move(&fresh_postgres());
}

fn check_move(url: &str) {
    let homes = [Home::new(), home_at(url), Home::new()];
    backup::used_venue(&homes[0]);
    let many = json!({ "room": "nook", "start": "2090-01-01T10:00", "duration_minutes": 60, "repeat": "FREQ=DAILY;COUNT=120", "override": true });
    homes[0].call("book_room", many);
    let token = homes[0].invite("ada@example.org", "member");
    let link = |home: &Home| {
        let service = Service::start(home, &[]);
        text(&service.call(&token, "get_account", json!({}))["calendar_url"]).replace(&service.url, "")
    };
    for [from, to] in homes.array_windows() {
        from.run(&["backup", "backup.db"]).success();
        to.run(&["restore", from.path("backup.db").to_str().unwrap()]).success();
        assert_eq!((backup::everything(to), link(to)), (backup::everything(from), link(from)));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_command_works_and_processes_may_create_the_schema_together() {
    check_commands(&fresh_postgres());
}

fn check_commands(url: &str) {
    let home = home_at(url);
    std::thread::scope(|scope| {
        (0..6).for_each(|_| {
            _ = scope.spawn(|| assert_eq!(home.serve().call("list_rooms", json!({}))["venue"], "Sample Coworking"))
        })
    });
    home.write("rows.csv", "room,start,minutes\nfocus,2090-01-01 10:00,60\n");
    home.write("venue.toml", Plan::default().toml());
    for (words, shown) in [
        ("import bookings rows.csv --to 2091-01-01 --dry-run", "would add 1"),
        ("import bookings rows.csv --to 2091-01-01", "Added 1"),
        ("agenda 2090-01-01", "10:00-11:00"),
        ("register codex", ""),
        ("doctor", "Bookings: 1"),
        ("venue apply venue.toml --start-afresh", "Harbour"),
    ] {
        assert_has(home.run(&words.split(' ').collect::<Vec<_>>()).success(), shown);
    }
    assert_eq!(home.run(&["export", "bookings"]).success().lines().count(), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_programs_schema_is_left_alone() {
    assert_has(show_venue(&format!("{}?schema=pg_catalog", cluster("POSTGRES"))).failure(1), "not a Reservo database");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_hundred_clients_on_three_instances_lose_nothing_to_a_kill_and_a_restart() {
    check_crowd(&fresh_postgres());
}

fn check_crowd(url: &str) {
    const CLIENTS: usize = 200;
    const WISHES: usize = 10;
    let home = home_at(url);
    home.apply(&Plan::default().toml());
    home.write(
        "members.csv",
        (0..CLIENTS).fold("email".to_owned(), |list, number| format!("{list}\nm{number}@example.org")),
    );
    home.run(&["import", "members", "members.csv"]).success();
    let invitations = home.run(&["token", "create", "--all"]).success();
    let instances = [(); 3].map(|()| Service::start(&home, &[]));
    let (answered, outages, today) =
        (AtomicUsize::new(0), AtomicUsize::new(0), jiff::Timestamp::now().as_second() / 86_400);

    // Sends each wish until some instance decides it. Gives the bookings that were acknowledged.
    let client = |seed: usize, token: &str| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut decide = |_| {
            let start = jiff::Timestamp::from_second((today + 2) * 86_400 + 900 * random.i64(0..2000)).unwrap();
            let wish = json!({ "room": (["loft", "nook"][random.usize(..2)]), "start": start.to_string(), "duration_minutes": 45 });
            for _ in 0..600 {
                let answer =
                    instances[random.usize(..3)].try_post(token, &[], &Service::tool_line("book_room", wish.clone()));
                match answer.map(|answer| Host::body(&answer.json())) {
                    Ok(body) if body["error"] == "unavailable" => _ = outages.fetch_add(1, Ordering::Relaxed),
                    Ok(body) => {
                        answered.fetch_add(1, Ordering::Relaxed);
                        assert!(body["error"].is_null() || body["error"] == "room_taken", "{body}");
                        return body["booking"]["id"].as_str().map(str::to_owned);
                    }
                    Err(_) => {}
                }
                std::thread::sleep(Duration::from_millis(100));
            }
            panic!("a wish was never decided")
        };
        (0..WISHES).filter_map(&mut decide).collect::<Vec<_>>()
    };
    let acknowledged: BTreeSet<String> = std::thread::scope(|scope| {
        let tokens = invitations.lines().skip(1).map(|line| line.split(',').nth(2).unwrap());
        let clients: Vec<_> =
            tokens.enumerate().map(|(seed, token)| scope.spawn(move || client(seed, token))).collect();
        let after = |answers| {
            (0..6000).find(|_| {
                std::thread::sleep(Duration::from_millis(10));
                answered.load(Ordering::Relaxed) > answers
            })
        };
        after(300).unwrap();
        assert!(Command::new("kill").args(["-KILL", &instances[0].child.id().to_string()]).status().unwrap().success());
        after(700).unwrap();
        assert!(Command::new(cluster("CONTROL")).arg("restart").status().unwrap().success());
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });

    let stored: Vec<Value> =
        serde_json::from_str(&home.run(&["export", "bookings", "--format", "json"]).success()).unwrap();
    assert_eq!(stored.iter().map(|booking| text(&booking["id"]).to_owned()).collect::<BTreeSet<_>>(), acknowledged);
    assert!(outages.into_inner() > 0 && stored.len() > 300);
    for room in ["loft", "nook"] {
        let times = stored
            .iter()
            .filter(|it| it["room"] == room)
            .map(|it| ["start", "end"].map(|key| crate::support::moment(text(&it[key]))));
        assert!(times.flatten().is_sorted(), "{room} is double-booked");
    }
}
