//! The command line's grammar. The doc comments are its help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// Room booking for AI assistants. With no command, it serves MCP on stdin and stdout.
#[derive(Parser)]
#[command(name = "reservo-server", version, max_term_width = 100, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  reservo-server call find_rooms duration_minutes=60 from=tomorrow
  reservo-server venue show > venue.toml
  reservo-server venue apply venue.toml";

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Options {
    /// The SQLite file [default: reservo/reservo.db in your data folder]
    #[arg(long, global = true, env = "RESERVO_DATABASE", hide_env_values = true, value_name = "FILE")]
    pub database: Option<String>,
    /// The member to act as [default: the front desk]
    #[arg(long, global = true, env = "RESERVO_MEMBER", hide_env_values = true, value_name = "EMAIL")]
    pub member: Option<String>,
    /// What to log to stderr, such as info or reservo_store=debug [default: warn]
    #[arg(long, global = true, env = "RESERVO_LOG_LEVEL", hide_env_values = true, value_name = "FILTER")]
    pub log_level: Option<String>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Serve MCP (the default)
    Serve(Serve),
    /// Run one tool and print its JSON
    #[command(after_help = "Examples:
  reservo-server call list_rooms
  reservo-server call book_room room=focus start='tomorrow 10:00' duration_minutes=60
  reservo-server call find_rooms '{\"duration_minutes\": 60, \"amenities\": [\"screen\"]}'")]
    Call {
        /// The tool's name
        tool: String,
        /// One JSON object, or key=value pairs. Repeat a key to give a list
        arguments: Vec<String>,
    },
    /// Show, check or replace the venue: its rooms, hours, prices and terms
    #[command(subcommand)]
    Venue(Venue),
}

impl Default for Command {
    fn default() -> Self {
        Self::Serve(Serve::default())
    }
}

#[derive(Args, Default)]
pub(crate) struct Serve {
    /// Offer only the tools that change nothing
    #[arg(long)]
    pub read_only: bool,
}

#[derive(Subcommand)]
pub(crate) enum Venue {
    /// Print the venue's TOML as it was written
    Show,
    /// Check a venue file for mistakes, without the database
    Check {
        /// The TOML file
        file: PathBuf,
    },
    /// Check a venue file, print what it changes, and store it
    Apply {
        /// The TOML file
        file: PathBuf,
        /// Write a backup, then delete all members and bookings
        #[arg(long)]
        start_afresh: bool,
    },
}
