//! What a subscribed calendar shows.

use super::schedule::holders;
use super::{Busy, Desk, Mark};
use crate::planning::{Timetable, ever_shorter, first_that_fits, if_it_fits};
use crate::{Booking, BookingFilter, Error, Interval, Kind, Moment, Result, Room, StatusFilter};

/// A calendar that would have more bookings covers less time.
const MAX_BOOKINGS: u32 = 5000;

/// A calendar, as far as the caller may see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calendar {
    /// The time that it covers. If the window has more than 5,000 bookings, this leaves out the days before today,
    /// and ends early.
    pub window: Interval,
    /// The bookings that the caller may see, by start.
    pub bookings: Vec<Booking>,
    /// The other times at which the room is taken, by start. A room with a `count` is taken when none of it is left.
    pub busy: Vec<Busy>,
}

impl Desk<'_> {
    /// The calling member's own confirmed bookings.
    pub fn own_calendar(&self, window: Interval) -> Result<Calendar> {
        let member = Some(self.own_member()?.id);
        self.calendar(window, |window| {
            let status = StatusFilter::Confirmed;
            let filter = BookingFilter { window, member, status, limit: MAX_BOOKINGS + 1, ..BookingFilter::ALL };
            let mut bookings = self.ledger().bookings(&filter)?;
            let window = keep_first(&mut bookings, |booking| booking.interval.start(), window)?;
            Ok(Calendar { window, bookings, busy: Vec::new() })
        })
    }

    /// All that occupies a room. It tells a member no more than the [`schedule`](Self::schedule) does.
    pub fn room_calendar(&self, room: &Room, window: Interval) -> Result<Calendar> {
        self.refuse_visitors()?;
        self.calendar(window, |window| self.whole_room_calendar(room, window))
    }

    fn calendar(&self, window: Interval, read: impl Fn(Interval) -> Result<Calendar>) -> Result<Calendar> {
        let zone = self.venue.zone();
        if let Some(whole) = if_it_fits(read(window))?.filter(|calendar| calendar.window == window) {
            return Ok(whole);
        }
        let from_today = window.intersect(Interval::since(zone.start_of(zone.date(self.now))));
        first_that_fits(ever_shorter(from_today.unwrap_or(window)).map(read))
    }

    fn whole_room_calendar(&self, room: &Room, window: Interval) -> Result<Calendar> {
        let timetable = Timetable::read(&self.scene().reading_at_most(4 * MAX_BOOKINGS), [room], window)?;
        let mut holders = holders(&timetable, room, window);
        let window = keep_first(&mut holders, |(mark, _)| mark.start, window)?;
        let all = self.busy_in(&[(room, holders)])?.into_iter().flatten();
        let (seen, mut busy): (Vec<_>, Vec<_>) = all.partition(|busy| busy.booking.is_some());
        if let Some(count) = room.count.filter(|_| !busy.is_empty()) {
            let blocks_all =
                |busy: &Busy| busy.kind == Kind::Block && !room.is_block_of_one(busy.kind, busy.units.len());
            let desks = seen.iter().chain(&busy).filter(|busy| !blocks_all(busy));
            let taken = Interval::coverage(desks.flat_map(|busy| busy.units.iter().map(|_| busy.interval)));
            let full = taken.into_iter().filter(|(_, units)| *units >= count);
            busy.retain(blocks_all);
            busy.extend(full.map(|(interval, _)| Busy {
                interval,
                kind: Kind::Booking,
                units: Vec::new(),
                name: None,
                booking: None,
                mark: Mark { start: interval.start(), unit: 0 },
            }));
            busy.sort_by_key(|busy| busy.interval);
        }
        Ok(Calendar { window, bookings: seen.into_iter().filter_map(|busy| busy.booking).collect(), busy })
    }
}

/// Keeps as many of these bookings, which come by start, as a calendar may have. Gives the time that they cover.
fn keep_first<T>(bookings: &mut Vec<T>, start: impl Fn(&T) -> Moment, window: Interval) -> Result<Interval> {
    let Some(end) = bookings.get(MAX_BOOKINGS as usize).map(&start) else { return Ok(window) };
    bookings.retain(|booking| start(booking) < end);
    Interval::new(window.start(), end).ok_or(Error::TooManyToRead)
}
