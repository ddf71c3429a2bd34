use std::io::IsTerminal;

use anyhow::Context;
use reservo_protocol::Session;
use reservo_store::{Access, Executor};
use reservo_tools::Caller;

use crate::cli::Serve;
use crate::settings::{Settings, backend};

pub(super) fn run(options: &Serve, settings: &Settings) -> anyhow::Result<()> {
    let mut database = settings.database()?;
    // Hosts do not restart a server, so it starts despite a fault that may pass.
    match database.check() {
        Err(fault) if fault.is_temporary() => tracing::info!(%fault, "starting without the database"),
        checked => checked.with_context(|| database.location().to_string())?,
    }
    if std::io::stdin().is_terminal() {
        crate::tell(
            "Reservo is waiting for an MCP host on stdin. Press Ctrl-C to stop, and see --help for the commands.",
        );
    }
    tracing::info!(database = %database.location(), "serving on stdio");
    let access = if options.read_only { Access::Read } else { Access::Write };
    let caller = || Caller::new(backend(Executor::inline(database)), settings.identity.clone(), access);
    Ok(reservo_transport::serve_stdio(|| Session::new(reservo_tools::server(), caller()))?)
}
