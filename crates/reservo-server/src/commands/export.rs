use std::io::{self, BufWriter, IsTerminal, Write};

use reservo_domain::{Desk, Interval, Moment, StatusFilter};
use reservo_files::export;
use reservo_store::Access;

use crate::cli::{Export, Format, Records};
use crate::progress::progress;
use crate::settings::{Settings, Usage};

pub(super) fn run(options: &Export, settings: &Settings) -> anyhow::Result<()> {
    if options.what != Records::Bookings && (options.format == Format::Ics || options.status.is_some()) {
        return Err(Usage("--format ics and --status are only for bookings".into()).into());
    }
    let now = if options.what == Records::Charges { settings.settle()? } else { crate::settings::now() };
    settings.at_desk_as_of(
        Access::Read,
        || now,
        |desk, _| {
            let (window, out) = (window(desk, options)?, BufWriter::with_capacity(1 << 16, Counted::new()));
            let format = match options.format {
                Format::Json => export::Format::Json,
                _ if stdout_is_new_file() => export::Format::ExcelCsv,
                _ => export::Format::Csv,
            };
            Ok(match (options.what, options.format) {
                (Records::Members, _) => export::members(desk, format, out),
                (Records::Charges, _) => export::charges(desk, window, format, out),
                (Records::Bookings, Format::Ics) => {
                    export::calendar(desk, window, options.status.unwrap_or(StatusFilter::All), out)
                }
                (Records::Bookings, _) => {
                    export::bookings(desk, window, options.status.unwrap_or_default(), format, out)
                }
            }?)
        },
    )
}

fn window(desk: &Desk, options: &Export) -> reservo_domain::Result<Interval> {
    if let Some(month) = &options.month {
        return Ok(desk.venue().zone().month(desk.read_month(month)?));
    }
    let from = options.from.as_deref().map_or(Ok(Moment::MIN), |from| desk.read_from(from))?;
    desk.window(from, options.to.as_deref().map_or(Ok(Moment::MAX), |to| desk.read_to(to))?, None)
}

fn stdout_is_new_file() -> bool {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    handle.and_then(|handle| std::fs::File::from(handle).metadata()).is_ok_and(|file| file.is_file() && file.len() == 0)
}

/// Stdout, with progress unless the data itself is scrolling by.
struct Counted(Option<indicatif::ProgressBar>);

impl Counted {
    fn new() -> Self {
        Self((!io::stdout().is_terminal()).then(|| progress("Bytes written", None)))
    }
}

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.iter().for_each(|progress| progress.inc(bytes.len() as u64));
        io::stdout().write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
