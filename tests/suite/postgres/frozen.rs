//! An instance or a server that stops answering, without closing its connections.

use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use reservo_domain::{EntryFilter, Ledger};
use reservo_store::{Access, StoreError};
use serde_json::json;

use super::{database, home_at, pooled, psql, show_venue};
use crate::support::{assert_has, fresh_postgres};

const ENTRIES: usize = 5000;

/// A venue with 100 MB of entries, far more than the sockets on the way can hold.
fn large_venue() -> String {
    let url = fresh_postgres();
    let schema = url.split_once("schema=").unwrap().1;
    let wish = json!({ "room": "focus", "start": "2090-01-02T10:00", "duration_minutes": 60, "guest": "Noa", "override": true });
    let id = home_at(&url).call("book_room", wish)["booking"]["id"].take();
    home_at(&url).call("add_charge", json!({ "booking_id": id, "amount": 3, "reason": "Tea" }));
    let copy = format!(
        "INSERT INTO {schema}.entries SELECT bill, copy + 10, kind, at, utc_offset, member, email, name, company, \
         paid_by, room, repeat('x', 20000), total, tax, tax_percent, allowance_minutes, pool_minutes, other_minutes, \
         allowance_month, month \
         FROM (SELECT * FROM {schema}.entries LIMIT 1) AS first, generate_series(1, {ENTRIES}) AS copy"
    );
    psql("POSTGRES", &copy);
    url
}

/// Reads all entries with the write lock. While `visit` blocks, nothing of the connection runs, as after SIGSTOP.
fn read_with_lock(url: &str, mut visit: impl FnMut()) -> Result<(), StoreError> {
    let day = |year| jiff::civil::date(year, 1, 1).into();
    let filter = EntryFilter { period: day(2000)..day(2100), owner: None };
    database(url).transact(Access::Write, |transaction| {
        transaction.entries(&filter, &mut |_| visit()).map_err(|_| StoreError::Interrupted)
    })
}

fn on_both_routes(check: fn(&str)) {
    std::thread::scope(|scope| {
        scope.spawn(|| check(&large_venue()));
        scope.spawn(|| check(&pooled(&large_venue())));
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_instance_that_freezes_amid_a_large_result_loses_the_lock() {
    on_both_routes(|url| {
        let (tell_frozen, frozen) = mpsc::channel();
        let (thaw, thawed) = mpsc::channel::<()>();
        let holder_url = url.to_owned();
        let holder = std::thread::spawn(move || {
            read_with_lock(&holder_url, || {
                let _ = tell_frozen.send(());
                let _ = thawed.recv();
            })
        });
        frozen.recv().unwrap();
        let since = Instant::now();
        let home = home_at(url);
        let write = || home.run(&["call", "save_member", r#"{"email": "ada@example.org"}"#]);
        let mut log = String::new();
        loop {
            let output = write();
            log += &output.stderr;
            if output.code == Some(0) {
                break;
            }
            assert!(since.elapsed().as_secs() < 45, "{output:?}");
        }
        assert!(since.elapsed().as_secs() >= 25);
        assert_has(log, "froze with the write lock");
        drop(thaw);
        assert!(matches!(holder.join().unwrap(), Err(StoreError::Offline(_))));
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_instance_that_only_reads_slowly_keeps_the_lock() {
    on_both_routes(|url| {
        let (tell_begun, begun) = mpsc::channel();
        std::thread::scope(|scope| {
            let holder = scope.spawn(move || {
                read_with_lock(url, || {
                    let _ = tell_begun.send(());
                    std::thread::sleep(Duration::from_secs(48) / ENTRIES as u32);
                })
            });
            begun.recv().unwrap();
            let since = Instant::now();
            let mut waiter = database(url);
            while waiter.transact(Access::Write, |_| Ok(())) == Err(StoreError::Locked) {}
            assert_eq!(holder.join().unwrap(), Ok(()));
            assert!(since.elapsed().as_secs() >= 45);
        });
    });
}

#[test]
fn connecting_to_a_silent_server_is_given_up() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://me@{}/rooms", silent.local_addr().unwrap());
    for (query, seconds) in [("", 5), ("?connect_timeout=2", 2)] {
        let since = Instant::now();
        assert_has(show_venue(&format!("{url}{query}")).failure(1), &format!("silent for {seconds} seconds"));
        assert!((seconds..seconds * 2).contains(&since.elapsed().as_secs()));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_process_that_freezes_between_calls_is_soon_replaced() {
    let name = format!("frozen_{}", fastrand::u64(..));
    let mut database = database(&format!("{}&application_name={name}", fresh_postgres()));
    for access in [Access::Read, Access::Write] {
        database.check().unwrap();
        let process = psql(
            "POSTGRES",
            &format!(
                "SELECT pid FROM pg_stat_activity WHERE application_name = '{name}' ORDER BY backend_start DESC LIMIT 1"
            ),
        );
        let signal = |name: &str| assert!(Command::new("kill").args([name, &process]).status().unwrap().success());
        signal("-STOP");
        let since = Instant::now();
        let outcome = database.transact(access, |_| Ok::<_, StoreError>(()));
        signal("-CONT");
        assert_eq!(outcome, Ok(()));
        assert!((5..10).contains(&since.elapsed().as_secs()));
    }
}
