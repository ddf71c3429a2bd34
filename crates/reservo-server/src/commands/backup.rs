use std::path::Path;

use anyhow::Context;
use reservo_store::{Access, Contents};

use crate::progress::progress;
use crate::settings::Settings;
use crate::tell;

pub(super) fn back_up(file: &Path, settings: &Settings) -> anyhow::Result<()> {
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
