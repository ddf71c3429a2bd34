//! What one caller of the shared service may use, and that the others do not notice.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use reservo_store::{Access, Database, Executor, Location, StoreError};
use serde_json::{Value, json};

use crate::support::{Answer, Home, Host, Plan, Service, assert_has, each, runtime, text};

const ADA: &str = "ada@example.org";
const BOB: &str = "bob@example.org";

fn batch(line: &str, count: usize) -> String {
    format!("[{}]", vec![line; count].join(","))
}

fn ping(service: &Service, token: &str, headers: &[(&str, &str)]) -> Answer {
    service.post(token, headers, &Service::line("ping", json!({})))
}

fn read_page() -> String {
    Service::line("resources/read", json!({ "uri": "ui://reservo/schedule.html" }))
}

fn series(dates: usize) -> Value {
    json!({ "room": "loft", "start": "tomorrow 10:00", "duration_minutes": 60, "repeat": format!("FREQ=DAILY;COUNT={dates}") })
}

fn harbour() -> Home {
    let home = Home::new();
    home.apply(&Plan::default().toml());
    home
}

#[test]
fn a_noisy_member_is_refused_and_the_others_are_not() {
    let home = Home::new();
    let ada = home.invite(ADA, "member");
    let bob = home.invite(BOB, "member");
    let service = Service::start(&home, &["--rate-limit", "1"]);
    assert_eq!(service.post(&ada, &[], &batch(&Service::line("ping", json!({})), 50)).status, 429);
    let refused = (0..100).map(|_| ping(&service, &ada, &[])).find(|answer| answer.status == 429).unwrap();
    assert_eq!((refused.header("retry-after"), &refused.json()["error"]), ("1", &json!("rate_limited")));
    assert_eq!(ping(&service, &bob, &[]).status, 200);
}

#[test]
fn rows_count_as_calls_and_end_a_batch() {
    let home = harbour();
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &["--rate-limit", "1"]);
    let book = Service::tool_line("book_room", series(100));
    let replies = each(&service.post(&ada, &[], &batch(&book, 2)).json(), Host::body);
    assert_eq!((&replies[0]["series"]["count"], &replies[1]["error"]), (&json!(100), &json!("rate_limited")));
    assert!(replies[1]["retry_after_seconds"].as_u64() > Some(40), "{}", replies[1]);
    assert!(ping(&service, &ada, &[]).header("retry-after").parse::<u32>().unwrap() > 40);
}

#[test]
fn hanging_up_saves_no_cost_and_a_feed_costs_its_member_nothing() {
    let home = harbour();
    let ada = home.invite(ADA, "member");
    let bob = home.invite(BOB, "member");
    let service = Service::start(&home, &["--rate-limit", "1"]);
    let body = Host::tool_line(1, "book_room", series(360));
    let stateless = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"), ("mcp-name", "book_room")];
    let stream = service.send_raw(&(Service::post_head(&ada, &stateless, body.len()) + &body));
    std::thread::sleep(Duration::from_millis(30));
    drop(stream);
    // Whether the call had begun is a matter of timing. It is paid for exactly if it had.
    let is_logged = service.next_log_line().contains("rows_written");
    let is_stored = home.call("list_bookings", json!({}))["bookings"] != json!([]);
    assert_eq!([is_logged, ping(&service, &ada, &[]).status == 429], [is_stored; 2]);

    let link = service.call(&bob, "get_account", json!({}))["calendar_url"].take();
    assert!((0..100).any(|_| service.get(text(&link), &[]).status == 429));
    assert_eq!(ping(&service, &bob, &[]).status, 200);
}

#[test]
fn a_batch_ends_at_its_bytes_and_runs_nothing_after_that() {
    let home = harbour();
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &[]);
    let body = format!("[{},{}]", vec![read_page(); 200].join(","), Service::tool_line("book_room", series(1)));
    let answer = service.post(&ada, &[], &body);
    assert!(answer.body.len() < 1_200_000);
    let replies = answer.json();
    assert!(replies[0]["result"].is_object());
    assert_has(&replies[200]["error"]["message"], "not run");
    assert_has(service.next_log_line(), "error=too_large");
    assert_eq!(home.call("list_bookings", json!({}))["bookings"], json!([]));
}

#[test]
fn replies_that_are_not_read_count_until_their_connection_ends() {
    let home = Home::new();
    let ada = home.invite(ADA, "member");
    let bob = home.invite(BOB, "member");
    let service = Service::start(&home, &["--rate-limit", "1000000"]);
    let body = batch(&read_page(), 30);
    // The system's buffers take the first few replies on each connection.
    let requests = (Service::post_head(&ada, &[], body.len()) + &body).repeat(12);
    let unread: Vec<_> = (0..6).map(|_| service.send_raw(&requests)).collect();
    let next_with = |status| {
        let pings = (0..400).map(|_| ping(&service, &ada, &[]));
        pings.inspect(|_| std::thread::sleep(Duration::from_millis(50))).find(|it| it.status == status).unwrap()
    };
    assert_has(next_with(429).body, "Read the earlier replies");
    assert_eq!(ping(&service, &bob, &[]).status, 200);
    drop(unread);
    next_with(200);
}

#[test]
fn a_token_that_is_revoked_while_its_request_is_open_books_nothing() {
    let home = harbour();
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &[]);
    let body = batch(&Service::tool_line("book_room", series(1)), 2);
    let mut stream = service.begin_post(&ada, body.len());
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    home.run(&["token", "revoke", ADA]).success();
    std::thread::sleep(Duration::from_millis(60));
    stream.write_all(body.as_bytes()).unwrap();
    let answer = std::io::read_to_string(stream).unwrap();
    assert_eq!(answer.matches("revoked").count(), 2);
    assert_has(service.next_log_line(), "unknown_token");
    assert_eq!(home.call("list_bookings", json!({}))["bookings"], json!([]));
}

#[test]
fn strangers_are_limited_by_address_and_lock_no_member_out() {
    let home = Home::new();
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &[]);
    let office = [("x-forwarded-for", "203.0.113.9, 192.0.2.1")];
    let mut statuses = (0..5000).map(|_| ping(&service, "rsv_wrong", &office).status);
    assert!(statuses.position(|status| status == 429) >= Some(200));
    assert_eq!(ping(&service, "rsv_wrong", &[("x-forwarded-for", "192.0.2.1, 203.0.113.9")]).status, 401);
    assert_eq!([ping(&service, &ada, &office).status, service.get("/health", &office).status], [200; 2]);
}

#[test]
fn time_in_a_members_own_queue_counts_and_health_notices_a_lock_that_is_kept() {
    let home = harbour();
    let ada = home.invite(ADA, "member");
    let bob = home.invite(BOB, "member");
    let service = Service::start(&home, &[]);
    let other_program = rusqlite::Connection::open(&home.database).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        let whole_batch =
            scope.spawn(|| service.post(&bob, &[], &batch(&Service::tool_line("book_room", series(1)), 3)).body);
        let calls = [(); 8].map(|()| scope.spawn(|| service.call(&ada, "book_room", series(1))));
        assert_eq!(service.get("/health", &[]).status, 503);
        // Were the five seconds counted from each call's turn, the later ones would now succeed.
        std::thread::sleep(Duration::from_secs(3));
        other_program.execute_batch("ROLLBACK").unwrap();
        assert_eq!(whole_batch.join().unwrap().matches("earlier call of this batch").count(), 2);
        calls.into_iter().for_each(|call| assert_has(text(&call.join().unwrap()["message"]), "locked"));
    });
    assert_eq!(service.get("/health", &[]).status, 200);
}

#[test]
fn work_that_a_stuck_worker_has_not_begun_is_withdrawn_and_never_runs() {
    let folder = tempfile::tempdir().unwrap();
    let executor = Executor::threaded(Database::new(Location::File(folder.path().join("a.db")), || "UTC".into()), 1);
    let (release, released) = std::sync::mpsc::channel::<()>();
    let (ran, has_run) = std::sync::mpsc::channel();
    let began = ran.clone();
    runtime().block_on(async {
        let stuck = executor.run(Access::Write, move |_| began.send("first").is_ok() && released.recv().is_ok());
        let late = async {
            assert_eq!(has_run.recv(), Ok("first"));
            let arrival = Instant::now() - Duration::from_secs(5);
            let outcome = executor.run_since(arrival, Access::Write, move |_| ran.send("late").is_ok()).await;
            release.send(()).unwrap();
            outcome
        };
        assert_eq!(tokio::join!(biased; stuck, late), (Ok(Some(true)), Err(StoreError::Slow)));
        executor.run(Access::Write, |_| ()).await.unwrap();
    });
    assert_eq!(has_run.try_recv().ok(), None);
}
