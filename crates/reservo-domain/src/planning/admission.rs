//! Whether a booking is allowed, and what it costs.
//!
//! [`Planner::decide`] is the only place that answers either question. Quotes, bookings, changes, series, searches,
//! alternatives and imports all go through it, so they cannot disagree.

use crate::operations::request::Party;
use crate::planning::planner::Planner;
use crate::pricing::{Tariff, extras_line};
use crate::time::{MINUTES_PER_DAY, add_days};
use crate::venue::MAX_BOOKING_MINUTES;
use crate::{Booking, Email, Error, Extra, Interval, Kind, Moment, Money, Price, Result, Room, Unit};

/// The longest block, with an hour for a change of the clocks. Nothing longer is even priced.
pub(crate) const MAX_BLOCK_MINUTES: u32 = 366 * MINUTES_PER_DAY + 60;

/// One booking that someone would like, with every name resolved.
#[derive(Clone, Copy)]
pub(crate) struct Wish<'a> {
    pub kind: Kind,
    pub room: &'a Room,
    pub interval: Interval,
    pub party: &'a Party<'a>,
    pub quantity: u32,
    pub attendees: Option<u32>,
    pub extras: &'a [&'a Extra],
    pub overriding: bool,
    pub complimentary: bool,
    pub replacing: Option<Replacing<'a>>,
}

/// The booking that a wish would change.
#[derive(Clone, Copy)]
pub(crate) struct Replacing<'a> {
    pub old: &'a Booking,
    /// Whether the wish has other extras than it.
    pub other_extras: bool,
}

/// What an allowed wish gets.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub units: Vec<Unit>,
    pub price: Price,
    pub paid_minutes: u32,
}

impl<'a> Wish<'a> {
    pub(crate) fn new(kind: Kind, room: &'a Room, interval: Interval, party: &'a Party<'a>) -> Self {
        let (attendees, extras, replacing) = (None, &[][..], None);
        Self {
            kind,
            room,
            interval,
            party,
            quantity: 1,
            attendees,
            extras,
            overriding: false,
            complimentary: false,
            replacing,
        }
    }

    pub(crate) fn old(&self) -> Option<&'a Booking> {
        self.replacing.map(|replacing| replacing.old)
    }

    /// The member, if a quota or an allowance counts their minutes.
    pub(crate) fn metered_member(&self) -> Option<&'a Email> {
        let is_metered = self.party.allowance_minutes > 0 || self.party.tier.max_minutes_per_week.is_some();
        self.party.holder.member().filter(|_| is_metered && !self.complimentary)
    }

    pub(crate) fn quota_minutes(&self) -> u64 {
        u64::from(self.interval.minutes()) * u64::from(self.quantity)
    }

    /// The old booking, if the wish keeps its start and its room.
    pub(crate) fn stays(&self) -> Option<&'a Booking> {
        self.old().filter(|old| old.room == self.room.id && old.interval.start() == self.interval.start())
    }

    /// The old booking, if the wish asks for no time that it does not already hold.
    pub(crate) fn needs_no_new_time(&self) -> Option<&'a Booking> {
        self.stays().filter(|old| self.interval.end() <= old.interval.end())
    }

    fn alters_price(&self) -> bool {
        self.replacing.is_none_or(|Replacing { old, other_extras }| {
            let counts_heads = self.extras.iter().any(|extra| extra.per == crate::Per::Attendee);
            let other_place = old.room != self.room.id || old.interval != self.interval;
            other_place || other_extras || (counts_heads && old.attendees != self.attendees)
        })
    }

    pub(crate) fn is_priced_afresh(&self, now: Moment) -> bool {
        self.alters_price() && !self.stays().is_some_and(|old| old.is_locked(now))
    }

    /// Refuses a length that nothing may have, before any work is spent on it.
    ///
    /// One overlong booking is still priced, so that its quote can name the first rule that it breaks.
    pub(crate) fn check_size(&self, is_series: bool) -> Result<()> {
        let (limit, max_minutes) = match self.kind {
            Kind::Block => (MAX_BLOCK_MINUTES, MAX_BLOCK_MINUTES - 60),
            Kind::Booking => (if is_series { MAX_BOOKING_MINUTES } else { MAX_BLOCK_MINUTES }, self.room.max_minutes),
        };
        require(self.interval.minutes() <= limit, || Error::TooLong { minutes: self.interval.minutes(), max_minutes })
    }
}

impl Planner<'_> {
    /// Decides one wish. The inner error refuses it, and the outer one means that it could not be decided at all.
    pub(crate) fn decide(&mut self, wish: &Wish) -> Result<Result<Placement>> {
        wish.check_size(false)?;
        match self.admit(wish) {
            Ok(units) => self.price(wish).map(|(price, paid_minutes)| Ok(Placement { units, price, paid_minutes })),
            Err(failure @ Error::Ledger(_)) => Err(failure),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// The rules, in the order in which they are reported.
    fn admit(&mut self, wish: &Wish) -> Result<Vec<Unit>> {
        let now = self.desk.now;
        if let Some(old) = wish.old().filter(|old| wish.stays().is_none() && old.is_locked(now) && !wish.overriding) {
            return Err(Error::BookingLocked { id: old.id, has_begun: old.has_begun(now) });
        }
        if let Some(old) = wish.needs_no_new_time() {
            return self.admit_in_place(wish, old).map(|()| old.units.clone());
        }
        let keeps_start = wish.old().is_some_and(|old| old.interval.start() == wish.interval.start());
        self.check_grid(wish.interval.end())?;
        if !keeps_start {
            self.check_grid(wish.interval.start())?;
        }
        if !wish.overriding {
            self.check_not_past(if keeps_start { wish.interval.end() } else { wish.interval.start() })?;
        }
        match wish.kind {
            Kind::Block => {}
            Kind::Booking if wish.overriding => check_length(wish, 1, MAX_BOOKING_MINUTES)?,
            Kind::Booking => {
                check_tier(wish)?;
                check_capacity(wish)?;
                check_length(wish, wish.room.min_minutes, wish.room.max_minutes)?;
                if wish.stays().is_none() {
                    self.check_notice(wish)?;
                }
                if !keeps_start {
                    self.check_horizon(wish)?;
                }
                self.check_open(wish)?;
                self.check_quota(wish)?;
            }
        }
        self.find_units(wish)
    }

    /// A booking that keeps its place or gives some up is not held to rules that it once passed.
    fn admit_in_place(&self, wish: &Wish, old: &Booking) -> Result<()> {
        let ends_earlier = wish.interval != old.interval;
        if ends_earlier {
            self.check_grid(wish.interval.end())?;
        }
        if wish.overriding {
            return Ok(());
        }
        if ends_earlier {
            self.check_not_past(wish.interval.end())?;
        }
        if wish.attendees != old.attendees {
            check_capacity(wish)?;
        }
        if ends_earlier && wish.kind == Kind::Booking && !old.is_locked(self.desk.now) {
            check_length(wish, wish.room.min_minutes, u32::MAX)?;
        }
        Ok(())
    }

    fn check_grid(&self, moment: Moment) -> Result<()> {
        let venue = self.desk.venue;
        require(venue.is_on_grid(moment), || Error::OffGrid { slot_minutes: venue.slot_minutes() })
    }

    fn check_not_past(&self, moment: Moment) -> Result<()> {
        let (desk, earliest) = (self.desk, self.desk.current_slot());
        require(moment >= earliest, || Error::InThePast { given: desk.local(moment), earliest: desk.local(earliest) })
    }

    /// The first start that the clock and the room's notice allow.
    pub(crate) fn earliest_start(&self, room: &Room) -> Moment {
        let desk = self.desk;
        room.notice_minutes.map_or_else(|| desk.current_slot(), |notice| desk.venue.slot_from(desk.now.plus(notice)))
    }

    fn check_notice(&self, wish: &Wish) -> Result<()> {
        let Some(notice_minutes) = wish.room.notice_minutes else { return Ok(()) };
        let earliest = self.desk.local(self.earliest_start(wish.room));
        let too_soon = || Error::TooSoon { room: wish.room.name.clone(), notice_minutes, earliest };
        require(wish.interval.start() >= earliest.moment, too_soon)
    }

    fn check_horizon(&self, wish: &Wish) -> Result<()> {
        let (zone, horizon_days) = (self.desk.venue.zone(), wish.party.tier.horizon_days);
        let last_day = add_days(zone.date(self.desk.now), horizon_days.into());
        require(zone.date(wish.interval.start()) <= last_day, || Error::TooFarAhead { horizon_days, last_day })
    }

    fn check_open(&self, wish: &Wish) -> Result<()> {
        let venue = self.desk.venue;
        require(venue.is_open(wish.room, wish.interval), || {
            let closed_day = venue.zone().day_parts(wish.interval).find(|part| venue.is_closed_on(part.date));
            let hours = match closed_day {
                Some(part) => format!("The venue is closed on {}", part.date),
                None => format!("Its hours are: {}", venue.hours_of(wish.room)),
            };
            Error::Closed { room: wish.room.name.clone(), hours, alternatives: Vec::new() }
        })
    }

    fn check_quota(&mut self, wish: &Wish) -> Result<()> {
        let (Some(member), Some(limit)) = (wish.party.holder.member(), wish.party.tier.max_minutes_per_week) else {
            return Ok(());
        };
        let (zone, limit_minutes) = (self.desk.venue.zone(), u64::from(limit));
        let week = zone.week(zone.date(wish.interval.start()));
        let used_minutes = self.used(member, week, wish.old(), |used| used.quota_minutes)?;
        let exceeded = || Error::QuotaExceeded { limit_minutes, used_minutes, monday: zone.date(week.start()) };
        require(used_minutes + wish.quota_minutes() <= limit_minutes, exceeded)
    }

    /// The units that it already has where they are free, and otherwise the lowest.
    fn find_units(&self, wish: &Wish) -> Result<Vec<Unit>> {
        let (room, own) = (wish.room, wish.old().map(|old| old.id));
        let in_the_way = |unit| {
            let obstacles = self.obstacles(unit, wish.kind, wish.interval).map(|(taken, _)| taken);
            obstacles.filter(move |taken| own.is_none() || taken.booking != own)
        };
        let needed = if wish.kind == Kind::Block { room.units.len() } else { room.units_needed(wish.quantity) };
        let is_own = |unit: &Unit| wish.old().is_some_and(|old| old.units.contains(unit));
        let by_preference =
            room.units.iter().filter(|it| is_own(&it.0)).chain(room.units.iter().filter(|it| !is_own(&it.0)));
        let free = by_preference.filter(|unit| in_the_way(unit).next().is_none());
        let mut units: Vec<Unit> = free.take(needed).map(|(unit, _)| unit.clone()).collect();
        if units.len() == needed {
            units.sort_unstable();
            return Ok(units);
        }
        let obstacles: Vec<_> = room.units.iter().flat_map(in_the_way).collect();
        let mut conflicts: Vec<_> = obstacles.iter().filter_map(|taken| taken.booking).collect();
        conflicts.sort_unstable();
        conflicts.dedup();
        let by_buffer = obstacles.iter().all(|taken| !taken.interval.overlaps(wish.interval));
        Err(Error::RoomTaken { room: room.name.clone(), by_buffer, conflicts, alternatives: Vec::new() })
    }

    /// The price, and the length that it covers. A quote also asks for that of a wish that is refused.
    pub(crate) fn price(&mut self, wish: &Wish) -> Result<(Price, u32)> {
        let minutes = wish.interval.minutes();
        if wish.kind == Kind::Block || wish.complimentary {
            return Ok((Price::default(), minutes));
        }
        let tariff = Tariff { venue: self.desk.venue, room: wish.room, tier: wish.party.tier, quantity: wish.quantity };
        let extras = extras_line(wish.extras, minutes, wish.attendees);
        let Some(old) = wish.old().filter(|_| !wish.is_priced_afresh(self.desk.now)) else {
            let allowance_left = self.allowance_left(wish, wish.old())?;
            return Ok((tariff.price(tariff.list(wish.interval), extras, minutes, allowance_left)?, minutes));
        };
        // What is kept stays paid for. Only what goes beyond it is added.
        let added_minutes = minutes.saturating_sub(old.paid_minutes);
        let adds_extra = wish.extras.iter().any(|extra| !old.extras.contains(&extra.id));
        let takes_more = minutes > old.interval.minutes() || adds_extra || wish.attendees > old.attendees;
        if !wish.alters_price() || !takes_more {
            return Ok((old.price, old.paid_minutes));
        }
        let paid = Interval::new(wish.interval.start(), wish.interval.start().plus(old.paid_minutes.min(minutes)));
        let more_list = tariff.list(wish.interval) - paid.map_or(Money::ZERO, |paid| tariff.list(paid));
        // An extra that has become dearer is not paid for again.
        let kept: Vec<_> = wish.extras.iter().copied().filter(|extra| old.extras.contains(&extra.id)).collect();
        let paid_extras = extras_line(&kept, old.interval.minutes(), old.attendees).max(old.price.extras);
        let more_extras = (extras - paid_extras).max(Money::ZERO);
        let added = tariff.price(more_list, more_extras, added_minutes, self.allowance_left(wish, None)?)?;
        Ok((old.price.plus(added)?, old.paid_minutes.max(minutes)))
    }

    fn allowance_left(&mut self, wish: &Wish, except: Option<&Booking>) -> Result<u32> {
        let allowance = wish.party.allowance_minutes;
        let Some(member) = wish.party.holder.member().filter(|_| allowance > 0) else { return Ok(0) };
        let zone = self.desk.venue.zone();
        let used = self.used(member, zone.month(zone.date(wish.interval.start())), except, |it| it.included_minutes)?;
        Ok(allowance.saturating_sub(u32::try_from(used).unwrap_or(u32::MAX)))
    }
}

fn require(holds: bool, refusal: impl FnOnce() -> Error) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal()) }
}

fn check_tier(wish: &Wish) -> Result<()> {
    let tier = &wish.party.tier.id;
    match wish.room.tiers.as_ref().filter(|allowed| !allowed.contains(tier)) {
        Some(allowed) => {
            Err(Error::TierNotAllowed { room: wish.room.name.clone(), tier: tier.clone(), allowed: allowed.clone() })
        }
        None => Ok(()),
    }
}

fn check_capacity(wish: &Wish) -> Result<()> {
    let (attendees, capacity) = (wish.attendees.unwrap_or(0), wish.room.capacity * wish.quantity);
    require(attendees <= capacity, || Error::OverCapacity { room: wish.room.name.clone(), attendees, capacity })
}

fn check_length(wish: &Wish, min_minutes: u32, max_minutes: u32) -> Result<()> {
    let minutes = wish.interval.minutes();
    require(minutes >= min_minutes, || Error::TooShort { minutes, min_minutes })?;
    require(minutes <= max_minutes, || Error::TooLong { minutes, max_minutes })
}
