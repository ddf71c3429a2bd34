//! `register` and `doctor`, in scratch home folders.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{BINARY, Home, Output, assert_has};

/// Runs in the folder `project` of the home.
fn run(home: &Home, words: &str) -> Output {
    home.write("project/.keep", "");
    Output::of(home.command(&words.split(' ').collect::<Vec<_>>()).current_dir(home.path("project")))
}

fn read(home: &Home, file: &str) -> String {
    std::fs::read_to_string(home.path(file)).unwrap()
}

#[test]
fn every_host_and_scope_gets_an_entry_that_works_and_is_written_once() {
    let home = Home::new();
    home.call("save_member", json!({ "email": "ada@example.org" }));
    let files = [
        ("claude-code", "user", ".claude.json", "\"mcpServers\""),
        ("claude-code", "local", ".claude.json", "\"projects\""),
        ("claude-code", "project", "project/.mcp.json", "\"type\": \"stdio\""),
        ("claude-desktop", "user", ".config/Claude/claude_desktop_config.json", "\"mcpServers\""),
        ("cursor", "user", ".cursor/mcp.json", "\"mcpServers\""),
        ("cursor", "project", "project/.cursor/mcp.json", "\"mcpServers\""),
        ("vscode", "user", ".config/Code/User/mcp.json", "\"servers\""),
        ("vscode", "project", "project/.vscode/mcp.json", "\"servers\""),
        ("codex", "user", ".codex/config.toml", "[mcp_servers.reservo-mcp-server]"),
        ("codex", "project", "project/.codex/config.toml", "[mcp_servers.reservo-mcp-server.env]"),
        ("gemini", "user", ".gemini/settings.json", "\"mcpServers\""),
        ("gemini", "project", "project/.gemini/settings.json", "\"mcpServers\""),
    ];
    for (host, scope, file, key) in files {
        let words = format!("register {host} --scope {scope} --member Ada@example.org");
        run(&home, &words).success();
        let written = read(&home, file);
        [key, BINARY, &home.database, "ada@example.org"].iter().for_each(|part| assert_has(&written, part));
        assert_has(run(&home, &words).stderr, "Already registered");
        assert_eq!(read(&home, file), written);
    }
    assert_eq!(run(&home, "doctor").success().matches("it starts and works").count(), files.len());
    assert_eq!(home.call("list_bookings", json!({ "status": "all" }))["bookings"], json!([]));
    assert_has(run(&home, "register claude-desktop --scope project").failure(2), "It has: user");
}

#[test]
fn other_entries_comments_links_and_modes_are_kept() {
    let home = Home::new();
    let jsonc = "{\n\t// Mine\n\t\"servers\": {\n\t\t\"other\": { \"command\": \"x\" }, /* keep */\n\t\t\"reservo-mcp-server\": { \"command\": \"old\", \"env\": { \"TZ\": \"UTC\", \"RESERVO_MEMBER\": \"a@b.c\" } },\n\t},\n}\n";
    home.write("dotfiles/mcp.json", jsonc);
    home.write("project/.vscode/.keep", "");
    std::fs::set_permissions(home.path("dotfiles/mcp.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink(home.path("dotfiles/mcp.json"), home.path("project/.vscode/mcp.json")).unwrap();
    run(&home, "register vscode --scope project").success();
    let written = read(&home, "dotfiles/mcp.json");
    assert!(
        written.starts_with(&jsonc[..jsonc.find("\"reservo").unwrap()])
            && written.contains("\"TZ\"")
            && written.contains("a@b.c"),
        "{written}"
    );
    assert_eq!(home.path("dotfiles/mcp.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    for toml in [
        "# Mine\nmodel = 'x' # keep\n\n[mcp_servers.other]\ncommand = 'x'\n",
        "mcp_servers = { other = { command = 'x' } } # keep\n",
    ] {
        home.write(".codex/config.toml", toml);
        run(&home, "register codex").success();
        ["# keep", "other", BINARY].iter().for_each(|part| assert_has(read(&home, ".codex/config.toml"), part));
        run(&home, "doctor ../.codex/config.toml").success();
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone_and_print_writes_nothing() {
    let home = Home::new();
    for (host, file, text) in [
        ("cursor", ".cursor/mcp.json", "{\"mcpServers\": {\"a\": {} \"b\": {}}}"),
        ("gemini", ".gemini/settings.json", "{\"mcpServers\": []}"),
        ("codex", ".codex/config.toml", "key = hunter2"),
    ] {
        home.write(file, text);
        let told = run(&home, &format!("register {host}")).failure(1);
        assert!(told.contains("left as it is") && !told.contains("hunter2") && read(&home, file) == text, "{told}");
    }
    let printed: Value =
        serde_json::from_str(&run(&home, "register claude-code --print --database rooms.db").success()).unwrap();
    assert_eq!(
        printed["mcpServers"]["reservo-mcp-server"]["env"]["RESERVO_DATABASE"],
        json!(home.path("project/rooms.db"))
    );
    assert!(!home.path(".claude.json").exists());
}

#[test]
fn a_remote_entry_names_the_tokens_variable_and_replaces_a_local_one() {
    let home = Home::new();
    run(&home, "register claude-code --scope project").success();
    Output::of(
        home.command(&["register", "claude-code", "--scope", "project", "--url", "https://rooms.example.org"])
            .current_dir(home.path("project"))
            .env("RESERVO_TOKEN", "hunter2"),
    )
    .success();
    let entry = json!({ "type": "http", "url": "https://rooms.example.org/mcp", "headers": { "Authorization": "Bearer ${RESERVO_TOKEN}" } });
    assert_eq!(
        serde_json::from_str::<Value>(&read(&home, "project/.mcp.json")).unwrap()["mcpServers"]["reservo-mcp-server"],
        entry
    );
    for (host, part) in [
        ("codex", "bearer_token_env_var = \"RESERVO_TOKEN\""),
        ("vscode", "${env:RESERVO_TOKEN}"),
        ("gemini", "httpUrl"),
    ] {
        assert_has(run(&home, &format!("register {host} --print --url https://rooms.example.org/mcp")).success(), part);
    }
    for url in ["http://rooms.example.org", "https://rooms.example.org/mcp?token=x"] {
        assert_has(run(&home, &format!("register cursor --url {url}")).failure(1), "--url must");
    }
}

#[test]
fn doctor_gives_a_fix_for_each_finding_and_launches_no_other_server() {
    let home = Home::new();
    let other = json!({ "command": "/bin/sh", "args": ["-c", ": > launched"] });
    for (entry, finding) in [
        (json!({ "command": "/gone/reservo-server" }), "cannot be started"),
        (json!({ "command": BINARY, "args": "serve" }), "must be an array"),
        (json!({ "command": BINARY, "env": { "RESERVO_DATABASE": "rooms.db" } }), "relative path"),
        (
            json!({ "command": BINARY, "env": { "RESERVO_MEMBER": "eve@example.org" } }),
            "save_member email=eve@example.org",
        ),
    ] {
        home.write(
            "project/.mcp.json",
            json!({ "mcpServers": { "other": other, "reservo-mcp-server": entry } }).to_string(),
        );
        let output = run(&home, "doctor");
        assert!(
            output.code == Some(1) && output.stdout.contains(finding) && output.stdout.contains("  fix "),
            "{output:?}"
        );
    }
    assert!(!home.path("project/launched").exists() && !home.path("venue.db").exists());
    home.write("venue.db", "not a database at all");
    assert_has(run(&home, "doctor").stdout, "not a Reservo database");
}

/// Runs in a shell that names no database.
fn run_bare(home: &Home, words: &str) -> Output {
    Output::of(home.command(&words.split(' ').collect::<Vec<_>>()).env_remove("RESERVO_DATABASE"))
}

fn cursor_entry(home: &Home) -> Value {
    serde_json::from_str::<Value>(&read(home, ".cursor/mcp.json")).unwrap()["mcpServers"]["reservo-mcp-server"].take()
}

#[test]
fn registering_again_widens_an_entry_only_when_told_to() {
    let home = Home::new();
    run(&home, "register cursor --read-only --member ada@example.org").success();
    let narrow = cursor_entry(&home);
    assert_eq!(narrow["args"], json!(["serve", "--read-only"]));
    let told = run_bare(&home, "register cursor").stderr;
    assert_has(&told, "It acts as ada@example.org, and is read-only.");
    assert_has(&told, &home.database);
    assert_has(run_bare(&home, "register cursor --print").success(), "--read-only");
    assert_has(run_bare(&home, "register cursor --url https://rooms.example.org").failure(1), "--read-write");
    run_bare(&home, "register cursor --front-desk --member ada@example.org").failure(2);
    assert_eq!(cursor_entry(&home), narrow);

    assert_has(run_bare(&home, "register cursor --read-write").stderr, "ada@example.org, and can book");
    assert_has(run_bare(&home, "register cursor --front-desk").stderr, "can see and change everything");
    assert_eq!(cursor_entry(&home)["args"], json!(["serve"]));
    assert_eq!(cursor_entry(&home)["env"], json!({ "RESERVO_DATABASE": home.database }));

    run_bare(&home, "register cursor --url https://rooms.example.org").success();
    assert_has(run_bare(&home, "register cursor").failure(1), "connects to a shared service");
}

#[test]
fn following_doctors_advice_keeps_what_a_broken_entry_allowed() {
    let gone = "/gone/reservo-server";
    let env = json!({ "RESERVO_MEMBER": "ada@example.org", "RESERVO_DATABASE": "${env:ROOMS}" });
    let flags = "serve --read-only --member=ada@example.org --database ${env:ROOMS}";
    let entry = json!({ "command": gone, "args": ["serve", "--read-only"], "env": env });
    for file in [
        json!({ "mcpServers": { "reservo-mcp-server": entry } }),
        json!({ "mcpServers": { "rooms": entry } }),
        json!({ "servers": { "reservo-mcp-server": entry } }),
        json!({ "mcpServers": { "reservo-mcp-server": { "command": gone, "args": flags } } }),
    ] {
        let home = Home::new();
        home.write(".cursor/mcp.json", file.to_string());
        let advice = Output::of(home.command(&["doctor", ".cursor/mcp.json"]).env("ROOMS", &home.database)).stdout;
        assert!(!advice.contains("Remove the entry"), "{advice}");
        let command = advice.split('`').find_map(|part| part.strip_prefix("reservo-server register")).unwrap();
        run_bare(&home, &format!("register{command}")).success();
        assert_eq!(cursor_entry(&home), json!({ "command": BINARY, "args": ["serve", "--read-only"], "env": env }));
    }
}

#[test]
fn a_file_that_gets_a_password_is_for_its_owner_only() {
    let home = Home::new();
    let file = home.path(".cursor/mcp.json");
    let mode = || file.metadata().unwrap().permissions().mode() & 0o777;
    let open_up = || std::fs::set_permissions(&file, PermissionsExt::from_mode(0o664)).unwrap();
    for url in [
        "postgres://me:hunter2@localhost/rooms",
        "postgres://me:hunter2@localhost:1,localhost:2/rooms",
        "postgres://localhost/rooms?password=hunter2",
    ] {
        run(&home, &format!("register cursor --database {url}")).success();
        assert_eq!(mode(), 0o600);
        open_up();
        let told = run_bare(&home, "register cursor").stderr;
        assert!(told.contains("only you can read it") && !told.contains("hunter2"), "{told}");
        assert_eq!(mode(), 0o600);
        assert_has(run(&home, &format!("register cursor --scope project --database {url}")).failure(1), "password");
        open_up();
    }
    let mut command = home.command(&["register", "cursor", "--database", "postgres://me@localhost:5432/rooms"]);
    assert!(!Output::of(&mut command).stderr.contains("PGPASSWORD"));
    assert_has(Output::of(command.env("PGPASSWORD", "hunter2")).stderr, "The host needs that variable");
    assert!(!read(&home, ".cursor/mcp.json").contains("hunter2"));
    assert_eq!(mode(), 0o664);
}
