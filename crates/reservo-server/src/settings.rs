//! What the flags and variables say, checked before anything is opened.

use std::sync::{Arc, OnceLock};

use anyhow::Context;
use reservo_domain::{Desk, Email, Identity, Moment, Zone};
use reservo_operations::Backend;
use reservo_store::{Access, Database, Executor, Location, PostgresUrl, StoreError, Transaction};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;

use crate::cli::Options;
use crate::place::{self, Place};
use crate::progress::upgrade_reporter;
use crate::redact::redact;

/// The command line or the environment is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub String);

pub(crate) struct Settings {
    database: Option<Location>,
    /// Kept once it is found, so that one command uses one database.
    found: OnceLock<Location>,
    pub identity: Identity,
    pub log_filter: Targets,
}

impl Settings {
    pub(crate) fn new(options: Options) -> Result<Self, Usage> {
        let member = |text: &str| Email::parse(text).ok_or("must be a member's email address".into());
        Ok(Self {
            database: setting("database", options.database, location)?,
            found: OnceLock::new(),
            identity: setting("member", options.member, member)?.map_or(Identity::FrontDesk, Identity::Member),
            log_filter: (setting("log-level", options.log_level, log_filter)?).unwrap_or_else(|| {
                Targets::new().with_default(LevelFilter::WARN).with_target("reservo_service", LevelFilter::INFO)
            }),
        })
    }

    /// The database that a flag or a variable names.
    pub(crate) fn named_database(&self) -> Option<&Location> {
        self.database.as_ref()
    }

    pub(crate) fn location(&self) -> Result<Location, Usage> {
        if let Some(found) = self.found.get() {
            return Ok(found.clone());
        }
        let Place { location, warning } = place::find(self.database.clone())?;
        if let Some(warning) = warning {
            crate::tell(format_args!("warning: {warning}"));
        }
        Ok(self.found.get_or_init(|| location).clone())
    }

    pub(crate) fn database(&self) -> Result<Database, Usage> {
        Ok(Database::new(self.location()?, machine_zone).on_upgrade(upgrade_reporter()))
    }

    /// Does one command's work in one transaction, as the caller.
    pub(crate) fn at_desk<T>(
        &self,
        access: Access,
        work: impl FnOnce(&Desk, &Transaction) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.at_desk_as_of(access, now, work)
    }

    /// Closes the months that are over, so that they can be billed, and gives a moment at which all was settled.
    pub(crate) fn settle(&self) -> anyhow::Result<Moment> {
        let moment = now();
        let is_settled = |access| self.at_desk_as_of(access, || moment, |desk, _| Ok(desk.is_settled()));
        // Only a writer that still holds the lock can be about to add to a month that is over.
        if !is_settled(Access::Read)?
            && let Err(failure) = is_settled(Access::Write)
            && failure.downcast_ref() == Some(&StoreError::Locked)
        {
            return Err(
                failure.context("the month cannot be closed until a write that is under way has ended. Try again")
            );
        }
        Ok(moment)
    }

    /// The clock is read once the transaction has begun.
    pub(crate) fn at_desk_as_of<T>(
        &self,
        access: Access,
        now: impl FnOnce() -> Moment,
        work: impl FnOnce(&Desk, &Transaction) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut database = self.database()?;
        let outcome =
            database.transact(access, |transaction| work(&transaction.desk(&self.identity, now())?, transaction));
        match outcome {
            Err(error) if error.is::<StoreError>() => Err(error).context(database.location().to_string()),
            outcome => outcome,
        }
    }
}

pub(crate) fn now() -> Moment {
    jiff::Timestamp::now().into()
}

pub(crate) fn backend(executor: Executor) -> Backend {
    Backend::new(executor, Arc::new(now))
}

/// The message never repeats the value, which may hold a password.
fn setting<T>(flag: &str, value: Option<String>, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, Usage> {
    let checked = |value: String| match value.trim() {
        "" => Err("is empty. Give it a value, or leave it out".into()),
        value if value.contains("${") => {
            Err("holds `${`, so the host did not expand a variable. Set that variable".into())
        }
        value => read(value),
    };
    let variable = format!("RESERVO_{}", flag.to_uppercase().replace('-', "_"));
    value.map(checked).transpose().map_err(|problem: String| Usage(format!("{variable} (--{flag}) {problem}")))
}

pub(crate) fn location(text: &str) -> Result<Location, String> {
    if text.starts_with("postgres://") || text.starts_with("postgresql://") {
        return PostgresUrl::parse(text).map(|url| Location::Postgres(Box::new(url)));
    }
    if is_connection_string(text) {
        return Err("must be the path of an SQLite file, or a postgres:// URL".into());
    }
    // Hosts use no shell, so nothing else expands `~`.
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    std::path::absolute(in_home.unwrap_or_else(|| text.into())).map(Location::File).map_err(|cause| cause.to_string())
}

/// A file that was created under such a name would show the password to whoever lists its folder.
pub(crate) fn is_connection_string(text: &str) -> bool {
    text.contains("://") || redact(text) != text
}

fn log_filter(text: &str) -> Result<Targets, String> {
    // A bare word would be taken for a module's name, and silence everything else.
    let has_levels = text.split(',').all(|part| part.contains('=') || part.parse::<LevelFilter>().is_ok());
    let filter = text.parse().ok().filter(|_| has_levels);
    filter.ok_or("must be off, error, warn, info, debug or trace, or a list such as warn,reservo_store=debug".into())
}

pub(crate) fn machine_zone() -> String {
    let system = jiff::tz::TimeZone::try_system().ok();
    let name = system.as_ref().and_then(|zone| zone.iana_name()).filter(|name| Zone::named(name).is_some());
    name.map(str::to_owned).unwrap_or_else(|| {
        tracing::warn!(
            "this machine's time zone has no name, so the sample venue is in UTC. `venue apply` changes that"
        );
        "UTC".into()
    })
}
