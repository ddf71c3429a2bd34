//! The shared service's log and metrics.

use serde_json::json;

use crate::support::{Home, Service, assert_has, text};

const ADA: &str = "ada@example.org";

#[test]
fn each_request_is_one_line_without_a_secret_or_a_title() {
    let home = Home::new();
    let ada = home.invite(ADA, "member");
    let gone = home.invite("gone@example.org", "member");
    home.call("save_member", json!({ "email": "gone@example.org", "active": false }));
    let service = Service::start(&home, &[]);
    let logged = |parts: &[&str]| {
        let line = service.next_log_line();
        parts.iter().for_each(|part| assert_has(&line, part));
        assert!(["Merger", "rsv_", ".ics"].iter().all(|hidden| !line.contains(hidden)), "{line}");
    };
    let wish = json!({ "room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60, "title": "Merger" });
    service.call(&ada, "book_room", wish);
    logged(&["from=127.0.0.1 route=/mcp member=ada@example.org method=tools/call tool=book_room status=200", " ms="]);
    service.call(&ada, "book_room", json!({ "Merger": 1 }));
    logged(&["tool=book_room", "error=invalid_argument"]);
    service.post(&ada, &[], &Service::line("Merger", json!({})));
    logged(&["method=other", "error=protocol"]);

    let link = text(&service.call(&ada, "get_account", json!({}))["calendar_url"]).to_owned();
    logged(&["tool=get_account"]);
    service.get(&link, &[]);
    logged(&["route=/calendar member=ada@example.org status=200"]);
    service.get(&link.replace("bookings", "room-focus"), &[]);
    logged(&["status=404", "unknown_link"]);
    service.get(&format!("/{ada}?token={ada}"), &[]);
    logged(&["route=other status=404"]);

    let ping = Service::line("ping", json!({}));
    for (token, headers, cause) in [
        ("", &[][..], "no_token"),
        ("rsv_wrong", &[], "unknown_token"),
        (&gone, &[], "inactive_member"),
        (&ada, &[("origin", "https://Merger.example.org")], "wrong_origin"),
    ] {
        service.post(token, headers, &ping);
        logged(&[cause]);
    }
}

#[test]
fn metrics_count_calls_and_are_served_only_on_a_private_address() {
    let home = Home::new();
    let ada = home.invite(ADA, "member");
    let service = Service::start(&home, &["--metrics", "127.0.0.1:0"]);
    let url = service.next_log_line().strip_prefix("metrics at ").unwrap().to_owned();
    service.call(&ada, "get_booking", json!({ "booking_id": "nothing" }));
    service.call(&ada, "list_rooms", json!({ "misspelt": 1 }));
    service.post("rsv_wrong", &[], "{}");
    assert_eq!(service.get("/metrics", &[]).status, 404);

    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let metrics = agent.get(&url).call().unwrap().body_mut().read_to_string().unwrap();
    for line in [
        r#"reservo_calls_total{tool="get_booking",outcome="unknown_booking"} 1"#,
        r#"reservo_requests_total{route="/mcp",status="401"} 1"#,
        r#"reservo_refused_sign_ins_total{cause="unknown_token"} 1"#,
        r#"reservo_request_seconds_count{route="/mcp"} 3"#,
        r#"reservo_calls_total{tool="list_rooms",outcome="invalid_argument"} 1"#,
    ] {
        assert_has(&metrics, line);
    }
    assert!(!metrics.contains(ADA));
    assert_has(home.run(&["serve", "--http", "127.0.0.1:0", "--metrics", "0.0.0.0:0"]).failure(2), "private");
}
