//! The venue's rules for whether a booking may be made.

use super::{Draft, Planner};
use crate::time::{add_days, week_of};
use crate::venue::ClosedBy;
use crate::{Booking, Error, Interval, Kind, MAX_BOOKING_MINUTES, Moment, Result, Tier, Unit};

impl Planner<'_> {
    /// Applies the rules in the order in which they are reported, and gives the units that the draft would have.
    pub(super) fn admit(&self, draft: &Draft) -> Result<Vec<Unit>> {
        let now = self.scene.now;
        // Units that have been used cannot be given back, or they would pay for other time and free the quota.
        let breaks_lock = |old: &&Booking| match draft.stays() {
            None => old.is_locked(now),
            Some(_) => old.has_begun(now) && (draft.quantity < old.quantity || draft.picks_other_unit_than(old)),
        };
        if let Some(old) = draft.replacing.filter(breaks_lock).filter(|_| !draft.overriding) {
            return Err(Error::BookingLocked { id: old.id, has_begun: old.has_begun(now) });
        }
        if let Some(old) = draft.is_no_larger() {
            self.admit_in_place(draft, old)?;
            if draft.picks_other_unit_than(old) {
                return self.find_units(draft);
            }
            if draft.unit.is_some() {
                return Ok(draft.possible_units().iter().map(|(unit, _)| unit.clone()).collect());
            }
            let given_up = (old.quantity - draft.quantity) as usize;
            return Ok(old.units[..old.units.len().saturating_sub(given_up)].to_vec());
        }
        let keeps_start = draft.replacing.is_some_and(|old| old.interval.start() == draft.interval.start());
        self.check_grid(draft.interval.end())?;
        if !keeps_start {
            self.check_grid(draft.interval.start())?;
        }
        if !draft.overriding {
            self.check_not_past(if keeps_start { draft.interval.end() } else { draft.interval.start() })?;
        }
        match draft.kind {
            Kind::Block => {}
            Kind::Booking if draft.overriding => self.check_length(draft, 1, MAX_BOOKING_MINUTES)?,
            Kind::Booking => self.admit_booking(draft, keeps_start)?,
        }
        self.find_units(draft)
    }

    fn admit_booking(&self, draft: &Draft, keeps_start: bool) -> Result<()> {
        let tier = draft.tier(&self.scene);
        self.check_active(draft)?;
        check_tier(draft, tier)?;
        check_capacity(draft)?;
        self.check_length(draft, draft.room.min_minutes, draft.room.max_minutes)?;
        self.check_sessions(draft)?;
        if draft.stays().is_none() {
            self.check_notice(draft)?;
        }
        if !keeps_start {
            self.check_horizon(draft, tier)?;
        }
        self.check_open(draft, tier)?;
        self.check_quota(draft, tier)?;
        self.check_upcoming(draft, tier)
    }

    /// A booking that keeps its place or gives some up is not held to rules that it once passed.
    fn admit_in_place(&self, draft: &Draft, old: &Booking) -> Result<()> {
        let ends_earlier = draft.interval != old.interval;
        if ends_earlier {
            self.check_grid(draft.interval.end())?;
        }
        if draft.overriding {
            return Ok(());
        }
        if ends_earlier {
            self.check_not_past(draft.interval.end())?;
        }
        if draft.attendees != old.attendees || draft.quantity != old.quantity {
            check_capacity(draft)?;
        }
        if ends_earlier && draft.kind == Kind::Booking && !old.is_locked(self.scene.now) {
            self.check_length(draft, draft.room.min_minutes, u32::MAX)?;
            self.check_sessions(draft)?;
        }
        if draft.has_new_holder() {
            let tier = draft.tier(&self.scene);
            self.check_active(draft)?;
            check_tier(draft, tier)?;
            if self.loses_hours(draft, old, tier) {
                self.check_open(draft, tier)?;
            }
            self.check_quota(draft, tier)?;
            self.check_upcoming(draft, tier)?;
        }
        Ok(())
    }

    /// Whether some of the draft's time is open to the tier that it was under, and not to this one.
    fn loses_hours(&self, draft: &Draft, old: &Booking, tier: &Tier) -> bool {
        let venue = self.scene.venue;
        let had = venue.open_under(&old.agreement.tier, draft.room, draft.interval);
        !Interval::subtract(&had, &venue.open_to_tier(tier, draft.room, draft.interval)).is_empty()
    }

    fn check_grid(&self, moment: Moment) -> Result<()> {
        let venue = self.scene.venue;
        require(venue.is_on_grid(moment), || Error::OffGrid { slot_minutes: venue.slot_minutes() })
    }

    fn check_not_past(&self, moment: Moment) -> Result<()> {
        let scene = self.scene;
        let earliest = scene.current_slot();
        require(moment >= earliest, || Error::InThePast { given: scene.local(moment), earliest: scene.local(earliest) })
    }

    fn check_active(&self, draft: &Draft) -> Result<()> {
        let Some(member) = draft.customer.member() else { return Ok(()) };
        let start = draft.interval.start();
        let inactive = || Error::Inactive { email: member.email.to_string(), day: self.scene.local(start).date() };
        require(member.plans.at(start.max(self.scene.now)).active, inactive)
    }

    fn check_length(&self, draft: &Draft, min_minutes: u32, max_minutes: u32) -> Result<()> {
        let minutes = draft.counted_minutes(&self.scene);
        require(minutes >= min_minutes, || Error::TooShort { minutes, min_minutes })?;
        require(minutes <= max_minutes, || Error::TooLong { minutes, max_minutes })
    }

    fn check_sessions(&self, draft: &Draft) -> Result<()> {
        let Draft { room, interval, .. } = *draft;
        let Some(times) = self.scene.venue.sessions(room, interval) else { return Ok(()) };
        // A booking that staff or earlier rules let start at another time can still get a new end.
        let keeps_odd_start = draft.stays().is_some() && times.next_start(interval.start()) != Some(interval.start());
        require(times.is_whole(interval) || (keeps_odd_start && times.has_end(interval.end())), || {
            let sessions: Vec<_> = room.sessions.iter().map(|it| format!("{} ({})", it.name, it.hours)).collect();
            Error::NotASession { room: room.name.clone(), sessions: sessions.join(", "), alternatives: Vec::new() }
        })
    }

    fn check_notice(&self, draft: &Draft) -> Result<()> {
        let Some(notice) = draft.room.notice else { return Ok(()) };
        let earliest = self.scene.local(self.scene.venue.earliest_start(draft.room, self.scene.now));
        let too_soon = || Error::TooSoon { room: draft.room.name.clone(), notice, earliest };
        require(draft.interval.start() >= earliest.moment, too_soon)
    }

    fn check_horizon(&self, draft: &Draft, &Tier { horizon_days, .. }: &Tier) -> Result<()> {
        let zone = self.scene.venue.zone();
        let last_day = add_days(zone.date(self.scene.now), horizon_days.into());
        require(zone.date(draft.interval.start()) <= last_day, || Error::TooFarAhead { horizon_days, last_day })
    }

    fn check_open(&self, draft: &Draft, tier: &Tier) -> Result<()> {
        let venue = self.scene.venue;
        require(venue.open_to_tier(tier, draft.room, draft.interval) == [draft.interval], || {
            let mut dates = venue.zone().day_parts(draft.interval).map(|part| part.date);
            let hours = match dates.find_map(|date| Some((venue.closed_by(draft.room, date)?, date))) {
                Some((ClosedBy::Venue, date)) => format!("The venue is closed on {date}"),
                Some((ClosedBy::Site(site), date)) => format!("{} is closed on {date}", site.name),
                Some((ClosedBy::Room, date)) => format!("It is closed on {date}"),
                None => {
                    let own = tier.hours_in_words().map(|words| format!(". The tier {} books {words}", tier.id));
                    format!("Its hours are: {}{}", venue.hours_of(draft.room), own.unwrap_or_default())
                }
            };
            Error::Closed { room: draft.room.name.clone(), hours, alternatives: Vec::new() }
        })
    }

    fn check_quota(&self, draft: &Draft, tier: &Tier) -> Result<()> {
        let (Some(member), Some(limit)) = (draft.customer.member(), tier.max_minutes_per_week) else { return Ok(()) };
        let limit_minutes = u64::from(limit);
        let week = week_of(self.scene.local(draft.interval.start()).date());
        let monday = *week.start();
        let used_minutes = self.meter.quota_minutes(member.id, week);
        let wanted = u64::from(draft.quota_minutes(&self.scene));
        let fits = wanted == 0 || used_minutes + wanted <= limit_minutes;
        require(fits, || Error::QuotaExceeded { limit_minutes, used_minutes, monday })
    }

    /// A member who is past the cap, as after staff's `override`, can still move what they have.
    fn check_upcoming(&self, draft: &Draft, tier: &Tier) -> Result<()> {
        let Some(member) = draft.customer.member() else { return Ok(()) };
        let limit = u64::from(tier.max_upcoming);
        let upcoming = self.meter.upcoming(member.id);
        let wanted = u64::from(draft.unit_days(&self.scene));
        let had = draft.replacing.filter(|_| !draft.has_new_holder()).map_or(0, |old| old.unit_days().into());
        require(wanted <= had || upcoming + wanted <= limit, || Error::TooManyUpcoming { limit, upcoming, wanted })
    }

    /// The unit that it picks, or else those that it has or prefers where they are free, and otherwise the lowest.
    ///
    /// A booking that has begun is never moved off its units unasked, as that would rewrite the time that has passed.
    fn find_units(&self, draft: &Draft) -> Result<Vec<Unit>> {
        let room = draft.room;
        let in_the_way = |unit| self.timetable.obstacles(unit, draft.kind, draft.interval).map(|(claim, _)| claim);
        let needed = draft.units_needed();
        let own = if draft.unit.is_some() { &[] } else { draft.replacing.map_or(draft.preferred, |old| &old.units) };
        let is_in_use = draft.kind == Kind::Booking && draft.stays().is_some_and(|old| old.has_begun(self.scene.now));
        let mut obstacles: Vec<_> =
            room.units_among(own).take(needed).filter(|_| is_in_use).flat_map(in_the_way).collect();
        if obstacles.is_empty() {
            let others = draft.possible_units().iter().filter(|(unit, _)| own.binary_search(unit).is_err());
            let by_preference = room.units_among(own).chain(others);
            let free = by_preference.filter(|unit| in_the_way(unit).next().is_none());
            let mut units: Vec<Unit> = free.take(needed).map(|(unit, _)| unit.clone()).collect();
            if units.len() == needed {
                units.sort_unstable();
                return Ok(units);
            }
            obstacles.extend(draft.possible_units().iter().flat_map(in_the_way));
        }
        let mut conflicts: Vec<_> = obstacles.iter().filter_map(|claim| claim.booking).collect();
        conflicts.sort_unstable();
        conflicts.dedup();
        let by_buffer = obstacles.iter().all(|claim| !claim.interval.overlaps(draft.interval));
        let only_desk = own.first().filter(|_| is_in_use && needed == 1 && room.count.is_some());
        let unit = draft.unit.or(only_desk.map(|unit| unit.number));
        Err(Error::RoomTaken { room: room.describe(unit), by_buffer, conflicts, alternatives: Vec::new() })
    }
}

fn require(holds: bool, refusal: impl FnOnce() -> Error) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal()) }
}

fn check_tier(draft: &Draft, tier: &Tier) -> Result<()> {
    let Some(allowed) = &draft.room.tiers else { return Ok(()) };
    require(allowed.contains(&tier.id), || Error::TierNotAllowed {
        room: draft.room.name.clone(),
        tier: tier.id.to_string(),
        allowed: allowed.iter().map(ToString::to_string).collect(),
    })
}

fn check_capacity(draft: &Draft) -> Result<()> {
    let attendees = draft.attendees.unwrap_or(0);
    let capacity = draft.room.capacity * draft.quantity;
    require(attendees <= capacity, || Error::OverCapacity { room: draft.room.name.clone(), attendees, capacity })
}
