//! Makes a booking a series, or a series longer.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::{Attempt, ChangeRequest, Changed};
use crate::operations::block::are_side_by_side;
use crate::operations::journal::{Journal, Record};
use crate::operations::{Desk, Period, Update, request};
use crate::planning::{Dates, Draft, MAX_DATES, Rates};
use crate::{Action, Booking, BookingFilter, Customer, Decision, Error, Kind, Ledger, Money, Result, Rule, Series};

impl Desk<'_> {
    /// Books the dates of the rule that the series never had, each like the named booking and as a new booking.
    pub(super) fn add_dates(
        &self,
        named: Booking,
        series: Option<Series>,
        rule: &Rule,
        request: &ChangeRequest,
    ) -> Result<Attempt> {
        check_only_adds(request)?;
        let member = self.ledger().members_by_id(named.holder.member_id().as_slice())?.pop();
        let customer = member.as_ref().map_or(Customer::Guest(named.holder.guest()), Customer::Member);
        let room = self.venue.room(&named.room)?;
        let price = request.price.applied_to(&None).filter(|_| named.kind == Kind::Booking);
        let draft = Draft {
            quantity: request::quantity(room, Some(named.quantity))?,
            unit: room.pick_unit(request.unit, named.quantity)?.or_else(|| room.unit_blocked_by(&named)),
            guest_email: named.holder.guest_email(),
            attendees: named.attendees,
            extras: &named.extras,
            rates: price.map_or(Rates::Own, Rates::Set),
            overriding: request.overriding,
            ..Draft::new(named.kind, room, named.interval, customer)
        };
        let mut order = self.order(draft, named.title.clone(), Some(rule), request.except)?;
        let had = self.dates_so_far(&named, series.as_ref(), &order.dates)?;
        order.dates.each.retain(|(day, _)| !had.contains(day));
        if order.dates.each.is_empty() {
            return Ok(Attempt::Allowed(Decision::unchanged(Changed::nothing(named.clone())).into()));
        }

        let outcome = self.planner_of(&order)?.decide_dates(&draft, &order.dates.each)?;
        let outcome = match self.accept(outcome, &order, request.skip_unavailable) {
            Ok(outcome) => outcome,
            Err(refusal) => {
                return Ok(Attempt::Refused { refusal, asked: named.clone().into(), price_difference: Money::ZERO });
            }
        };
        let count = outcome.placed.len();
        let total = outcome.total();

        let mut journal = Journal::new(self);
        let mut series = match series {
            Some(series) => series,
            None => {
                let after = Booking { series: Some(named.id), ..named.clone() };
                let by = self.actor.reference();
                let record = Record {
                    by,
                    action: Action::Changed,
                    note: Some(super::REPEAT_NOTE.into()),
                    on_the_bill: "Repeated",
                };
                journal.update(named.clone(), after, record)?;
                Series::new(named.id, Some(rule), named.interval.start(), order.dates.left_out.clone())
            }
        };
        for (interval, placement) in outcome.placed {
            series.later_dates.push(self.local(interval.start()).date());
            let id = journal.ledger.fresh_id()?;
            journal.add(id, &Draft { interval, ..draft }, placement, named.title.clone(), Some(series.id))?;
        }
        series.later_dates.extend(order.dates.left_out.iter().filter(|day| !had.contains(day)));
        journal.changes().series.insert(series.id, Series { last_change: None, ..series });
        let unavailable = self.redact(outcome.unavailable);
        let answer = Changed {
            count,
            price_difference: total,
            series: order.sum(count, total, unavailable.clone()),
            unavailable,
            ..Changed::nothing(journal.latest(&named).clone())
        };
        Ok(Attempt::Allowed(journal.close(answer)?.into()))
    }

    /// Each date that the series has, or once had or left out. None of them is booked again.
    ///
    /// It refuses a rule that would drop a date, or make the series too long.
    fn dates_so_far(&self, named: &Booking, series: Option<&Series>, wanted: &Dates) -> Result<BTreeSet<Date>> {
        let day_of = |booking: &Booking| booking.local_start().date();
        let Some(series) = series else { return Ok([day_of(named)].into()) };
        let first_rule = series.rule.as_deref().map(|rule| self.read_rule(rule)).transpose()?;
        let first_days = first_rule.and_then(|rule| Dates::days_of(self.venue.zone(), &rule, series.first_start).ok());
        let mut had: BTreeSet<Date> = first_days.into_iter().flatten().collect();
        had.extend(&series.later_dates);

        let bookings = self.ledger().bookings(&BookingFilter { series: Some(series.id), ..BookingFilter::ALL })?;
        if named.kind == Kind::Block && are_side_by_side(&bookings) {
            return Err(Error::argument(
                "repeat",
                "cannot add dates to a whole site's block. Use block_room for those",
            ));
        }
        let wanted_days: BTreeSet<Date> = wanted.each.iter().map(|(day, _)| *day).collect();
        let later = bookings.iter().filter(|it| it.is_live(self.now) && it.interval.start() > named.interval.start());
        // A date that was moved to another day is off the pattern, and no rule would name it.
        if let Some(dropped) = later.map(day_of).find(|day| had.contains(day) && !wanted_days.contains(day)) {
            let problem = format!(
                "can only add dates, but leaves out {dropped}, which the series has. It counts from the booking that you \
                 name. To drop dates, cancel them"
            );
            return Err(Error::argument("repeat", problem));
        }
        had.extend(bookings.iter().map(day_of));
        if bookings.len() + wanted_days.difference(&had).count() > MAX_DATES {
            return Err(Error::argument(
                "repeat",
                format!("would take the series past {MAX_DATES} dates. Book a new one"),
            ));
        }
        Ok(had)
    }
}

fn check_only_adds(request: &ChangeRequest) -> Result<()> {
    let changes_more = request.room.is_some()
        || request.period != Period::default()
        || request.title != Update::Keep
        || request.attendees != Update::Keep
        || request.quantity.is_some()
        || request.extras.is_some()
        || request.customer.is_some();
    match changes_more {
        true => Err(Error::argument("repeat", "only adds dates. Make any other change in a call of its own")),
        false => Ok(()),
    }
}
