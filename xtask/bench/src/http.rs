//! The shared service: each tool and feed alone, and then a crowd.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::service::{HttpClient, Service};
use crate::stdio::{Exchange, tool_request};
use crate::table::{Table, percentile};
use crate::tools::{ROUNDS, Script};

const CONNECTIONS: usize = 1000;
const IN_FLIGHT: usize = 50;
const LOAD_TIME: Duration = Duration::from_secs(1);

pub(crate) fn run(datasets: &[Dataset], database: &str) -> Result<()> {
    let columns = || datasets.iter().map(|dataset| &dataset.name);
    let mut alone = Table::new(&format!("{database} over HTTP, µs"), columns());
    let mut crowd = Table::new(&format!("{database}, 1,000 connections, 50 in flight"), columns());
    let services =
        datasets.iter().map(|it| Service::start(it, &["--rate-limit", "1000000"])).collect::<Result<Vec<_>>>()?;
    for round in 0..ROUNDS {
        for (column, (dataset, service)) in datasets.iter().zip(&services).enumerate() {
            let mut client = service.connect(&service.staff)?;
            Script { client: &mut client, dataset, table: &mut alone, column }.play(ROUNDS + round)?;
            let member = service.members.first().context("no member")?;
            for (row, token, key) in [
                ("a member's feed", &service.staff, "calendar_url"),
                ("a room's feed", &service.staff, "room_calendar_url"),
                ("a room's busy times", member, "room_calendar_url"),
            ] {
                let mut client = service.connect(token)?;
                let account: Value = serde_json::from_slice(client.exchange(&tool_request(
                    1,
                    "get_account",
                    &json!({ "room": "r1" }),
                ))?)?;
                let url = account["result"]["structuredContent"][key].as_str().context("no link")?;
                for _ in 0..10 {
                    let started = Instant::now();
                    client.get(url)?;
                    alone.record(row, column, started.elapsed().as_secs_f64() * 1e6);
                }
            }
            service.load(dataset, &mut |row, sample| crowd.record(row, column, sample))?;
        }
    }
    alone.print(&[(2, 0), (2, 1)]);
    crowd.print(&[]);
    Ok(())
}

impl Service {
    /// Each connection is a member's, and each is used in turn.
    fn load(&self, dataset: &Dataset, record: &mut dyn FnMut(&str, f64)) -> Result<()> {
        let mut clients = self
            .members
            .iter()
            .cycle()
            .take(CONNECTIONS)
            .map(|token| self.connect(token))
            .collect::<Result<Vec<_>>>()?;
        for tool in ["get_quote", "book_room"] {
            let started = Instant::now();
            let work = |clients: &mut [HttpClient]| {
                let mut latencies = Vec::new();
                while started.elapsed() < LOAD_TIME {
                    let (room, day) =
                        (format!("r{}", fastrand::usize(..dataset.rooms)), dataset.day(fastrand::i32(400..790)));
                    let start = format!("{day}T{:02}:00", fastrand::u8(8..22));
                    let request =
                        tool_request(1, tool, &json!({ "room": room, "start": start, "duration_minutes": 30 }));
                    let sent = Instant::now();
                    clients[latencies.len() % clients.len()].exchange(&request)?;
                    latencies.push(sent.elapsed().as_secs_f64() * 1e3);
                }
                anyhow::Ok(latencies)
            };
            let by_thread = std::thread::scope(|scope| {
                let threads: Vec<_> =
                    clients.chunks_mut(CONNECTIONS / IN_FLIGHT).map(|some| scope.spawn(|| work(some))).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?)
                    .collect::<Result<Vec<_>>>()
            });
            let mut latencies = by_thread?.concat();
            record(&format!("{tool}, calls/s"), latencies.len() as f64 / started.elapsed().as_secs_f64());
            for percent in [50, 99] {
                record(&format!("{tool}, p{percent} ms"), percentile(&mut latencies, percent).context("no calls")?);
            }
        }
        self.process.megabytes("VmRSS").inspect(|megabytes| record("memory, MB", *megabytes));
        Ok(())
    }
}
