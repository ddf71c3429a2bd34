//! The promises beside the money rules: no double booking, no way round a fee, no leak, and quotes that hold.

use reservo_domain::{Booking, Kind, Unit};
use serde_json::{Value, json};

use super::audit::Step;
use super::calls::PEOPLE;
use super::model::{Model, email};
use crate::support::Site;

/// The model is still as it was before the step.
pub fn check(step: &Step, model: &Model) {
    check_units(step, model);
    check_locks(step, model);
    check_privacy(step, model);
}

fn check_units(step: &Step, model: &Model) {
    let card = step.call.venue.filter(|_| step.outcome.is_ok()).map_or(model.card, |(card, _)| card);
    let live: Vec<_> = step.after.bookings.iter().filter(|booking| booking.status.occupies()).collect();
    for booking in &live {
        let room = &*booking.room;
        let count = if room == "seat" { card.seats() } else { 1 };
        let needed = match (room, booking.kind) {
            ("floor", _) => 2,
            (_, Kind::Block) => count,
            (_, Kind::Booking) => booking.quantity,
        };
        let exists = |unit: &Unit| match room {
            "floor" => card.parts_of_floor().contains(&&*unit.room),
            _ => unit.room == room && unit.number <= count,
        };
        let has_its_units = booking.units.len() == needed as usize && booking.units.iter().all(exists);
        assert!(booking.interval.end() <= step.now || has_its_units, "{booking:?}");

        let kept_its_place = |old: &Booking| {
            old.room == booking.room
                && old.quantity >= booking.quantity
                && old.interval.intersect(booking.interval) == Some(booking.interval)
        };
        let was_placed = !step.before.booking(booking.id).is_some_and(kept_its_place);
        for other in live.iter().filter(|other| other.id != booking.id) {
            for unit in booking.units.iter().filter(|unit| other.units.contains(unit)) {
                let counts_buffers = was_placed && booking.kind == Kind::Booking && other.kind == Kind::Booking;
                let buffer =
                    |it: &Booking| if counts_buffers { card.buffer(&it.room).max(card.buffer(&unit.room)) } else { 0 };
                let is_before = |a: &Booking, b: &Booking| a.interval.end().plus(buffer(a)) <= b.interval.start();
                assert!(
                    is_before(booking, other) || is_before(other, booking),
                    "double-booked: {booking:?} and {other:?}"
                );
            }
        }
    }
}

fn check_locks(step: &Step, model: &Model) {
    for (old, new) in step.changed().filter(|_| step.call.arguments["override"] != true) {
        let moved = old.filter(|old| old.room != new.room || old.interval.start() != new.interval.start());
        assert!(!moved.is_some_and(|old| model.is_locked(old, step.now)), "{old:?} was moved out of its fee");
    }
}

fn check_privacy(step: &Step, model: &Model) {
    let Some(caller) = step.call.caller.filter(|_| !step.call.is_by_staff()) else { return };
    let (Ok(reply) | Err(reply)) = step.outcome;
    let seen = if reply["error"] == "unknown_booking" { String::new() } else { reply.to_string() };
    let was_theirs = |it: &Booking| {
        email(it) == Some(caller) || model.deals.get(&it.id).is_some_and(|deal| deal.holders.contains(caller))
    };
    let bookings = &step.after.bookings;
    let names_their_series = |id| bookings.iter().any(|it| was_theirs(it) && it.series == Some(id));
    let others = bookings.iter().filter(|it| !was_theirs(it) && !names_their_series(it.id)).map(|it| it.id.to_string());
    let names = PEOPLE.iter().filter(|other| **other != caller).map(ToString::to_string);
    for private in others.chain(names).chain(["secret of staff".into()]) {
        assert!(!seen.contains(&private), "{caller} saw {private} in {seen}");
    }
}

/// Rule 8: the quote said what the call then did.
pub fn check_quote(site: &Site, step: &Step, quote: &Result<Value, Value>) {
    let reply = match step.outcome {
        Ok(reply) if reply["note"].is_string() => return,
        Ok(reply) => reply,
        Err(refusal) => {
            let foreseen = quote.as_ref().map_or_else(|refusal| refusal, |quote| &quote["problem"]);
            // A quote has no title, so it may be for no change at all.
            let is_only_the_title =
                step.call.tool == "change_booking" && step.call.arguments.get("title").is_some() && foreseen.is_null();
            assert!(foreseen == refusal || is_only_the_title, "rule 8: {quote:?} did not foresee {refusal}");
            return;
        }
    };
    let quote = quote.as_ref().unwrap();
    assert_eq!(quote["bookable"], true, "rule 8: {quote}");
    for key in ["count", "total"] {
        assert_eq!(quote["series"][key], reply["series"][key], "rule 8: {quote} and {reply}");
    }
    if quote["start"] == reply["booking"]["start"] && reply["booking"]["kind"] == "booking" {
        assert_eq!(quote["price"], reply["booking"]["price"], "rule 8: not the quoted price");
    }
    if step.call.tool == "change_booking" {
        let now = site.desk().ok("get_booking", json!({ "booking_id": reply["booking"]["id"] }));
        let quoted = [&quote["when"], &quote["locked"], &quote["cancellation"]["policy"], &quote["price_difference"]];
        let done = [&now["booking"]["when"], &now["locked"], &now["cancellation_policy"], &reply["price_difference"]];
        assert_eq!(quoted, done, "rule 8: the change is not as quoted");
    }
}
