//! The upgrade of a large venue that Reservo 0.1.0 wrote.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::commands::Tables;
use crate::dataset::{BOOKED_HOURS, Dataset, email, venue_file};

pub(crate) fn run(released: &Path, bookings: usize, postgres: Option<&str>, scratch: &Path) -> Result<()> {
    let mut tables =
        Tables::new(&format!("{bookings} bookings from 0.1.0"), &["SQLite".into(), "PostgreSQL".into()], scratch);
    let file = Dataset::unwritten(scratch.join("released.db").display().to_string());
    let run_released = |dataset: &Dataset, words: &str| {
        let mut command = Command::new(released);
        command.env_clear().env("RESERVO_DATABASE", &dataset.database).current_dir(scratch).args(words.split(' '));
        let output = command.output()?;
        ensure!(output.status.success(), "0.1.0 {words}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };

    eprintln!("Making a venue with 0.1.0");
    let mut random = fastrand::Rng::with_seed(1);
    let booking = |number: usize| {
        let slot = number / file.rooms;
        let day = file.day(1 + (slot / BOOKED_HOURS.len()) as i32);
        let hour = BOOKED_HOURS[slot % BOOKED_HOURS.len()];
        format!("r{},{day} {hour}:00,60,{},Weekly planning\n", number % file.rooms, email(random.usize(..file.members)))
    };
    let member = |number| format!("{},Member Number {number}\n", email(number));
    tables.write("venue.toml", &venue_file(file.rooms, true))?;
    tables.write("members.csv", &format!("email,name\n{}", (0..file.members).map(member).collect::<String>()))?;
    tables.write(
        "bookings.csv",
        &format!("room,start,minutes,member,title\n{}", (0..bookings).map(booking).collect::<String>()),
    )?;
    for words in [
        "venue apply venue.toml",
        "import members members.csv",
        "import bookings bookings.csv --charge --to 2999-01-01",
        "backup released-backup.db",
    ] {
        run_released(&file, words)?;
    }

    tables.measure("upgrade", 0, &file, "venue show")?;
    tables.measure("restore of its backup", 0, &file.beside(), "restore released-backup.db")?;
    if let Some(url) = postgres {
        let schema = file.on_server(url);
        run_released(&schema, "restore released-backup.db")?;
        tables.measure("upgrade", 1, &schema, "venue show")?;
    }
    tables.print(&[]);
    Ok(())
}
