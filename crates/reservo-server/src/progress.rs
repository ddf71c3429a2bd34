//! One line on a terminal that counts along with a long job. Elsewhere it shows nothing.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reservo_store::Upgrade;

use crate::tell;

/// It clears itself when it is dropped.
pub(crate) fn progress(doing: &'static str, total: Option<u64>) -> ProgressBar {
    let template =
        if total.is_some() { "{msg}: {human_pos} of {human_len} {wide_bar} {eta}" } else { "{msg}: {human_pos}" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}

/// Tells the operator of an upgrade, which happens only once and may take a while.
pub(crate) fn upgrade_reporter() -> impl Fn(Upgrade) + Send + Sync {
    let shown = Mutex::new(None);
    move |step| {
        let Ok(mut bar) = shown.lock() else { return };
        match step {
            Upgrade::Waiting => tell("Waiting for another program, which is upgrading the database or has locked it."),
            Upgrade::Begun(bookings) => {
                tell(format_args!("Upgrading the database from the format of Reservo 0.1. Bookings: {bookings}."));
                *bar = Some(progress("Bookings upgraded", Some(bookings)));
            }
            Upgrade::Converted(bookings) => bar.iter().for_each(|bar| bar.inc(bookings)),
            Upgrade::Done(copy) => {
                *bar = None;
                let kept = copy.map(|path| format!(" The old one is kept as {}.", path.display()));
                tell(format_args!("The database is upgraded.{}", kept.unwrap_or_default()));
            }
            _ => {}
        }
    }
}
