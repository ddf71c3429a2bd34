use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use reservo_operations::Caller;
use reservo_protocol::Audience;
use reservo_store::{Access, Executor};
use serde_json::{Map, Value, json};

use crate::redact::redact_json;
use crate::settings::{Settings, Usage, backend};

pub(super) fn run(tool: &str, words: &[String], settings: &Settings) -> anyhow::Result<ExitCode> {
    let server = reservo_tools::server();
    let arguments = arguments(words)?;
    let mut database = settings.database()?;
    // If this fails, so does the call, and its refusal names the cause.
    let _ = database.await_upgrade();
    let outcome = super::runtime()?.block_on(async {
        let caller = Caller::new(backend(Executor::for_one_client(database)), settings.identity.clone(), Access::Write);
        Some(server.call_tool(caller, tool, &arguments)?.await)
    });
    let (json, code) = match outcome {
        Some(Ok(json)) => (serde_json::from_str(&json)?, ExitCode::SUCCESS),
        Some(Err(refusal)) => {
            // Whoever pipes the JSON elsewhere should still see why it failed.
            if !std::io::stdout().is_terminal() {
                crate::tell(format_args!("error: {refusal}"));
            }
            let mut json = json!(refusal);
            redact_json(&mut json);
            (json, ExitCode::FAILURE)
        }
        None => {
            let tools = server.tool_definitions(Audience { privileged: true, ..Audience::default() });
            let names: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            return Err(Usage(format!("there is no tool `{tool}`. The tools are: {}", names.join(", "))).into());
        }
    };
    writeln!(std::io::stdout(), "{json:#}")?;
    Ok(code)
}

/// Values stay text, because tools read their arguments by the declared type.
fn arguments(words: &[String]) -> Result<String, Usage> {
    if let [json] = words
        && json.trim_start().starts_with('{')
    {
        serde_json::from_str::<Value>(json).map_err(|cause| Usage(format!("the arguments are not JSON: {cause}")))?;
        return Ok(json.trim().to_owned());
    }
    let mut arguments = Map::new();
    for word in words {
        let not_a_pair =
            || Usage(format!("`{word}` is not key=value. Quote a value that has spaces: start='today 10:00'"));
        // A URL stays whole, so that its password is known for one.
        let (key, value) = word.split_once('=').filter(|(key, _)| !key.contains(':')).ok_or_else(not_a_pair)?;
        match arguments.get_mut(key) {
            None => _ = arguments.insert(key.into(), value.into()),
            Some(Value::Array(values)) => values.push(value.into()),
            Some(first) => *first = json!([first, value]),
        }
    }
    Ok(Value::Object(arguments).to_string())
}
