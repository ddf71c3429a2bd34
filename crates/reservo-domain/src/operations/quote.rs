use std::borrow::Cow;

use super::change::Attempt;
use super::{BookingRequest, ChangeRequest, Desk, SeriesOutcome, request};
use crate::planning::{Planner, Rates};
use crate::pricing::Tariff;
use crate::{Booking, Error, Interval, MAX_BOOKING_MINUTES, Moment, Money, Price, Result, RoomId, Size, Tier, TierId};

/// What booking or changing would cost, and whether it would succeed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quote<'a> {
    /// The room that it would be in.
    pub room: RoomId,
    /// The tier whose prices apply.
    pub tier: TierId,
    /// Its time. An estimate has none, and so no rate bands, no allowance and no problem.
    pub interval: Option<Interval>,
    /// The price of the booking, or of the first date of a series.
    pub price: Price,
    /// The cancellation terms that it would have, in words.
    pub policy: Cow<'a, str>,
    /// Until when it could be cancelled with a full refund.
    pub free_until: Option<Moment>,
    /// The refusal that the request would get.
    pub problem: Option<Error>,
    /// The dates of a series that it would cover.
    pub series: Option<SeriesOutcome>,
    /// What else is known of a change.
    pub change: Option<ChangeQuote>,
}

/// What a [`Quote`] says only of a change.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChangeQuote {
    /// What would be owed more, or less.
    pub price_difference: Money,
    /// Whether the booking would then be locked at once.
    pub is_locked: bool,
}

impl<'a> Desk<'a> {
    /// Decides a request as [`book`](Self::book) does, and stops there. A length without a start gives an estimate.
    ///
    /// `as_tier` asks what another tier would pay, without any allowance.
    ///
    /// # Errors
    ///
    /// If the request makes no sense. One that only breaks a rule gets a quote with a [`problem`](Quote::problem).
    pub fn quote(&self, request: &BookingRequest, as_tier: Option<&'a Tier>) -> Result<Quote<'a>> {
        let mut resolved = self.resolve(request)?;
        if let (Some(tier), Rates::Own) = (as_tier, resolved.rates) {
            resolved.rates = Rates::OfTier(tier);
        }
        let scene = self.scene();
        let period = request.period;
        let tier_at =
            |start| as_tier.unwrap_or_else(|| self.venue.tier_under(scene.plan_for(resolved.customer(), start)));
        let quote = |tier: &'a Tier, price| Quote {
            room: resolved.room.id.clone(),
            tier: tier.id.clone(),
            interval: None,
            price,
            policy: Cow::Borrowed(&tier.policy),
            free_until: None,
            problem: None,
            series: None,
            change: None,
        };
        if let (None, None, None, Some(minutes)) = (period.start, period.end, request.repeat, period.duration_minutes) {
            request::positive("duration_minutes", Some(minutes))?;
            if minutes > MAX_BOOKING_MINUTES {
                return Err(Error::TooLong { minutes, max_minutes: resolved.room.max_minutes });
            }
            if !resolved.room.sessions.is_empty() {
                return Err(Error::argument(
                    "start",
                    format!("is required, as {} is let by sessions", resolved.room.name),
                ));
            }
            let tariff = Tariff {
                venue: self.venue,
                room: resolved.room,
                tier: tier_at(self.now),
                start: None,
                day: self.local(self.now).date(),
                size: Size { minutes, quantity: resolved.quantity },
                attendees: resolved.attendees,
                extras: &resolved.extras,
            };
            let priced =
                request.price.map_or_else(|| tariff.afresh(0), |total| tariff.set_to(total, self.venue.tax()))?;
            return Ok(quote(tier_at(self.now), Price { deposit: resolved.room.deposit, ..priced.price }));
        }

        let draft = resolved.draft(period.interval(self.venue.zone())?);
        let order = self.order(draft, None, request.repeat, request.except)?;
        let interval = order.dates.intervals().next().unwrap_or(draft.interval);
        let outcome = self.planner_of(&order)?.decide_dates(&draft, &order.dates.each)?;
        let (interval, price) = match outcome.placed.first() {
            Some((placed, placement)) if *placed == interval => (interval, placement.priced.price),
            // A refused date has a price too, and the later dates must not use up its allowance.
            first => match (Planner::new(scene, [], interval, draft.customer)?.price(&resolved.draft(interval)), first)
            {
                // An admin is told no price for a day on which their company does not pay.
                (Err(Error::StaffOnly { .. }), Some((placed, placement))) => (*placed, placement.priced.price),
                (Err(Error::StaffOnly { .. }), None) => return Err(self.refusal(&order, outcome.unavailable)?),
                (priced, _) => (interval, priced?.price),
            },
        };
        let series = order.sum(outcome.placed.len(), outcome.total(), self.redact(outcome.unavailable.clone()));
        let tier = tier_at(interval.start());
        let is_refused = !outcome.can_be_booked(request.skip_unavailable);
        Ok(Quote {
            interval: Some(interval),
            free_until: tier.terms.free_until(interval.start(), self.now, self.now),
            problem: is_refused.then(|| self.refusal(&order, outcome.unavailable)).transpose()?,
            series,
            ..quote(tier, price)
        })
    }

    /// Decides a request as [`change`](Self::change) does, and stores nothing.
    ///
    /// # Errors
    ///
    /// If the request makes no sense, or the booking can no longer change. One that only breaks a rule gets a quote
    /// with a [`problem`](Quote::problem).
    pub fn quote_change(&self, request: &ChangeRequest) -> Result<Quote<'a>> {
        let quote = |booking: Booking, price_difference| Quote {
            tier: booking.agreement.tier.clone(),
            interval: Some(booking.interval),
            price: booking.price,
            policy: booking.policy(self.now).into(),
            free_until: booking.free_until(self.now),
            problem: None,
            series: None,
            change: Some(ChangeQuote { price_difference, is_locked: booking.is_locked(self.now) }),
            room: booking.room,
        };
        Ok(match self.attempt_change(request)? {
            Attempt::Allowed(decision) => {
                let changed = decision.answer;
                Quote { series: changed.series, ..quote(changed.booking, changed.price_difference) }
            }
            Attempt::Refused { refusal, asked, price_difference } => {
                Quote { problem: Some(refusal), ..quote(*asked, price_difference) }
            }
        })
    }
}
