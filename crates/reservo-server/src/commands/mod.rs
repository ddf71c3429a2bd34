//! One module for each command. Data goes to stdout, and everything else to stderr.

mod call;
mod serve;
mod venue;

use std::process::ExitCode;

use crate::cli::Command;
use crate::settings::Settings;

pub(crate) fn run(command: Command, settings: &Settings) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(options) => serve::run(&options, settings)?,
        Command::Call { tool, arguments } => return call::run(&tool, &arguments, settings),
        Command::Venue(command) => venue::run(command, settings)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
