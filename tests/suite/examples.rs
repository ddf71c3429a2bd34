//! The shop's server, and the minimal host against a scripted Messages API.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{BINARY, Home, Host, Output, assert_has, each, text};

const TIENDA: &str = env!("CARGO_BIN_EXE_tienda-under-test");
const ASSISTANT: &str = env!("CARGO_BIN_EXE_assistant-under-test");

#[test]
fn the_shop_finds_orders_and_opens_returns_within_30_days() {
    let home = Home::new();
    let mut shop = Host::start(&mut home.program(TIENDA, &[]));
    assert_eq!(shop.call("buscar_pedido", json!({ "id_pedido": "4471" }))["estado"], "en reparto");
    assert_eq!(shop.call("pedidos_de_cliente", json!({ "email": "Ana@Ejemplo.com" }))["pedidos"], json!([4471, 4480]));
    assert_eq!(shop.call("pedidos_de_cliente", json!({ "email": "nadie@ejemplo.com" }))["pedidos"], json!([]));
    for (id, why_not) in [(4471, "en reparto"), (4502, "hace 45 días"), (1, "No existe")] {
        assert_has(
            &shop.call("solicitar_devolucion", json!({ "id_pedido": id, "motivo": "Roto" }))["message"],
            why_not,
        );
    }
    shop.call("solicitar_devolucion", json!({ "id_pedido": 4480, "motivo": "Roto" }));
    assert_eq!(shop.call("buscar_pedido", json!({ "id_pedido": 4480 }))["devolucion"], "Roto");
}

fn uses(calls: &[(&str, Value)]) -> Value {
    let block = |(index, (name, input)): (usize, &(&str, Value))| json!({ "type": "tool_use", "id": format!("toolu_{index}"), "name": name, "input": input });
    json!({ "type": "message", "role": "assistant", "stop_reason": "tool_use", "content": calls.iter().enumerate().map(block).collect::<Vec<_>>() })
}

fn says(words: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "stop_reason": "end_turn", "content": [{ "type": "text", "text": words }] })
}

/// Runs the host against an API that gives these replies in turn. Gives its output, and the requests that it made.
fn converse(home: &Home, server: &str, replies: Vec<Value>) -> (Output, Vec<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let api = std::thread::spawn(move || replies.iter().map(|reply| serve_once(&listener, reply)).collect());
    let variables =
        [("ANTHROPIC_API_KEY", "made-up-key"), ("ANTHROPIC_MODEL", "some-model"), ("ANTHROPIC_BASE_URL", &url)];
    let output = Output::of(home.program(ASSISTANT, &["A question", server]).envs(variables));
    assert!(!output.stderr.contains("made-up-key"));
    (output, api.join().unwrap())
}

/// Holds a request to the API's documented shape.
fn serve_once(listener: &TcpListener, reply: &Value) -> Value {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<_> =
        stream.by_ref().lines().map(|line| line.unwrap().to_lowercase()).take_while(|line| !line.is_empty()).collect();
    for line in ["post /v1/messages http/1.1", "x-api-key: made-up-key", "anthropic-version: 2023-06-01"] {
        assert!(head.iter().any(|sent| sent == line), "{head:?}");
    }
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    let request: Value = serde_json::from_reader(stream.by_ref().take(length)).unwrap();
    assert!(request["model"] == "some-model" && request["max_tokens"].is_u64());
    assert!(
        each(&request["tools"], |tool| tool["name"].is_string() && tool["input_schema"]["type"] == "object")
            .iter()
            .all(|fits| *fits)
    );
    for pair in request["messages"].as_array().unwrap()[1..].chunks(2) {
        assert_eq!((text(&pair[0]["role"]), text(&pair[1]["role"])), ("assistant", "user"));
        assert_eq!(
            each(&pair[0]["content"], |it| it["id"].clone()),
            each(&pair[1]["content"], |it| it["tool_use_id"].clone())
        );
    }
    let (status, body) = (if reply["type"] == "error" { "401 Unauthorized" } else { "200 OK" }, reply.to_string());
    write!(
        stream.get_mut(),
        "HTTP/1.1 {status}\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    request
}

#[test]
fn the_host_passes_results_and_errors_back_to_the_model() {
    let calls = [
        ("buscar_pedido", json!({ "id_pedido": 4502 })),
        ("solicitar_devolucion", json!({ "id_pedido": 4502, "motivo": "x" })),
        ("volar", json!({})),
    ];
    let (output, requests) = converse(&Home::new(), TIENDA, vec![uses(&calls), says("Es tarde.")]);
    assert_eq!(output.success(), "Es tarde.\n");
    assert_eq!(requests[0]["tools"][0]["description"], "Da el estado de un pedido.");
    assert_eq!(each(&requests[1]["messages"][2]["content"], |result| result["is_error"] == true), [false, true, true]);
}

#[test]
fn the_host_books_a_room_through_reservo() {
    let (home, wish) = (Home::new(), json!({ "room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60 }));
    let (output, requests) = converse(
        &home,
        BINARY,
        vec![uses(&[("get_quote", wish.clone())]), uses(&[("book_room", wish)]), says("Booked.")],
    );
    assert_eq!(output.success(), "Booked.\n");
    assert_has(&requests[2]["messages"][4], text(&home.call("list_bookings", json!({}))["bookings"][0]["id"]));
}

#[test]
fn the_host_stops_after_ten_steps_or_at_an_error() {
    let (output, _) = converse(&Home::new(), BINARY, vec![uses(&[("list_rooms", json!({}))]); 10]);
    assert_has(output.failure(1), "no answer after 10 steps");
    let refusal =
        json!({ "type": "error", "error": { "type": "authentication_error", "message": "invalid x-api-key" } });
    assert_has(converse(&Home::new(), TIENDA, vec![refusal]).0.failure(1), "invalid x-api-key");
}
