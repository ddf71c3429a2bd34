//! From a wish and a `repeat` rule to a plan for each date. A single booking is a plan with one date.

use jiff::civil::{Date, DateTime};

use crate::Desk;
use crate::planning::admission::{Placement, Wish};
use crate::planning::planner::Planner;
use crate::{Booking, Error, Interval, Moment, Money, Result, Rule, Unavailable, text};

const MAX_OCCURRENCES: usize = 366;
const MAX_YEARS: i16 = 100;

/// One date's time, or why it has none.
pub(crate) type Occurrence = std::result::Result<Interval, Box<Unavailable>>;

/// The dates that a request asks for.
pub(crate) struct Dates {
    pub rule: Option<String>,
    pub first: Interval,
    pub occurrences: Vec<Occurrence>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub placed: Vec<(Interval, Placement)>,
    pub unavailable: Vec<Unavailable>,
}

impl Dates {
    pub(crate) fn intervals(&self) -> impl Iterator<Item = Interval> {
        self.occurrences.iter().flatten().copied()
    }

    pub(crate) fn span(&self) -> Interval {
        self.intervals().fold(self.first, Interval::spanning)
    }
}

impl Plan {
    pub(crate) fn total(&self) -> Money {
        self.placed.iter().map(|(_, placement)| placement.price.total).sum()
    }
}

impl Desk<'_> {
    pub(crate) fn dates(&self, wish: &Wish, repeat: Option<&str>) -> Result<Dates> {
        wish.check_size(repeat.is_some())?;
        let first = wish.interval;
        let Some(repeat) = repeat else { return Ok(Dates { rule: None, first, occurrences: vec![Ok(first)] }) };
        let invalid = |problem: String| Error::argument("repeat", problem);
        let (rule, start) = (Rule::parse(repeat).map_err(invalid)?, self.local(first.start()));
        if !rule.ends() {
            return Err(invalid("needs COUNT or UNTIL, as in FREQ=WEEKLY;COUNT=10".into()));
        }
        if !rule.begins_on(start.wall().date()) {
            return Err(invalid(format!("must have `start` as its first date, but does not name {}", start.day())));
        }
        let instant = |wall| self.venue.zone().rules().to_timestamp(wall).map_or(Moment::MAX, Moment::from);
        let too_many = || invalid(format!("may have at most {MAX_OCCURRENCES} dates, within {MAX_YEARS} years"));
        let mut occurrences = Vec::new();
        for wall in rule.starts(start.wall(), Date::MAX, instant).map_err(invalid)? {
            if occurrences.len() == MAX_OCCURRENCES || wall.year() > start.wall().year() + MAX_YEARS {
                return Err(too_many());
            }
            occurrences.push(if occurrences.is_empty() { Ok(first) } else { self.occurrence(wall, first.minutes()) });
        }
        if rule.falls_short(occurrences.len()) {
            return Err(too_many());
        }
        if occurrences.is_empty() {
            return Err(invalid("has an UNTIL that is before `start`".into()));
        }
        Ok(Dates { rule: Some(rule.to_string()), first, occurrences })
    }

    pub(crate) fn occurrence(&self, wall: DateTime, minutes: u32) -> Occurrence {
        let at = |start: Moment| Interval::new(start, start.plus(minutes)).ok_or(crate::TimeProblem::OutOfRange);
        self.venue.zone().resolve(wall).and_then(at).map_err(|problem| {
            let error = Error::InvalidTime { argument: "start", given: wall.to_string(), problem };
            Box::new(Unavailable { start: wall.to_string(), error })
        })
    }

    pub(crate) fn unavailable(&self, start: Moment, error: Error) -> Unavailable {
        Unavailable { start: self.local(start).to_string(), error }
    }

    /// The refusal of a plan in which some date failed, as far as the caller may see it.
    pub(crate) fn refusal(&self, wish: &Wish, dates: &Dates, mut unavailable: Vec<Unavailable>) -> Result<Error> {
        match unavailable.pop_if(|_| dates.rule.is_none()) {
            Some(only) => self.explain(only.error, wish),
            None => {
                Ok(Error::SeriesUnavailable { count: dates.occurrences.len(), unavailable: self.redact(unavailable) })
            }
        }
    }

    /// Members are not told whose bookings are in the way.
    pub(crate) fn redact(&self, mut unavailable: Vec<Unavailable>) -> Vec<Unavailable> {
        for date in unavailable.iter_mut().filter(|_| !self.is_staff()) {
            if let Error::RoomTaken { conflicts, .. } = &mut date.error {
                conflicts.clear();
            }
        }
        unavailable
    }
}

impl Planner<'_> {
    /// Decides each date in order, each against those before it.
    pub(crate) fn plan(&mut self, wish: &Wish, occurrences: &[Occurrence]) -> Result<Plan> {
        let mut plan = Plan::default();
        for (index, occurrence) in occurrences.iter().enumerate() {
            let wish = match occurrence {
                Ok(interval) => Wish { interval: *interval, ..*wish },
                Err(unavailable) => {
                    plan.unavailable.push((**unavailable).clone());
                    continue;
                }
            };
            match self.decide(&wish)? {
                Ok(placement) => {
                    if index + 1 < occurrences.len() {
                        self.take(&wish, &placement, None)?;
                    }
                    plan.placed.push((wish.interval, placement));
                }
                Err(error) => plan.unavailable.push(self.desk.unavailable(wish.interval.start(), error)),
            }
        }
        Ok(plan)
    }

    /// The stored bookings that are this very wish, with this title, at any of these times.
    pub(crate) fn twins(
        &self,
        wish: &Wish,
        title: Option<&str>,
        times: impl Iterator<Item = Interval>,
    ) -> Result<Vec<Booking>> {
        let at = |time| {
            let holds = wish.room.units.iter().flat_map(move |(unit, _)| self.holds(unit, time));
            holds.filter(move |taken| taken.interval == time).filter_map(|taken| taken.booking)
        };
        let mut ids: Vec<_> = times.flat_map(at).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut twins = self.desk.ledger.bookings_by_id(&ids)?;
        twins.retain(|booking| wish.is_twin_of(booking, title));
        Ok(twins)
    }
}

impl Wish<'_> {
    /// Whether the booking is what this wish would make, the time aside.
    pub(crate) fn is_twin_of(&self, booking: &Booking, title: Option<&str>) -> bool {
        let Booking { kind, room, quantity, attendees, holder, extras, .. } = booking;
        (*kind, room, *quantity, *attendees) == (self.kind, &self.room.id, self.quantity, self.attendees)
            && (holder.member(), booking.title.as_deref()) == (self.party.holder.member(), title)
            && holder.guest().map(text::name_key) == self.party.holder.guest().map(text::name_key)
            && extras.len() == self.extras.len()
            && self.extras.iter().all(|extra| extras.contains(&extra.id))
    }
}
