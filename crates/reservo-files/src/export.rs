//! Writes members, bookings and charges while it reads them, so that memory does not grow with their number.

use std::io::{self, Write};

use reservo_domain::{Booking, Desk, Entry, Interval, Kind, Member, StatusFilter, Venue};

use crate::CalendarWriter;
use crate::table::{Cell, TableWriter};

/// The form of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With a header. Text that a spreadsheet would run as a formula gets an apostrophe before it.
    Csv,
    /// The same after a byte order mark, without which Excel misreads UTF-8. Most other programs trip over it.
    ExcelCsv,
    /// An array with one object on each line.
    Json,
}

/// Why an export stopped.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The caller is not staff, or the ledger failed.
    #[error(transparent)]
    Refused(#[from] reservo_domain::Error),
    /// A month's drafts have fewer parts than the one that was asked for.
    #[error("there is no part {asked}. This month's last is {last}")]
    NoSuchPart {
        /// The part that was asked for.
        asked: usize,
        /// How many there are.
        last: usize,
    },
    /// The output failed.
    #[error("the output cannot be written")]
    Io(#[from] io::Error),
}

const ACTION: &str = "export";

type Result = std::result::Result<(), ExportError>;

pub(crate) fn table<W: Write>(
    format: Format,
    mut out: W,
    columns: &'static [&'static str],
) -> io::Result<TableWriter<W>> {
    match format {
        Format::Csv => TableWriter::csv(out, columns),
        Format::ExcelCsv => out.write_all("\u{feff}".as_bytes()).and_then(|()| TableWriter::csv(out, columns)),
        Format::Json => TableWriter::json(out, columns),
    }
}

/// Every member with their present plan, by email.
pub fn members(desk: &Desk, format: Format, out: impl Write) -> Result {
    let members = desk.all_members(desk.require_staff(ACTION)?)?;
    let mut table = table(format, out, &["email", "name", "company", "tier", "role", "active"])?;
    for Member { email, name, role, plans, .. } in &members {
        let plan = plans.at(desk.now());
        let texts =
            [Some(email.as_str()), name.as_deref(), plan.company.as_deref(), Some(&plan.tier), Some(role.as_str())];
        table.row(
            &texts.into_iter().map(Cell::text).chain([Cell::Plain(plan.active.to_string())]).collect::<Vec<_>>(),
        )?;
    }
    Ok(table.finish()?)
}

/// The bookings and blocks that overlap the window, by start.
pub fn bookings(desk: &Desk, window: Interval, status: StatusFilter, format: Format, out: impl Write) -> Result {
    const COLUMNS: [&str; 15] = [
        "id",
        "kind",
        "status",
        "room",
        "start",
        "end",
        "member",
        "guest",
        "title",
        "attendees",
        "quantity",
        "extras",
        "series",
        "total",
        "unit",
    ];
    let bookings = desk.all_bookings(desk.require_staff(ACTION)?, window, status);
    let mut table = table(format, out, &COLUMNS)?;
    for booking in bookings {
        table.row(&booking_cells(desk.venue(), &booking?))?;
    }
    Ok(table.finish()?)
}

fn booking_cells<'a>(venue: &Venue, booking: &'a Booking) -> [Cell<'a>; 15] {
    [
        Cell::shown(booking.id),
        Cell::text(booking.kind.as_str()),
        Cell::text(booking.status.as_str()),
        Cell::text(&*booking.room),
        Cell::shown(venue.zone().local(booking.interval.start())),
        Cell::shown(venue.zone().local(booking.interval.end())),
        Cell::text(booking.holder.member().map(|member| member.email.as_str())),
        match (booking.holder.guest(), booking.holder.guest_email()) {
            (Some(name), Some(email)) => Cell::shown(format_args!("{name} <{email}>")),
            (None, Some(email)) => Cell::shown(format_args!("<{email}>")),
            (name, None) => Cell::text(name),
        },
        Cell::text(booking.title.as_deref()),
        booking.attendees.map_or(Cell::Empty, |heads| Cell::Plain(heads.to_string())),
        Cell::Plain(booking.quantity.to_string()),
        if booking.extras.is_empty() { Cell::Empty } else { Cell::shown(booking.extras.join(" ")) },
        booking.series.map_or(Cell::Empty, Cell::shown),
        Cell::Amount(venue.amount(booking.price.total).to_string()),
        unit_numbers(venue, booking).map_or(Cell::Empty, Cell::shown),
    ]
}

/// The numbers of the booking's units, with spaces between. A plain room has none, and nor has a whole room's block.
pub(crate) fn unit_numbers(venue: &Venue, booking: &Booking) -> Option<String> {
    let room = venue.room_by_id(&booking.room).filter(|room| room.count.is_some())?;
    match booking.kind {
        Kind::Block => room.unit_blocked_by(booking).map(|number| number.to_string()),
        Kind::Booking => Some(Vec::from_iter(booking.units.iter().map(|unit| unit.number.to_string())).join(" ")),
    }
}

/// The bookings and blocks that overlap the window, as iCalendar.
pub fn calendar(desk: &Desk, window: Interval, status: StatusFilter, out: impl Write) -> Result {
    let bookings = desk.all_bookings(desk.require_staff(ACTION)?, window, status);
    let mut calendar = CalendarWriter::begin(out, desk.venue(), desk.venue().name())?;
    for booking in bookings {
        calendar.event(&booking?)?;
    }
    calendar.finish()?;
    Ok(())
}

/// For each invited member: their email, name and token and, if there is one, the link that signs them in.
pub fn invitations(invited: &[(Member, String, Option<String>)], out: impl Write) -> io::Result<()> {
    let mut table = TableWriter::csv(out, &["email", "name", "token", "link"])?;
    for (member, token, link) in invited {
        table.row(
            &[Some(member.email.as_str()), member.name.as_deref(), Some(token), link.as_deref()].map(Cell::text),
        )?;
    }
    table.finish()
}

/// The lines that are dated in the window, by date. A guest's have a name and no member.
pub fn charges(desk: &Desk, window: Interval, format: Format, out: impl Write) -> Result {
    let staff = desk.require_staff(ACTION)?;
    let venue = desk.venue();
    let mut table =
        table(format, out, &["date", "member", "name", "company", "booking", "description", "net", "tax", "total"])?;
    let mut written = Ok(());
    desk.bill_lines(staff, window, &mut |line| {
        let Entry { date, ref payer, ref description, owed, .. } = line;
        let amount = |money| Cell::Amount(venue.amount(money).to_string());
        if written.is_ok() {
            written = table.row(&[
                Cell::shown(date.date()),
                Cell::text(payer.member.as_ref().map(|member| member.email.as_str())),
                Cell::text(payer.name.as_deref()),
                Cell::text(payer.company.as_deref()),
                line.booking().map_or(Cell::Empty, Cell::shown),
                Cell::text(&**description),
                amount(owed.total - owed.tax),
                amount(owed.tax),
                amount(owed.total),
            ]);
        }
    })?;
    Ok(written.and_then(|()| table.finish())?)
}
