use reservo_domain::{
    BookingId, Busy, Desk, Error, Interval, Kind, Mark, Moment, Page, Result, Room, RoomSchedule, Venue,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::bounds;
use crate::operation::Call;
use crate::views::{KindView, MAX_PAGE_BYTES, NowView, SpanView, Text};

/// Without `limit`, a page takes no further room once that would pass about so many bytes.
const SHORT_PAGE_BYTES: usize = 7000;
/// For such a page, so many rooms are read at a time.
const FEW_ROOMS: usize = 4;
/// A page takes no further room once it has so many desks, however empty they are.
const MAX_PAGE_UNITS: u32 = 1000;
const SPAN_BYTES: usize = 80;

/// Shows when each room is free and busy, for a day or up to 31. Use it for an overview; find_rooms is better for
/// picking a time.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// A date, "today" (default), "tomorrow" or a time.
    from: Option<String>,
    /// Like `from`. Default the end of that day.
    to: Option<String>,
    /// Only this room.
    room: Option<String>,
    site: Option<String>,
    /// Rooms on a page.
    limit: Option<u32>,
    /// The last `next_cursor`.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The window that is shown.
    #[serde(flatten)]
    window: SpanView,
    timezone: String,
    #[serde(flatten)]
    now: NowView,
    /// A very busy room goes on on the next page.
    rooms: Vec<RoomDay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RoomDay {
    room: String,
    open: Vec<SpanView>,
    /// What could still be booked.
    free: Vec<Free>,
    busy: Vec<BusyView>,
}

#[derive(Serialize, JsonSchema)]
struct Free {
    #[serde(flatten)]
    span: SpanView,
    /// How many are free, in a room with a `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    available: Option<u32>,
}

/// Other people's bookings have only their time.
#[derive(Serialize, JsonSchema)]
struct BusyView {
    #[serde(flatten)]
    span: SpanView,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Text<BookingId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<KindView>,
    /// The joined room or the part that was booked, if that is not this room.
    #[serde(skip_serializing_if = "Option::is_none")]
    room: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    units: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guest: Option<String>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let venue = desk.venue();
    let (from, to) = bounds(desk, input.from.as_deref(), input.to.as_deref())?;
    let window = desk.schedule_window(from, to)?;
    let mut wanted = venue.rooms_among(input.site.as_deref(), input.room.as_deref())?;
    let (after, mark) = match input.cursor.as_deref().and_then(read_cursor) {
        Some((room, mark)) => {
            let place = wanted.iter().position(|it| it.id == room);
            wanted.drain(..place.ok_or_else(|| Error::argument("cursor", "must be the last `next_cursor`"))?);
            (None, Some(mark))
        }
        None => (input.cursor.as_deref(), None),
    };
    let page = Page::of(wanted, |room| room.id.to_string(), after, input.limit, 200)?;
    let max_bytes = if input.limit.is_some() { MAX_PAGE_BYTES } else { SHORT_PAGE_BYTES };
    let shown = fill_page(desk, &page.items, window, mark, max_bytes)?;
    let next_cursor = match shown.last() {
        Some(RoomSchedule { room, rest: Some(Mark { start, unit }), .. }) => {
            Some(format!("{} {} {unit}", room.id, start.seconds()))
        }
        Some(last) if shown.len() < page.items.len() => Some(page.cursor_after(&last.room)),
        _ => page.next_cursor,
    };
    let rooms = shown.into_iter().map(|schedule| RoomDay::new(venue, schedule)).collect();
    Ok(Output {
        window: SpanView::new(venue, window),
        timezone: venue.zone().name().to_owned(),
        now: NowView::new(desk),
        rooms,
        next_cursor,
    })
}

/// A cursor that points into a room. Any other is the id of the last room that was shown.
fn read_cursor(cursor: &str) -> Option<(&str, Mark)> {
    let (room, mark) = cursor.split_once(' ')?;
    let (start, unit) = mark.split_once(' ')?;
    Some((room, Mark { start: Moment::from_seconds(start.parse().ok()?), unit: unit.parse().ok()? }))
}

/// A page ends between rooms, unless its first room alone is too much for any page.
fn fill_page<'r>(
    desk: &Desk,
    rooms: &[&'r Room],
    window: Interval,
    mut from: Option<Mark>,
    max_bytes: usize,
) -> Result<Vec<RoomSchedule<'r>>> {
    let mut shown = Vec::<RoomSchedule>::new();
    let mut bytes = 0;
    let at_a_time = if max_bytes == MAX_PAGE_BYTES { rooms.len() } else { FEW_ROOMS };
    let mut units = 0;
    while shown.len() < rooms.len() && units < MAX_PAGE_UNITS {
        let next = &rooms[shown.len()..];
        for mut schedule in desk.schedule_part(&next[..at_a_time.min(next.len())], window, from.take())? {
            units += schedule.room.count.unwrap_or(1);
            bytes += SPAN_BYTES * (1 + schedule.open.len() + schedule.free.len());
            let fitting = schedule.busy.iter().take_while(|busy| {
                bytes += busy_bytes(busy);
                bytes <= MAX_PAGE_BYTES
            });
            let fitting = fitting.count().max(1);
            schedule.truncate(desk.venue(), fitting);
            let is_last = bytes > max_bytes || schedule.rest.is_some();
            if !is_last || shown.is_empty() {
                shown.push(schedule);
            }
            if is_last {
                return Ok(shown);
            }
        }
    }
    Ok(shown)
}

fn busy_bytes(busy: &Busy) -> usize {
    let booking = busy.booking.as_ref();
    let texts = [
        busy.name.as_deref(),
        booking.and_then(|it| it.title.as_deref()),
        booking.and_then(|it| it.holder.member()).map(|member| member.email.as_str()),
        booking.and_then(|it| it.holder.guest()),
    ];
    115 + 4 * busy.units.len() + texts.into_iter().flatten().map(|text| 12 + text.len()).sum::<usize>()
}

impl RoomDay {
    fn new(venue: &Venue, RoomSchedule { room, open, free, busy, .. }: RoomSchedule) -> Self {
        let free_view = |(interval, available)| Free {
            span: SpanView::new(venue, interval),
            available: room.count.map(|_| available),
        };
        Self {
            room: room.id.to_string(),
            open: open.into_iter().map(|interval| SpanView::new(venue, interval)).collect(),
            free: free.into_iter().map(free_view).collect(),
            busy: busy.into_iter().map(|busy| BusyView::new(venue, &room.id, busy)).collect(),
        }
    }
}

impl BusyView {
    fn new(venue: &Venue, room: &str, Busy { interval, kind, units, name, booking, .. }: Busy) -> Self {
        let booking = booking.as_ref();
        Self {
            span: SpanView::new(venue, interval),
            id: booking.map(|it| Text(it.id)),
            kind: (booking.is_some() || kind == Kind::Block).then(|| kind.into()),
            room: booking.filter(|it| it.room != room).map(|it| it.room.to_string()),
            units,
            title: booking.and_then(|it| it.title.clone()),
            name,
            member: booking.and_then(|it| it.holder.member()).map(|member| member.email.to_string()),
            guest: booking.and_then(|it| it.holder.guest()).map(str::to_owned),
        }
    }
}
