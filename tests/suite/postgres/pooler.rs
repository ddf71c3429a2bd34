//! Through PgBouncer in transaction mode, with fewer server processes than connections.

use std::collections::BTreeSet;

use serde_json::json;

use super::{check_commands, check_crowd, check_move, database, home_at, location, pooled, psql, show_venue};
use crate::support::{AnyLedger, Output, fresh_postgres};
use crate::{ledgers, simulation};

fn fresh() -> String {
    pooled(&fresh_postgres())
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_ledger_suite_passes() {
    let ledger = || AnyLedger::Stored(database(&fresh()), None);
    reservo_domain::check_ledger(&mut ledger()).unwrap();
    ledgers::refuses_a_stale_change_set(ledger());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_simulation_agrees_with_sqlite() {
    for seed in simulation::seeds().take(3) {
        let is_alike = simulation::run(seed, || Some(location(&fresh()))) == simulation::run(seed, || None);
        assert!(is_alike, "SIMULATION_SEED={seed}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_venue_moves_there_and_back() {
    check_move(&fresh());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_command_works() {
    check_commands(&fresh());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn three_instances_lose_nothing_to_a_kill_and_a_restart() {
    check_crowd(&fresh());
}

#[test]
#[ignore = "needs the released binary and PostgreSQL"]
fn several_starting_at_once_upgrade_a_schema_whole() {
    let released = std::env::var("RESERVO_TEST_RELEASED").expect("first run: eval \"$(.ci/released)\"");
    let url = fresh_postgres();
    let direct = home_at(&url);
    let old = |words: &[&str]| Output::of(&mut direct.program(&released, words)).success();
    let rows: String =
        (0..150).map(|day| format!("focus,2090-01-{:02} {}:00,30\n", 1 + day % 25, 9 + day / 25)).collect();
    direct.write("rows.csv", format!("room,start,minutes\n{rows}"));
    old(&["import", "bookings", "rows.csv", "--to", "2091-01-01"]);
    let ids = |table: String| Vec::from_iter(table.lines().skip(1).map(|it| it.split(',').next().unwrap().to_owned()));
    let before = ids(old(&["export", "bookings"]));
    assert_eq!(before.len(), 150);

    let home = home_at(&pooled(&url));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(ids(home.run(&["export", "bookings"]).success()), before));
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn other_clients_of_the_pool_find_nothing_of_ours() {
    let home = home_at(&fresh());
    let mut server = home.serve();
    let many = json!({ "room": "focus", "start": "2090-01-02T10:00", "duration_minutes": 60, "repeat": "FREQ=WEEKLY;COUNT=120", "override": true });
    assert!(server.call("book_room", many)["booking"]["id"].is_string());
    assert_eq!(server.call("list_rooms", json!({}))["venue"], "Sample Coworking");

    // The pause makes them use every server process of the pool. PgBouncer itself sets the name and the encoding.
    let look = "SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements), \
        (SELECT string_agg(name, ' ') FROM pg_settings WHERE source = 'session' \
        AND name NOT IN ('application_name', 'client_encoding')), pg_sleep(2)";
    let answers = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| psql("POOLER", look))).map(|client| client.join().unwrap())
    });
    let mut processes = BTreeSet::new();
    for answer in &answers {
        let (process, found) = answer.split_once('|').unwrap();
        assert_eq!(found, "0||");
        processes.insert(process);
    }
    assert_eq!(processes.len(), 3);
}

/// A trigger notes how many statements the writer's server process keeps, and which settings it has.
#[test]
#[ignore = "needs PostgreSQL"]
fn either_route_has_the_settings_and_only_a_direct_one_keeps_statements() {
    let url = fresh_postgres();
    let schema = url.split_once("schema=").unwrap().1;
    show_venue(&url).success();
    psql(
        "POSTGRES",
        &format!(
            "SET search_path = {schema}; CREATE TABLE seen (facts TEXT); \
             CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN DELETE FROM seen; INSERT INTO seen \
             SELECT concat_ws(' ', count(*) > 0, current_setting('enable_seqscan'), current_setting('lock_timeout'), \
             current_setting('application_name')) FROM pg_prepared_statements; RETURN NULL; END $$; \
             CREATE TRIGGER note AFTER INSERT ON events EXECUTE FUNCTION note()"
        ),
    );
    let cases = [
        (url.clone(), "t off 1s reservo"),
        (format!("{url}&application_name=Caf%C3%A9"), "t off 1s Caf?"),
        (format!("{url}&pgbouncer=true"), "f off 1s reservo"),
        (pooled(&url), "f off 1s reservo"),
        (pooled(&format!("{url}&application_name=desk")), "f off 1s desk"),
    ];
    for (number, (url, facts)) in cases.iter().enumerate() {
        home_at(url).call("save_member", json!({ "email": format!("m{number}@example.org") }));
        assert_eq!(psql("POSTGRES", &format!("SELECT facts FROM {schema}.seen")), *facts);
    }
}
