//! One module for each command. Data goes to stdout, and everything else to stderr.

mod backup;
mod call;
mod doctor;
mod export;
mod import;
mod member;
mod register;
mod serve;
mod token;
mod venue;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use reservo_store::Access;

use crate::cli::{Cli, Command};
use crate::settings::Settings;

pub(crate) fn run(command: Command, settings: &Settings) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(options) => serve::run(&options, settings)?,
        Command::Call { tool, arguments } => return call::run(&tool, &arguments, settings),
        Command::Venue(command) => venue::run(command, settings)?,
        Command::Agenda { date } => agenda(&date, settings)?,
        Command::Register(options) => register::run(&options, settings)?,
        Command::Doctor { file } => return doctor::run(file, settings),
        Command::Token(command) => token::run(command, settings)?,
        Command::Member(command) => member::run(command, settings)?,
        Command::Import(command) => return import::run(command, settings),
        Command::Export(options) => export::run(&options, settings)?,
        Command::Backup { file } => backup::back_up(&file, settings)?,
        Command::Restore { file } => backup::restore(&file, settings)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reservo-server", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn agenda(date: &str, settings: &Settings) -> anyhow::Result<()> {
    let fit = std::io::stdout().is_terminal();
    let text = settings
        .at_desk(Access::Read, |desk, _| Ok(reservo_files::agenda::render(desk, desk.read_from(date)?, fit)?))?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
