use std::collections::HashMap;

use super::Desk;
use crate::{ChargeFilter, Email, Hundredths, Interval, Kind, Moment, Money, Result, Room};

/// How the venue did during a window.
#[derive(Clone, Debug)]
pub struct Report {
    /// The sum of the charges that are dated in it.
    pub revenue: Money,
    /// The part of that which guests owe.
    pub guest_charges: Money,
    /// Each room in the venue's order, then those that have since been removed.
    pub rooms: Vec<RoomUse>,
    /// The email of each member who has a booking or a charge in it, with their sum. By email.
    pub members: Vec<(String, Money)>,
}

/// How one room did.
#[derive(Clone, Debug, Default)]
pub struct RoomUse {
    /// The room's id.
    pub room: String,
    /// The confirmed minutes inside the window, times their quantity. Blocks do not count.
    pub booked_minutes: u64,
    /// Those minutes as a percentage of its open minutes, times its `count`.
    pub utilization: Hundredths,
    /// Its charges.
    pub revenue: Money,
}

#[derive(Default)]
struct Sums {
    rooms: HashMap<String, RoomUse>,
    members: HashMap<String, Money>,
    guests: Money,
}

impl Sums {
    fn add(&mut self, room: &str, member: Option<&str>, minutes: u64, charged: Option<Money>) {
        update(&mut self.rooms, room, |room| {
            room.booked_minutes += minutes;
            room.revenue += charged.unwrap_or_default();
        });
        match (member, charged) {
            (Some(member), Some(charged)) => update(&mut self.members, member, |sum| *sum += charged),
            (None, Some(charged)) => self.guests += charged,
            (_, None) => {}
        }
    }
}

/// Like the entry API, but it copies the key only when that is new.
fn update<V: Default>(map: &mut HashMap<String, V>, key: &str, change: impl FnOnce(&mut V)) {
    match map.get_mut(key) {
        Some(value) => change(value),
        None => change(map.entry(key.to_owned()).or_default()),
    }
}

impl Desk<'_> {
    /// Revenue and use, for at most 366 days. For staff.
    pub fn report(&self, from: Moment, to: Moment) -> Result<Report> {
        self.require_staff("see reports")?;
        let (window, mut sums) = (self.window(from, to, Some(366))?, Sums::default());
        self.ledger.tallies(None, window, &mut |tally| {
            let is_used = tally.kind == Kind::Booking && tally.cancelled_at.is_none();
            let minutes = tally.interval.intersect(window).filter(|_| is_used).map_or(0, Interval::minutes);
            let is_billed =
                window.contains(tally.interval.start()) && (is_used || tally.opening_charge.total != Money::ZERO);
            let charged = is_billed.then_some(tally.opening_charge.total);
            if is_used || is_billed {
                sums.add(tally.room, tally.member, u64::from(minutes) * u64::from(tally.quantity), charged);
            }
        })?;
        for charge in self.ledger.charges(&ChargeFilter::Dated(window, None))? {
            sums.add(&charge.room, charge.holder.member().map(Email::as_str), 0, Some(charge.owed.total));
        }

        let open_minutes =
            |room| self.venue.open_within(room, window).iter().map(|it| u64::from(it.minutes())).sum::<u64>();
        let usual_minutes = self.venue.rooms().iter().find(|room| room.hours.is_none()).map(open_minutes);
        let used = |room| {
            let room: &Room = room;
            let used = sums.rooms.remove(&room.id).unwrap_or_default();
            let open = usual_minutes.filter(|_| room.hours.is_none()).unwrap_or_else(|| open_minutes(room));
            let available = open * u64::from(room.count.unwrap_or(1));
            let share = (used.booked_minutes * 10_000 + available / 2).checked_div(available).unwrap_or(0);
            RoomUse { room: room.id.clone(), utilization: Hundredths(share.try_into().unwrap_or(u32::MAX)), ..used }
        };
        let mut rooms: Vec<_> = self.venue.rooms().iter().map(used).collect();
        let mut removed: Vec<_> = sums.rooms.into_iter().map(|(room, used)| RoomUse { room, ..used }).collect();
        removed.sort_by(|a, b| a.room.cmp(&b.room));
        rooms.append(&mut removed);
        let mut members = Vec::from_iter(sums.members);
        members.sort_unstable();
        Ok(Report { revenue: rooms.iter().map(|room| room.revenue).sum(), guest_charges: sums.guests, rooms, members })
    }
}
