//! From a file's text to bookings.

use jiff::civil::Time;
use reservo_domain::{BookingRow, Interval, Kind, Moment, Zone};

use crate::table::{Column, DateOrder, Record, Stamp, Table};
use crate::{Problem, Rows, calendar};

/// How to read bookings.
#[derive(Clone, Copy, Debug)]
pub struct BookingOptions<'a> {
    /// The zone of the times that name none.
    pub zone: &'a Zone,
    /// Only what ends after its start and starts by its end is taken.
    pub window: Interval,
    /// The room of every event in a calendar, and of each row that names none.
    pub room: Option<&'a str>,
    /// Settles dates such as 03/04/2027.
    pub date_order: Option<DateOrder>,
}

const BOOKING_COLUMNS: [Column; 17] = [
    Column::optional("room", &["location", "roomname"]),
    Column::required("start", &["starttime", "starts", "from", "begin"]),
    Column::optional("end", &["endtime", "ends", "to", "until"]),
    Column::optional("date", &["startdate", "day"]),
    Column::optional("end_date", &[]),
    Column::optional("duration_minutes", &["minutes", "durationmin", "durationmins"]),
    Column::optional("member", &["email", "memberemail"]),
    Column::optional("guest", &[]),
    Column::optional("title", &["subject"]),
    Column::optional("attendees", &[]),
    Column::optional("quantity", &[]),
    Column::optional("extras", &[]),
    Column::optional("kind", &[]),
    Column::optional("status", &[]),
    // An export has these, and a new booking gets its own.
    Column::optional("id", &[]),
    Column::optional("series", &[]),
    Column::optional("total", &[]),
];

/// Reads bookings from CSV, JSON or iCalendar. They come back by start.
///
/// # Errors
///
/// If the file as a whole cannot be understood.
pub fn read_bookings(text: &str, options: &BookingOptions) -> Result<Rows<BookingRow>, Problem> {
    let is_calendar = text.trim_start().get(..15).is_some_and(|start| start.eq_ignore_ascii_case("BEGIN:VCALENDAR"));
    let mut rows = if is_calendar { calendar::read(text, options)? } else { read_table(text, options)? };
    rows.rows.sort_by_key(|(line, row)| (row.interval.start(), *line));
    Ok(rows)
}

fn read_table(text: &str, options: &BookingOptions) -> Result<Rows<BookingRow>, Problem> {
    let table = Table::read(text, &BOOKING_COLUMNS)?;
    if !table.has("room") && options.room.is_none() {
        return Err(table.header_problem("there is no column `room`. Add one, or name the room with --room"));
    }
    if !table.has("end") && !table.has("duration_minutes") {
        return Err(table.header_problem("there is no column `end` or `duration_minutes`"));
    }
    let mut rows = Rows::new(table.notes());
    let order = match options.date_order {
        Some(order) => order,
        None => DateOrder::infer(&table, &["start", "end", "date", "end_date"], &mut rows.notes)?,
    };
    let (mut cancelled, mut outside) = (0, 0);
    table.each(|record| {
        match record.check().and_then(|()| booking(record, options, order)) {
            Ok(None) => cancelled += 1,
            Ok(Some(row)) if !row.interval.overlaps(options.window) => outside += 1,
            Ok(Some(row)) => rows.push(record.line, Ok(row))?,
            Err(message) => rows.push(record.line, Err(message))?,
        }
        Ok(())
    })?;
    rows.note_left_out(cancelled, "are cancelled");
    rows.note_left_out(outside, OUTSIDE);
    Ok(rows)
}

pub(crate) const OUTSIDE: &str = "are not between --from (default: now) and --to (default: a year ahead)";

/// `None` is a cancelled one.
fn booking(record: &Record, options: &BookingOptions, order: DateOrder) -> Result<Option<BookingRow>, String> {
    let is_cancelled = |text: &str| match text.to_lowercase().as_str() {
        "confirmed" => Some(false),
        "cancelled" | "canceled" => Some(true),
        _ => None,
    };
    if record.parsed("status", "confirmed or cancelled", is_cancelled)? == Some(true) {
        return Ok(None);
    }
    let room = record.get("room").or(options.room).ok_or("`room` is empty")?;
    Ok(Some(BookingRow {
        kind: record.parsed("kind", "booking or block", kind)?.unwrap_or(Kind::Booking),
        room: room.to_owned(),
        interval: interval(record, options.zone, order)?,
        member: record.owned("member"),
        guest: record.owned("guest"),
        organizer: None,
        title: record.owned("title"),
        attendees: record.whole("attendees")?,
        quantity: record.whole("quantity")?,
        extras: extras(record.get("extras")),
    }))
}

pub(crate) fn kind(text: &str) -> Option<Kind> {
    [Kind::Booking, Kind::Block].into_iter().find(|kind| kind.as_str().eq_ignore_ascii_case(text))
}

pub(crate) fn extras(text: Option<&str>) -> Vec<String> {
    text.unwrap_or_default().split([' ', ',', ';']).filter(|id| !id.is_empty()).map(str::to_owned).collect()
}

fn interval(record: &Record, zone: &Zone, order: DateOrder) -> Result<Interval, String> {
    let stamp =
        |column| record.parsed(column, Stamp::FORM, |text| Stamp::parse(text, order)).map(Option::unwrap_or_default);
    let (start, end) = (stamp("start")?, stamp("end")?);
    let start_date = start.date.or(stamp("date")?.date).ok_or("`start` has no date")?;
    let place = |column: &str, stamp: Stamp, date: jiff::civil::Date| {
        let wall = stamp.on(date).ok_or_else(|| format!("`{column}` has no time of day"))?;
        match stamp.offset {
            Some(offset) => offset.to_timestamp(wall).map(Moment::from).map_err(|cause| cause.to_string()),
            None => zone.resolve(wall).map_err(|problem| format!("`{column}` {wall} {problem}")),
        }
    };
    let start = place("start", start, start_date)?;
    let by_length = record.whole("duration_minutes")?.map(|minutes| start.plus(minutes));
    let end_date = match end.date.or(stamp("end_date")?.date) {
        None if end.time == Some(Time::midnight()) && !end.is_end_of_day => start_date.tomorrow().unwrap_or(start_date),
        date => date.unwrap_or(start_date),
    };
    let end = match (record.get("end").map(|_| place("end", end, end_date)).transpose()?, by_length) {
        (Some(end), Some(other)) if end != other => return Err("`end` and `duration_minutes` do not agree".into()),
        (end, other) => end.or(other).ok_or("it needs `end` or `duration_minutes`")?,
    };
    Interval::new(start, end).ok_or("it must end after its start. If it runs past midnight, give the end a date".into())
}
