//! Reports go to stdout, since they may name people, and stderr may be a log.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, bail};
use reservo_domain::{Erased, Error, Remnant};
use reservo_files::TokenDate;
use reservo_store::{Access, Location, TokenRecord};

use crate::cli::Member;
use crate::settings::Settings;
use crate::tell;

const ERASING: &str = "erase a person";

pub(super) fn run(command: Member, settings: &Settings) -> anyhow::Result<()> {
    match command {
        Member::Export { who } => export(&who, settings),
        Member::Erase { who, yes: false } => preview(&who, settings),
        Member::Erase { who, yes: true } => erase(&who, settings),
    }
}

fn export(who: &str, settings: &Settings) -> anyhow::Result<()> {
    settings.at_desk(Access::Read, |desk, transaction| {
        let dossier = desk.dossier(desk.require_staff("export a person's records")?, who)?;
        let mut tokens = transaction.tokens()?;
        tokens.retain(|token| dossier.member.as_ref().is_some_and(|member| member.id == token.member.id));
        let date = |it: &TokenRecord| TokenDate { created_at: it.created_at, is_read_only: it.access == Access::Read };
        let tokens = Vec::from_iter(tokens.iter().map(date));
        Ok(reservo_files::write_dossier(desk, &dossier, &tokens, BufWriter::new(io::stdout()))?)
    })
}

fn preview(who: &str, settings: &Settings) -> anyhow::Result<()> {
    let erased = settings.at_desk(Access::Read, |desk, _| Ok(desk.erase(desk.require_staff(ERASING)?, who)?.answer));
    if is_unfinished(&erased, settings)? {
        bail!("an earlier erasure has left old data in the database's files. Add --yes to finish it");
    }
    report("This would remove", &erased?, &settings.location()?)?;
    bail!("nothing was changed. Erasing cannot be undone, so add --yes if this is what you want")
}

fn erase(who: &str, settings: &Settings) -> anyhow::Result<()> {
    let location = settings.location()?;
    let erased = settings.at_desk(Access::Write, |desk, transaction| {
        Ok(transaction.store(desk.erase(desk.require_staff(ERASING)?, who)?)?)
    });
    // The wiping must not depend on whether anyone reads the report.
    let reported = match is_unfinished(&erased, settings)? {
        true => {
            tell("No record has that name or address now. An earlier erasure is unfinished, so this finishes it.");
            report_copies(&location)
        }
        false => report("Removed", &erased?, &location),
    };
    settings.database()?.wipe().context(
        "the person is erased from the records, but their old data may still lie in the database's files. \
         Run the same command again once this has passed",
    )?;
    tell("The erasure is complete.");
    Ok(reported?)
}

/// Whether nobody was found, as happens when an erasure that could not finish is run again.
fn is_unfinished(outcome: &anyhow::Result<Erased>, settings: &Settings) -> anyhow::Result<bool> {
    let refusal = outcome.as_ref().err().and_then(|error| error.downcast_ref());
    let is_unknown = matches!(refusal, Some(Error::UnknownPerson | Error::InvalidArgument { .. }));
    Ok(is_unknown && settings.database()?.needs_wiping()?)
}

fn report(heading: &str, erased: &Erased, location: &Location) -> io::Result<()> {
    let Erased { bookings, lines, notes, mentions, .. } = erased;
    let mut out = io::stdout();
    writeln!(out, "{heading}:")?;
    if let Some(address) = &erased.address {
        writeln!(out, "- the member's name, address, tokens and calendar links. Their amounts stay under {address}")?;
    }
    if let Some(name) = &erased.guest_name {
        writeln!(out, "- the guest's name and address. Their amounts stay under \"{name}\"")?;
    }
    writeln!(out, "- the titles of their bookings ({bookings}), and the names and reasons on their lines ({lines})")?;
    writeln!(out, "- notes on their bookings, and those that they wrote ({notes})")?;
    writeln!(out, "- their name and address in other people's titles, notes and reasons ({mentions})")?;
    for company in &erased.companies {
        writeln!(out, "- their place as admin or billing contact of {company}, or in an earlier name of it")?;
    }
    if !erased.remnants.is_empty() {
        writeln!(out, "Their name or address stays here. Change a company or the venue before you erase them:")?;
    }
    for remnant in &erased.remnants {
        match remnant {
            Remnant::Member(email) => writeln!(out, "- the name of the member {email}. If that is them, erase it too"),
            Remnant::Guest(name) => writeln!(out, "- the guest \"{name}\". If that is them, erase it too"),
            Remnant::Company(name) => writeln!(out, "- the company \"{name}\". save_company with new_name renames it"),
            Remnant::Venue => writeln!(out, "- the venue file. `venue show` prints it, and `venue apply` replaces it"),
        }?;
    }
    report_copies(location)
}

fn report_copies(location: &Location) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "These are not changed. Make a new backup afterwards, and delete them yourself:")?;
    location.copies().iter().try_for_each(|copy| writeln!(out, "- {}", copy.display()))?;
    if let Location::Postgres(_) = location {
        writeln!(out, "- PostgreSQL's dumps, archives and write-ahead log. Ask whoever runs the server")?;
    }
    writeln!(out, "- your earlier backups and exports, and the files that you imported")
}
