use std::io::IsTerminal;

use anyhow::Context;
use reservo_domain::Identity;
use reservo_operations::Caller;
use reservo_protocol::Session;
use reservo_service::{Options, Provider, PublicUrl};
use reservo_store::{Access, Database, Executor, StoreError};

use crate::cli::Serve;
use crate::settings::{Settings, Usage, backend};
use crate::tell;

/// With the one that writes, this is the size of an instance's pool.
const READING_CONNECTIONS: usize = 4;

pub(super) fn run(options: &Serve, settings: &Settings) -> anyhow::Result<()> {
    let access = if options.read_only { Access::Read } else { Access::Write };
    match &options.http {
        Some(address) => over_http(address, options, access, settings),
        None => over_stdio(access, settings),
    }
}

/// Hosts do not restart a server, so it starts despite a fault that may pass.
fn open(settings: &Settings) -> anyhow::Result<Database> {
    let mut database = settings.database()?;
    match database.check() {
        // Another process is creating or upgrading it, most likely.
        Err(StoreError::Locked | StoreError::Upgrading) => {}
        Err(fault) if fault.is_temporary() => tracing::warn!(%fault, "starting without the database"),
        checked => checked.with_context(|| database.location().to_string())?,
    }
    Ok(database)
}

fn over_stdio(access: Access, settings: &Settings) -> anyhow::Result<()> {
    let database = open(settings)?;
    if std::io::stdin().is_terminal() {
        tell("Reservo is waiting for an MCP host on stdin. Press Ctrl-C to stop, and see --help for the commands.");
    }
    tracing::info!(database = %database.location(), "serving on stdio");
    let caller = || Caller::new(backend(Executor::for_one_client(database)), settings.identity.clone(), access);
    Ok(reservo_transport::serve_stdio(|| Session::new(reservo_tools::server(), caller()))?)
}

fn over_http(address: &str, options: &Serve, access: Access, settings: &Settings) -> anyhow::Result<()> {
    if settings.identity != Identity::FrontDesk {
        return Err(
            Usage("with --http each caller signs in as themself, so RESERVO_MEMBER must not be set".into()).into()
        );
    }
    let usage = |fault: reservo_service::SettingError| Usage(fault.to_string());
    let provider = options.oauth_issuer.as_deref().map(|issuer| Provider::new(issuer, options.oauth_audience.clone()));
    let provider = provider.transpose().map_err(usage)?;
    options.metrics.map(reservo_service::check_metrics_address).transpose().map_err(usage)?;
    let listener = std::net::TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.local_addr()?;
    let public_url =
        options.public_url.as_ref().map_or_else(|| PublicUrl::of_listener(address), PublicUrl::new).map_err(usage)?;
    let backend = backend(Executor::threaded(open(settings)?, READING_CONNECTIONS));

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        let (listener, stop) = (tokio::net::TcpListener::from_std(listener)?, reservo_transport::termination()?);
        let metrics = match options.metrics {
            Some(address) => Some(
                tokio::net::TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?,
            ),
            None => None,
        };
        tell(format_args!("listening on http://{address}"));
        if let Some(metrics) = &metrics {
            tell(format_args!("metrics at http://{}/metrics", metrics.local_addr()?));
        }
        let options = Options { public_url, provider, access, rate_limit: options.rate_limit, metrics };
        reservo_service::serve(listener, backend, options, stop).await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}
