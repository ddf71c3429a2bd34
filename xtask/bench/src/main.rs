//! Times Reservo's release binary from the outside. Rounds are interleaved, and figures are medians.

mod accounts;
mod commands;
mod dataset;
mod hostile;
mod http;
mod imports;
mod peers;
mod service;
mod stdio;
mod table;
mod tools;
mod upgrade;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::dataset::{Dataset, Size};

const SERVER: &str = "target/release/reservo-server";

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about = "Times Reservo's release binary")]
struct Options {
    /// What to time [default: tools, http, hostile, commands, imports and accounts]
    parts: Vec<Part>,
    /// How many bookings the large venue has
    #[arg(long, default_value_t = 1_000_000)]
    bookings: usize,
    /// Time PostgreSQL too, in new schemas of this throwaway database. `.ci/postgres start` makes one
    #[arg(long, env = "RESERVO_TEST_POSTGRES", hide_env_values = true, value_name = "URL")]
    postgres: Option<String>,
    /// Reservo 0.1.0, for `upgrade` and as one more peer. `.ci/released release` builds it
    #[arg(long, env = "RESERVO_TEST_RELEASED", value_name = "FILE")]
    released: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Each tool over stdio
    Tools,
    /// Each tool and feed over HTTP, and a load on 1,000 connections
    Http,
    /// Other members' calls, while one sends the worst that they can
    Hostile,
    /// Each command
    Commands,
    /// Each kind of import
    Imports,
    /// A company of 1,000 people, and the invoices of 10,000 members
    Accounts,
    /// Against minimal servers on the official SDKs. It needs Node 26 and Python 3, and installs their packages
    Peers,
    /// The upgrade of a large venue from 0.1.0
    Upgrade,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let parts = if options.parts.is_empty() {
        &[Part::Tools, Part::Http, Part::Hostile, Part::Commands, Part::Imports, Part::Accounts][..]
    } else {
        &options.parts
    };
    // Beside the build, because /tmp may be in memory, where a sync costs nothing.
    let scratch = tempfile::tempdir_in(std::path::absolute("target")?)?;
    if parts.contains(&Part::Peers) {
        peers::compare(options.released.as_deref(), scratch.path())?;
    }
    if parts.contains(&Part::Upgrade) {
        let released = options.released.context("`upgrade` needs --released")?;
        upgrade::run(&released, options.bookings, options.postgres.as_deref(), scratch.path())?;
    }
    if parts.contains(&Part::Hostile) {
        hostile::run(options.postgres.as_deref(), scratch.path())?;
    }
    if parts.iter().all(|part| [Part::Peers, Part::Upgrade, Part::Hostile].contains(part)) {
        return Ok(());
    }
    let sizes = [Size::Empty, Size::Large(options.bookings / 10), Size::Large(options.bookings)];
    let in_files = sizes.into_iter().map(|size| Dataset::create(scratch.path(), size)).collect::<Result<Vec<_>>>()?;
    let on_server = options
        .postgres
        .map(|url| in_files.iter().map(|it| it.copy_to(&url)).collect::<Result<Vec<_>>>())
        .transpose()?;
    time("SQLite", &in_files, parts, scratch.path())?;
    on_server.map_or(Ok(()), |datasets| time("PostgreSQL", &datasets, parts, scratch.path()))
}

fn time(database: &str, datasets: &[Dataset], parts: &[Part], scratch: &Path) -> Result<()> {
    if parts.contains(&Part::Tools) {
        tools::over_stdio(datasets, &format!("{database} over stdio, µs"))?;
    }
    if parts.contains(&Part::Http) {
        http::run(datasets, database)?;
    }
    if parts.contains(&Part::Commands) {
        commands::run(datasets, database, scratch)?;
    }
    if parts.contains(&Part::Imports) {
        imports::run(&datasets[1], database, scratch)?;
    }
    if parts.contains(&Part::Accounts) {
        accounts::run(datasets, database, scratch)?;
    }
    Ok(())
}
