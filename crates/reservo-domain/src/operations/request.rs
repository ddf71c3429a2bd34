//! What several requests have in common, and how it is checked.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::Desk;
use crate::planning::Draft;
use crate::{
    Actor, Booking, BookingFilter, BookingId, Customer, Error, Interval, Kind, Member, Moment, Money, Per, Result,
    Room, Unavailable, Zone, text,
};

const MAX_LIMIT: u32 = 200;
const MAX_ATTENDEES: u32 = 1_000_000;

/// A start with an end or a length, as far as a request gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    /// When it starts.
    pub start: Option<Moment>,
    /// When it ends.
    pub end: Option<Moment>,
    /// Its elapsed time, except that from a midnight each 1,440 minutes are a whole day, however long that day is.
    /// It may stand beside `end` only if the two agree.
    pub duration_minutes: Option<u32>,
}

impl Period {
    /// From a start, for so many minutes.
    pub fn lasting(start: Moment, minutes: u32) -> Self {
        Self { start: Some(start), end: None, duration_minutes: Some(minutes) }
    }

    pub(super) fn has_length(&self) -> bool {
        self.end.is_some() || self.duration_minutes.is_some()
    }

    pub(super) fn interval(&self, zone: &Zone) -> Result<Interval> {
        let start = self.start.ok_or_else(|| Error::argument("start", "is required"))?;
        let end = match (self.end, positive("duration_minutes", self.duration_minutes)?) {
            (Some(end), Some(minutes)) if end != start.plus(minutes) && end != zone.end_after(start, minutes) => {
                return Err(Error::argument("end", "does not agree with `duration_minutes`. Give only one of them"));
            }
            (Some(end), _) => end,
            (None, Some(minutes)) => zone.end_after(start, minutes),
            (None, None) => return Err(Error::argument("duration_minutes", "or `end` is required")),
        };
        Interval::new(start, end).ok_or_else(|| Error::argument("end", "must be after the start"))
    }
}

impl From<Interval> for Period {
    fn from(interval: Interval) -> Self {
        Self { start: Some(interval.start()), end: Some(interval.end()), duration_minutes: None }
    }
}

/// How much of a series a cancellation or a change is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Only the named booking.
    #[default]
    One,
    /// The named booking and the later ones.
    Following,
    /// The named booking and all that have not begun.
    All,
}

/// What a request does to a value that may be absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update<T> {
    /// It stays as it is.
    #[default]
    Keep,
    /// It is removed.
    Clear,
    /// It becomes this.
    Set(T),
}

impl<T: Clone> Update<T> {
    pub(super) fn applied_to(&self, before: &Option<T>) -> Option<T> {
        match self {
            Self::Keep => before.clone(),
            Self::Clear => None,
            Self::Set(value) => Some(value.clone()),
        }
    }
}

impl Update<&str> {
    /// Text of which nothing is left once it is cleaned changes nothing.
    pub(super) fn cleaned(self, argument: &'static str) -> Result<Update<String>> {
        Ok(match self {
            Self::Keep => Update::Keep,
            Self::Clear => Update::Clear,
            Self::Set(text) => text::clean(argument, Some(text))?.into(),
        })
    }
}

/// `None` keeps the value.
impl<T> From<Option<T>> for Update<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Keep, Self::Set)
    }
}

/// A customer whom the caller may act for, with a guest's name cleaned.
pub(super) enum Checked<'c> {
    Member(&'c crate::Member),
    Guest(Option<String>),
}

impl Checked<'_> {
    pub(super) fn customer(&self) -> Customer<'_> {
        match self {
            Self::Member(member) => Customer::Member(member),
            Self::Guest(name) => Customer::Guest(name.as_deref()),
        }
    }
}

impl Desk<'_> {
    /// Whom a request is for. Members act for themselves unless it says otherwise, and the front desk for a guest.
    pub(super) fn customer<'c>(&'c self, named: Option<Customer<'c>>) -> Result<Checked<'c>> {
        match (named, &self.actor) {
            (_, Actor::Visitor) => Err(Error::MembersOnly),
            (None, Actor::Member(caller)) => Ok(Checked::Member(caller)),
            (None, Actor::FrontDesk | Actor::System) => Ok(Checked::Guest(None)),
            (Some(Customer::Guest(name)), _) => {
                self.require_staff("book for a guest")?;
                Ok(Checked::Guest(text::clean("guest", name)?))
            }
            (Some(Customer::Member(member)), _) => {
                self.require_right_to_book_for(member)?;
                Ok(Checked::Member(member))
            }
        }
    }

    /// The start of the day from which something is to hold, if one is given.
    pub(super) fn first_moment(&self, from: Option<Date>) -> Result<Option<Moment>> {
        let first_day = self.open_month.first();
        if from.is_some_and(|day| day < first_day) {
            let problem = format!("may be {first_day} at the earliest, as a month that is over never changes");
            return Err(Error::argument("from", problem + ". add_charge corrects a bill"));
        }
        Ok(from.map(|day| self.venue.zone().start_of(day)))
    }

    /// Refuses a member who is not active now, and is not going to be.
    pub(super) fn refuse_leaver(&self, customer: Option<Customer>) -> Result<()> {
        let has_left = |member: &&Member| !member.plans.onward(self.now).any(|plan| plan.active);
        let Some(Member { email, .. }) = customer.and_then(Customer::member).filter(has_left) else { return Ok(()) };
        let problem = format!("names {email}, who is not active. Only `override` books for them");
        Err(Error::argument("member", problem))
    }

    /// The ids of these extras as the venue spells them, once each and in its order.
    pub(super) fn extras(&self, ids: &[String], attendees: Option<u32>) -> Result<Vec<String>> {
        let known = self.venue.extras();
        if ids.len() > 100 {
            return Err(Error::argument("extras", "may have at most 100 entries"));
        }
        let mut places = BTreeSet::new();
        let keys: Vec<_> = known.iter().filter(|_| !ids.is_empty()).map(|extra| text::name_key(&extra.id)).collect();
        for id in ids {
            let key = text::name_key(id);
            if let Some(place) = keys.iter().position(|known| *known == key) {
                places.insert(place);
                continue;
            }
            let offered = known.iter().map(|extra| &*extra.id).collect::<Vec<_>>().join(", ");
            let problem = format!("has \"{}\", which the venue does not offer. It offers: [{offered}]", text::echo(id));
            return Err(Error::argument("extras", problem));
        }
        let chosen = || places.iter().map(|place| &known[*place]);
        match chosen().find(|extra| extra.per == Per::Attendee && attendees.is_none()) {
            Some(extra) => {
                Err(Error::argument("attendees", format!("is required, as {} is priced by the head", extra.id)))
            }
            None => Ok(chosen().map(|extra| extra.id.clone()).collect()),
        }
    }

    /// Refuses a price from anyone but staff, and a negative one from anyone.
    pub(super) fn check_set_price(&self, price: Option<Money>) -> Result<()> {
        self.require_staff("set a price")?;
        match price.filter(|price| *price < Money::ZERO) {
            Some(_) => Err(Error::argument("price", "must not be negative. add_charge gives a credit")),
            None => Ok(()),
        }
    }

    pub(super) fn check_total(&self, expected: Option<Money>, total: Money) -> Result<()> {
        match expected.filter(|expected| *expected != total) {
            Some(expected) => {
                Err(Error::PriceChanged { total: self.venue.amount(total), expected: self.venue.amount(expected) })
            }
            None => Ok(()),
        }
    }

    /// The bookings of a series that the caller may see, by start. Staff may have given some to other people.
    pub(super) fn visible_in_series(&self, series: BookingId) -> Result<Vec<Booking>> {
        let mut bookings = self.ledger().bookings(&BookingFilter { series: Some(series), ..BookingFilter::ALL })?;
        bookings.retain(|booking| self.may_see(booking));
        Ok(bookings)
    }

    /// The bookings that a scope covers, cancelled ones too, by start. The named one is always among them.
    pub(super) fn in_scope(&self, named: &Booking, scope: Scope) -> Result<Vec<Booking>> {
        let Some(series) = named.series.filter(|_| scope != Scope::One) else { return Ok(vec![named.clone()]) };
        let mut bookings = self.visible_in_series(series)?;
        // A part of a site's block starts later where another block came first.
        let goes_with_it = |other: &Booking| match other.kind {
            Kind::Block => {
                other.interval.overlaps(named.interval) || (named.has_ended(self.now) && !other.has_ended(self.now))
            }
            Kind::Booking => other.interval.start() == named.interval.start(),
        };
        bookings.retain(|other| match scope {
            _ if other.id == named.id => true,
            Scope::All => !other.has_begun(self.now) || goes_with_it(other),
            Scope::One | Scope::Following => other.interval.start() >= named.interval.start(),
        });
        Ok(bookings)
    }

    /// Adds alternatives to a refusal that has them, and hides the bookings that the caller may not see.
    pub(super) fn explain(&self, mut refusal: Error, draft: &Draft) -> Result<Error> {
        if let Error::RoomTaken { conflicts, .. } = &mut refusal
            && let Some(member) = self.actor.member().filter(|_| !self.is_staff())
        {
            let reach = self.venue.longest_buffer_minutes();
            let own = self.scene().held_by(member.id, draft.interval.widened(reach, reach))?;
            let own = BTreeSet::from_iter(own.iter().map(|booking| booking.id));
            conflicts.retain(|id| own.contains(id));
        }
        if let Error::RoomTaken { alternatives, .. }
        | Error::Closed { alternatives, .. }
        | Error::NotASession { alternatives, .. } = &mut refusal
            && draft.kind == Kind::Booking
        {
            *alternatives = self.scene().alternatives(draft)?;
        }
        Ok(refusal)
    }

    /// Members are not told whose bookings are in the way of a series.
    pub(super) fn redact(&self, mut unavailable: Vec<Unavailable>) -> Vec<Unavailable> {
        for date in unavailable.iter_mut().filter(|_| !self.is_staff()) {
            if let Error::RoomTaken { conflicts, .. } = &mut date.error {
                conflicts.clear();
            }
        }
        unavailable
    }
}

pub(super) fn positive(argument: &'static str, number: Option<u32>) -> Result<Option<u32>> {
    if number == Some(0) { Err(Error::argument(argument, "must be at least 1")) } else { Ok(number) }
}

pub(super) fn attendees(number: Option<u32>) -> Result<Option<u32>> {
    at_most("attendees", number, MAX_ATTENDEES)
}

/// The size of a page.
pub(super) fn limit(number: Option<u32>, default: u32) -> Result<u32> {
    Ok(at_most("limit", number, MAX_LIMIT)?.unwrap_or(default))
}

pub(super) fn quantity(room: &Room, number: Option<u32>) -> Result<u32> {
    match (positive("quantity", number)?.unwrap_or(1), room.count.unwrap_or(1)) {
        (quantity, count) if quantity <= count => Ok(quantity),
        (_, count) => Err(Error::argument("quantity", format!("may be at most {count} for {}", room.name))),
    }
}

fn at_most(argument: &'static str, number: Option<u32>, max: u32) -> Result<Option<u32>> {
    if number > Some(max) {
        Err(Error::argument(argument, format!("may be at most {max}")))
    } else {
        positive(argument, number)
    }
}
