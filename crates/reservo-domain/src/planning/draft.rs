//! A booking that has not been decided yet.

use super::Scene;
use crate::booking::{quota_minutes, unit_days};
use crate::pricing::{Priced, Tariff};
use crate::time::MINUTES_PER_DAY;
use crate::{
    Booking, Customer, Email, Error, Guest, Holder, Hundredths, Interval, Kind, MAX_BOOKING_MINUTES, Money, Result,
    Room, Size, Tier, Unit,
};

/// The longest block. Nothing longer is even priced.
pub const MAX_BLOCK_MINUTES: u32 = 366 * MINUTES_PER_DAY;

/// One booking that someone would like, with every name resolved.
#[derive(Clone, Copy)]
pub(crate) struct Draft<'a> {
    pub kind: Kind,
    pub room: &'a Room,
    pub interval: Interval,
    pub customer: Customer<'a>,
    /// The address of a customer who is a guest.
    pub guest_email: Option<&'a Email>,
    pub quantity: u32,
    /// The number of the one unit that it must have.
    pub unit: Option<u32>,
    /// The units that a new booking gets if they are free, in order.
    pub preferred: &'a [Unit],
    pub attendees: Option<u32>,
    pub extras: &'a [String],
    pub rates: Rates<'a>,
    pub overriding: bool,
    /// The booking that it would change.
    pub replacing: Option<&'a Booking>,
}

/// How a draft is priced.
#[derive(Clone, Copy)]
pub(crate) enum Rates<'a> {
    /// Under the customer's plan, keeping what was agreed for the booking that it changes.
    Own,
    /// The same, but dropping a price that staff had set.
    Unset,
    /// As if for this tier, without any allowance.
    OfTier(&'a Tier),
    /// At this total.
    Set(Money),
}

/// What an allowed draft gets.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub units: Vec<Unit>,
    pub priced: Priced,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(kind: Kind, room: &'a Room, interval: Interval, customer: Customer<'a>) -> Self {
        Self {
            kind,
            room,
            interval,
            customer,
            guest_email: None,
            quantity: 1,
            unit: None,
            preferred: &[],
            attendees: None,
            extras: &[],
            rates: Rates::Own,
            overriding: false,
            replacing: None,
        }
    }

    pub(crate) fn holder(&self) -> Holder {
        match self.customer.into() {
            Holder::Guest(guest) => Holder::Guest(Guest { email: self.guest_email.cloned(), ..guest }),
            member => member,
        }
    }

    /// The old booking, if the draft keeps its start and its room.
    pub(crate) fn stays(&self) -> Option<&'a Booking> {
        self.replacing.filter(|old| old.room == self.room.id && old.interval.start() == self.interval.start())
    }

    /// The old booking, if the draft stays in its place and is no longer and no larger.
    pub(crate) fn is_no_larger(&self) -> Option<&'a Booking> {
        self.stays().filter(|old| self.interval.end() <= old.interval.end() && self.quantity <= old.quantity)
    }

    /// The old booking, if the draft asks for no time or unit that it does not already have.
    pub(crate) fn needs_no_more(&self) -> Option<&'a Booking> {
        self.is_no_larger().filter(|old| !self.picks_other_unit_than(old))
    }

    pub(super) fn picks_other_unit_than(&self, booking: &Booking) -> bool {
        self.unit.is_some_and(|number| booking.units.iter().all(|unit| unit.number != number))
    }

    pub(crate) fn has_new_holder(&self) -> bool {
        self.replacing.is_some_and(|old| !old.holder.is(self.customer))
    }

    /// The old booking, if the draft remains under its plan.
    fn keeps_plan(&self) -> Option<&'a Booking> {
        self.stays().filter(|_| !self.has_new_holder())
    }

    /// The tier whose rules and prices apply.
    pub(crate) fn tier(&self, scene: &Scene<'a>) -> &'a Tier {
        if let Rates::OfTier(tier) = self.rates {
            return tier;
        }
        let agreed = self.keeps_plan().and_then(|old| scene.venue.tier_by_id(&old.agreement.tier));
        agreed.unwrap_or_else(|| scene.tier_for(self.customer, self.interval.start()))
    }

    /// The company that will stand beside it on the bill.
    pub(crate) fn company(&self, scene: &Scene) -> Option<String> {
        match self.keeps_plan() {
            Some(old) => old.company.clone(),
            None => scene.plan_for(self.customer, self.interval.start())?.company.clone(),
        }
    }

    pub(super) fn tariff(&self, scene: &Scene<'a>) -> Tariff<'a> {
        Tariff {
            venue: scene.venue,
            room: self.room,
            tier: self.tier(scene),
            start: Some(self.interval.start()),
            day: scene.local(self.interval.start()).date(),
            size: Size { minutes: self.interval.minutes(), quantity: self.quantity },
            attendees: self.attendees,
            extras: self.extras,
        }
    }

    /// How many units it takes.
    pub(crate) fn units_needed(&self) -> usize {
        if self.kind == Kind::Block { self.possible_units().len() } else { self.room.units_needed(self.quantity) }
    }

    /// The units among which it takes those, each with its buffer.
    pub(crate) fn possible_units(&self) -> &'a [(Unit, u32)] {
        self.room.units_or_only(self.unit)
    }

    /// A booking keeps its weight for as long as it keeps its room and start.
    fn quota_weight(&self) -> Hundredths {
        self.stays().map_or(self.room.quota_weight, |old| old.agreement.quota_weight)
    }

    pub(super) fn quota_minutes(&self, scene: &Scene) -> u32 {
        quota_minutes(self.counted_minutes(scene), self.quantity, self.quota_weight())
    }

    /// What it gets with these units and this price, which may rest on what was agreed for another room.
    pub(super) fn placement(&self, units: Vec<Unit>, mut priced: Priced) -> Placement {
        priced.agreement.quota_weight = self.quota_weight();
        Placement { units, priced }
    }

    pub(super) fn counted_minutes(&self, scene: &Scene) -> u32 {
        scene.venue.zone().counted_minutes(self.interval)
    }

    pub(super) fn unit_days(&self, scene: &Scene) -> u32 {
        unit_days(scene.local(self.interval.start()), scene.local(self.interval.end()), self.quantity)
    }

    /// Refuses a length that nothing may have, before any work is spent on it.
    ///
    /// One overlong booking is still priced, so that its quote can name the first rule that it breaks.
    pub(crate) fn check_size(&self, scene: &Scene, is_series: bool) -> Result<()> {
        let (limit, max_minutes) = match self.kind {
            Kind::Block => (MAX_BLOCK_MINUTES, MAX_BLOCK_MINUTES),
            Kind::Booking if is_series => (MAX_BOOKING_MINUTES, self.room.max_minutes),
            Kind::Booking => (MAX_BLOCK_MINUTES, self.room.max_minutes),
        };
        let minutes = self.counted_minutes(scene);
        // A year from one wall-clock time to the same may be an hour longer.
        let slack = if self.kind == Kind::Block { 60 } else { 0 };
        if minutes > limit + slack { Err(Error::TooLong { minutes, max_minutes }) } else { Ok(()) }
    }

    /// Whether the booking is what this draft would make, the time aside.
    pub(crate) fn is_twin_of(&self, booking: &Booking, title: Option<&str>) -> bool {
        booking.kind == self.kind
            && booking.room == self.room.id
            && booking.quantity == self.quantity
            && booking.units.len() == self.units_needed()
            && !self.picks_other_unit_than(booking)
            && booking.attendees == self.attendees
            && booking.holder.is(self.customer)
            && booking.title.as_deref() == title
            && self.has_extras_of(booking)
    }

    pub(super) fn has_extras_of(&self, booking: &Booking) -> bool {
        booking.extras.len() == self.extras.len() && self.extras.iter().all(|id| booking.extras.contains(id))
    }
}
