use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use reservo_domain::{Conflicts, Desk, Error, Repriced, Venue};
use reservo_store::{Access, Location};

use crate::settings::Settings;
use crate::{cli, tell};

pub(super) fn run(command: cli::Venue, settings: &Settings) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout();
    match command {
        cli::Venue::Show => settings.at_desk(Access::Read, |desk, _| {
            desk.require_staff("see the venue file")?;
            Ok(stdout.write_all(desk.venue().source().as_bytes())?)
        }),
        cli::Venue::Check { file } => Ok(writeln!(stdout, "{} is valid: {}", file.display(), summary(&read(&file)?))?),
        cli::Venue::Apply { file, start_afresh, cancel_conflicts, keep_conflicts } => {
            let conflicts = match (cancel_conflicts, keep_conflicts) {
                (true, _) => Conflicts::Cancel,
                (_, true) => Conflicts::Keep,
                _ => Conflicts::Refuse,
            };
            let venue = read(&file)?;
            let differences =
                if start_afresh { apply_afresh(&venue, settings)? } else { apply(&venue, conflicts, settings)? };
            tell(format_args!("Applied {}", summary(&venue)));
            if differences.is_empty() {
                tell("No rule has changed.");
            }
            Ok(differences.iter().try_for_each(|line| writeln!(stdout, "{line}"))?)
        }
    }
}

const MAX_FILE_MIB: u16 = 1;

fn read(file: &Path) -> anyhow::Result<Venue> {
    let parse = || anyhow::Ok(Venue::parse(&reservo_files::read_text(file, MAX_FILE_MIB)?)?);
    parse().with_context(|| file.display().to_string())
}

fn summary(venue: &Venue) -> String {
    let (rooms, tiers) = (venue.rooms().len(), venue.tiers().len());
    format!("{} ({}, {}). Rooms: {rooms}. Tiers: {tiers}.", venue.name(), venue.zone().name(), venue.currency().code())
}

fn apply(venue: &Venue, conflicts: Conflicts, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let applied = settings.at_desk(Access::Write, |desk, transaction| {
        match desk.apply_venue(desk.require_staff("change the venue")?, venue, conflicts) {
            Err(refusal @ Error::VenueInUse { .. }) => anyhow::bail!(
                "{refusal}\nNothing was changed. Move or cancel what is in the way. --cancel-conflicts cancels the bookings \
                 of rooms and units that are removed, with a full refund. If all was only a trial, --start-afresh writes a \
                 backup and deletes all bookings and members."
            ),
            Err(refusal @ Error::VenueConflicts { .. }) => anyhow::bail!(
                "{refusal}\nNothing was changed. --cancel-conflicts cancels them with a full refund. With --keep-conflicts \
                 they stay, and are free to cancel."
            ),
            decision => Ok(transaction.store(decision?)?),
        }
    })?;
    applied.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    if !applied.conflicts.is_empty() {
        let fate = if conflicts == Conflicts::Cancel {
            "are cancelled with a full refund. Charges that staff added to them stay"
        } else {
            "stay, and are free to cancel"
        };
        tell(format_args!("These bookings {fate}. Nobody has been told:\n- {}", applied.conflicts.join("\n- ")));
    }
    if !applied.repriced.is_empty() {
        let line = |Repriced { booking, total_before, .. }: &Repriced| {
            let holder = booking.holder.member().map_or("a guest", |member| member.email.as_str());
            let [before, after] = [*total_before, booking.price.total].map(|total| venue.amount(total));
            format!("{}: {holder}, from {before} to {after}", booking.id)
        };
        let lines: Vec<_> = applied.repriced.iter().map(line).collect();
        tell(format_args!("These bookings got more included hours:\n- {}", lines.join("\n- ")));
    }
    Ok(applied.differences)
}

fn apply_afresh(venue: &Venue, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let (backup, held, differences) = settings.at_desk(Access::Write, |desk, transaction| {
        let staff = desk.require_staff("change the venue")?;
        let backup = backup_path(desk, settings)?;
        let held = transaction.back_up(staff, &backup, &mut || {})?;
        transaction.start_afresh(staff, venue)?;
        Ok((backup, held, desk.venue().differences(venue)))
    })?;
    tell(format_args!(
        "Deleted {} members and {} bookings. They are in {}",
        held.members,
        held.bookings,
        backup.display()
    ));
    Ok(differences)
}

fn backup_path(desk: &Desk, settings: &Settings) -> anyhow::Result<PathBuf> {
    let database = match settings.location()? {
        Location::File(database) => database,
        Location::Postgres(_) => std::path::absolute("reservo.db")?,
    };
    let time = desk.now().timestamp().strftime("%Y%m%dT%H%M%SZ");
    let mut names = (1..).map(|attempt| database.with_extension(format!("backup-{time}-{attempt}.db")));
    names.find(|path| !path.exists()).context("no free name for the backup")
}
