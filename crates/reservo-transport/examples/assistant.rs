//! A minimal host: it gives any stdio server's tools to a model through the Anthropic Messages API.
//!
//! `cargo run --example assistant -- "QUESTION" SERVER [ARGUMENT…]` reads `ANTHROPIC_API_KEY`, `ANTHROPIC_MODEL` and,
//! if it is set, `ANTHROPIC_BASE_URL`. It runs each tool that the model asks for, without asking you.
//!
//! It is tested against a scripted stand-in for the API. It has not met the live one.

use std::error::Error;
use std::process::ExitCode;

use reservo_protocol::{Client, ClientError, Revision};
use reservo_transport::Connection;
use serde_json::{Value, json};

const MAX_STEPS: usize = 10;
const KEY: &str = "ANTHROPIC_API_KEY";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    answer()
        .await
        .map(|text| println!("{text}"))
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn answer() -> Result<String> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [question, server, arguments @ ..] = &words[..] else {
        return Err("usage: assistant QUESTION SERVER [ARGUMENT…]".into());
    };
    let (key, model) = (variable(KEY)?, variable("ANTHROPIC_MODEL")?);

    let (_child, connection) =
        reservo_transport::launch(tokio::process::Command::new(server).args(arguments).env_remove(KEY))?;
    let mut client = Client::connect(connection, Revision::November2025).await?;
    let for_api = |tool: &Value| {
        let description = tool["description"].as_str().unwrap_or_default();
        json!({ "name": tool["name"], "description": description, "input_schema": tool["inputSchema"] })
    };
    let tools: Vec<_> = client.list("tools/list", "tools").await?.iter().map(for_api).collect();
    let system = client.instructions().unwrap_or("Answer with the help of the tools.").to_owned();

    let mut messages = vec![json!({ "role": "user", "content": question })];
    for _ in 0..MAX_STEPS {
        let reply = ask(
            &key,
            &json!({ "model": model, "max_tokens": 4096, "system": system, "tools": tools, "messages": messages }),
        )?;
        let blocks = |kind: &'static str| {
            reply["content"].as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
        };
        match reply["stop_reason"].as_str() {
            Some("tool_use") => {}
            Some("end_turn") => return Ok(blocks("text").filter_map(|block| block["text"].as_str()).collect()),
            _ => return Err(format!("the model stopped early: {}", reply["stop_reason"]).into()),
        }
        let mut results = Vec::new();
        for call in blocks("tool_use") {
            results.push(run_tool(&mut client, call).await?);
        }
        messages.extend([
            json!({ "role": "assistant", "content": reply["content"] }),
            json!({ "role": "user", "content": results }),
        ]);
    }
    Err(format!("there is no answer after {MAX_STEPS} steps").into())
}

async fn run_tool(client: &mut Client<Connection>, call: &Value) -> Result<Value> {
    let name = call["name"].as_str().unwrap_or_default();
    eprintln!("{name} {}", call["input"]);
    let (content, is_error) = match client.call_tool(name, call["input"].clone()).await {
        Ok(outcome) => (outcome.text, outcome.is_error),
        // The model can recover from naming a tool that does not exist.
        Err(ClientError::Rpc(error)) => (error.message, true),
        Err(other) => return Err(other.into()),
    };
    Ok(json!({ "type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": is_error }))
}

fn ask(key: &str, request: &Value) -> Result<Value> {
    let base = variable("ANTHROPIC_BASE_URL").unwrap_or("https://api.anthropic.com".into());
    let post = ureq::post(format!("{}/v1/messages", base.trim_end_matches('/')));
    // A redirect would take the key somewhere else.
    let post = post.config().http_status_as_error(false).max_redirects(0).build();
    let mut response = post.header("x-api-key", key).header("anthropic-version", "2023-06-01").send_json(request)?;
    let body: Value = response.body_mut().read_json().unwrap_or_default();
    if !response.status().is_success() {
        return Err(format!("the API answered {}: {}", response.status(), body["error"]["message"]).into());
    }
    Ok(body)
}

fn variable(name: &str) -> Result<String> {
    std::env::var(name).map_err(|_| format!("{name} is not set").into())
}
