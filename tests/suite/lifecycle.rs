//! The protocol's lifecycle. Each case runs over the in-process channel, and over the real binary's stdio.

use reservo_domain::Identity;
use reservo_operations::{Backend, Caller};
use reservo_protocol::{Client, Link, Revision, Server, Session, Tool, ToolError};
use reservo_store::{Access, Database, Executor, Location};
use reservo_transport::Connection;
use serde_json::{Value, json};

use crate::support::{Home, Host, assert_has, runtime};

struct Peer(Connection, Home);

impl Peer {
    async fn next(&mut self) -> Value {
        serde_json::from_slice(&self.0.receive().await.unwrap().unwrap()).unwrap()
    }

    async fn send(&mut self, line: impl ToString) {
        self.0.send(line.to_string().as_bytes()).await.unwrap();
    }

    async fn ask(&mut self, line: impl ToString) -> Value {
        self.send(line).await;
        self.next().await
    }

    async fn initialize(&mut self, version: &str) -> Value {
        self.ask(request(json!(0), "initialize", json!({ "protocolVersion": version }))).await["result"].take()
    }
}

fn request(id: Value, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

fn on_both_transports(case: impl AsyncFn(Peer)) {
    runtime().block_on(async {
        let (home, (server_end, client_end)) = (Home::new(), reservo_transport::channel());
        let executor =
            Executor::for_one_client(Database::new(Location::File(home.database.clone().into()), || "UTC".into()));
        let backend = Backend::new(executor, std::sync::Arc::new(|| jiff::Timestamp::now().into()));
        let session = Session::new(reservo_tools::server(), Caller::new(backend, Identity::FrontDesk, Access::Write));
        tokio::spawn(server_end.serve(session, std::future::pending()));
        case(Peer(client_end, home)).await;

        let home = Home::new();
        let (_child, connection) = reservo_transport::launch(&mut home.command(&[]).into()).unwrap();
        case(Peer(connection, home)).await;
    });
}

fn booking(hour: u32) -> Value {
    json!({ "room": "focus", "start": format!("tomorrow {hour}:00"), "duration_minutes": 60 })
}

#[test]
fn every_revision_lists_and_calls() {
    for revision in Revision::ALL {
        on_both_transports(async |Peer(connection, _home)| {
            let mut client = Client::connect(connection, revision).await.unwrap();
            assert_eq!((client.revision(), client.server_name()), (revision, Some("reservo-mcp-server")));
            assert_has(&client.instructions().unwrap()[..500], "book_room with expected_total");
            assert_eq!(client.list("resources/templates/list", "resourceTemplates").await.unwrap().len(), 2);
            let booked = client.call_tool("book_room", booking(10)).await.unwrap();
            assert_eq!(booked.structured, Some(serde_json::from_str(&booked.text).unwrap()));
            let refused = client.call_tool("book_room", json!({})).await.unwrap();
            assert!(refused.is_error && refused.structured.is_none());
        });
    }
}

#[test]
fn the_handshake_never_offers_a_revision_that_has_none() {
    on_both_transports(async |mut peer| {
        assert_eq!(peer.ask(request(json!(1), "ping", json!({}))).await["result"], json!({}));
        assert_eq!(peer.ask(request(json!(2), "tools/list", json!({}))).await["error"]["code"], -32602);
        for asked in ["2026-07-28", "1999-01-01"] {
            assert_eq!(peer.initialize(asked).await["protocolVersion"], "2025-11-25");
        }
        let listed = peer.ask(json!({ "jsonrpc": "2.0", "id": "x", "method": "prompts/list" })).await;
        assert_eq!((&listed["id"], listed["result"].as_object().unwrap().len()), (&json!("x"), 1));
    });
}

#[test]
fn a_stateless_request_stands_alone() {
    on_both_transports(async |mut peer| {
        let policy = json!({ "uri": "reservo://policies/opening-hours" });
        for (method, params) in [("server/discover", json!({})), ("tools/list", json!({})), ("resources/read", policy)]
        {
            let result = peer.ask(Host::line(1, method, params)).await["result"].take();
            assert_eq!(
                json!([result["resultType"], result["ttlMs"], result["cacheScope"]]),
                json!(["complete", 0, "private"])
            );
        }
        for method in ["initialize", "ping", "logging/setLevel", "resources/subscribe"] {
            assert_eq!(peer.ask(Host::line(1, method, json!({}))).await["error"]["code"], -32601);
        }
        let unknown = peer.ask(Host::line(1, "resources/read", json!({ "uri": "x:y" }))).await["error"].take();
        assert_eq!(json!([unknown["code"], unknown["data"]["uri"]]), json!([-32602, "x:y"]));
        let line = Host::line(1, "tools/list", json!({}));
        assert_eq!(peer.ask(line.replace("2026", "2040")).await["error"]["data"]["requested"], "2040-07-28");
        assert_eq!(peer.ask(line.replace("clientCapabilities", "other")).await["error"]["code"], -32602);
    });
}

#[test]
fn batches_exist_in_one_revision_only() {
    on_both_transports(async |mut peer| {
        let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        let call = request(json!(1), "tools/call", json!({ "name": "list_rooms" }));
        let batch = json!([call, notification, request(json!(2), "initialize", json!({}))]);
        peer.initialize("2025-03-26").await;
        peer.send(json!([notification])).await;
        let replies = peer.ask(&batch).await;
        assert_eq!(json!([replies[0]["id"], replies[1]["error"]["code"], replies[2]]), json!([1, -32600, null]));
        peer.initialize("2025-06-18").await;
        assert_eq!(peer.ask(&batch).await["error"]["code"], -32600);
    });
}

#[test]
fn a_bad_line_gets_one_error_and_the_next_is_served() {
    on_both_transports(async |mut peer| {
        peer.initialize("2025-06-18").await;
        let deep = format!(
            r#"{{"jsonrpc":"2.0","id":5,"method":"ping","params":{{"a":{}{}}}}}"#,
            "[".repeat(200),
            "]".repeat(200)
        );
        for (line, code, id) in [
            (b"{\"jsonrpc\"".to_vec(), -32700, json!(null)),
            (vec![b'"', 0xC3, b'"'], -32700, json!(null)),
            (b"true".to_vec(), -32600, json!(null)),
            (b"[]".to_vec(), -32600, json!(null)),
            (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.to_vec(), -32600, json!(null)),
            (br#"{"jsonrpc":"1.0","id":5,"method":"ping"}"#.to_vec(), -32600, json!(5)),
            (br#"{"jsonrpc":"2.0","id":5,"method":7}"#.to_vec(), -32600, json!(5)),
            (br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":1}}"#.to_vec(), -32602, json!(5)),
            (br#"{"jsonrpc":"2.0","id":5,"method":"tools/list","params":{"cursor":"a"}}"#.to_vec(), -32602, json!(5)),
            (deep.into_bytes(), -32600, json!(null)),
            (vec![b'7'; 2 << 20], -32600, json!(null)),
        ] {
            peer.0.send(&line).await.unwrap();
            let reply = peer.next().await;
            assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{reply}");
            // Neither a blank line, a reply nor a notification is answered.
            peer.send(" \r\n{\"jsonrpc\":\"2.0\",\"id\":9,\"result\":null}\n{\"jsonrpc\":\"2.0\",\"method\":\"odd\"}")
                .await;
            assert_eq!(peer.ask(request(json!(u64::MAX), "ping", json!({}))).await["id"], u64::MAX);
        }
    });
}

#[test]
fn while_a_write_waits_for_the_lock_pings_and_reads_are_answered_and_it_can_be_cancelled() {
    on_both_transports(async |mut peer| {
        peer.initialize("2025-11-25").await;
        peer.ask(Host::tool_line(1, "list_rooms", json!({}))).await;
        let other = rusqlite::Connection::open(&peer.1.database).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        peer.send(Host::tool_line(2, "book_room", booking(10))).await;
        peer.send(Host::tool_line(3, "book_room", booking(11))).await;
        assert_eq!(peer.ask(Host::tool_line(4, "list_rooms", json!({}))).await["id"], 4);
        peer.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 2 } })).await;
        assert_eq!(peer.ask(request(json!(5), "ping", json!({}))).await["id"], 5);
        other.execute_batch("COMMIT").unwrap();
        assert_eq!(peer.next().await["id"], 3);
        let listed = Host::body(&peer.ask(Host::tool_line(6, "list_bookings", json!({}))).await);
        assert_eq!(listed["bookings"].as_array().unwrap().len(), 1);
    });
}

#[test]
fn all_that_was_sent_before_the_end_of_input_is_answered() {
    on_both_transports(async |mut peer| {
        peer.send((8..20).map(|hour| Host::tool_line(hour, "book_room", booking(hour))).collect::<String>()).await;
        peer.0.close().await.unwrap();
        for _ in 8..20 {
            assert_eq!(Host::body(&peer.next().await)["booking"]["status"], "confirmed");
        }
        assert!(peer.0.receive().await.unwrap().is_none());
    });
}

#[test]
fn a_panic_reaches_the_model_as_internal_and_the_server_goes_on() {
    #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    struct Nothing {}
    async fn fail((): (), _: Nothing) -> Result<Nothing, ToolError> {
        panic!("a private detail")
    }
    runtime().block_on(async {
        let (server_end, client_end) = reservo_transport::channel();
        let session = Session::new(Server::new("test", "1").tool(Tool::new("fail", fail)), ());
        tokio::spawn(server_end.serve(session, std::future::pending()));
        let mut client = Client::connect(client_end, Revision::June2025).await.unwrap();
        for _ in 0..2 {
            let outcome = client.call_tool("fail", json!({})).await.unwrap();
            assert!(outcome.is_error && outcome.text.contains("internal") && !outcome.text.contains("private"));
        }
    });
}
