use std::io::Write;

use anyhow::{Context, ensure};
use reservo_domain::{Decision, Desk};
use reservo_files::import::{self, Store, Summary};
use reservo_files::{BookingOptions, Rows};
use reservo_store::Access;

use crate::cli::{Bookings, Import, Source};
use crate::progress::progress;
use crate::settings::Settings;
use crate::tell;

const MAX_FILE_MIB: u16 = 256;

pub(super) fn run(command: Import, settings: &Settings) -> anyhow::Result<()> {
    let (Import::Members(source) | Import::Bookings(Bookings { source, .. })) = &command;
    let name = || source.file.display().to_string();
    let text = reservo_files::read_text(&source.file, MAX_FILE_MIB).with_context(name)?;
    // The file is read before the write lock is taken, so that servers wait as little as they must.
    let (what, summary) = match &command {
        Import::Members(_) => (
            "members",
            store(reservo_files::read_members(&text).with_context(name)?, source, settings, import::members)?,
        ),
        Import::Bookings(options) => {
            let rows = settings.at_desk(Access::Read, |desk, _| {
                reservo_files::read_bookings(&text, &booking_options(desk, options)?).with_context(name)
            })?;
            (
                "bookings",
                store(rows, source, settings, |desk, rows, store| import::bookings(desk, rows, options.charge, store))?,
            )
        }
    };
    report(what, &summary, source)
}

fn booking_options<'a>(desk: &Desk<'a>, options: &'a Bookings) -> anyhow::Result<BookingOptions<'a>> {
    desk.require_staff("import")?;
    let (zone, from) = (desk.venue().zone(), desk.read_from(&options.from)?);
    let to =
        options.to.as_deref().map_or_else(|| Ok(zone.days_later(from.max(desk.now()), 366)), |to| desk.read_to(to))?;
    let room = options.room.as_deref().map(|room| desk.venue().room(room)).transpose()?.map(|room| &*room.id);
    Ok(BookingOptions { zone, window: desk.window(from, to, None)?, room, date_order: options.date_order })
}

fn store<T>(
    rows: Rows<T>,
    source: &Source,
    settings: &Settings,
    decide: impl FnOnce(&Desk, Rows<T>, Store) -> reservo_domain::Result<Summary>,
) -> anyhow::Result<Summary> {
    settings.at_desk(Access::Write, |desk, transaction| {
        let progress = progress("Rows imported", Some(rows.rows.len() as u64));
        let summary = decide(desk, rows, &mut |changes, rows| {
            progress.inc(rows as u64);
            transaction.store(Decision { answer: (), changes })
        })?;
        if source.dry_run || !(summary.problems.is_empty() || source.skip_invalid) {
            transaction.discard();
        }
        Ok(summary)
    })
}

fn report(
    what: &str,
    Summary { added, updated, unchanged, problems, notes }: &Summary,
    source: &Source,
) -> anyhow::Result<()> {
    notes.iter().for_each(tell);
    problems.iter().for_each(|problem| tell(format_args!("{}: {problem}", source.file.display())));
    ensure!(
        problems.is_empty() || source.skip_invalid,
        "nothing was imported. Mend the lines above, or take only the others with --skip-invalid"
    );
    let others = [(updated, "updated"), (unchanged, "already there"), (&problems.len(), "skipped as invalid")];
    let others: String =
        others.iter().filter(|(count, _)| **count > 0).map(|(count, fate)| format!(", {count} {fate}")).collect();
    let what = if *added == 1 { what.trim_end_matches('s') } else { what };
    let verb = if source.dry_run { "Nothing was stored. It would add" } else { "Added" };
    Ok(writeln!(std::io::stdout(), "{verb} {added} {what}{others}.")?)
}
