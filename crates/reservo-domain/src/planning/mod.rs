//! Whether a booking is allowed, where it goes, and what else is free.
//!
//! [`Planner::decide`] is the only place that says whether a booking is allowed and what it costs. Quotes, bookings,
//! changes, series, searches, alternatives and imports all go through it, so they cannot disagree.

mod admission;
mod alternatives;
mod bounds;
mod dates;
mod draft;
mod funds;
mod knock_on;
mod meter;
mod openings;
mod planner;
mod search;
mod supply;
mod timetable;

pub(crate) use bounds::{Bounds, ever_shorter, first_that_fits, if_it_fits};
pub(crate) use dates::{Dates, MAX_DATES, Outcome, Pattern};
pub use draft::MAX_BLOCK_MINUTES;
pub(crate) use draft::{Draft, Placement, Rates};
pub(crate) use funds::{Funds, at_least_zero};
pub(crate) use planner::Planner;
pub use search::Found;
pub(crate) use search::Search;
pub(crate) use timetable::Timetable;

use crate::{
    Booking, BookingFilter, CompanyId, Counts, Customer, Error, Interval, Ledger, LocalTime, MemberId, Moment, Month,
    Plan, Result, Room, StatusFilter, Tier, Unavailable, Venue,
};

/// What every decision is made against.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub venue: &'a Venue,
    pub ledger: &'a dyn Ledger,
    pub now: Moment,
    pub open_month: Month,
    pub bounds: Bounds,
    pub counts: Counts,
    /// The caller, if they are a company's admin and not staff.
    pub admin: Option<Admin>,
}

/// A member who may act for the people of their company.
#[derive(Clone, Copy)]
pub(crate) struct Admin {
    pub member: MemberId,
    pub company: CompanyId,
}

impl<'a> Scene<'a> {
    pub(crate) fn local(&self, moment: Moment) -> LocalTime {
        self.venue.zone().local(moment)
    }

    pub(crate) fn current_slot(&self) -> Moment {
        self.venue.slot_at(self.now)
    }

    /// The same, but reading no more than so many claims at once.
    pub(crate) fn reading_at_most(self, claims: u32) -> Self {
        Self { bounds: Bounds { claims: claims.min(self.bounds.claims), ..self.bounds }, ..self }
    }

    /// The member's bookings that hold their room during the window.
    pub(crate) fn held_by(&self, member: MemberId, window: Interval) -> Result<Vec<Booking>> {
        let status = StatusFilter::Confirmed;
        Ok(self.ledger.bookings(&BookingFilter { window, member: Some(member), status, ..BookingFilter::ALL })?)
    }

    pub(crate) fn unavailable(&self, start: Moment, error: Error) -> Unavailable {
        Unavailable { start: self.local(start).to_string(), error }
    }

    /// The plan under which a booking with this start is made now. A guest has none.
    pub(crate) fn plan_for<'c>(&self, customer: Customer<'c>, start: Moment) -> Option<&'c Plan> {
        Some(customer.member()?.plans.at(self.plan_time(start)))
    }

    /// A plan that began a minute ago applies to the current slot, though that began before it.
    fn plan_time(&self, start: Moment) -> Moment {
        if start < self.now && start >= self.current_slot() { self.now } else { start }
    }

    pub(crate) fn tier_for(&self, customer: Customer, start: Moment) -> &'a Tier {
        self.venue.tier_under(self.plan_for(customer, start))
    }

    /// When the room is open to the customer inside the window, under the plan that they have at each time.
    pub(crate) fn open_to(&self, customer: Customer, room: &Room, window: Interval) -> Vec<Interval> {
        let venue = self.venue;
        if !venue.has_tier_hours() {
            return venue.open_within(room, window);
        }
        let mut open = Vec::new();
        let mut from = window.start();
        let mut tier = venue.tier_under(customer.member().map(|member| member.plans.at(from)));
        for plan in customer.member().into_iter().flat_map(|member| member.plans.after(window.start())) {
            // A plan that began during the current slot applies to all of it.
            let since = if plan.since <= self.now { venue.slot_at(plan.since) } else { plan.since };
            let until = since.clamp(from, window.end());
            open.extend(Interval::new(from, until).into_iter().flat_map(|part| venue.open_to_tier(tier, room, part)));
            from = until;
            tier = venue.tier_under(Some(plan));
        }
        open.extend(
            Interval::new(from, window.end()).into_iter().flat_map(|part| venue.open_to_tier(tier, room, part)),
        );
        Interval::merge(open)
    }
}

impl Venue {
    /// A plan's tier, or that of guests. One that has since been removed falls back to the default.
    pub(crate) fn tier_under(&self, plan: Option<&Plan>) -> &Tier {
        plan.map_or(self.guest_tier(), |plan| self.tier_by_id(&plan.tier).unwrap_or(self.default_tier()))
    }
}
