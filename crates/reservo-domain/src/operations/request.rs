//! What several requests have in common, and how it is checked.

use super::Desk;
use crate::{
    Booking, BookingFilter, Error, Extra, Holder, Interval, Member, Moment, Money, Per, Result, Room, Tier, text,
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
    /// Its elapsed time. It may stand beside `end` only if the two agree.
    pub duration_minutes: Option<u32>,
}

impl Period {
    /// From a start, for so many minutes.
    pub fn lasting(start: Moment, minutes: u32) -> Self {
        Self { start: Some(start), end: None, duration_minutes: Some(minutes) }
    }

    pub(crate) fn has_length(&self) -> bool {
        self.end.is_some() || self.duration_minutes.is_some()
    }

    pub(crate) fn interval(&self) -> Result<Interval> {
        let start = self.start.ok_or_else(|| Error::argument("start", "is required"))?;
        let by_length = positive("duration_minutes", self.duration_minutes)?.map(|minutes| start.plus(minutes));
        let end = match (self.end, by_length) {
            (Some(end), Some(other)) if end != other => {
                return Err(Error::argument("end", "does not agree with `duration_minutes`. Give only one of them"));
            }
            (Some(end), _) | (_, Some(end)) => end,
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

/// Whom staff act for. With neither field, callers act for themselves, and the front desk for a nameless guest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Whom<'a> {
    /// An email, a full name that fits exactly one member, or `me`.
    pub member: Option<&'a str>,
    /// An outsider's name.
    pub guest: Option<&'a str>,
}

/// How much of a series a cancellation or a change is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// The named booking.
    #[default]
    One,
    /// It and the later ones.
    Following,
    /// It and all that have not begun.
    All,
}

/// A holder, with the tier that applies to them.
#[derive(Clone, Debug)]
pub(crate) struct Party<'a> {
    pub holder: Holder,
    pub tier: &'a Tier,
    pub allowance_minutes: u32,
}

impl<'a> Desk<'a> {
    pub(crate) fn party(&self, whom: Whom) -> Result<Party<'a>> {
        if let Some(name) = text::clean("guest", whom.guest)? {
            self.require_staff("book for a guest")?;
            if whom.member.is_some() {
                return Err(Error::argument("guest", "cannot go with `member`. Give only one of them"));
            }
            return Ok(self.guest_party(Some(name)));
        }
        match (whom.member, &self.caller) {
            (Some(name), _) => match self.named_member(name)? {
                member if member.active => Ok(self.member_party(&member)),
                member => Err(Error::argument("member", format!("names {}, who is not active", member.email))),
            },
            (None, Some(caller)) => Ok(self.member_party(caller)),
            (None, None) => Ok(self.guest_party(None)),
        }
    }

    pub(crate) fn member_party(&self, member: &Member) -> Party<'a> {
        let tier = self.venue.tier(&member.tier).unwrap_or(self.venue.default_tier());
        Party { holder: Holder::Member(member.email.clone()), tier, allowance_minutes: tier.included_minutes }
    }

    pub(crate) fn guest_party(&self, name: Option<String>) -> Party<'a> {
        Party { holder: Holder::Guest(name), tier: self.venue.guest_tier(), allowance_minutes: 0 }
    }

    /// The holder of a booking, in the tier that they have today.
    pub(crate) fn party_of(&self, booking: &Booking) -> Result<Party<'a>> {
        let member = booking.holder.member().map(|email| self.member(email)).transpose()?.flatten();
        let party = member.map_or_else(|| self.guest_party(None), |member| self.member_party(&member));
        Ok(Party { holder: booking.holder.clone(), ..party })
    }

    /// The extras with these ids, once each and in the venue's order.
    pub(crate) fn extras(&self, ids: &[String], attendees: Option<u32>) -> Result<Vec<&'a Extra>> {
        let known = self.venue.extras();
        if ids.len() > 100 {
            return Err(Error::argument("extras", "may have at most 100 entries"));
        }
        let is = |extra: &Extra, id: &str| text::name_key(&extra.id) == text::name_key(id);
        if let Some(unknown) = ids.iter().find(|id| !known.iter().any(|extra| is(extra, id))) {
            let offered = known.iter().map(|extra| &*extra.id).collect::<Vec<_>>().join(", ");
            let problem =
                format!("has \"{}\", which the venue does not offer. It offers: [{offered}]", text::echo(unknown));
            return Err(Error::argument("extras", problem));
        }
        let chosen: Vec<_> = known.iter().filter(|extra| ids.iter().any(|id| is(extra, id))).collect();
        match chosen.iter().find(|extra| extra.per == Per::Attendee && attendees.is_none()) {
            Some(extra) => {
                Err(Error::argument("attendees", format!("is required, as {} is priced by the head", extra.id)))
            }
            None => Ok(chosen),
        }
    }

    pub(crate) fn money(&self, argument: &'static str, text: &str) -> Result<Money> {
        let currency = self.venue.currency();
        currency.parse(text).ok_or_else(|| Error::argument(argument, format!("must be {}", currency.expected_form())))
    }

    pub(crate) fn check_total(&self, expected: Option<Money>, total: Money) -> Result<()> {
        match expected.filter(|expected| *expected != total) {
            Some(expected) => {
                Err(Error::PriceChanged { total: self.venue.amount(total), expected: self.venue.amount(expected) })
            }
            None => Ok(()),
        }
    }

    /// The occurrences that a scope covers, cancelled ones too, by start. The named one is always among them.
    pub(crate) fn in_scope(&self, named: &Booking, scope: Scope) -> Result<Vec<Booking>> {
        if scope == Scope::One || named.series.is_none() {
            return Ok(vec![named.clone()]);
        }
        let mut occurrences = self.ledger.bookings(&BookingFilter { series: named.series, ..BookingFilter::ALL })?;
        occurrences.retain(|other| match scope {
            _ if other.id == named.id => true,
            Scope::All => !other.has_begun(self.now),
            Scope::One | Scope::Following => other.interval.start() >= named.interval.start(),
        });
        Ok(occurrences)
    }
}

pub(crate) fn positive(argument: &'static str, number: Option<u32>) -> Result<Option<u32>> {
    if number == Some(0) { Err(Error::argument(argument, "must be at least 1")) } else { Ok(number) }
}

pub(crate) fn attendees(number: Option<u32>) -> Result<Option<u32>> {
    at_most("attendees", number, MAX_ATTENDEES)
}

/// The size of a page.
pub(crate) fn limit(number: Option<u32>, default: u32) -> Result<u32> {
    Ok(at_most("limit", number, MAX_LIMIT)?.unwrap_or(default))
}

pub(crate) fn quantity(room: &Room, number: Option<u32>) -> Result<u32> {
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
