//! Finds out why Reservo does not work in a host. It launches only Reservo's entries, and books in no real database.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use reservo_domain::{Email, Identity};
use reservo_hosts::{ENTRY_NAME, Entry, HostFile, Launch, Places, Target, Trial};
use reservo_store::{Access, Database, Location};

use crate::place::{self, Place};
use crate::progress::upgrade_reporter;
use crate::settings::{self, Settings};

pub(super) fn run(file: Option<PathBuf>, settings: &Settings) -> anyhow::Result<ExitCode> {
    let mut doctor = Doctor { places: super::register::places()?, checked: HashSet::new(), problems: 0, entries: 0 };
    doctor.check_place(settings.named_database().cloned(), &settings.identity)?;
    match &file {
        Some(path) => files_at(path, &doctor.places).iter().try_for_each(|file| doctor.check_file(file, true))?,
        None => HostFile::all(&doctor.places).iter().try_for_each(|file| doctor.check_file(file, false))?,
    }
    if doctor.entries == 0 && doctor.problems == 0 {
        doctor.problem("Reservo is not registered in any host's file here.", "Run `reservo-server register HOST`.");
    }
    Ok(if doctor.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file that a host is known to read has that host's scopes, so that the advice names the right one.
fn files_at(path: &Path, places: &Places) -> Vec<HostFile> {
    let mut files = HostFile::all(places);
    files.retain(|file| file.path.canonicalize().is_ok_and(|known| path.canonicalize().is_ok_and(|it| it == known)));
    if files.is_empty() { vec![HostFile::at(path, &places.project)] } else { files }
}

/// How to get a right entry that allows no more than the one in this file.
fn repair(file: &HostFile, places: &Places) -> String {
    let host = file.host.as_str();
    if HostFile::all(places).contains(file) {
        let scope = file.scope.as_str();
        format!(
            "Run `reservo-server register {host} --scope {scope}`, which keeps the entry's database, member and \
             --read-only."
        )
    } else {
        format!(
            "Edit the entry, and keep its database, member and --read-only. `reservo-server register {host} --print` \
             shows the form."
        )
    }
}

fn say(verdict: &str, text: impl std::fmt::Display) {
    let text = text.to_string().replace('\n', "\n         ");
    crate::write_message(std::io::stdout(), format_args!("{verdict:9}{text}"));
}

struct Doctor {
    places: Places,
    /// The databases and members that have been looked at.
    checked: HashSet<String>,
    problems: usize,
    entries: usize,
}

impl Doctor {
    fn problem(&mut self, finding: impl std::fmt::Display, fix: &str) {
        self.problems += 1;
        say("problem", finding);
        say("  fix", fix);
    }

    fn check_place(&mut self, named: Option<Location>, identity: &Identity) -> anyhow::Result<()> {
        let Place { location, warning } = place::find(named)?;
        if let Some(warning) = warning.filter(|_| !self.checked.contains(&location.setting())) {
            self.problem("a database is still in AppData, where Claude Desktop may get a copy of its own.", &warning);
        }
        self.check_database(location, identity);
        Ok(())
    }

    fn check_database(&mut self, location: Location, identity: &Identity) {
        let is_new = matches!(&location, Location::File(path) if !path.exists());
        let mut database = Database::new(location.clone(), settings::machine_zone).on_upgrade(upgrade_reporter());
        if self.checked.insert(location.setting()) {
            let describe = |transaction: &reservo_store::Transaction| {
                transaction.check_integrity()?;
                let (venue, held) = (transaction.venue(), transaction.contents()?);
                anyhow::Ok(format!(
                    "{} ({}). Members: {}. Bookings: {}.",
                    venue.name(),
                    venue.zone().name(),
                    held.members,
                    held.bookings
                ))
            };
            let outcome = match is_new {
                true => Ok("it will be created, with the sample venue, when it is first used.".into()),
                false => database
                    .transact(Access::Read, describe)
                    .and_then(|text| database.transact(Access::Write, |_| Ok(text))),
            };
            match outcome {
                Ok(text) => say("ok", format!("database {location}: {text}")),
                Err(fault) => {
                    let fix = "Remove that cause, or set RESERVO_DATABASE to a new place and run `reservo-server restore FILE`.";
                    return self.problem(format!("database {location}: {fault}."), fix);
                }
            }
        }
        if let Identity::Member(email) = identity
            && (is_new || database.transact(Access::Read, |it| it.desk(identity, settings::now()).map(drop)).is_err())
        {
            let fix = format!("As the front desk, run `reservo-server call save_member email={email} active=true`.");
            self.problem(format!("{email} is not an active member in {location}."), &fix);
        }
    }

    fn check_file(&mut self, file: &HostFile, was_named: bool) -> anyhow::Result<()> {
        let (path, host, scope) = (file.path.display(), file.host.as_str(), file.scope.as_str());
        let repair = repair(file, &self.places);
        let entries = match std::fs::read_to_string(&file.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && !was_named => return Ok(()),
            Ok(text) if !text.contains("reservo") && !was_named => return Ok(()),
            Ok(text) => file.entries(&text, &|name| std::env::var(name).ok()).map_err(|fault| fault.to_string()),
            Err(cause) => Err(cause.to_string()),
        };
        let entries = entries.unwrap_or_else(|fault| {
            self.problem(format!("{path}: {fault}."), &format!("Mend the file. {repair}"));
            Vec::new()
        });
        for Entry { name, target } in entries {
            self.entries += 1;
            let place = format!("{host} ({scope}), {path}");
            match target {
                Target::Remote(_) => {
                    say("skipped", format!("{place}: the entry is remote, so there is nothing to launch."))
                }
                Target::Local(launch) => {
                    let trial =
                        Trial { folder: &self.places.project, patience: Duration::from_secs(10), report: &|_| {} };
                    match super::runtime()?.block_on(trial.verify(&name, &launch)) {
                        Ok(()) => say("ok", format!("{place}: it starts and works, in both eras of the protocol.")),
                        Err(failure) if name == ENTRY_NAME => self.problem(format!("{place}: {failure}"), &repair),
                        Err(failure) => self.problem(
                            format!("{place}: {failure}"),
                            &format!("Rename the entry to {ENTRY_NAME}. {repair}"),
                        ),
                    }
                    self.check_settings(&launch, &place, &repair)?;
                }
            }
        }
        Ok(())
    }

    /// The trial ran on a scratch database, so the real one is looked at here.
    fn check_settings(&mut self, launch: &Launch, place: &str, repair: &str) -> anyhow::Result<()> {
        let fix = format!("{repair} Name the right database with --database.");
        let database = launch.setting("database");
        let is_relative =
            |text: &str| !text.contains("://") && !text.starts_with("~/") && Path::new(text).is_relative();
        let member = launch.setting("member").and_then(Email::parse).map_or(Identity::FrontDesk, Identity::Member);
        match database.map(settings::location) {
            Some(_) if database.is_some_and(is_relative) => self.problem(
                format!("{place}: its database is a relative path, so each folder would get its own bookings."),
                &fix,
            ),
            Some(Ok(location)) => self.check_place(Some(location), &member)?,
            Some(Err(fault)) => self.problem(format!("{place}: its database {fault}."), &fix),
            None => self.check_place(None, &member)?,
        }
        Ok(())
    }
}
