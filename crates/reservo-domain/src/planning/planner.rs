//! What is taken and what has been used in one window: read once, then kept up to date as bookings are planned.

use crate::Desk;
use crate::planning::admission::{Placement, Wish};
use crate::{Booking, BookingId, Email, HoldKind, Interval, Kind, Moment, Result, Room, Unit};

/// A hold, with the buffer that the venue's rules put after it today.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    /// `None` while it is only planned.
    pub booking: Option<BookingId>,
    pub interval: Interval,
    pub kind: Kind,
    buffer_minutes: u32,
}

impl Taken {
    /// What a newcomer with this buffer must stay out of. Buffers may run into blocks, and blocks into buffers.
    fn shadow(&self, newcomer: Kind, buffer_minutes: u32) -> Interval {
        match (self.kind, newcomer) {
            (Kind::Booking, Kind::Booking) => self.interval.widened(buffer_minutes, self.buffer_minutes),
            (Kind::Block, _) | (_, Kind::Block) => self.interval,
        }
    }
}

/// What one booking takes from its member's quota and allowance.
#[derive(Clone, Copy)]
pub(crate) struct Used {
    booking: Option<BookingId>,
    start: Moment,
    pub quota_minutes: u64,
    pub included_minutes: u64,
}

#[derive(Clone)]
pub(crate) struct Planner<'a> {
    pub desk: &'a Desk<'a>,
    window: Interval,
    /// In order.
    units: Vec<&'a Unit>,
    /// For each of those units, its holds by start.
    timelines: Vec<Vec<Taken>>,
    /// By member, each read when first needed.
    usage: Vec<(Email, Vec<Used>)>,
}

impl<'a> Planner<'a> {
    /// A planner that can decide bookings of these rooms inside the window.
    pub(crate) fn new(desk: &'a Desk<'a>, rooms: impl IntoIterator<Item = &'a Room>, window: Interval) -> Result<Self> {
        let mut units: Vec<&Unit> = rooms.into_iter().flat_map(|room| &room.units).map(|(unit, _)| unit).collect();
        units.sort_unstable();
        units.dedup();
        let reach = desk.venue.longest_buffer_minutes();
        let holds = desk.ledger.holds(&units, window.widened(reach, reach))?;
        let buffer_of = |room: &str| desk.venue.room_by_id(room).map_or(0, |room| room.buffer_minutes);
        let timelines = holds.into_iter().zip(&units).map(|(holds, unit)| {
            let own_buffer = if holds.is_empty() { 0 } else { buffer_of(&unit.room) };
            let taken = holds.into_iter().map(|hold| {
                let (kind, buffer_minutes) = match &hold.kind {
                    HoldKind::Direct => (Kind::Booking, own_buffer),
                    HoldKind::Through(joined) => (Kind::Booking, own_buffer.max(buffer_of(joined))),
                    HoldKind::Block => (Kind::Block, 0),
                };
                Taken { booking: Some(hold.booking), interval: hold.interval, kind, buffer_minutes }
            });
            taken.collect()
        });
        Ok(Self { desk, window, timelines: timelines.collect(), units, usage: Vec::new() })
    }

    /// The unit's holds that overlap the interval.
    pub(crate) fn holds(&self, unit: &Unit, interval: Interval) -> &[Taken] {
        let timeline = self.place_of(unit).map_or(&[][..], |place| &self.timelines[place]);
        let later = &timeline[timeline.partition_point(|taken| taken.interval.end() <= interval.start())..];
        &later[..later.partition_point(|taken| taken.interval.start() < interval.end())]
    }

    /// What keeps a newcomer off the unit during the interval, each with the time that it rules out.
    pub(crate) fn obstacles(
        &self,
        (unit, buffer_minutes): &(Unit, u32),
        newcomer: Kind,
        interval: Interval,
    ) -> impl Iterator<Item = (&Taken, Interval)> {
        let (reach, buffer_minutes) = (self.desk.venue.longest_buffer_minutes(), *buffer_minutes);
        let near = self.holds(unit, interval.widened(reach, reach)).iter();
        near.map(move |taken| (taken, taken.shadow(newcomer, buffer_minutes))).filter(move |it| it.1.overlaps(interval))
    }

    /// For each unit of the room, the parts of `allowed` that a booking could take.
    pub(crate) fn free_by_unit(&self, room: &Room, allowed: &[Interval]) -> Vec<Vec<Interval>> {
        let free = |unit| {
            let shadows = self.obstacles(unit, Kind::Booking, self.window).map(|(_, shadow)| shadow);
            Interval::subtract(allowed, &Interval::merge(shadows.collect()))
        };
        room.units.iter().map(free).collect()
    }

    /// Sums over the member's bookings that start in the period, but for one.
    pub(crate) fn used(
        &mut self,
        member: &Email,
        period: Interval,
        except: Option<&Booking>,
        measure: fn(&Used) -> u64,
    ) -> Result<u64> {
        let counts = |used: &&Used| period.contains(used.start) && except.is_none_or(|it| used.booking != Some(it.id));
        Ok(self.usage_of(member)?.iter().filter(counts).map(measure).sum())
    }

    fn usage_of(&mut self, member: &Email) -> Result<&mut Vec<Used>> {
        let place = self.usage.partition_point(|(known, _)| known < member);
        if self.usage.get(place).is_none_or(|(known, _)| known != member) {
            let period = self.desk.venue.zone().whole_weeks_and_months(self.window);
            let stored = self.desk.ledger.usage(member, period)?.into_iter().map(|usage| Used {
                booking: Some(usage.id),
                start: usage.interval.start(),
                quota_minutes: usage.quota_minutes(),
                included_minutes: usage.included_minutes().into(),
            });
            self.usage.insert(place, (member.clone(), stored.collect()));
        }
        Ok(&mut self.usage[place].1)
    }

    fn place_of(&self, unit: &Unit) -> Option<usize> {
        self.units.binary_search(&unit).ok()
    }

    /// Takes a booking out of everyone's way.
    pub(crate) fn vacate(&mut self, booking: &Booking) {
        for unit in &booking.units {
            let Some(timeline) = self.place_of(unit).map(|place| &mut self.timelines[place]) else { continue };
            let first = timeline.partition_point(|taken| taken.interval < booking.interval);
            let mut same_time = timeline[first..].iter().take_while(|taken| taken.interval == booking.interval);
            if let Some(offset) = same_time.position(|taken| taken.booking == Some(booking.id)) {
                timeline.remove(first + offset);
            }
        }
    }

    /// Frees the place and the quota of a booking that is about to move, and its included minutes unless it keeps them.
    pub(crate) fn release(&mut self, wish: &Wish) -> Result<()> {
        let Some(old) = wish.old() else { return Ok(()) };
        self.vacate(old);
        let keeps_price = !wish.is_priced_afresh(self.desk.now);
        if let Some(member) = wish.metered_member() {
            for used in self.usage_of(member)?.iter_mut().filter(|used| used.booking == Some(old.id)) {
                used.quota_minutes = 0;
                used.included_minutes *= u64::from(keeps_price);
            }
        }
        Ok(())
    }

    /// Undoes [`release`](Self::release), for a booking that stays where it was.
    pub(crate) fn put_back(&mut self, wish: &Wish) -> Result<()> {
        let Some(old) = wish.old() else { return Ok(()) };
        let room = self.desk.venue.room_by_id(&old.room).unwrap_or(wish.room);
        let placement = Placement { units: old.units.clone(), price: old.price, paid_minutes: old.paid_minutes };
        self.take(&Wish { room, interval: old.interval, ..*wish }, &placement, Some(old.id))
    }

    /// Counts a decided wish, so that the next one is decided against it.
    pub(crate) fn take(&mut self, wish: &Wish, placement: &Placement, booking: Option<BookingId>) -> Result<()> {
        wish.old().inspect(|old| self.vacate(old));
        self.occupy(wish.room, &placement.units, booking, wish.kind, wish.interval);
        if let Some(member) = wish.metered_member() {
            let usage = self.usage_of(member)?;
            usage.retain(|used| booking.is_none() || used.booking != booking);
            usage.push(Used {
                booking,
                start: wish.interval.start(),
                quota_minutes: wish.quota_minutes(),
                included_minutes: placement.price.included_minutes.into(),
            });
        }
        Ok(())
    }

    pub(crate) fn occupy(
        &mut self,
        room: &Room,
        units: &[Unit],
        booking: Option<BookingId>,
        kind: Kind,
        interval: Interval,
    ) {
        for (unit, buffer_minutes) in room.units.iter().filter(|(unit, _)| units.contains(unit)) {
            if let Some(timeline) = self.place_of(unit).map(|place| &mut self.timelines[place]) {
                let place = timeline.partition_point(|taken| taken.interval < interval);
                timeline.insert(place, Taken { booking, interval, kind, buffer_minutes: *buffer_minutes });
            }
        }
    }
}
