//! Each tool, one call at a time, as staff acting for members.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::dataset::{Dataset, email};
use crate::stdio::{Exchange, StdioClient, tool_request};
use crate::table::Table;

pub(crate) const ROUNDS: usize = 5;
const CALLS: usize = 40;

pub(crate) fn over_stdio(datasets: &[Dataset], title: &str) -> Result<()> {
    let mut table = Table::new(title, datasets.iter().map(|dataset| &dataset.name));
    for round in 0..ROUNDS {
        for (column, dataset) in datasets.iter().enumerate() {
            let started = Instant::now();
            let mut client = StdioClient::over_pipes(dataset.command(&[]))?;
            table.record("start and handshake", column, started.elapsed().as_secs_f64() * 1e6);
            client.exchange(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n")?;
            let idle = client.server.megabytes("VmRSS");
            Script { client: &mut client, dataset, table: &mut table, column }.play(round)?;
            for (row, megabytes) in [("idle memory, MB", idle), ("most memory, MB", client.server.megabytes("VmHWM"))] {
                megabytes.inspect(|megabytes| table.record(row, column, *megabytes));
            }
        }
    }
    table.print(&[(2, 0), (2, 1)]);
    Ok(())
}

pub(crate) struct Script<'a> {
    pub client: &'a mut dyn Exchange,
    pub dataset: &'a Dataset,
    pub table: &'a mut Table,
    pub column: usize,
}

impl Script<'_> {
    /// The row's first word is the tool. A refusal ends the benchmark, unless the row expects it.
    pub(crate) fn time(&mut self, row: &str, arguments: Value) -> Result<Value> {
        let request = tool_request(1, row.split([' ', ',']).next().unwrap_or(row), &arguments);
        let started = Instant::now();
        let reply = self.client.exchange(&request)?;
        self.table.record(row, self.column, started.elapsed().as_secs_f64() * 1e6);
        let mut reply: Value = serde_json::from_slice(reply)?;
        let result = reply["result"]["structuredContent"].take();
        ensure!(
            result.is_object() != row.ends_with("refused") && result["bookable"] != false,
            "{row} {arguments}: {reply} {result}"
        );
        Ok(result)
    }

    /// It cancels all that it books, so it can be played again.
    pub(crate) fn play(&mut self, round: usize) -> Result<()> {
        let (dataset, mut random) = (self.dataset, fastrand::Rng::with_seed(round as u64));
        let mut somewhere = || {
            (
                format!("r{}", random.usize(..dataset.rooms)),
                dataset.day(random.i32(2..30)),
                email(random.usize(..dataset.members)),
            )
        };
        for _ in 0..10 * CALLS {
            let (room, day, member) = somewhere();
            self.time(
                "get_quote",
                json!({ "room": room, "start": format!("{day}T18:00"), "duration_minutes": 90, "member": member }),
            )?;
        }
        for _ in 0..CALLS {
            let (room, day, member) = somewhere();
            let slot = |time: &str| json!({ "room": room, "start": format!("{day}T{time}"), "duration_minutes": 60, "member": member });
            let id = self.time("book_room", slot("18:00"))?["booking"]["id"].take();
            self.time("book_room, refused", slot("18:30"))?;
            self.time("get_booking", json!({ "booking_id": id }))?;
            self.time("get_quote, of a change", json!({ "booking_id": id, "duration_minutes": 90 }))?;
            self.time("change_booking", json!({ "booking_id": id, "start": format!("{day}T19:00") }))?;
            self.time("add_charge", json!({ "booking_id": id, "amount": "5", "reason": "Coffee" }))?;
            self.time("cancel_booking", json!({ "booking_id": id }))?;
            let mut with_id = slot("18:00");
            with_id["request_id"] = fastrand::u64(..).into();
            let id = self.time("book_room, with a request_id", with_id.clone())?["booking"]["id"].take();
            self.time("book_room, resent", with_id)?;
            self.time("cancel_booking", json!({ "booking_id": id }))?;
            let block = self
                .time("block_room", json!({ "room": room, "start": format!("{day}T21:00"), "duration_minutes": 60 }))?;
            self.time("cancel_booking", json!({ "booking_id": block["booking"]["id"] }))?;
        }
        for call in 0..CALLS {
            let (room, day, member) = somewhere();
            let day = day.to_string();
            self.time("list_rooms", json!({}))?;
            self.time(
                "find_rooms",
                json!({ "duration_minutes": 120, "from": format!("{day}T09:00"), "attendees": 3, "member": member }),
            )?;
            self.time("get_schedule", json!({ "from": day }))?;
            self.time("list_bookings", json!({ "from": day }))?;
            self.time("list_bookings, one member", json!({ "member": member }))?;
            self.time("list_bookings, one room", json!({ "room": room }))?;
            self.time("get_account", json!({ "member": member, "month": day[..7] }))?;
            self.time("save_member", json!({ "email": member, "company": format!("Company {round}-{call}") }))?;
            for tier in ["visitor", "member"] {
                self.time("save_member, new tier", json!({ "email": member, "tier": tier }))?;
            }
            self.time("list_members", json!({ "query": "number 4" }))?;
        }
        let (room, day, member) = somewhere();
        let mut series =
            json!({ "room": room, "start": format!("{day}T06:00"), "duration_minutes": 60, "member": member });
        series["repeat"] = "FREQ=DAILY;COUNT=366".into();
        self.time("get_quote, series of 366", series.clone())?;
        let id = self.time("book_room, series of 366", series)?["booking"]["id"].take();
        self.time(
            "change_booking, series of 366",
            json!({ "booking_id": id, "start": format!("{day}T06:30"), "scope": "all" }),
        )?;
        self.time("cancel_booking, series of 366", json!({ "booking_id": id, "scope": "all" }))?;
        self.time("get_report, 30 days", json!({ "from": "tomorrow", "to": dataset.day(30).to_string() }))?;
        Ok(())
    }
}
