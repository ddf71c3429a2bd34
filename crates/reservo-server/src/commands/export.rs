use std::io::{self, BufWriter, IsTerminal, Write};

use reservo_domain::{Desk, Interval, Moment, StatusFilter};
use reservo_files::export;
use reservo_files::invoices::{self, Program};
use reservo_store::Access;

use crate::cli::{Export, Format, Records};
use crate::progress::progress;
use crate::settings::{Settings, Usage};

pub(super) fn run(options: &Export, settings: &Settings) -> anyhow::Result<()> {
    check(options)?;
    let is_billing = matches!(options.what, Records::Charges | Records::Invoices);
    let now = if is_billing { settings.settle()? } else { crate::settings::now() };
    let notes = settings.at_desk_as_of(Access::Read, || now, |desk, _| write(desk, options))?;
    notes.iter().for_each(crate::tell);
    Ok(())
}

fn check(options: &Export) -> Result<(), Usage> {
    if options.what != Records::Bookings && (options.format == Format::Ics || options.status.is_some()) {
        return Err(Usage("--format ics and --status are only for bookings".into()));
    }
    if options.what != Records::Invoices && program(options.format).is_some() {
        return Err(Usage("--format xero and quickbooks are only for invoices".into()));
    }
    if options.part.is_some() && program(options.format).is_none() {
        return Err(Usage("--part is only for invoices with --format xero or quickbooks".into()));
    }
    if options.what == Records::Invoices && options.month.is_none() {
        return Err(Usage("invoices are for one whole month. Give it, as in --month 2027-03".into()));
    }
    Ok(())
}

/// Gives what the reader should know about the output.
fn write(desk: &Desk, options: &Export) -> anyhow::Result<Vec<String>> {
    let window = window(desk, options)?;
    let out = BufWriter::with_capacity(1 << 16, Counted::new());
    let format = match options.format {
        Format::Json => export::Format::Json,
        _ if stdout_is_new_file() => export::Format::ExcelCsv,
        _ => export::Format::Csv,
    };
    match (options.what, options.format) {
        (Records::Members, _) => export::members(desk, format, out)?,
        (Records::Charges, _) => export::charges(desk, window, format, out)?,
        (Records::Bookings, Format::Ics) => {
            export::calendar(desk, window, options.status.unwrap_or(StatusFilter::All), out)?;
        }
        (Records::Bookings, _) => export::bookings(desk, window, options.status.unwrap_or_default(), format, out)?,
        (Records::Invoices, _) => {
            let month = desk.read_month(options.month.as_deref().unwrap_or_default())?;
            return Ok(match program(options.format) {
                Some(program) => invoices::drafts(desk, month, program, options.part, out)?,
                None => invoices::statements(desk, month, format, out)?,
            });
        }
    }
    Ok(Vec::new())
}

fn program(format: Format) -> Option<Program> {
    match format {
        Format::Xero => Some(Program::Xero),
        Format::Quickbooks => Some(Program::QuickBooks),
        Format::Csv | Format::Json | Format::Ics => None,
    }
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
