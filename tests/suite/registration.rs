//! The check behind `cargo xtask verify-registration` and `doctor`.

use std::cell::RefCell;
use std::time::Duration;

use reservo_hosts::{Entry, HostFile, Target, Trial};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, assert_has, runtime};

fn mcp_json() -> HostFile {
    HostFile::at(".mcp.json".as_ref(), ".".as_ref())
}

fn read(name: &str, entry: Value) -> Result<Entry, String> {
    let file = json!({ "mcpServers": { "other": { "args": 7 }, name: entry } }).to_string();
    let lookup = |name: &str| (name == "BINARY").then(|| BINARY.to_owned());
    mcp_json().entries(&file, &lookup).map(|mut entries| entries.remove(0)).map_err(|error| error.to_string())
}

/// The steps that it reports, or its failure.
fn verify(home: &Home, entry: &Entry, seconds: u64) -> Result<String, String> {
    let steps = RefCell::new(String::new());
    let report = |step: &str| *steps.borrow_mut() += &format!("{step}\n");
    let trial = Trial { folder: &home.path(""), patience: Duration::from_secs(seconds), report: &report };
    let Target::Local(launch) = &entry.target else { panic!("{entry:?}") };
    runtime().block_on(trial.verify(&entry.name, launch)).map(|()| steps.take()).map_err(|failure| failure.to_string())
}

fn script(shell: &str) -> Entry {
    read("reservo-mcp-server", json!({ "command": "sh", "args": ["-c", shell, "${BINARY}"] })).unwrap()
}

#[test]
fn the_projects_own_entry_is_the_release_binary() {
    let entries = mcp_json().entries(include_str!("../../.mcp.json"), &|_| None).unwrap();
    assert_eq!(entries[0].name, reservo_tools::SERVER_NAME);
    assert!(matches!(&entries[0].target, Target::Local(launch) if launch.command == "./target/release/reservo-server"));
}

#[test]
fn a_good_entry_books_and_cancels_without_touching_its_real_database() {
    let home = Home::new();
    let args = json!(["serve", "--database", home.database, "--member=${WHO:-kim@example.org}"]);
    let entry =
        json!({ "type": "stdio", "command": "${BINARY}", "args": args, "env": { "RESERVO_DATABASE": home.database } });
    let steps = verify(&home, &read("reservo-mcp-server", entry).unwrap(), 60).unwrap();
    assert_has(&steps, "2025-06-18: registered as \"reservo-mcp-server\", serverInfo.name is \"reservo-mcp-server\"");
    assert_eq!(steps.matches("is cancelled, with a refund of 15.00 EUR").count(), 2, "{steps}");
    assert_has(&steps, "tools      10 listed");
    assert!(!home.path("venue.db").exists());
}

#[test]
fn a_wrong_shape_is_named_by_its_field() {
    for (entry, message) in [
        (json!({ "command": "x", "args": "serve" }), "`reservo-mcp-server.args` must be an array"),
        (json!({ "command": "x", "args": [1] }), "`reservo-mcp-server.args[0]` must be a string"),
        (json!({ "command": "x", "env": { "A": 1 } }), "`reservo-mcp-server.env.A` must be a string"),
        (json!({ "command": ["x"] }), "`reservo-mcp-server.command` must be a string"),
        (json!({ "command": "x", "type": "sse" }), "`reservo-mcp-server.type` must be"),
        (json!({ "command": "${NOT_SET}/x" }), "uses ${NOT_SET}, which has no value"),
    ] {
        assert_has(read("reservo-mcp-server", entry).unwrap_err(), message);
    }
    for (file, message) in [
        ("\u{feff}{}", "byte order mark"),
        ("{,}", "line 1"),
        (r#"{"servers":{"reservo-mcp-server":{}}}"#, "`mcpServers`"),
    ] {
        assert_has(mcp_json().entries(file, &|_| None).unwrap_err(), message);
    }
}

#[test]
fn each_failure_comes_with_its_cause_and_the_servers_stderr() {
    let home = Home::new();
    let missing = read("reservo-mcp-server", json!({ "command": "./not-built" })).unwrap();
    assert_has(verify(&home, &missing, 60).unwrap_err(), "`./not-built` cannot be started");
    let renamed = Entry { name: "rooms".into(), ..script("exec \"$0\"") };
    assert_has(verify(&home, &renamed, 60).unwrap_err(), "the names differ: registered as \"rooms\"");
    for (shell, seconds, cause) in [
        ("exec sleep 20", 1, "the server hangs"),
        ("echo Starting; exec \"$0\"", 60, "other than JSON-RPC: Starting"),
        ("\"$0\"; echo Bye", 60, "other than JSON-RPC: Bye"),
        ("\"$0\"; exec sleep 20", 4, "outlives its input"),
        ("read -r line; exit 3", 60, "closed its output"),
        ("exec \"$0\" serve --read-only", 60, "tools lack book_room"),
        ("exec \"$0\" --database real.db", 60, "nothing was booked"),
    ] {
        let failure = verify(&home, &script(&format!("echo a clue >&2; {shell}")), seconds).unwrap_err();
        assert_has(&failure, cause);
        assert_has(&failure, "stderr:\na clue");
    }
}
