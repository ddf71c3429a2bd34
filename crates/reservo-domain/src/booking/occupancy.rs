//! The parts of a booking that searches, quotas and reports count. A ledger can give them without reading the rest.

use jiff::civil::Date;

use super::{Booking, Kind};
use crate::time::MINUTES_PER_DAY;
use crate::{BookingId, Hundredths, Interval, LocalTime, MemberId, RoomId, Source, Unit};

/// One booking's claim on one unit. The claims on a unit never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// The booking or block that has the unit.
    pub booking: BookingId,
    /// Its time, without the buffer.
    pub interval: Interval,
    /// How it came to have the unit, which decides the buffer.
    pub occupant: Occupant,
}

/// How a unit came to be occupied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Occupant {
    /// The unit's own room was booked.
    Direct,
    /// This joined room, of which the unit is a part, was booked.
    Through(RoomId),
    /// Staff took it out of use.
    Block,
}

/// What one booking takes from its member's weekly quota and monthly allowance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The booking that takes it.
    pub booking: BookingId,
    /// The local date of its start.
    pub day: Date,
    /// The minutes that count for that day's week.
    pub quota_minutes: u32,
    /// The minutes that it takes from the member's own allowance for that day's month.
    pub included_minutes: u32,
}

/// The time for which a booking had its room, or will have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoomTime<'a> {
    /// The id of the room that was booked.
    pub room: &'a str,
    /// The member who booked it, unless it was a guest.
    pub member: Option<MemberId>,
    /// From its start to its end, or to its cancellation.
    pub interval: Interval,
    /// How many of the room it takes.
    pub quantity: u32,
}

impl Booking {
    /// Its claim on each of its units. A booking that has given its room up has none.
    pub fn occupancy(&self) -> impl Iterator<Item = (&Unit, Occupancy)> {
        self.units.iter().filter(|_| self.status.occupies()).map(|unit| {
            let occupant = match self.kind {
                Kind::Block => Occupant::Block,
                Kind::Booking if unit.room == self.room => Occupant::Direct,
                Kind::Booking => Occupant::Through(self.room.clone()),
            };
            (unit, Occupancy { booking: self.id, interval: self.interval, occupant })
        })
    }

    /// What it takes from the quota and the allowance. A cancelled booking keeps the minutes that had passed.
    pub fn usage(&self) -> Usage {
        let [start, end] = [self.local_start(), self.local_end()].map(|time| time.wall_seconds());
        let is_whole_days = [start, end].iter().all(|seconds| seconds % (60 * i64::from(MINUTES_PER_DAY)) == 0);
        let seconds = match self.used_time() {
            Some(used) if used == self.interval && is_whole_days => end - start,
            Some(used) => used.end().seconds() - used.start().seconds(),
            None => 0,
        };
        let minutes = u32::try_from(seconds / 60).unwrap_or(0);
        Usage {
            booking: self.id,
            day: self.local_start().date(),
            quota_minutes: quota_minutes(minutes, self.quantity, self.agreement.quota_weight),
            included_minutes: self.minutes_from(Source::Allowance),
        }
    }

    /// Whether it holds its room, or takes anything from a quota or an allowance.
    pub fn counts(&self) -> bool {
        let Usage { quota_minutes, included_minutes, .. } = self.usage();
        self.status.occupies() || quota_minutes > 0 || included_minutes > 0
    }

    /// What it counts for under a tier's `max_upcoming`: its quantity, times each 24 hours of it that have begun.
    pub fn unit_days(&self) -> u32 {
        unit_days(self.local_start(), self.local_end(), self.quantity)
    }

    /// The time for which it had its room. A block has none, nor has a booking that was cancelled before its start.
    pub fn room_time(&self) -> Option<RoomTime<'_>> {
        let interval = self.used_time().filter(|_| self.kind == Kind::Booking)?;
        Some(RoomTime { room: &self.room, member: self.holder.member_id(), interval, quantity: self.quantity })
    }

    fn used_time(&self) -> Option<Interval> {
        let end = self.interval.end();
        Interval::new(self.interval.start(), self.status.released_at().map_or(end, |at| at.min(end)))
    }
}

/// What so many minutes of so many units take from the weekly quota. A begun minute counts.
pub(crate) fn quota_minutes(minutes: u32, quantity: u32, weight: Hundredths) -> u32 {
    let hundredths = (u64::from(minutes) * u64::from(quantity)).saturating_mul(weight.0.into());
    u32::try_from(hundredths.div_ceil(100)).unwrap_or(u32::MAX)
}

/// Hours are those on the wall, so that a day of 25 counts as one.
pub(crate) fn unit_days(start: LocalTime, end: LocalTime, quantity: u32) -> u32 {
    let minutes = u32::try_from((end.wall_seconds() - start.wall_seconds()) / 60).unwrap_or(0);
    minutes.div_ceil(MINUTES_PER_DAY).max(1).saturating_mul(quantity)
}
