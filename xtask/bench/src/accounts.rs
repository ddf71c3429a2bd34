//! A small and a large company inside the large venues, and the month's invoices for all their members.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::commands::Tables;
use crate::dataset::{Dataset, email, venue_file};
use crate::stdio::StdioClient;
use crate::table::Table;
use crate::tools::{ROUNDS, Script};

const SMALL: Range<usize> = 9000..9010;
const LARGE: Range<usize> = 0..1000;

/// It leaves the venues with companies and monthly fees, so it runs last.
pub(crate) fn run(datasets: &[Dataset], database: &str, scratch: &Path) -> Result<()> {
    let [.., shorter, longer] = datasets else { return Ok(()) };
    let mut commands =
        Tables::new(&format!("{database}, accounts"), &[shorter, longer].map(|it| it.name.clone()), scratch);
    for (column, dataset) in [shorter, longer].into_iter().enumerate() {
        let with_fee =
            venue_file(dataset.rooms, true).replace("[tiers.member]\n", "[tiers.member]\nmonthly_fee = 150\n");
        commands.write("fees.toml", with_fee)?;
        commands.measure("venue apply, with a new fee", column, dataset, "venue apply fees.toml")?;
    }

    let scenes = [(shorter, SMALL), (shorter, LARGE), (longer, LARGE)];
    let names = scenes.iter().map(|(dataset, people)| format!("{} people, {}", people.len(), dataset.name));
    let mut table = Table::new(&format!("{database} over stdio, companies, µs"), names);
    for (column, (dataset, people)) in scenes.into_iter().enumerate() {
        let mut client = StdioClient::over_pipes(dataset.command(&[]))?;
        company(&mut Script { client: &mut client, dataset, table: &mut table, column }, people)?;
    }
    table.print(&[(1, 0), (2, 1)]);

    for _ in 0..ROUNDS {
        for (column, dataset) in [shorter, longer].into_iter().enumerate() {
            let month = dataset.day(0).strftime("%Y-%m");
            for format in ["csv", "xero", "quickbooks"] {
                let words = format!("export invoices --month {month} --format {format}");
                commands.measure(&format!("export invoices as {format}"), column, dataset, &words)?;
            }
        }
    }
    // These read the whole history, so once is enough, and on the shorter one.
    commands.measure("member export", 0, shorter, &format!("member export {}", email(7)))?;
    commands.measure("call, adds a member", 0, shorter, "call save_member email=leaver@example.org active=false")?;
    commands.measure("member erase", 0, shorter, "member erase leaver@example.org --yes")?;
    commands.print(&[(1, 0)]);
    Ok(())
}

/// Its people have about six bookings each to come, and its pool an hour for each person.
fn company(script: &mut Script, people: Range<usize>) -> Result<()> {
    let name = format!("Company of {}", people.len());
    let hours = people.len();
    let from = script.dataset.day(1).to_string();
    let month = &from[..7];
    for person in people.clone() {
        script.time("save_member, joins", json!({ "email": email(person), "company": name }))?;
    }
    script.time("save_company, becomes the payer", json!({ "name": name, "from": from }))?;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..ROUNDS {
        script.time("save_company, cuts the pool", json!({ "name": name, "included_hours": 0 }))?;
        let saved = script.time("save_company, raises the pool", json!({ "name": name, "included_hours": hours }))?;
        let covered = saved["repriced"].as_array().and_then(|all| all.last()).context("no booking drew on the pool")?;
        let cancelling = json!({ "booking_id": covered["id"], "waive_fee": true });
        let cancelled = script.time("cancel_booking, reshares the pool", cancelling)?;
        ensure!(cancelled["included_minutes_returned"] != 0, "no minutes came free: {cancelled}");
        for _ in 0..20 {
            let slot = json!({
                "room": format!("r{}", random.usize(..script.dataset.rooms)),
                "start": format!("{}T19:00", script.dataset.day(random.i32(2..30))),
                "duration_minutes": 60,
                "member": email(random.usize(people.clone())),
            });
            script.time("get_quote", slot.clone())?;
            let booked = script.time("book_room", slot)?;
            script.time("cancel_booking", json!({ "booking_id": booked["booking"]["id"] }))?;
        }
        let granted =
            script.time("grant_hours", json!({ "company": name, "hours": 10, "request_id": fastrand::u64(..) }))?;
        script.time("grant_hours, withdrawn", json!({ "pack_id": granted["pack"]["id"], "hours": 0 }))?;
        script.time(
            "add_charge",
            json!({ "company": name, "amount": random.u32(1..900).to_string(), "reason": "Printing" }),
        )?;
        script.time("list_bookings", json!({ "company": name }))?;
        script.time("get_account", json!({ "company": name, "month": month }))?;
        script.time("get_account, of a member", json!({ "member": email(people.start), "month": month }))?;
        script
            .time("get_report, with all fees", json!({ "from": format!("{month}-01"), "to": format!("{month}-28") }))?;
        let venue = script.time("get_venue", json!({}))?;
        let edited = venue["toml"].as_str().context("no venue")?.replace("= 150", "= 160");
        script.time("set_venue, checks", json!({ "toml": edited }))?;
    }
    Ok(())
}
