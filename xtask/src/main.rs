//! The project's tasks: `cargo xtask --help`.

mod codegen;
mod registration;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Reservo's project tasks")]
enum Task {
    /// Build the server, launch it as a host would, and quote, book and cancel a room on a scratch database
    VerifyRegistration {
        /// The host's file [default: the project's .mcp.json]
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Write docs/tools.md from the server's own catalogue
    Codegen {
        /// Only check that it is up to date
        #[arg(long)]
        check: bool,
    },
    /// Time the release binary. `cargo xtask bench --help` lists the parts
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::VerifyRegistration { config } => registration::verify(config),
        Task::Codegen { check } => codegen::run(check),
        Task::Bench { arguments } => bench(&arguments),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."))
}

/// Builds packages into the `target` folder that `.mcp.json` names, and gives the folder of their binaries.
fn build_release(packages: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root()).args(["build", "--release", "--target-dir", "target"]);
    cargo.args(packages.iter().flat_map(|package| ["--package", package]));
    ensure!(cargo.status().context("cannot run cargo")?.success(), "the build failed");
    Ok(root().join("target/release"))
}

fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(future)
}

/// The benchmark is a package of its own, so that it is optimized and the other tasks build quickly.
fn bench(arguments: &[String]) -> Result<()> {
    let binaries = build_release(&["reservo-server", "reservo-bench"])?;
    let status = Command::new(binaries.join("reservo-bench")).current_dir(root()).args(arguments).status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}
