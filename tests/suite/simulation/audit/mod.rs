//! The money rules of `docs/rules.md`, by their numbers there, checked naively and without the domain's own code.

mod bills;
mod minutes;
mod prices;
mod withdrawals;

use reservo_domain::{Booking, BookingId, Moment};
use serde_json::Value;

use super::calls::Call;
use super::model::Model;
use super::state::State;

/// The cases that a run must come across for its checks to mean something.
pub const SIGHTS: [&str; 13] = [
    "grew at new rates",
    "shrank at new rates",
    "grew at the same rates",
    "moved with a set price",
    "got freed minutes",
    "got a new tier",
    "became dearer",
    "credit refused",
    "credit taken back",
    "conflicts named",
    "conflicts kept",
    "leaver named",
    "fee paid",
];

pub type Seen = Vec<&'static str>;

/// One call, with all that was stored before and after it.
pub struct Step<'a> {
    pub call: &'a Call,
    pub outcome: &'a Result<Value, Value>,
    pub now: Moment,
    pub before: &'a State,
    pub after: &'a State,
}

impl Step<'_> {
    /// Each booking that differs, with what it was.
    pub fn changed(&self) -> impl Iterator<Item = (Option<&Booking>, &Booking)> {
        self.after.bookings.iter().map(|new| (self.before.booking(new.id), new)).filter(|(old, new)| *old != Some(new))
    }

    pub fn named(&self) -> Option<&Booking> {
        self.before.booking(BookingId::parse(self.call.arguments["booking_id"].as_str()?)?)
    }

    /// Whether a change or a cancellation is about this booking.
    pub fn covers(&self, booking: &Booking) -> bool {
        let arguments = &self.call.arguments;
        let Some(named) = self.named().filter(|_| arguments.get("repeat").is_none()) else { return false };
        let is_theirs = self.call.is_by_staff() || super::model::email(booking) == self.call.caller;
        let is_sibling = named.series.is_some() && booking.series == named.series && is_theirs;
        let is_in_scope = match arguments["scope"].as_str() {
            Some("following") => booking.interval.start() >= named.interval.start(),
            Some("all") => booking.interval.start() > self.now,
            _ => false,
        };
        booking.id == named.id || (is_sibling && is_in_scope && booking.interval.end() > self.now)
    }
}

pub fn cents(amount: &Value) -> i128 {
    (crate::support::text(amount).parse::<f64>().unwrap() * 100.0).round() as i128
}

/// Checks the step, and brings the model up to date with it.
pub fn check(step: &Step, model: &mut Model) -> Seen {
    let mut seen = Vec::new();
    bills::check_fees(step, model, &mut seen);
    bills::check_credit_limit(step, model, &mut seen);
    withdrawals::check(step, model, &mut seen);
    if step.outcome.is_ok() {
        model.ids_used += usize::from(step.call.has_id());
        if step.call.tool == "book_room" && step.call.is_by_staff() {
            model.last_booking = Some(step.call.arguments.clone());
        }
        step.call.venue.inspect(|(card, _)| model.card = *card);
        prices::check(step, model, &mut seen);
        bills::check_lines(step, model, &mut seen);
        minutes::check(step, model);
    }
    bills::check_months_that_are_over(step);
    seen
}
