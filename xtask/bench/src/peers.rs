//! Reservo against minimal booking servers on the official SDKs. All get the same requests, on a new database.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use serde_json::json;

use crate::dataset::{Dataset, Size, email};
use crate::stdio::{Exchange, StdioClient, tool_request};
use crate::table::Table;

const ROUNDS: usize = 7;
const IN_FLIGHT: usize = 64;
/// A measurement ends after so long, or when its requests run out.
const DURATION: Duration = Duration::from_millis(500);
const SERVERS: [&str; 8] = ["Reservo", "plain venue", "our crates", "rmcp", "TypeScript", "Python", "canned", "0.1.0"];
const PYTHON: &str = "target/outside/python-mcp2";

/// The last release runs beside them if its binary is given.
pub(crate) fn compare(released: Option<&Path>, scratch: &Path) -> Result<()> {
    install()?;
    let mut table = Table::new("Against the SDKs", SERVERS);
    let calendar = Dataset::create(scratch, Size::ForPeers { every_rule: true })?;
    let (bookings, single_bookings) =
        (requests(&calendar, "book_room", 6..14, 20_000), requests(&calendar, "book_room", 14..16, 3000));
    let quotes = requests(&calendar, "get_quote", 16..22, 40_000);
    for _ in 0..ROUNDS {
        for (column, server) in
            SERVERS.into_iter().enumerate().filter(|(_, name)| *name != "0.1.0" || released.is_some())
        {
            let folder = tempfile::tempdir_in(scratch)?;
            let command = prepare(server, released, folder.path())?;
            let mut record = |row, sample| table.record(row, column, sample);

            let mut client = StdioClient::over_pipes(command())?;
            record("quotes/s, 64 in flight, pipes", rate(&mut client, &quotes, IN_FLIGHT)?);
            record("quotes/s, one at a time", rate(&mut client, &quotes, 1)?);
            record("bookings/s, 64 in flight", rate(&mut client, &bookings, IN_FLIGHT)?);
            record("bookings/s, one at a time", rate(&mut client, &single_bookings, 1)?);
            drop(client);
            let folder = tempfile::tempdir_in(scratch)?;
            let command = prepare(server, released, folder.path())?;
            record(
                "quotes/s, 64 in flight, socket pairs",
                rate(&mut StdioClient::over_sockets(command())?, &quotes, IN_FLIGHT)?,
            );

            let started = Instant::now();
            let mut client = StdioClient::over_pipes(command())?;
            record("start and handshake, ms", started.elapsed().as_secs_f64() * 1e3);
            client.exchange(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n")?;
            for (row, field) in [("idle memory, MB", "VmRSS"), ("its own share of that, MB", "RssAnon")] {
                client.server.megabytes(field).inspect(|megabytes| record(row, *megabytes));
            }
        }
    }
    table.print(&[(0, 3), (1, 3), (2, 3), (4, 0), (0, 7)]);
    Ok(())
}

fn install() -> Result<()> {
    let cargo =
        "cargo build --quiet --release --locked --manifest-path xtask/peers/rust/Cargo.toml --target-dir target";
    let steps = [
        format!("{cargo} --features rmcp --bin peer-rmcp"),
        format!("{cargo} --features reservo --bin peer-reservo --bin peer-canned"),
        "npm ci --silent --prefix xtask/peers/typescript".into(),
        "npm run --silent --prefix xtask/peers/typescript build".into(),
        format!("python3 -m venv {PYTHON}"),
        format!("{PYTHON}/bin/pip install --quiet --requirement xtask/peers/python/requirements.txt"),
    ];
    for step in steps {
        let (program, arguments) = step.split_once(' ').context("no arguments")?;
        ensure!(
            Command::new(program).args(arguments.split(' ')).status().is_ok_and(|status| status.success()),
            "`{step}` failed"
        );
    }
    Ok(())
}

/// How to start a server on a database in the folder.
fn prepare(server: &str, released: Option<&Path>, folder: &Path) -> Result<Box<dyn Fn() -> Command>> {
    let words = match server {
        "our crates" => "target/release/peer-reservo".into(),
        "rmcp" => "target/release/peer-rmcp".into(),
        "TypeScript" => "node --no-warnings xtask/peers/typescript/dist/server.js".into(),
        "Python" => format!("{PYTHON}/bin/python xtask/peers/python/server.py"),
        "canned" => "target/release/peer-canned".into(),
        "0.1.0" => {
            let dataset =
                Dataset::released(released.context("no binary")?, folder, Size::ForPeers { every_rule: true })?;
            let program = released.context("no binary")?.to_owned();
            return Ok(Box::new(move || dataset.command_of(&program, &[])));
        }
        _ => {
            let dataset = Dataset::create(folder, Size::ForPeers { every_rule: server == "Reservo" })?;
            return Ok(Box::new(move || dataset.command(&[])));
        }
    };
    let database = folder.join("peer.db");
    Ok(Box::new(move || {
        let mut words = words.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).arg(&database).arg("xtask/peers/schema.sql");
        command
    }))
}

/// Requests for half hours that never clash, day after day.
fn requests(calendar: &Dataset, tool: &str, hours: std::ops::Range<usize>, count: usize) -> Vec<Vec<u8>> {
    let request = |id: usize| {
        let (room, slot) = (id % calendar.rooms, id / calendar.rooms);
        let (day, hour) = (calendar.day(2 + (slot / hours.len()) as i32), hours.start + slot % hours.len());
        let (room, start, member) =
            (format!("r{room}"), format!("{day}T{hour:02}:00"), email(id * 7 % calendar.members));
        tool_request(id + 1, tool, &json!({ "room": room, "start": start, "duration_minutes": 30, "member": member }))
    };
    (0..count).map(request).collect()
}

/// Keeps so many requests in flight, and gives the replies a second. Each must be a success.
fn rate(client: &mut StdioClient, requests: &[Vec<u8>], in_flight: usize) -> Result<f64> {
    let (success, refused) = (Finder::new("\"structuredContent\""), Finder::new("\"bookable\":false"));
    let (started, mut sent, mut answered) = (Instant::now(), 0, 0);
    loop {
        if started.elapsed() < DURATION {
            let more = &requests[sent..requests.len().min(answered + in_flight)];
            client.input.write_all(&more.concat())?;
            sent += more.len();
        }
        if answered == sent {
            return Ok(answered as f64 / started.elapsed().as_secs_f64());
        }
        loop {
            let reply = client.next_line()?;
            ensure!(
                success.find(reply).is_some() && refused.find(reply).is_none(),
                "{}",
                String::from_utf8_lossy(reply)
            );
            answered += 1;
            if client.output.buffer().is_empty() {
                break;
            }
        }
    }
}
