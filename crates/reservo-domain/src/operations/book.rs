use super::journal::Journal;
use super::request::{self, Party};
use super::{Desk, Period, Whom};
use crate::planning::admission::Wish;
use crate::planning::occurrences::{Dates, Plan};
use crate::planning::planner::Planner;
use crate::{
    Booking, BookingFilter, BookingId, Decision, Error, Extra, Interval, Kind, Money, Result, Room, Series,
    StatusFilter, Unavailable, text,
};

/// What to book or quote.
#[derive(Clone, Copy, Debug, Default)]
pub struct BookingRequest<'a> {
    /// The room's id or name.
    pub room: &'a str,
    /// When.
    pub period: Period,
    /// For whom.
    pub whom: Whom<'a>,
    /// What it is for.
    pub title: Option<&'a str>,
    /// The head count.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// The ids of extras.
    pub extras: &'a [String],
    /// An RFC 5545 rule with `COUNT` or `UNTIL`.
    pub repeat: Option<&'a str>,
    /// Books the dates of a series that can be had, where otherwise none is booked.
    pub skip_unavailable: bool,
    /// The total that was agreed, as a decimal. Any other is refused.
    pub expected_total: Option<&'a str>,
    /// Staff lift the venue's rules, but never the grid or a clash.
    pub overriding: bool,
}

impl<'a> BookingRequest<'a> {
    /// A plain booking for the caller.
    pub fn new(room: &'a str, period: Period) -> Self {
        Self { room, period, ..Self::default() }
    }
}

/// The answer to booking or blocking.
#[derive(Clone, Debug)]
pub struct Booked {
    /// The booking, or the first of the series.
    pub booking: Booking,
    /// The request repeated an earlier one, and nothing was booked.
    pub already_booked: bool,
    /// The series, if one was asked for.
    pub series: Option<SeriesOutcome>,
    /// The bookings that a block cancelled.
    pub cancelled: Vec<BookingId>,
}

/// The sum of a series.
#[derive(Clone, Debug)]
pub struct SeriesOutcome {
    /// How many dates it has.
    pub count: usize,
    /// What they cost together.
    pub total: Money,
    /// The dates that cannot be had.
    pub unavailable: Vec<Unavailable>,
}

/// A request with its names resolved and its numbers checked.
pub(super) struct Order<'a> {
    pub room: &'a Room,
    pub party: Party<'a>,
    pub quantity: u32,
    pub attendees: Option<u32>,
    pub extras: Vec<&'a Extra>,
    pub overriding: bool,
}

impl Order<'_> {
    pub(super) fn wish(&self, interval: Interval) -> Wish<'_> {
        let Self { quantity, attendees, overriding, .. } = *self;
        let plain = Wish::new(Kind::Booking, self.room, interval, &self.party);
        Wish { quantity, attendees, overriding, extras: &self.extras, ..plain }
    }
}

impl<'a> Desk<'a> {
    /// Books a room, once or as a series. A request that repeats a confirmed booking gives that one back.
    pub fn book(&self, request: &BookingRequest) -> Result<Decision<Booked>> {
        let order = self.order(request)?;
        let title = text::clean("title", request.title)?;
        let expected_total = request.expected_total.map(|total| self.money("expected_total", total)).transpose()?;
        let wish = order.wish(request.period.interval()?);
        let dates = self.dates(&wish, request.repeat)?;
        let mut planner = Planner::new(self, [wish.room], dates.span())?;
        if let Some(earlier) = self.booked_before(&mut planner, &wish, title.as_deref(), &dates)? {
            return Ok(Decision::unchanged(earlier));
        }
        let plan = self.accept(planner.plan(&wish, &dates.occurrences)?, &wish, &dates, request.skip_unavailable)?;
        self.check_total(expected_total, plan.total())?;
        self.write_plan(Journal::new(self), &wish, title, dates, plan)
    }

    pub(super) fn order(&self, request: &BookingRequest) -> Result<Order<'a>> {
        if request.overriding {
            self.require_staff("override the venue's rules")?;
        }
        let (party, room) = (self.party(request.whom)?, self.venue.room(request.room)?);
        let attendees = request::attendees(request.attendees)?;
        Ok(Order {
            room,
            party,
            quantity: request::quantity(room, request.quantity)?,
            attendees,
            extras: self.extras(request.extras, attendees)?,
            overriding: request.overriding,
        })
    }

    /// The plan, if it may be booked as it is.
    pub(super) fn accept(&self, plan: Plan, wish: &Wish, dates: &Dates, skip_unavailable: bool) -> Result<Plan> {
        if plan.placed.is_empty() || !(plan.unavailable.is_empty() || skip_unavailable) {
            return Err(self.refusal(wish, dates, plan.unavailable)?);
        }
        Ok(plan)
    }

    pub(super) fn write_plan(
        &self,
        mut journal: Journal,
        wish: &Wish,
        title: Option<String>,
        dates: Dates,
        plan: Plan,
    ) -> Result<Decision<Booked>> {
        let (count, total, mut series_id) = (plan.placed.len(), plan.total(), None);
        for (interval, placement) in plan.placed {
            let id = self.ledger.fresh_id()?;
            series_id = series_id.or(dates.rule.as_ref().map(|_| id));
            journal.add(id, &Wish { interval, ..*wish }, placement, title.clone(), series_id);
        }
        let series = series_id.zip(dates.rule).map(|(id, rule)| {
            journal.changes.series.push(Series { id, rule, first_start: dates.first.start(), last_change: None });
            SeriesOutcome { count, total, unavailable: self.redact(plan.unavailable) }
        });
        let booking =
            journal.changes.added.first().cloned().ok_or_else(|| Error::argument("repeat", "has no dates"))?;
        let cancelled = journal.changes.replaced.iter().map(|(before, _)| before.id).collect();
        Ok(journal.close(Booked { booking, already_booked: false, series, cancelled }))
    }

    /// What an earlier copy of this request booked, if any of it is still confirmed.
    pub(super) fn booked_before(
        &self,
        planner: &mut Planner,
        wish: &Wish,
        title: Option<&str>,
        dates: &Dates,
    ) -> Result<Option<Booked>> {
        let found = |booking, series| Some(Booked { booking, already_booked: true, series, cancelled: Vec::new() });
        let twins = planner.twins(wish, title, dates.intervals())?;
        let Some(rule) = &dates.rule else {
            return Ok(twins.into_iter().find(|twin| twin.series.is_none()).and_then(|twin| found(twin, None)));
        };
        let mut candidates: Vec<_> = twins.iter().filter_map(|twin| twin.series).collect();
        candidates.dedup();
        for id in candidates {
            if self.ledger.series(id)?.is_none_or(|it| it.rule != *rule || it.first_start != dates.first.start()) {
                continue;
            }
            let filter = BookingFilter { series: Some(id), status: StatusFilter::Confirmed, ..BookingFilter::ALL };
            let booked = self.ledger.bookings(&filter)?;
            let mut others = dates.occurrences.clone();
            others.retain(|date| !booked.iter().any(|booking| date.as_ref() == Ok(&booking.interval)));
            let series = SeriesOutcome {
                count: booked.len(),
                total: booked.iter().map(|booking| booking.price.total).sum(),
                unavailable: self.redact(planner.plan(wish, &others)?.unavailable),
            };
            return Ok(booked.into_iter().next().and_then(|first| found(first, Some(series))));
        }
        Ok(None)
    }
}
