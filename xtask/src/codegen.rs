//! Writes the tool reference from what the server lists, which comes from the tools' types.

use std::fmt::Write;

use anyhow::{Result, ensure};
use reservo_protocol::{Client, Revision};
use serde_json::Value;

use crate::{block_on, build_release, root};

const INTRODUCTION: &str = include_str!("tools_introduction.md");

pub(crate) fn run(only_check: bool) -> Result<()> {
    let (path, page) = (root().join("docs/tools.md"), reference()?);
    if only_check {
        ensure!(std::fs::read_to_string(&path)? == page, "docs/tools.md is stale. Run `cargo xtask codegen`");
        return Ok(());
    }
    Ok(std::fs::write(path, page)?)
}

fn reference() -> Result<String> {
    let (binary, scratch) = (build_release(&["reservo-server"])?.join("reservo-server"), tempfile::tempdir()?);
    let list = async |arguments: &[&str]| {
        let mut command = tokio::process::Command::new(&binary);
        command.env_clear().env("RESERVO_DATABASE", scratch.path().join("scratch.db")).args(arguments);
        let (_server, connection) = reservo_transport::launch(&mut command)?;
        anyhow::Ok(Client::connect(connection, Revision::July2026).await?.list("tools/list", "tools").await?)
    };
    let (all, members) = block_on(async { Ok((list(&[]).await?, list(&["--member", "member@example.com"]).await?)) })?;
    let mut page = INTRODUCTION.to_owned();
    for tool in &all {
        describe(&mut page, tool, members.iter().find(|listed| listed["name"] == tool["name"]))?;
    }
    Ok(page)
}

fn describe(page: &mut String, tool: &Value, as_members_see_it: Option<&Value>) -> Result<()> {
    let access = if tool["annotations"]["readOnlyHint"] == true { "Reads" } else { "Writes" };
    let audience = if as_members_see_it.is_some() { "" } else { " Staff only." };
    writeln!(page, "\n## {}\n\n{}\n\n{access}.{audience}\n", text(&tool["name"]), text(&tool["description"]))?;
    writeln!(page, "| Argument | Type | Meaning |\n|---|---|---|")?;
    for (name, schema, is_required) in properties(&tool["inputSchema"]) {
        let is_staff = as_members_see_it.is_some_and(|tool| tool["inputSchema"]["properties"].get(name).is_none());
        let mark = if is_required {
            " (required)"
        } else if is_staff {
            " (staff)"
        } else {
            ""
        };
        writeln!(page, "| `{name}`{mark} | {} | {} |", type_of(schema), text(&schema["description"]))?;
    }
    writeln!(page, "\n| Result | Type | Meaning |\n|---|---|---|")?;
    for (name, schema, is_required) in properties(&tool["outputSchema"]) {
        let mark = if is_required { "" } else { "?" };
        writeln!(page, "| `{name}{mark}` | {} | {} |", type_of(schema), text(&schema["description"]))?;
    }
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value, bool)> {
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
    schema["properties"].as_object().into_iter().flatten().map(move |(name, inner)| (&**name, inner, is_required(name)))
}

fn type_of(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().map(|choice| format!("`{}`", text(choice))).collect::<Vec<_>>().join(", ");
    }
    let field = |(name, _, is_required)| format!("{name}{}", if is_required { "" } else { "?" });
    match (text(&schema["type"]), properties(schema).map(field).collect::<Vec<_>>().join(", ")) {
        ("array", _) => format!("list of {}", type_of(&schema["items"])),
        ("object", fields) if !fields.is_empty() => format!("`{{{fields}}}`"),
        (other, _) => other.to_owned(),
    }
}
