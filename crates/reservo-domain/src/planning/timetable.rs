//! What occupies some units during a window: read once, then kept up to date as bookings are planned.

use super::Scene;
use crate::{Booking, BookingId, Error, Interval, Kind, Occupancy, Occupant, Result, Room, Unit};

/// A booking's occupancy of one unit, with the buffer that the venue's rules put after it today.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    /// `None` while it is only planned.
    pub booking: Option<BookingId>,
    pub interval: Interval,
    pub kind: Kind,
    buffer_minutes: u32,
}

impl Claim {
    /// What a newcomer with this buffer must stay out of. Buffers may run into blocks, and blocks into buffers.
    fn shadow(&self, newcomer: Kind, buffer_minutes: u32) -> Interval {
        match (self.kind, newcomer) {
            (Kind::Booking, Kind::Booking) => self.interval.widened(buffer_minutes, self.buffer_minutes),
            (Kind::Block, _) | (_, Kind::Block) => self.interval,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Timetable<'a> {
    window: Interval,
    longest_buffer_minutes: u32,
    /// In order.
    units: Vec<&'a Unit>,
    /// For each of those units, its claims by start.
    claims: Vec<Vec<Claim>>,
}

impl<'a> Timetable<'a> {
    /// Reads all that could be in the way of a booking of these rooms inside the window, unless that is past
    /// the scene's bounds.
    pub(crate) fn read(scene: &Scene, rooms: impl IntoIterator<Item = &'a Room>, window: Interval) -> Result<Self> {
        let mut units: Vec<&Unit> = rooms.into_iter().flat_map(|room| &room.units).map(|(unit, _)| unit).collect();
        units.sort_unstable();
        units.dedup();
        let reach = scene.venue.longest_buffer_minutes();
        let stored = scene.ledger.occupancy(&units, window.widened(reach, reach), scene.bounds.claims)?;
        if stored.iter().map(Vec::len).sum::<usize>() >= scene.bounds.claims as usize {
            return Err(Error::TooManyToRead);
        }
        let buffer_of = |room: &str| scene.venue.room_by_id(room).map_or(0, |room| room.buffer_minutes);
        let claims = stored.into_iter().zip(&units).map(|(stored, unit)| {
            let own_buffer = if stored.is_empty() { 0 } else { buffer_of(&unit.room) };
            let claim = |Occupancy { booking, interval, occupant }| {
                let (kind, buffer_minutes) = match occupant {
                    Occupant::Direct => (Kind::Booking, own_buffer),
                    Occupant::Through(joined) => (Kind::Booking, own_buffer.max(buffer_of(&joined))),
                    Occupant::Block => (Kind::Block, 0),
                };
                Claim { booking: Some(booking), interval, kind, buffer_minutes }
            };
            stored.into_iter().map(claim).collect()
        });
        Ok(Self { window, longest_buffer_minutes: reach, claims: claims.collect(), units })
    }

    /// The claims on the unit that overlap the interval.
    pub(crate) fn claims(&self, unit: &Unit, interval: Interval) -> &[Claim] {
        let claims = self.place_of(unit).map_or(&[][..], |place| &self.claims[place]);
        let later = &claims[claims.partition_point(|claim| claim.interval.end() <= interval.start())..];
        &later[..later.partition_point(|claim| claim.interval.start() < interval.end())]
    }

    /// The claims on any unit of the room that overlap the interval.
    pub(crate) fn claims_on(&self, room: &Room, interval: Interval) -> impl Iterator<Item = &Claim> {
        room.units.iter().flat_map(move |(unit, _)| self.claims(unit, interval))
    }

    /// The stored bookings that take any unit of the room for exactly this interval, once for each unit.
    pub(crate) fn bookings_at(&self, room: &Room, interval: Interval) -> impl Iterator<Item = BookingId> {
        self.claims_on(room, interval).filter(move |claim| claim.interval == interval).filter_map(|claim| claim.booking)
    }

    pub(crate) fn claim_count(&self) -> usize {
        self.claims.iter().map(Vec::len).sum()
    }

    /// How often a claim is near one of these times. That is how many the decisions at those times have to look at.
    pub(crate) fn encounters(&self, times: impl Iterator<Item = Interval>) -> usize {
        let reach = self.longest_buffer_minutes;
        let (mut starts, mut ends): (Vec<_>, Vec<_>) =
            times.map(|time| time.widened(reach, reach)).map(|time| (time.start(), time.end())).unzip();
        starts.sort_unstable();
        ends.sort_unstable();
        let times_near = |claim: &Claim| {
            let begun = starts.partition_point(|start| *start < claim.interval.end());
            begun - ends.partition_point(|end| *end <= claim.interval.start())
        };
        self.claims.iter().flatten().map(times_near).sum()
    }

    /// What keeps a newcomer off the unit during the interval, each with the time that it rules out.
    pub(super) fn obstacles(
        &self,
        (unit, buffer_minutes): &(Unit, u32),
        newcomer: Kind,
        interval: Interval,
    ) -> impl Iterator<Item = (&Claim, Interval)> {
        let buffer_minutes = *buffer_minutes;
        let near = self.claims(unit, interval.widened(self.longest_buffer_minutes, self.longest_buffer_minutes));
        let shadows = near.iter().map(move |claim| (claim, claim.shadow(newcomer, buffer_minutes)));
        shadows.filter(move |(_, shadow)| shadow.overlaps(interval))
    }

    /// For each of these units of a room, the parts of `allowed` that a booking could take.
    pub(crate) fn free_by_unit(&self, units: &[(Unit, u32)], allowed: &[Interval]) -> Vec<Vec<Interval>> {
        let free = |unit| {
            let shadows = self.obstacles(unit, Kind::Booking, self.window).map(|(_, shadow)| shadow);
            Interval::subtract(allowed, &Interval::merge(shadows.collect()))
        };
        units.iter().map(free).collect()
    }

    /// Takes a booking out of everyone's way.
    pub(crate) fn vacate(&mut self, booking: &Booking) {
        for unit in &booking.units {
            let Some(claims) = self.place_of(unit).map(|place| &mut self.claims[place]) else { continue };
            let first = claims.partition_point(|claim| claim.interval < booking.interval);
            let mut same_time = claims[first..].iter().take_while(|claim| claim.interval == booking.interval);
            if let Some(offset) = same_time.position(|claim| claim.booking == Some(booking.id)) {
                claims.remove(first + offset);
            }
        }
    }

    /// Puts a booking of this room in everyone's way.
    pub(crate) fn occupy(
        &mut self,
        room: &Room,
        units: &[Unit],
        booking: Option<BookingId>,
        kind: Kind,
        interval: Interval,
    ) {
        for (unit, buffer_minutes) in room.units_among(units) {
            if let Some(claims) = self.place_of(unit).map(|place| &mut self.claims[place]) {
                let place = claims.partition_point(|claim| claim.interval < interval);
                claims.insert(place, Claim { booking, interval, kind, buffer_minutes: *buffer_minutes });
            }
        }
    }

    fn place_of(&self, unit: &Unit) -> Option<usize> {
        self.units.binary_search(&unit).ok()
    }
}
