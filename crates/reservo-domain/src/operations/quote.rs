use super::request::{self, Party};
use super::{BookingRequest, Desk, SeriesOutcome};
use crate::planning::planner::Planner;
use crate::pricing::{Tariff, extras_line};
use crate::venue::MAX_BOOKING_MINUTES;
use crate::{Error, Interval, Price, Result, Room, Tier};

/// What booking would cost, and whether it would succeed.
#[derive(Clone, Debug)]
pub struct Quote<'a> {
    /// The room.
    pub room: &'a Room,
    /// The tier whose prices and terms apply.
    pub tier: &'a Tier,
    /// When. An estimate has no time, and so no rate bands, no allowance and no problem.
    pub interval: Option<Interval>,
    /// The price of the booking, or of the first date of a series.
    pub price: Price,
    /// The refusal that booking would give.
    pub problem: Option<Error>,
    /// The dates of a series that could be booked.
    pub series: Option<SeriesOutcome>,
}

impl<'a> Desk<'a> {
    /// Decides a request as [`book`](Self::book) does, and stops there. A length without a start gives an estimate.
    ///
    /// `as_tier` asks what another tier would pay, without any allowance.
    pub fn quote(&self, request: &BookingRequest, as_tier: Option<&str>) -> Result<Quote<'a>> {
        let mut order = self.order(request)?;
        if let Some(tier) = as_tier {
            order.party = Party { tier: self.venue.tier(tier)?, allowance_minutes: 0, ..order.party };
        }
        let (room, tier, period) = (order.room, order.party.tier, request.period);
        if let (None, None, None, Some(minutes)) = (period.start, period.end, request.repeat, period.duration_minutes) {
            request::positive("duration_minutes", Some(minutes))?;
            if minutes > MAX_BOOKING_MINUTES {
                return Err(Error::TooLong { minutes, max_minutes: room.max_minutes });
            }
            let tariff = Tariff { venue: self.venue, room, tier, quantity: order.quantity };
            let extras = extras_line(&order.extras, minutes, order.attendees);
            let price = tariff.price(tariff.list_without_bands(minutes), extras, minutes, 0)?;
            return Ok(Quote { room, tier, interval: None, price, problem: None, series: None });
        }
        let wish = order.wish(period.interval()?);
        let dates = self.dates(&wish, request.repeat)?;
        let plan = Planner::new(self, [room], dates.span())?.plan(&wish, &dates.occurrences)?;
        let price = match plan.placed.first() {
            Some((interval, placement)) if *interval == wish.interval => placement.price,
            // A refused date has a price too, and the plan's later dates must not use up its allowance.
            _ => Planner::new(self, [], wish.interval)?.price(&wish)?.0,
        };
        let series = dates.rule.as_ref().map(|_| SeriesOutcome {
            count: plan.placed.len(),
            total: plan.total(),
            unavailable: self.redact(plan.unavailable.clone()),
        });
        let is_refused = !plan.unavailable.is_empty();
        let problem = is_refused.then(|| self.refusal(&wish, &dates, plan.unavailable)).transpose()?;
        Ok(Quote { room, tier, interval: Some(wish.interval), price, problem, series })
    }
}
