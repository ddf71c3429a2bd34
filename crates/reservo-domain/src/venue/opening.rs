//! When a room is open. The nearest hours hold, and closed days add up.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use crate::{Interval, Room, Site, Tier, TierId, Venue, Weekly};

/// Whose closed day keeps a room closed.
#[derive(Clone, Copy)]
pub(crate) enum ClosedBy<'a> {
    Venue,
    Site(&'a Site),
    Room,
}

impl Room {
    /// Whether it is open exactly when the venue is, so that one answer does for all such rooms.
    pub(crate) fn opens_with_venue(&self) -> bool {
        let site_does = self.site.as_ref().is_none_or(|site| site.hours.is_none() && site.closed.is_empty());
        self.hours.is_none() && self.closed.is_empty() && site_does
    }
}

impl Venue {
    /// The hours that apply to the room: its own, or else its site's, or else the venue's.
    pub(crate) fn hours_of<'a>(&'a self, room: &'a Room) -> &'a Weekly {
        room.hours.as_ref().or_else(|| room.site.as_ref()?.hours.as_ref()).unwrap_or(&self.hours)
    }

    /// The widest of the venue, the site and the room that is closed on that day.
    pub(crate) fn closed_by<'a>(&self, room: &'a Room, date: Date) -> Option<ClosedBy<'a>> {
        if has(&self.closed, date) {
            return Some(ClosedBy::Venue);
        }
        let site = room.site.as_ref().filter(|site| has(&site.closed, date));
        site.map(|site| ClosedBy::Site(site)).or_else(|| has(&room.closed, date).then_some(ClosedBy::Room))
    }

    pub(crate) fn is_closed_on(&self, room: &Room, date: Date) -> bool {
        self.closed_by(room, date).is_some()
    }

    /// When the room is open inside the window.
    pub(crate) fn open_within(&self, room: &Room, window: Interval) -> Vec<Interval> {
        self.open_during(self.hours_of(room), window, |date| self.is_closed_on(room, date))
    }

    /// When the room is open to this tier inside the window. Closed days hold for every tier.
    pub(crate) fn open_to_tier(&self, tier: &Tier, room: &Room, window: Interval) -> Vec<Interval> {
        let mut open = self.open_within(room, window);
        if let Some(hours) = &tier.hours {
            open = Interval::subtract(&open, &Interval::subtract(&[window], &hours.within(&self.zone, window)));
        }
        if let Some(extra) = tier.extra_hours.as_ref().filter(|_| room.hours.is_none()) {
            open.extend(self.open_during(extra, window, |date| self.is_closed_on(room, date)));
            open = Interval::merge(open);
        }
        open
    }

    /// The same for the tier with this id. One that has been removed has the opening hours.
    pub(crate) fn open_under(&self, tier: &TierId, room: &Room, window: Interval) -> Vec<Interval> {
        match self.tier_by_id(tier) {
            Some(tier) => self.open_to_tier(tier, room, window),
            None => self.open_within(room, window),
        }
    }

    /// Whether any tier's hours differ from the opening hours.
    pub(crate) fn has_tier_hours(&self) -> bool {
        self.tiers.iter().any(Tier::has_own_hours)
    }

    /// When the venue itself is open inside the window.
    pub(crate) fn usually_open_within(&self, window: Interval) -> Vec<Interval> {
        self.open_during(&self.hours, window, |date| has(&self.closed, date))
    }

    /// Whether the room is open for all of this time.
    pub fn is_open(&self, room: &Room, interval: Interval) -> bool {
        self.open_within(room, interval) == [interval]
    }

    fn open_during(&self, hours: &Weekly, window: Interval, is_closed: impl Fn(Date) -> bool) -> Vec<Interval> {
        let open_days = self.zone.day_parts(window).filter(|part| !is_closed(part.date));
        Interval::merge(open_days.flat_map(|part| hours.during(part)).collect())
    }
}

fn has(closed: &[RangeInclusive<Date>], date: Date) -> bool {
    closed.iter().any(|days| days.contains(&date))
}
