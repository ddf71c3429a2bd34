//! One member sends the worst that they can, under the default limits, while the others go on quoting and booking.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::dataset::{Dataset, Size, email};
use crate::service::{HttpClient, Service};
use crate::stdio::{Exchange, tool_request};
use crate::table::{Table, percentile};

/// Long enough to spend what a member has saved up, and to go on at the limit.
const SCENE_TIME: Duration = Duration::from_secs(10);
const ROUNDS: usize = 3;
const DESKS: usize = 1000;
/// The others send a quote and a booking this often, each in turn.
const PACE: Duration = Duration::from_millis(10);
const OTHERS: usize = 20;

struct Scene {
    name: &'static str,
    connections: usize,
    conduct: Conduct,
}

enum Conduct {
    /// Sends these bodies in turn, and never waits when it is told to.
    Loops(Vec<Vec<u8>>),
    LeavesUnread(Vec<u8>),
    HangsUp(Vec<u8>),
    BooksAndCancels(Value),
    FetchesFeedAnd(Vec<u8>),
    HasNoToken,
}

pub(crate) fn run(postgres: Option<&str>, scratch: &Path) -> Result<()> {
    let in_file = crowded_venue(scratch)?;
    // The copy is made only when it is needed, so that PostgreSQL is not tidying it up while SQLite is timed.
    let untouched = in_file.beside();
    in_file.run(&["backup", &untouched.database])?;
    play("SQLite", &in_file)?;
    postgres.map_or(Ok(()), |url| play("PostgreSQL", &untouched.copy_to(url)?))
}

/// Each of the desks in `full` is booked on each of the next 31 days.
fn crowded_venue(scratch: &Path) -> Result<Dataset> {
    let dataset = Dataset::create(scratch, Size::Crowded { desks: DESKS })?;
    let row = |(day, desk)| format!("full,{} 09:00,480,Desk {desk}\n", dataset.day(day));
    let rows: String = (1..=31).flat_map(|day| (0..DESKS).map(move |desk| (day, desk))).map(row).collect();
    let file = scratch.join("desks.csv");
    std::fs::write(&file, format!("room,start,minutes,guest\n{rows}"))?;
    dataset.run(&["import", "bookings", &file.display().to_string()])?;
    Ok(dataset)
}

fn scenes(dataset: &Dataset) -> Vec<Scene> {
    let call = |tool, arguments| tool_request(1, tool, &arguments);
    let batch = |one: &[u8], count| [b"[", &vec![one; count].join(&b',')[..], b"]"].concat();
    let month = json!({ "from": dataset.day(1).to_string(), "to": dataset.day(30).to_string() });
    let schedule = call("get_schedule", json!({ "from": month["from"], "to": month["to"], "limit": 200 }));
    let desks = call("get_schedule", json!({ "from": month["from"], "to": month["to"], "room": "full" }));
    let search = |minutes, hours| {
        let arguments = json!({ "duration_minutes": minutes, "to": month["to"], "hours": hours, "limit": 200 });
        call("find_rooms", arguments)
    };
    let wish = |room, quantity, dates| {
        json!({
            "room": room, "start": format!("{}T09:00", dataset.day(2)), "duration_minutes": 60, "quantity": quantity,
            "repeat": format!("FREQ=DAILY;COUNT={dates}"), "skip_unavailable": true,
        })
    };
    let book = |room, quantity, dates| call("book_room", wish(room, quantity, dates));
    let scene = |name, connections, conduct| Scene { name, connections, conduct };
    vec![
        scene("Nothing", 0, Conduct::HasNoToken),
        scene("Batches of month-long schedules", 16, Conduct::Loops(vec![batch(&schedule, 256), batch(&desks, 256)])),
        scene("Replies left unread", 500, Conduct::LeavesUnread(batch(&schedule, 3))),
        scene("Month-long searches", 16, Conduct::Loops(vec![search(120, "22:00-24:00"), search(60, "22:00-23:00")])),
        scene("Searches, hanging up on each", 16, Conduct::HangsUp(search(60, "22:00-23:00"))),
        scene("Series past the limits", 16, Conduct::Loops(vec![book("hall", DESKS, 366), book("full", 1, 366)])),
        scene("Series in a full room", 16, Conduct::Loops(vec![book("full", 1, 19), book("full", 500, 2)])),
        scene("Booking and cancelling 1,000 desks", 4, Conduct::BooksAndCancels(wish("hall", DESKS / 2, 2))),
        scene("Booking and cancelling 360 dates", 4, Conduct::BooksAndCancels(wish("hall", 1, 360))),
        scene("A full room's calendar, and searches", 16, Conduct::FetchesFeedAnd(search(60, "22:00-23:00"))),
        scene(
            "Bodies of 1 MiB",
            64,
            Conduct::Loops(vec![call("list_rooms", json!({ "amenities": vec!["é"; 200_000] }))]),
        ),
        scene("Wrong tokens", 500, Conduct::HasNoToken),
    ]
}

fn play(database: &str, dataset: &Dataset) -> Result<()> {
    let scenes = scenes(dataset);
    let columns = ["quotes, p99 ms", "bookings, p99 ms", "slowest, ms", "peak memory, MB"];
    let mut table = Table::new(&format!("{database}, beside one member's"), columns);
    let service = Service::start(dataset, &[])?;
    let (others, _) = service.members.split_at_checked(2 * OTHERS).context("too few members")?;
    for (number, scene) in scenes.iter().cycle().take(ROUNDS * scenes.len()).enumerate() {
        // Each scene has a member of its own, who has saved up and has no quota.
        let member = format!("email={}", email(dataset.members + number));
        dataset.run(&["call", "save_member", &member, "tier=visitor"])?;
        let token = dataset.run(&["token", "create", &email(dataset.members + number)])?;
        let mut clients = others.iter().map(|token| service.connect(token)).collect::<Result<Vec<_>>>()?;
        for client in &mut clients {
            client.exchange(&tool_request(1, "list_rooms", &json!({ "limit": 1 })))?;
        }
        // Starting hundreds of threads is this program's cost, so it is over before the scene begins.
        let started = Instant::now() + Duration::from_millis(500);
        let (quoting, booking) = clients.split_at_mut(OTHERS);
        let [mut quotes, mut bookings] = std::thread::scope(|scope| {
            for _ in 0..scene.connections {
                scope.spawn(|| scene.conduct.keep_up(&service, token.trim(), started));
            }
            let groups = [("get_quote", quoting), ("book_room", booking)].map(|(tool, clients)| {
                let spawn = |(client, place)| scope.spawn(move || go_on(client, tool, dataset, started + PACE * place));
                Vec::from_iter(clients.iter_mut().zip(0..).map(spawn))
            });
            let [quotes, bookings] = groups.map(|threads| {
                let each = threads.into_iter().map(|it| it.join().map_err(|_| anyhow!("a client panicked"))?);
                each.collect::<Result<Vec<_>>>().map(|latencies| latencies.concat())
            });
            anyhow::Ok([quotes?, bookings?])
        })?;
        let slowest = quotes.iter().chain(&bookings).copied().reduce(f64::max);
        let figures =
            [percentile(&mut quotes, 99), percentile(&mut bookings, 99), slowest, service.process.megabytes("VmHWM")];
        for (column, figure) in figures.into_iter().enumerate() {
            figure.inspect(|figure| table.record(scene.name, column, *figure));
        }
    }
    table.print(&[]);
    Ok(())
}

/// One ordinary member. Each call is timed from when it was due, so a stall counts for every call that it holds up.
fn go_on(client: &mut HttpClient, tool: &str, dataset: &Dataset, first: Instant) -> Result<Vec<f64>> {
    let mut latencies = Vec::new();
    let mut due = first;
    while due < first + SCENE_TIME {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let room = format!("r{}", fastrand::usize(..dataset.rooms));
        let start = format!("{}T{:02}:00", dataset.day(fastrand::i32(1..700)), fastrand::u8(8..22));
        let request = tool_request(1, tool, &json!({ "room": room, "start": start, "duration_minutes": 30 }));
        let reply = String::from_utf8_lossy(client.exchange(&request)?);
        ensure!(!reply.contains("isError") || reply.contains("room_taken"), "{reply}");
        latencies.push(due.elapsed().as_secs_f64() * 1e3);
        due += PACE * OTHERS as u32;
    }
    Ok(latencies)
}

impl Conduct {
    /// It connects again whenever the server has closed the connection.
    fn keep_up(&self, service: &Service, token: &str, started: Instant) {
        let token = if matches!(self, Self::HasNoToken) { "rsv_wrong" } else { token };
        let is_on = || started.elapsed() < SCENE_TIME;
        std::thread::sleep(started.saturating_duration_since(Instant::now()));
        while is_on() {
            let Ok(mut client) = service.connect(token) else { continue };
            while is_on() && self.act(&mut client, started).is_ok() {}
        }
    }

    fn act(&self, client: &mut HttpClient, started: Instant) -> Result<()> {
        let mut post = |body: &[u8]| client.send("POST /mcp", body).and_then(|()| client.receive().map(drop));
        match self {
            Self::Loops(bodies) => post(&bodies[fastrand::usize(..bodies.len())]),
            Self::HasNoToken => post(b"{}"),
            Self::LeavesUnread(body) => {
                client.send("POST /mcp", body)?;
                std::thread::sleep(SCENE_TIME.saturating_sub(started.elapsed()));
                Ok(())
            }
            Self::HangsUp(body) => {
                client.send("POST /mcp", body)?;
                std::thread::sleep(PACE);
                Err(anyhow!("it hangs up"))
            }
            Self::BooksAndCancels(wish) => {
                let id = insist(client, "book_room", wish, started)?["booking"]["id"].take();
                let cancel = json!({ "booking_id": id, "scope": "all", "accept_fee": true });
                insist(client, "cancel_booking", &cancel, started).map(drop)
            }
            Self::FetchesFeedAnd(body) => {
                let account = insist(client, "get_account", &json!({ "room": "full" }), started)?;
                client.send(&format!("GET {}", account["room_calendar_url"].as_str().context("no link")?), b"")?;
                client.receive()?;
                client.send("POST /mcp", body).and_then(|()| client.receive().map(drop))
            }
        }
    }
}

/// Sends a call until it is let in, and gives its result.
fn insist(client: &mut HttpClient, tool: &str, arguments: &Value, started: Instant) -> Result<Value> {
    while started.elapsed() < SCENE_TIME {
        client.send("POST /mcp", &tool_request(1, tool, arguments))?;
        if let (200, body) = client.receive()? {
            return Ok(serde_json::from_slice::<Value>(body)?["result"]["structuredContent"].take());
        }
    }
    Err(anyhow!("the scene is over"))
}
