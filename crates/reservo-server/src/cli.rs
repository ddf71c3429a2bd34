//! The command line's grammar. The doc comments are its help.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use reservo_domain::StatusFilter;
use reservo_files::DateOrder;
use reservo_hosts::{Host, Scope};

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
  reservo-server register claude-code         Let an assistant book rooms
  reservo-server venue show > venue.toml      Then edit it, and run: venue apply venue.toml
  reservo-server import members members.csv
  reservo-server agenda tomorrow
  reservo-server export charges --month 2027-03 > march.csv";

/// Takes one of these values by its name, so that help and completions list them.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let find =
        move |name: String| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("unknown");
    PossibleValuesParser::new(choices.map(|choice| choice.0)).try_map(find)
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Options {
    /// An SQLite file, or a postgres:// URL [default: reservo/reservo.db in your data folder, or on Windows
    /// .reservo\reservo.db in your home]
    #[arg(long, global = true, env = "RESERVO_DATABASE", hide_env_values = true, value_name = "PLACE")]
    pub database: Option<String>,
    /// The member to act as [default: the front desk]
    #[arg(long, global = true, env = "RESERVO_MEMBER", hide_env_values = true, value_name = "EMAIL")]
    pub member: Option<String>,
    /// What to log to stderr, such as info or reservo_store=debug [default: warn, and each HTTP request]
    #[arg(long, global = true, env = "RESERVO_LOG_LEVEL", hide_env_values = true, value_name = "FILTER")]
    pub log_level: Option<String>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Serve MCP on stdio (the default), or to the whole venue over HTTP
    #[command(after_help = "Example:
  reservo-server serve --http 127.0.0.1:8080 --public-url https://rooms.example.com")]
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
    /// Show a day as a timeline
    Agenda {
        /// Such as 2027-03-01, tomorrow or friday
        #[arg(default_value = "today")]
        date: String,
    },
    /// Add Reservo to an MCP host. An entry that is there keeps its database, member and --read-only
    #[command(after_help = "Examples:
  reservo-server register claude-desktop --member ana@example.com
  reservo-server register vscode --scope project --print")]
    Register(Register),
    /// Check the database, and try out each of Reservo's entries on a scratch one
    Doctor {
        /// Only this host's file [default: those of all hosts, for this user and this folder]
        file: Option<PathBuf>,
    },
    /// Manage members' tokens for the shared service
    #[command(
        subcommand,
        after_help = "Examples:
  reservo-server token create ana@example.com
  reservo-server token create --all --public-url https://rooms.example.com > invitations.csv"
    )]
    Token(Token),
    /// Read members or bookings from a file, or follow what has changed in it
    #[command(
        subcommand,
        after_help = "Examples:
  reservo-server import members members.csv --dry-run
  reservo-server import bookings studio.ics --room studio
  reservo-server import bookings old.xlsx --column 'Hirer=guest' --rename 'Sala 1=studio'
  reservo-server import bookings report.csv --source mrbs --cancel-missing"
    )]
    Import(Import),
    /// Write members, bookings, charges or a month's draft invoices to stdout
    #[command(after_help = "Examples:
  reservo-server export charges --month 2027-03 > march.csv
  reservo-server export invoices --month 2027-03 --format xero > drafts.csv
  reservo-server export bookings --format ics --from today > bookings.ics")]
    Export(Export),
    /// Write everything to one new file, even while servers run
    Backup {
        /// It must not exist yet
        file: PathBuf,
    },
    /// Fill a database that has no members or bookings from a backup
    Restore {
        /// The backup
        file: PathBuf,
    },
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(reservo-server completions bash)")]
    Completions { shell: clap_complete::Shell },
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
    /// Serve the whole venue over HTTP at this address, such as 127.0.0.1:8080, with MCP at /mcp
    #[arg(long, value_name = "ADDRESS")]
    pub http: Option<String>,
    /// The https URL at which a TLS proxy offers it. Required unless the address is loopback
    #[arg(long, env = "RESERVO_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<url::Url>,
    /// Also accept access tokens from this OpenID provider
    #[arg(long, env = "RESERVO_OAUTH_ISSUER", value_name = "URL")]
    pub oauth_issuer: Option<String>,
    /// The audience of those tokens [default: the public URL's /mcp]
    #[arg(long, env = "RESERVO_OAUTH_AUDIENCE", value_name = "TEXT", requires = "oauth_issuer")]
    pub oauth_audience: Option<String>,
    /// Calls a second for each member, who may save up five seconds' worth [default: 100]
    #[arg(long, value_name = "CALLS", requires = "http")]
    pub rate_limit: Option<std::num::NonZeroU32>,
    /// Offer Prometheus metrics at /metrics on this private address, such as 127.0.0.1:9464
    #[arg(long, value_name = "ADDRESS", requires = "http")]
    pub metrics: Option<std::net::SocketAddr>,
}

#[derive(Subcommand)]
pub(crate) enum Token {
    /// Print a new token. It is shown only this once
    Create {
        /// The member
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        email: Option<String>,
        /// One for each active member who has none, as CSV
        #[arg(long)]
        all: bool,
        /// It can look, but change nothing
        #[arg(long)]
        read_only: bool,
        /// On a terminal or with --all, also give the link that signs them in to the schedule page at this URL
        #[arg(long, env = "RESERVO_PUBLIC_URL", value_name = "URL")]
        public_url: Option<url::Url>,
    },
    /// List the tokens by their ids
    List,
    /// End a token, or all of a member's, and that member's calendar links
    Revoke {
        /// A token, its id, or a member's email
        which: String,
        /// End only the calendar links
        #[arg(long)]
        calendars_only: bool,
    },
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
        /// Cancel the bookings whose time or room it withdraws, with a full refund
        #[arg(long, conflicts_with = "start_afresh")]
        cancel_conflicts: bool,
        /// Keep the bookings whose time it closes. They become free to cancel
        #[arg(long, conflicts_with_all = ["start_afresh", "cancel_conflicts"])]
        keep_conflicts: bool,
    },
}

#[derive(Args)]
pub(crate) struct Register {
    #[arg(value_parser = one_of(Host::ALL.map(|host| (host.as_str(), host))))]
    pub host: Host,
    /// user: you, everywhere. project: whoever opens this folder. local: you, in this folder (Claude Code)
    #[arg(long, default_value = "user", value_parser = one_of(Scope::ALL.map(|scope| (scope.as_str(), scope))))]
    pub scope: Scope,
    /// Connect to a shared service, with the token in the variable RESERVO_TOKEN
    #[arg(long)]
    pub url: Option<url::Url>,
    /// With --url: sign in through the venue's provider, without a token
    #[arg(long, requires = "url")]
    pub oauth: bool,
    /// Offer only the tools that change nothing
    #[arg(long, conflicts_with = "url")]
    pub read_only: bool,
    /// Let an entry that was read-only change things
    #[arg(long, conflicts_with = "read_only")]
    pub read_write: bool,
    /// Let an entry that was a member's act as the front desk
    #[arg(long, conflicts_with = "url")]
    pub front_desk: bool,
    /// Print the entry, and write nothing
    #[arg(long)]
    pub print: bool,
}

#[derive(Subcommand)]
pub(crate) enum Import {
    /// From CSV, a workbook or JSON that has their email addresses
    Members(File),
    /// From iCalendar, or from CSV, a workbook or JSON that has their rooms and times
    Bookings(Bookings),
}

#[derive(Args)]
pub(crate) struct File {
    /// As the other system or a spreadsheet saved it
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Say what would happen, and store nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Store the rows that are fine, and list the others
    #[arg(long)]
    pub skip_invalid: bool,
    /// Read a column as one of ours. 'Theirs=' passes it over. It can be repeated
    #[arg(long = "column", value_name = "THEIRS=OURS", value_parser = pair, allow_hyphen_values = true)]
    pub columns: Vec<(String, String)>,
    /// Read a room, plan or status as one of ours. 'Their room=' leaves its bookings out. It can be repeated
    #[arg(long = "rename", value_name = "THEIRS=OURS", value_parser = pair, allow_hyphen_values = true)]
    pub renames: Vec<(String, String)>,
    /// The sheet to read, if a workbook has several
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// How to read a date such as 03/04/2027
    #[arg(long, value_parser = one_of([("dmy", DateOrder::Dmy), ("mdy", DateOrder::Mdy), ("ymd", DateOrder::Ymd)]))]
    pub date_order: Option<DateOrder>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (theirs, ours) = text.rsplit_once('=').ok_or("it needs an equals sign, as in 'Sala 1=studio'")?;
    Ok((theirs.trim().to_owned(), ours.trim().to_owned()))
}

#[derive(Args)]
pub(crate) struct Bookings {
    #[command(flatten)]
    pub file: File,
    /// The room of every event in a calendar, and of each row that names none
    #[arg(long, value_name = "ID")]
    pub room: Option<String>,
    /// Only what ends after this
    #[arg(long, default_value = "now", value_name = "DATE")]
    pub from: String,
    /// Only what starts by this [default: everything, and endless events as far as members can book]
    #[arg(long, value_name = "DATE")]
    pub to: Option<String>,
    /// Price them by the venue's rules. Otherwise they are free
    #[arg(long)]
    pub charge: bool,
    /// Leave out the events that are marked free
    #[arg(long)]
    pub skip_free: bool,
    /// The name under which a later import follows these bookings [default: --room, or else the file's name]
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// Also cancel this source's bookings to come that the file does not have
    #[arg(long)]
    pub cancel_missing: bool,
}

#[derive(Args)]
pub(crate) struct Export {
    pub what: Records,
    #[arg(long, default_value = "csv")]
    pub format: Format,
    /// From this day or time on [default: the beginning]
    #[arg(long, value_name = "DATE")]
    pub from: Option<String>,
    /// Up to this time, or the end of this day [default: the end]
    #[arg(long, value_name = "DATE")]
    pub to: Option<String>,
    /// One whole month, such as 2027-03. Invoices need it
    #[arg(long, conflicts_with_all = ["from", "to"])]
    pub month: Option<String>,
    /// Which bookings [default: confirmed, but all for ics, so that calendars learn of cancellations]
    #[arg(long, value_parser = one_of([
        ("confirmed", StatusFilter::Confirmed), ("cancelled", StatusFilter::Cancelled), ("all", StatusFilter::All),
    ]))]
    pub status: Option<StatusFilter>,
    /// Which file to write, from 1, of a month that is more than Xero or QuickBooks takes at once [default: all in one]
    #[arg(long, value_name = "NUMBER")]
    pub part: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Records {
    Members,
    Bookings,
    Charges,
    Invoices,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Csv,
    Json,
    Ics,
    Xero,
    Quickbooks,
}
