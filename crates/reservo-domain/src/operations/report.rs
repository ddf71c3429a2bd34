use std::collections::HashMap;

use super::Desk;
use crate::{
    Company, CompanyId, Email, EntryKind, Hundredths, Interval, Member, MemberId, Moment, Money, Owner, Result,
    Revenue, Room, RoomId, Site, Staff,
};

/// How the venue did during a window.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The sum of the lines that are dated in it, tax included.
    pub revenue: Money,
    /// The part of that which guests owe.
    pub guest_charges: Money,
    /// The part of it that is about no room: monthly fees, packs and other sales.
    pub other_revenue: Money,
    /// The part of it that is deposits, less those that were returned.
    pub deposits: Money,
    /// Each company that paid for its people by then, under the name that it had, with what it owes. By name.
    pub companies: Vec<(String, Money)>,
    /// Each room in the venue's order, then those that have since been retired.
    pub rooms: Vec<RoomUse>,
    /// The email of each member who has a booking or a line in it, with what they owe themselves. By email.
    pub members: Vec<(Email, Money)>,
}

/// How one room did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomUse {
    /// Which room it is.
    pub room: RoomId,
    /// The minutes for which bookings had it inside the window, times their quantity. A cancelled booking counts until
    /// it was cancelled, and a block not at all.
    pub booked_minutes: u64,
    /// Those minutes as a percentage of its open minutes, times its `count`. A retired room has the venue's hours.
    pub utilization: Hundredths,
    /// The sum of the lines of its bookings, deposits aside.
    pub revenue: Money,
}

#[derive(Clone, Copy, Default)]
struct RoomSum {
    minutes: u64,
    revenue: Money,
}

#[derive(Default)]
struct Sums {
    rooms: HashMap<String, RoomSum>,
    members: HashMap<MemberId, Money>,
    companies: HashMap<CompanyId, Money>,
    guests: Money,
    other: Money,
    deposits: Money,
}

impl Sums {
    fn add_to_room(&mut self, room: &str, minutes: u64, revenue: Money) {
        // The entry API would copy the key for each of a million rows.
        match self.rooms.get_mut(room) {
            Some(sum) => *sum = RoomSum { minutes: sum.minutes + minutes, revenue: sum.revenue + revenue },
            None => _ = self.rooms.insert(room.to_owned(), RoomSum { minutes, revenue }),
        }
    }

    fn add_to_payer(&mut self, payer: Option<Owner>, charged: Money) {
        *match payer {
            Some(Owner::Member(id)) => self.members.entry(id).or_default(),
            Some(Owner::Company(id)) => self.companies.entry(id).or_default(),
            None => &mut self.guests,
        } += charged;
    }

    fn add_line(&mut self, Revenue { kind, room, payer, total }: Revenue) {
        match room {
            _ if kind == EntryKind::Deposit => self.deposits += total,
            Some(room) => self.add_to_room(room, 0, total),
            None => self.other += total,
        }
        self.add_to_payer(payer, total);
    }
}

impl Desk<'_> {
    /// Revenue and use from one time to another, of the whole venue or of the rooms that a site has now.
    ///
    /// # Errors
    ///
    /// If that is more than 366 days.
    pub fn report(&self, _: Staff, from: Moment, to: Moment, site: Option<&Site>) -> Result<Report> {
        let window = self.window(from, to, Some(366))?;
        let mut sums = Sums::default();
        let is_elsewhere =
            |id: &str| site.is_some_and(|site| !self.venue.room_by_id(id).is_some_and(|it| it.is_at(site)));
        self.ledger().room_times(window, &mut |time| {
            if is_elsewhere(time.room) {
                return;
            }
            if let Some(inside) = time.interval.intersect(window) {
                sums.add_to_room(time.room, u64::from(inside.minutes()) * u64::from(time.quantity), Money::ZERO);
            }
            if window.contains(time.interval.start()) {
                sums.add_to_payer(time.member.map(Owner::Member), Money::ZERO);
            }
        })?;
        let period = self.venue.zone().on_the_wall(window);
        // A line that is about no room is at no site.
        self.ledger().revenue(period.clone(), &mut |line| {
            if line.room.map_or(site.is_none(), |room| !is_elsewhere(room)) {
                sums.add_line(line);
            }
        })?;
        let fees = self.fees(self.open_months_in(&period).filter(|_| site.is_none()), None)?;
        fees.iter().filter(|fee| period.contains(&fee.date.wall())).for_each(|fee| sums.add_line(fee.into()));

        let mut rooms = self.room_uses(sums.rooms, window);
        rooms.retain(|used| !is_elsewhere(&used.room));
        let mut ids = Vec::from_iter(sums.members.keys().copied());
        ids.sort_unstable();
        let with_sum = |member: Member| (member.email, sums.members.get(&member.id).copied().unwrap_or_default());
        let mut members: Vec<_> = self.ledger().members_by_id(&ids)?.into_iter().map(with_sum).collect();
        members.sort_unstable();
        let last_month = self.local(window.end().minus(1)).month();
        let with_its_sum = |company: &Company| {
            let owed =
                sums.companies.get(&company.id).copied().or((company.since < window.end()).then_some(Money::ZERO))?;
            Some((company.in_month(last_month).name.clone(), owed))
        };
        let mut companies: Vec<_> = self.companies()?.iter().filter_map(with_its_sum).collect();
        companies.sort_unstable();
        Ok(Report {
            revenue: rooms.iter().map(|room| room.revenue).sum::<Money>() + sums.other + sums.deposits,
            guest_charges: sums.guests,
            other_revenue: sums.other,
            deposits: sums.deposits,
            companies,
            rooms,
            members,
        })
    }

    fn room_uses(&self, mut sums: HashMap<String, RoomSum>, window: Interval) -> Vec<RoomUse> {
        let open_minutes = |open: Vec<Interval>| open.iter().map(|it| u64::from(it.minutes())).sum();
        let usual_minutes: u64 = open_minutes(self.venue.usually_open_within(window));
        let room_use = |room: RoomId, RoomSum { minutes, revenue }, available: u64| {
            let share = (minutes * 10_000 + available / 2).checked_div(available).unwrap_or(0);
            RoomUse {
                room,
                booked_minutes: minutes,
                utilization: Hundredths(share.try_into().unwrap_or(u32::MAX)),
                revenue,
            }
        };
        let present = self.venue.rooms().iter().map(|room @ Room { id, count, .. }| {
            let own = (!room.opens_with_venue()).then(|| self.venue.open_within(room, window));
            let available = own.map_or(usual_minutes, open_minutes) * u64::from(count.unwrap_or(1));
            room_use(id.clone(), sums.remove(&**id).unwrap_or_default(), available)
        });
        let mut rooms: Vec<_> = present.collect();
        let mut retired = Vec::from_iter(sums);
        retired.sort_by(|a, b| a.0.cmp(&b.0));
        rooms.extend(retired.into_iter().map(|(id, sum)| room_use(RoomId::from(&*id), sum, usual_minutes)));
        rooms
    }
}
