//! What the simulation remembers of plans and bookings, from the calls that it made and not from what was stored.

use std::collections::{BTreeMap, BTreeSet};

use reservo_domain::{Booking, BookingId, Moment};
use serde_json::Value;

use super::calls::PEOPLE;
use super::card::{self, Card, Rates, Size};

pub fn first_tier(email: &str) -> &'static str {
    if [PEOPLE[0], PEOPLE[2]].contains(&email) { "flex" } else { "plus" }
}

pub fn email(booking: &Booking) -> Option<&str> {
    booking.holder.member().map(|member| member.email.as_str())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub tier: String,
    pub company: Option<String>,
    pub active: bool,
}

/// A price that staff set, with what they set it for.
#[derive(Clone, Debug)]
pub struct SetPrice {
    pub total: i128,
    pub room: String,
    pub start: Moment,
    pub size: Size,
}

/// What was agreed for one booking.
#[derive(Clone, Debug)]
pub struct Deal {
    pub plan: Plan,
    /// The rates when it was last priced afresh.
    pub rates: Rates,
    /// Whether some of it has been priced at other rates since.
    pub is_mixed: bool,
    pub paid: Size,
    pub set_price: Option<SetPrice>,
    /// What its lines must come to.
    pub balance: i128,
    /// The charges and credits among them, by tax rate.
    pub added: BTreeMap<i128, i128>,
    pub free_until: Moment,
    /// Everyone who has held it.
    pub holders: BTreeSet<String>,
}

impl Deal {
    /// The balance, less the deposits that a credit at this rate cannot touch.
    pub fn creditable(&self, rate: i128) -> i128 {
        let others = self.added.iter().filter(|(other, _)| ![rate, self.rates.tax].contains(other));
        self.balance - others.map(|(_, sum)| sum.max(&0)).sum::<i128>()
    }
}

pub struct Model {
    pub card: Card,
    /// The arguments of each `save_member`, with the moment from which they hold.
    saves: Vec<(Moment, Value)>,
    pub deals: BTreeMap<BookingId, Deal>,
    pub ids_used: usize,
    /// The arguments with which staff last booked.
    pub last_booking: Option<Value>,
}

impl Model {
    pub fn new() -> Self {
        Self { card: Card::FIRST, saves: Vec::new(), deals: BTreeMap::new(), ids_used: 0, last_booking: None }
    }

    /// Gives the moment from which the arguments hold.
    pub fn save(&mut self, arguments: &Value, now: Moment) -> Moment {
        let since = arguments["from"].as_str().map_or(now, |day| card::start_of(day.parse().unwrap()));
        self.saves.push((since, arguments.clone()));
        since
    }

    /// For each field, the last call that covers the moment decides.
    pub fn plan(&self, email: &str, moment: Moment) -> Plan {
        let last = |field| {
            let covering = self.saves.iter().filter(|(since, save)| *since <= moment && save["email"] == email);
            covering.filter_map(|(_, save)| save.get(field)).next_back()
        };
        Plan {
            tier: last("tier").and_then(Value::as_str).unwrap_or(first_tier(email)).into(),
            company: last("company").and_then(Value::as_str).map(Into::into),
            active: last("active").and_then(Value::as_bool).unwrap_or(true),
        }
    }

    /// The plan for a booking that is placed now.
    pub fn plan_for(&self, booking: &Booking, now: Moment) -> Plan {
        let start = booking.interval.start();
        let is_current_slot = start.seconds() == now.seconds() / 900 * 900;
        let guest = Plan { tier: "flex".into(), company: None, active: true };
        email(booking).map_or(guest, |email| self.plan(email, if is_current_slot { now } else { start }))
    }

    /// The money and the included minutes that cancelling now would cost, under the steps of `support::Plan`.
    pub fn fee(&self, booking: &Booking, now: Moment) -> (i128, u32) {
        let deal = &self.deals[&booking.id];
        let notice = booking.interval.start().seconds() - now.seconds();
        let percent = match notice {
            _ if now < deal.free_until => 100,
            1.. if notice >= 48 * 3600 || now <= booking.made_at.plus(5) => 100,
            10_800.. => 40,
            _ => 0,
        };
        let total = booking.price.total.minor();
        let credit = (total - deal.creditable(deal.rates.tax)).max(0);
        let minutes = booking.price.included_minutes;
        ((total - (total * i128::from(percent) + 50) / 100 - credit).max(0), minutes - minutes * percent / 100)
    }

    pub fn is_locked(&self, booking: &Booking, now: Moment) -> bool {
        let may_move = booking.terms.change_notice_minutes.is_some() && now <= booking.interval.start().minus(360);
        booking.interval.start() <= now || (self.fee(booking, now) != (0, 0) && !may_move)
    }
}
