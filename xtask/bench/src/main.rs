//! Times Reservo's release binary from the outside. Rounds are interleaved, and figures are medians.

mod dataset;
mod stdio;
mod table;
mod tools;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::dataset::{Dataset, Size};

const SERVER: &str = "target/release/reservo-server";

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about = "Times Reservo's release binary")]
struct Options {
    /// What to time [default: tools]
    parts: Vec<Part>,
    /// How many bookings the large venue has
    #[arg(long, default_value_t = 1_000_000)]
    bookings: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Each tool over stdio
    Tools,
}

fn main() -> Result<()> {
    let options = Options::parse();
    // Beside the build, because /tmp may be in memory, where a sync costs nothing.
    let scratch = tempfile::tempdir_in("target")?;
    let sizes = [Size::Empty, Size::Large(options.bookings / 10), Size::Large(options.bookings)];
    let datasets = sizes.into_iter().map(|size| Dataset::create(scratch.path(), size)).collect::<Result<Vec<_>>>()?;
    tools::over_stdio(&datasets, "SQLite over stdio, µs")
}
