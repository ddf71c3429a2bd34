//! A day as text: a timeline for each room, then each booking. It needs no colour, and fits 80 columns.

use std::fmt::Write;

use reservo_domain::{Busy, Desk, Interval, Kind, Moment, Result, Room, RoomSchedule, Zone};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const COLUMNS: usize = 80;
const NAME_COLUMNS: usize = 16;
const LEGEND: &str = "# booked   + partly booked   x blocked   . open";

/// The day that holds the instant, as the caller may see it. Long lines are cut only if `fit` is set.
///
/// # Errors
///
/// If the ledger fails.
pub fn render(desk: &Desk, day: Moment, fit: bool) -> Result<String> {
    let (venue, zone) = (desk.venue(), desk.venue().zone());
    let day = zone.days(zone.date(day), zone.date(day));
    let rooms = desk.schedule(&venue.rooms().iter().collect::<Vec<_>>(), day)?;
    let mut lines =
        vec![format!("{}, {} ({})", venue.name(), zone.local(day.start()).day(), zone.name()), String::new()];
    match Scale::covering(day, &rooms) {
        Some(scale) => {
            lines.push(format!("{} {}", cell("", NAME_COLUMNS), scale.ruler(zone)));
            lines.extend(rooms.iter().map(|it| format!("{} {}", cell(&it.room.name, NAME_COLUMNS), scale.bar(it))));
            lines.extend([format!("{} {LEGEND}", cell("", NAME_COLUMNS)), String::new()]);
            lines.extend(bookings(zone, day, &rooms, fit));
        }
        None => lines.push("Closed all day.".into()),
    }
    Ok(lines.iter().fold(String::new(), |mut text, line| {
        let _ = writeln!(text, "{}", if fit { cell(line, COLUMNS) } else { line.clone() }.trim_end());
        text
    }))
}

/// The hours that are drawn, and how many columns each gets.
struct Scale {
    start: Moment,
    hours: u32,
    per_hour: u32,
}

impl Scale {
    fn covering(day: Interval, rooms: &[RoomSchedule]) -> Option<Self> {
        let used =
            rooms.iter().flat_map(|room| room.open.iter().copied().chain(room.busy.iter().map(|busy| busy.interval)));
        let used: Vec<_> = used.filter_map(|interval| interval.intersect(day)).collect();
        let minutes = |moment| Interval::new(day.start(), moment).map_or(0, Interval::minutes);
        let first = used.iter().map(|it| minutes(it.start()) / 60).min()?;
        let hours = used.iter().map(|it| minutes(it.end()).div_ceil(60)).max()? - first;
        let per_hour = [6, 4, 3].into_iter().find(|each| (each * hours) as usize + NAME_COLUMNS < COLUMNS).unwrap_or(2);
        Some(Self { start: day.start().plus(60 * first), hours, per_hour })
    }

    fn ruler(&self, zone: &Zone) -> String {
        let every = if self.per_hour > 2 { 1 } else { 2 };
        let label = |hour| {
            cell(
                &format!("{:02}", zone.local(self.start.plus(60 * hour)).wall().hour()),
                (every * self.per_hour) as usize,
            )
        };
        (0..self.hours).step_by(every as usize).map(label).collect()
    }

    fn bar(&self, room: &RoomSchedule) -> String {
        let minutes = 60 / self.per_hour;
        let column = |index| Interval::new(self.start.plus(index * minutes), self.start.plus((index + 1) * minutes));
        let mark = |column: Interval| {
            let busy: Vec<_> = room.busy.iter().filter(|busy| busy.interval.overlaps(column)).collect();
            let units: std::collections::BTreeSet<_> = busy.iter().flat_map(|busy| &busy.units).collect();
            let blocks_all = |busy: &&Busy| busy.kind == Kind::Block && blocked_unit(room.room, busy).is_none();
            match busy.iter().any(blocks_all) {
                true => 'x',
                _ if busy.is_empty() && room.open.iter().any(|open| open.overlaps(column)) => '.',
                _ if busy.is_empty() => ' ',
                _ if room.room.count.is_some_and(|count| units.len() < count as usize) => '+',
                _ => '#',
            }
        };
        (0..self.hours * self.per_hour).filter_map(column).map(mark).collect()
    }
}

fn bookings(zone: &Zone, day: Interval, rooms: &[RoomSchedule], fit: bool) -> Vec<String> {
    let mut entries: Vec<_> = rooms.iter().flat_map(|room| room.busy.iter().map(|busy| (room.room, busy))).collect();
    // A joined room's booking shows on each of its parts too.
    entries
        .retain(|(room, busy)| busy.booking.as_ref().map_or(room.joins.is_empty(), |booking| booking.room == room.id));
    entries.sort_by_key(|(_, busy)| busy.interval.start());
    let clock = |moment| match moment {
        _ if moment < day.start() || moment > day.end() => " ... ".to_owned(),
        _ if moment == day.end() => "24:00".to_owned(),
        _ => zone.local(moment).clock().to_string(),
    };
    let line = |(room, busy): &(&Room, &Busy)| {
        let id = busy.booking.as_ref().map_or(String::new(), |booking| booking.id.to_string());
        let name = cell(&room.name, if fit { NAME_COLUMNS } else { NAME_COLUMNS.max(room.name.width()) });
        format!(
            "{}-{}  {name}  {id:8}  {}",
            clock(busy.interval.start()),
            clock(busy.interval.end()),
            about(room, busy)
        )
    };
    if entries.is_empty() { vec!["No bookings.".into()] } else { entries.iter().map(line).collect() }
}

/// The one unit that a block takes, if it leaves the room's others in use.
fn blocked_unit(room: &Room, busy: &Busy) -> Option<u32> {
    busy.units.first().copied().filter(|_| room.is_block_of_one(busy.kind, busy.units.len()))
}

fn about(room: &Room, busy: &Busy) -> String {
    let booking = busy.booking.as_ref();
    let holder = busy.name.as_deref().or(booking.and_then(|it| it.holder.member()).map(|member| member.email.as_str()));
    let who = if busy.kind == Kind::Block {
        "Blocked"
    } else {
        holder.unwrap_or(if booking.is_some() { "Guest" } else { "Booked" })
    };
    let several = if busy.kind == Kind::Booking && busy.units.len() > 1 {
        format!(" (x{})", busy.units.len())
    } else {
        blocked_unit(room, busy).map_or(String::new(), |number| format!(" (number {number})"))
    };
    match booking.and_then(|booking| booking.title.as_deref()) {
        Some(title) => format!("{who}{several}: {title}"),
        None => format!("{who}{several}"),
    }
}

/// The text in exactly so many columns.
fn cell(text: &str, columns: usize) -> String {
    let mut kept = text.to_owned();
    if text.width() > columns {
        let mut used = 0;
        let fits = |c: &char| {
            used += c.width().unwrap_or(0);
            used < columns
        };
        kept = text.chars().take_while(fits).chain(['…']).collect();
    }
    let padding = " ".repeat(columns.saturating_sub(kept.width()));
    kept + &padding
}
