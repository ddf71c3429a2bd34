use std::path::Path;

use anyhow::{Context, bail};
use reservo_store::{Access, Contents};

use crate::progress::progress;
use crate::settings::{Settings, Usage, is_connection_string};
use crate::tell;

pub(super) fn back_up(file: &Path, settings: &Settings) -> anyhow::Result<()> {
    if is_connection_string(&file.to_string_lossy()) {
        bail!(Usage("a backup needs a file's name, and this looks like a URL or USER:PASSWORD@HOST. Name the database with --database".into()));
    }
    let Contents { members, bookings } = settings.at_desk(Access::Read, |desk, transaction| {
        let staff = desk.require_staff("make a backup")?;
        let progress = progress("Rows copied", None);
        Ok(transaction.back_up(staff, file, &mut || progress.inc(1))?)
    })?;
    tell(format_args!("Wrote {}. Members: {members}. Bookings: {bookings}.", file.display()));
    Ok(())
}

pub(super) fn restore(file: &Path, settings: &Settings) -> anyhow::Result<()> {
    file.metadata().with_context(|| file.display().to_string())?;
    let Contents { members, bookings } = settings.at_desk(Access::Write, |desk, transaction| {
        let staff = desk.require_staff("restore a backup")?;
        let progress = progress("Rows copied", None);
        Ok(transaction.restore(staff, file, &mut || progress.inc(1))?)
    })?;
    tell(format_args!("Restored into {}. Members: {members}. Bookings: {bookings}.", settings.location()?));
    Ok(())
}
