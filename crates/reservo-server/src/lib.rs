//! Reservo's command line: it parses the arguments, wires the other crates together, and prints.

mod cli;
mod commands;
mod logging;
mod place;
mod progress;
mod redact;
mod settings;
mod windows_home;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::redact::redact;
use crate::settings::{Settings, Usage};
pub use crate::windows_home::{Chosen, WindowsHome};

/// Runs the command in the process's arguments. It exits with 0 on success, 1 on a refusal, 2 on wrong usage, and 3
/// if an import has stored only a part of its file.
pub fn main() -> ExitCode {
    let Cli { options, command } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return explain_usage(&error),
    };
    let outcome = Settings::new(options).map_err(anyhow::Error::from).and_then(|settings| {
        let _log = logging::start(settings.log_filter.clone());
        commands::run(command.unwrap_or_default(), &settings)
    });
    match outcome {
        Ok(code) => code,
        // The reader has what it wanted, as with `| head`.
        Err(error)
            if error
                .chain()
                .filter_map(|it| it.downcast_ref())
                .any(|it: &std::io::Error| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

/// clap prints by itself, with colours, unless it would repeat a password.
fn explain_usage(error: &clap::Error) -> ExitCode {
    let text = error.render().to_string();
    if redact(&text) == text {
        let _ = error.print();
    } else {
        tell(text.trim_end());
    }
    ExitCode::from(if error.use_stderr() { 2 } else { 0 })
}

/// Writes a line to stderr.
fn tell(message: impl std::fmt::Display) {
    write_message(std::io::stderr(), message);
}

/// Every message leaves through here, without any password. Unlike `eprintln!`, it does not panic if nobody listens.
fn write_message(mut out: impl Write, message: impl std::fmt::Display) {
    let _ = writeln!(out, "{}", redact(&message.to_string()));
}
