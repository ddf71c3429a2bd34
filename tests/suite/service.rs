//! The shared service. OAuth is tested against a real provider, in `tests/outside`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Answer, Home, Host, Plan, Service, assert_has, each, text};

const ADA: &str = "ada@example.org";
const BOB: &str = "bob@example.org";

fn focus(more: Value) -> Value {
    crate::support::with(json!({ "room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60 }), more)
}

fn list_rooms(service: &Service, token: &str) -> Answer {
    service.post(token, &[], &Service::tool_line("list_rooms", json!({})))
}

#[test]
fn a_missing_wrong_revoked_or_deactivated_token_gets_nothing_on_any_instance() {
    let home = Home::new();
    let (ada, second, bob) = (home.invite(ADA, "member"), home.invite(ADA, "member"), home.invite(BOB, "member"));
    let instances = [Service::start(&home, &[]), Service::start(&home, &[])];
    let statuses = |token: &str| instances.each_ref().map(|service| list_rooms(service, token).status);
    assert_eq!([statuses(&ada), statuses(&bob)], [[200; 2]; 2]);

    let listed = home.run(&["token", "list"]).success();
    let bobs_id = &listed.lines().last().unwrap()[..12];
    for wrong in ["", "rsv_x", &ada[..ada.len() - 1], bobs_id] {
        assert_eq!(statuses(wrong), [401; 2]);
    }
    let hello = Service::line("initialize", json!({ "protocolVersion": "2025-06-18" }));
    let nobody = instances[0]
        .try_send("POST", &format!("/mcp?access_token={ada}"), &[("content-type", "application/json")], &hello)
        .unwrap();
    assert_eq!((nobody.status, nobody.header("www-authenticate")), (401, "Bearer realm=\"Reservo\""));

    home.run(&["token", "revoke", &ada]).success();
    home.call("save_member", json!({ "email": BOB, "active": false }));
    assert_eq!([statuses(&ada), statuses(&second), statuses(&bob)], [[401; 2], [200; 2], [401; 2]]);
    home.run(&["token", "revoke", ADA]).success();
    assert_eq!(statuses(&second), [401; 2]);

    home.run(&["backup", "backup.db"]).success();
    assert!(
        !listed.contains(&bob)
            && !String::from_utf8_lossy(&std::fs::read(home.path("backup.db")).unwrap()).contains(&bob[4..])
    );
}

#[test]
fn a_whole_list_is_invited_once_and_a_read_only_token_changes_nothing() {
    let home = Home::new();
    home.invite(ADA, "member");
    home.call("save_member", json!({ "email": BOB }));
    home.call("save_member", json!({ "email": "gone@example.org", "active": false }));
    let invite = || {
        home.run(&["token", "create", "--all", "--read-only", "--public-url", "https://rooms.example.org"]).success()
    };
    let (invited, again) = (invite(), invite());
    let [email, _, token, link] = invited.lines().nth(1).unwrap().split(',').collect::<Vec<_>>()[..] else {
        panic!("{invited}")
    };
    assert_eq!(
        (email, link, invited.lines().count(), again.lines().count()),
        (BOB, &*format!("https://rooms.example.org/#token={token}"), 2, 1)
    );
    let service = Service::start(&home, &[]);
    assert_eq!(service.call(token, "book_room", focus(json!({})))["error"], "forbidden");
    let tools = service.post(token, &[], &Service::line("tools/list", json!({}))).json()["result"]["tools"].take();
    assert_eq!(each(&tools, |tool| tool["annotations"]["readOnlyHint"] == true), [true; 7]);
}

#[test]
fn statuses_and_headers_follow_each_era() {
    let home = Home::new();
    let (token, service) = (home.invite(ADA, "member"), Service::start(&home, &[]));
    let (call, legacy_list) = (Host::tool_line(1, "list_rooms", json!({})), Service::line("tools/list", json!({})));
    let modern =
        |method, name| vec![("mcp-protocol-version", "2026-07-28"), ("mcp-method", method), ("mcp-name", name)];
    let version = |version| vec![("mcp-protocol-version", version)];
    for (headers, body, status, code) in [
        (modern("tools/call", "=?base64?bGlzdF9yb29tcw==?="), call.clone(), 200, None),
        (modern("tools/call", "book_room"), call.clone(), 400, Some(-32020)),
        (modern("tools/list", "list_rooms"), call.clone(), 400, Some(-32020)),
        (vec![], call.clone(), 400, Some(-32020)),
        (modern("tools/call", "fly"), Host::tool_line(1, "fly", json!({})), 200, Some(-32602)),
        (modern("ping", ""), Host::line(1, "ping", json!({})), 404, Some(-32601)),
        (modern("tools/list", ""), legacy_list.clone(), 400, Some(-32602)),
        (version("2025-11-25"), legacy_list.clone(), 200, None),
        (version("2025-11-25"), Service::line("nothing/here", json!({})), 200, Some(-32601)),
        (version("2031-01-01"), legacy_list.clone(), 400, Some(-32022)),
        (version("2025-06-18"), format!("[{legacy_list}]"), 400, Some(-32600)),
        (vec![], format!("[{legacy_list}]"), 200, None),
        (vec![], "{".into(), 400, Some(-32700)),
    ] {
        let answer = service.post(&token, &headers, &body);
        assert_eq!((answer.status, answer.json()["error"]["code"].as_i64()), (status, code), "{headers:?} {body}");
        assert!(!answer.headers.contains_key("mcp-session-id"));
    }
    assert_eq!(service.post(&token, &[], r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).status, 202);
    assert_eq!(service.get("/mcp", &[]).status, 405);
}

#[test]
fn only_its_own_host_and_origin_get_in() {
    let home = Home::new();
    let (token, service) =
        (home.invite(ADA, "member"), Service::start(&home, &["--public-url", "https://rooms.example.org"]));
    for (header, status) in [
        (("host", "rooms.example.org"), 200),
        (("origin", "https://rooms.example.org"), 200),
        (("host", "rooms.example.org.example.net"), 403),
        (("origin", "https://other.example.org"), 403),
        (("origin", "http://rooms.example.org"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(service.post(&token, &[header], &Service::line("ping", json!({}))).status, status, "{header:?}");
    }
    assert_has(&service.call(&token, "get_account", json!({}))["calendar_url"], "https://rooms.example.org/calendar/");
    assert_has(
        home.run(&["serve", "--http", "127.0.0.1:0", "--public-url", "http://rooms.example.org"]).failure(2),
        "https://",
    );
    assert!(reservo_service::PublicUrl::of_listener("0.0.0.0:80".parse().unwrap()).is_err());
}

#[test]
fn a_calendar_follows_its_member_and_opens_nothing_else() {
    let home = Home::new();
    let (ada, bob, service) = (home.invite(ADA, "member"), home.invite(BOB, "staff"), Service::start(&home, &[]));
    let id = service.call(&ada, "book_room", focus(json!({ "title": "Hers" })))["booking"]["id"].take();
    service.call(&bob, "book_room", focus(json!({ "room": "studio", "title": "His" })));
    let link = |token: &str, arguments, key: &str| text(&service.call(token, "get_account", arguments)[key]).to_owned();
    let (own, room) =
        (link(&ada, json!({}), "calendar_url"), link(&bob, json!({ "room": "Focus" }), "room_calendar_url"));

    let first = service.get(&own, &[]);
    assert!(
        first.body.contains("SUMMARY:Hers") && !first.body.contains("His") && !first.body.contains(BOB),
        "{first:?}"
    );
    assert!(service.get(&room, &[]).body.contains("Hers") && !service.get(&room, &[]).body.contains("His"));
    let since_first = || service.get(&own, &[("if-none-match", first.header("etag"))]);
    assert_eq!(since_first().status, 304);
    service.call(&ada, "change_booking", json!({ "booking_id": id, "start": "tomorrow 12:00" }));
    assert_has(since_first().body, "SEQUENCE:1");
    service.call(&ada, "cancel_booking", json!({ "booking_id": id }));
    let empty = since_first().body;
    assert!(!empty.contains("VEVENT") && empty.contains("BEGIN:VTIMEZONE"), "{empty}");

    for guess in [
        own.replace("bookings.ics", "room-studio.ics"),
        room.replace("room-focus", "bookings"),
        room.replace("focus", "studio"),
    ] {
        assert_eq!(service.get(&guess, &[]).status, 404);
    }
    assert_eq!(list_rooms(&service, own.rsplit('/').nth(1).unwrap()).status, 401);
    assert!(service.call(&bob, "get_account", json!({ "member": ADA })).get("calendar_url").is_none());

    service.call(&ada, "book_room", focus(json!({ "title": "Later" })));
    home.run(&["token", "revoke", ADA, "--calendars-only"]).success();
    home.call("save_member", json!({ "email": BOB, "role": "member" }));
    assert_eq!(
        [&own, &room, &link(&ada, json!({}), "calendar_url")].map(|url| service.get(url, &[]).status),
        [404, 200, 200]
    );
    assert!(!service.get(&room, &[]).body.contains("Later"));
}

#[test]
fn a_members_calendar_of_a_room_shows_when_it_is_taken_and_not_why() {
    let home = Home::new();
    home.apply(&Plan { tables: "count = 2", ..Plan::default() }.toml());
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &[]);
    let book = |room: &str, hour: u8, holder: Value| {
        let wish = json!({ "room": room, "start": format!("tomorrow {hour}:00"), "duration_minutes": 120 });
        home.call("book_room", crate::support::with(wish, holder))["booking"]["id"].take()
    };
    let noa = |title: &str| json!({ "guest": "Noa", "title": title });
    let secret = book("loft", 10, noa("Secret"));
    book("loft", 14, json!({ "member": ADA, "title": "Hers" }));
    book("nook", 10, noa("Secret"));
    book("nook", 11, noa("Secret"));
    let feed = |room: &str| {
        let link = service.call(&ada, "get_account", json!({ "room": room }))["room_calendar_url"].take();
        service.get(text(&link), &[]).body
    };
    let lines = |feed: &str, name: &str| {
        Vec::from_iter(feed.lines().filter_map(|line| Some(line.strip_prefix(name)?.to_owned())))
    };

    let loft = feed("loft");
    assert_eq!(lines(&loft, "SUMMARY:"), ["Hers", "Busy"]);
    assert!(["Secret", "Noa", text(&secret)].iter().all(|hidden| !loft.contains(hidden)), "{loft}");
    // Both of the nook's desks are taken for one hour only.
    let nook = feed("nook");
    let hour = |name| lines(&nook, name).concat()[9..11].parse::<u8>().unwrap();
    assert_eq!((lines(&nook, "SUMMARY:").len(), hour("DTEND:") - hour("DTSTART:")), (1, 1));
}

fn rest_of(mut stream: TcpStream) -> String {
    let mut rest = String::new();
    stream.read_to_string(&mut rest).unwrap();
    rest
}

#[test]
fn a_body_that_is_too_long_or_too_slow_is_refused() {
    let home = Home::new();
    let (token, service) = (home.invite(ADA, "member"), Service::start(&home, &[]));
    assert_has(rest_of(service.begin_post(&token, (1 << 20) + 1)), "413 Payload Too Large");
    assert_has(rest_of(service.begin_post(&token, 10)), "408 Request Timeout");
}

#[cfg(unix)]
#[test]
fn sigterm_lets_a_call_in_flight_finish() {
    let home = Home::new();
    let (token, mut service) = (home.invite(ADA, "member"), Service::start(&home, &[]));
    let line = Service::tool_line("book_room", focus(json!({})));
    let mut stream = service.begin_post(&token, line.len());
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&service.child), rustix::process::Signal::TERM)
        .unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    stream.write_all(line.as_bytes()).unwrap();
    assert_has(rest_of(stream), "confirmed");
    assert_eq!(service.child.wait().unwrap().code(), Some(0));
}

#[test]
#[ignore = "needs more than 2,100 open files"]
fn whoever_hoards_every_connection_shuts_nobody_out() {
    let home = Home::new();
    let (token, service) = (home.invite(ADA, "member"), Service::start(&home, &[]));
    let hoarded: Vec<_> = (0..2048).map(|_| service.send_raw("POST /mcp HTTP/1.1\r\n")).collect();
    assert_eq!(list_rooms(&service, &token).status, 200);
    assert_eq!(hoarded.into_iter().next().unwrap().read(&mut [0]).unwrap_or(0), 0);
}

#[test]
fn health_follows_the_database() {
    let home = Home::new();
    let (token, service) = (home.invite(ADA, "member"), Service::start(&home, &[]));
    let sql = |sql| rusqlite::Connection::open(&home.database).unwrap().execute_batch(sql).unwrap();
    assert_eq!(service.get("/health", &[("host", "10.1.2.3")]).status, 200);
    sql("PRAGMA user_version = 99; UPDATE venue SET revision = 0");
    assert_eq!(service.get("/health", &[]).status, 503);
    assert_eq!(service.call(&token, "list_rooms", json!({}))["error"], "unavailable");
    assert_eq!(service.post("anyone", &[], &Service::line("tools/list", json!({}))).status, 503);
    sql("PRAGMA user_version = 2");
    assert_eq!(service.get("/health", &[]).status, 200);
}
