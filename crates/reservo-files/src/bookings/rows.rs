//! From a table's rows to bookings.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use reservo_domain::{Email, Extent, Interval, Kind, Moment, Parts, Room, RowDetails, RowHolder};

use super::{BookingOptions, Bookings, Collector, Entry, Scope, Standing, extras, person, times};
use crate::report::flag;
use crate::table::{DateStyle, Field, Record, Table};
use crate::vocabulary::{BOOKING_STATUSES, BOOKINGS, KINDS, LINE_ITEM_HEADERS, OCCURRENCE_HEADERS, SHOWN_AS_FREE};
use crate::{Contents, Problem, Report};

const HOLDER_COLUMNS: [&str; 7] = ["member", "guest", "guest_email", "organizer", "email", "first_name", "last_name"];
const FEW_ROWS: usize = 10;

pub(super) fn read(contents: &Contents, options: &BookingOptions) -> Result<Bookings, Problem> {
    let table = Table::read(contents, &BOOKINGS, options.file)?;
    let mut report = Report::default();
    let has_holder = HOLDER_COLUMNS.iter().any(|column| table.has(column));
    let telltale = |cell: &str| match BOOKING_STATUSES.get(cell) {
        Some(Standing::Cancelled) => Some("status"),
        _ if Standing::of_title(Some(cell)) == Standing::CancelledByTitle => Some("status"),
        _ => (!has_holder && cell.contains('@') && Email::parse(cell).is_some()).then_some("organizer"),
    };
    table.survey(&telltale, &mut report)?;
    let style = DateStyle::of(&table, &times::DATED, &mut report)?;
    let mut reader = Reader {
        style,
        repeating: repeating_ids(&table, style)?,
        collector: Collector::new(options, report),
        desks: HashMap::new(),
        past_lines: Vec::new(),
        next_year: options.file.venue.zone().days_later(options.file.now, 300),
        table: &table,
    };
    table.each(|record| {
        if !table.has("room") && options.room.is_none() {
            let advice = flag("column", "Their header", "room");
            return Err(table.header_problem(format!(
                "there is no column `room`. Name the room with --room, or the column with {advice}"
            )));
        }
        reader.collector.check_size(record.line)?;
        if let Err(message) = reader.row(record) {
            let id = record.get("id").filter(|_| record.check().is_ok()).map(Entry::id);
            reader.collector.mention_unread(id.as_ref());
            reader.collector.report.problems.push(Problem::new(record.line, message));
        }
        Ok(())
    })?;
    // A few past rows among those to come may have a mistyped year.
    for line in reader.past_lines.iter().filter(|_| reader.past_lines.len() <= FEW_ROWS) {
        reader.collector.report.remark(*line, "left out, as it is over");
    }
    let has_any = |columns: &[&str]| columns.iter().any(|column| table.has(column));
    Ok(reader.collector.finish(Scope {
        room: options.room.filter(|_| !table.has("room")),
        has_unique_ids: false,
        states: Parts {
            holder: has_holder,
            title: table.has("title"),
            order: has_any(&["quantity", "attendees", "extras"]),
        },
    }))
}

/// The ids that stand on several dates, and so are those of a series.
fn repeating_ids(table: &Table, style: DateStyle) -> Result<HashSet<String>, Problem> {
    let mut rows = HashMap::<_, usize>::new();
    if table.has("id") {
        table.each(|record| {
            record.get("id").into_iter().for_each(|id| *rows.entry(id.to_owned()).or_default() += 1);
            Ok(())
        })?;
    }
    rows.retain(|_, count| *count > 1);
    let mut first_days = HashMap::new();
    let mut repeating = HashSet::new();
    if !rows.is_empty() {
        let zone = table.options.venue.zone();
        table.each(|record| {
            if let Some((id, _)) = record.get("id").and_then(|id| rows.get_key_value(id))
                && let Ok(interval) = times::interval(record, zone, style)
            {
                let day = zone.date(interval.start());
                repeating.extend((*first_days.entry(id).or_insert(day) != day).then(|| id.clone()));
            }
            Ok(())
        })?;
    }
    Ok(repeating)
}

struct Reader<'a> {
    table: &'a Table<'a>,
    style: DateStyle,
    repeating: HashSet<String>,
    collector: Collector<'a>,
    /// The line of each row that books a desk for someone, by all of its cells.
    desks: HashMap<String, usize>,
    past_lines: Vec<usize>,
    /// A date with no year that falls after this may only have a mistyped weekday.
    next_year: Moment,
}

impl<'a> Reader<'a> {
    fn row(&mut self, record: &Record) -> Result<(), String> {
        record.check()?;
        let zone = self.table.options.venue.zone();
        let standing = self.standing(record);
        let interval = match times::interval(record, zone, self.style) {
            // A cancelled row may have lost its time, and needs none.
            Err(_) if standing == Ok(Standing::Cancelled) => {
                self.mention_cancelled(record, None);
                return Ok(());
            }
            interval => interval?,
        };
        if !self.collector.admits(interval.start(), interval.end()) {
            self.past_lines.extend((interval.end() <= self.collector.options.from).then_some(record.line));
            return Ok(());
        }
        if interval.start() > self.next_year && times::lacks_year(record, self.style) {
            let remark = format!("it has no year, and its weekday makes it {}", zone.date(interval.start()).year());
            self.collector.report.remark(record.line, remark);
        }
        let entry = self.entry(record, standing?)?;
        let rooms = self.rooms(record);
        if self.is_repetition(record, &entry, rooms.as_deref().unwrap_or_default()) {
            return Ok(());
        }
        let occurrence = self.occurrence(record, interval);
        let has_room = rooms.as_ref().is_ok_and(|rooms| !rooms.is_empty());
        if !self.collector.add(&entry, occurrence, interval, rooms)? {
            self.mention_cancelled(record, Some(interval));
        } else if let Some(id) = entry.id.as_ref().filter(|_| has_room) {
            self.collector.mention(id, Extent::Listed(occurrence));
        }
        Ok(())
    }

    fn mention_cancelled(&mut self, record: &Record, interval: Option<Interval>) {
        let Some(id) = record.get("id").map(Entry::id) else { return };
        let day = interval.map(|interval| self.table.options.venue.zone().date(interval.start()));
        self.collector.mention(&id, Extent::Cancelled(day, interval));
        // A booking with one date may have moved to this day since it was imported.
        if self.repeating_id(record).is_none() {
            self.collector.mention(&id, Extent::Cancelled(None, interval));
        }
    }

    fn repeating_id<'r>(&self, record: &Record<'r>) -> Option<&'r str> {
        record.get("id").filter(|id| self.repeating.contains(*id))
    }

    fn occurrence(&self, record: &Record, interval: Interval) -> Option<Date> {
        let lists_dates = || self.table.headers_of("start").any(|header| OCCURRENCE_HEADERS.get(header).is_some());
        let is_one_of_several = self.repeating_id(record).is_some() || (record.get("id").is_some() && lists_dates());
        is_one_of_several.then(|| self.table.options.venue.zone().date(interval.start()))
    }

    fn standing(&self, record: &Record) -> Result<Standing, String> {
        if record.is_struck_through() {
            return Ok(Standing::Cancelled);
        }
        let word_in = |column| record.field(column).and_then(Field::renamed);
        let mut signs = vec![
            record.get("status").is_none().then(|| Standing::of_title(record.get("title"))),
            word_in("type").and_then(|word| BOOKING_STATUSES.get(word)),
            word_in("show_as").and_then(|word| SHOWN_AS_FREE.get(word)).map(|()| Standing::Free),
        ];
        for field in record.fields("status") {
            signs.push(field.word(&BOOKING_STATUSES)?);
        }
        for field in record.fields("cancelled") {
            signs.push(field.has_happened(self.style)?.then_some(Standing::Cancelled));
        }
        for field in record.fields("confirmed") {
            signs.push((!field.has_happened(self.style)?).then_some(Standing::Tentative));
        }
        Ok(signs.into_iter().flatten().max().unwrap_or(Standing::Firm))
    }

    fn entry(&self, record: &Record, standing: Standing) -> Result<Entry, String> {
        // Other systems have types of their own, of which only some mean that the room is out of use.
        let by_type = record.field("type").and_then(Field::renamed).and_then(|word| KINDS.get(word));
        let kind = record.field("kind").map(|field| field.word(&KINDS)).transpose()?.flatten().or(by_type);
        let holder = holder(record)?;
        // Other people's rows may have the same id, in a list that was numbered by hand.
        let own_series = self.repeating_id(record).map(|id| format!("{id} {holder:?}").into());
        let details = RowDetails {
            holder,
            title: record.get("title").map(str::to_owned),
            attendees: record.whole("attendees")?.filter(|heads| *heads > 0),
            quantity: record.whole("quantity")?,
            // A block that only `type` shows is from another system, whose "Unit" must not make it smaller.
            unit: record.get("unit").filter(|_| by_type != Some(Kind::Block)).map(str::to_owned),
            extras: extras(record.get("extras")),
            series: record.get("series").filter(|id| *id != "0").map(Into::into).or(own_series),
        };
        Ok(Entry::new(record.line, record.get("id"), kind.unwrap_or(Kind::Booking), standing, details))
    }

    fn rooms(&mut self, record: &Record) -> Result<Vec<&'a Room>, String> {
        let rooms = &mut self.collector.rooms;
        let located = record.get("room").map(|room| match record.get("area") {
            Some(area) => rooms.find(&format!("{area}/{room}")),
            None => rooms.find(room),
        });
        let mut invited = || record.get("resources").map(|list| rooms.known_in(list)).filter(|rooms| !rooms.is_empty());
        match (located, self.collector.options.room) {
            (Some(Ok(rooms)), _) if !rooms.is_empty() => Ok(rooms),
            _ if let Some(rooms) = invited() => Ok(rooms),
            (None, Some(room)) => Ok(vec![room]),
            (None, None) => {
                Err("it names no room. Give one with --room, or leave such rows out with --skip-invalid".into())
            }
            (Some(Err(unknown)), _) => Err(unknown),
            (Some(Ok(none)), _) => {
                let location = record.get("room").unwrap_or_default();
                self.collector.report.remark(record.line, format!("left out, as \"{location:.80}\" is no room here"));
                Ok(none)
            }
        }
    }

    /// A line that was pasted twice would take a second desk. Rows that differ in a cell, or name nobody, all count.
    fn is_repetition(&mut self, record: &Record, entry: &Entry, rooms: &[&Room]) -> bool {
        if entry.details.holder == RowHolder::Nobody || rooms.iter().all(|room| room.count.is_none()) {
            return false;
        }
        match self.desks.entry(record.as_text(|header| LINE_ITEM_HEADERS.at_start_of(header).is_none())) {
            Vacant(place) => _ = place.insert(record.line),
            Occupied(first) => {
                let remark =
                    format!("it repeats line {}, and is booked once. For more desks, give `quantity`", first.get());
                self.collector.report.remark(record.line, remark);
                return true;
            }
        }
        false
    }
}

fn holder(record: &Record) -> Result<RowHolder, String> {
    let whole_name = record.full_name("organizer");
    let (name, email_in_name) = whole_name.as_deref().map(person).unwrap_or_default();
    let email = record.get("email").map(|cell| person(cell).1.unwrap_or(cell));
    let owned = |text: Option<&str>| text.map(str::to_owned);
    Ok(match (record.get("member"), record.get("guest"), record.get("guest_email")) {
        (Some(_), Some(_), _) => return Err("`guest` cannot go with `member`. Give only one of them".into()),
        (Some(member), ..) => RowHolder::Member(person(member).1.unwrap_or(member).to_owned()),
        (None, None, None) => match (name, email, email_in_name) {
            (None, None, None) => RowHolder::Nobody,
            // With no name beside it, an unknown address is more likely a slip than a guest.
            (None, Some(email), None) => RowHolder::Member(email.to_owned()),
            _ => RowHolder::Organizer { name: owned(name), email: owned(email.or(email_in_name)) },
        },
        (None, guest, guest_email) => {
            let (name, email_in_name) = guest.filter(|cell| cell.ends_with('>')).map(person).unwrap_or((guest, None));
            RowHolder::Guest { name: owned(name), email: owned(guest_email.or(email).or(email_in_name)) }
        }
    })
}
