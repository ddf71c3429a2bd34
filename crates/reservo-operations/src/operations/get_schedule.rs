use reservo_domain::{BookingId, Busy, Kind, Page, Result, RoomSchedule, Venue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::bounds;
use crate::operation::Call;
use crate::views::{KindView, NowView, SpanView, Text};

/// Without `limit`, a page ends before it passes about so many bytes.
const PAGE_BYTES: usize = 7000;
const ROOMS_AT_A_TIME: usize = 4;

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
    let wanted = match &input.room {
        Some(room) => vec![venue.room(room)?],
        None => venue.rooms().iter().collect(),
    };
    let Page { items, mut next_cursor } = Page::of(wanted, |room| &room.id, input.cursor.as_deref(), input.limit, 200)?;
    let mut rooms = Vec::<RoomDay>::new();
    let mut bytes = 0;
    'page: for some in items.chunks(if input.limit.is_some() { usize::MAX } else { ROOMS_AT_A_TIME }) {
        for day in desk.schedule(some, window)?.into_iter().map(|schedule| RoomDay::new(venue, schedule)) {
            bytes += day.estimated_bytes();
            if let Some(last) = rooms.last().filter(|_| input.limit.is_none() && bytes > PAGE_BYTES) {
                next_cursor = Some(last.room.clone());
                break 'page;
            }
            rooms.push(day);
        }
    }
    Ok(Output {
        window: SpanView::new(venue, window),
        timezone: venue.zone().name().to_owned(),
        now: NowView::new(desk),
        rooms,
        next_cursor,
    })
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

    fn estimated_bytes(&self) -> usize {
        let text = |busy: &BusyView| {
            [&busy.title, &busy.name, &busy.member, &busy.guest]
                .into_iter()
                .flatten()
                .map(|it| 12 + it.len())
                .sum::<usize>()
        };
        60 + 80 * (self.open.len() + self.free.len()) + self.busy.iter().map(|busy| 115 + text(busy)).sum::<usize>()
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
