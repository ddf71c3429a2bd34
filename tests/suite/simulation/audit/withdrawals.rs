//! Rule 7: nobody pays for a room that the venue withdrew, and a leaver's bookings are named.

use reservo_domain::{Booking, Conflicts, Kind, Moment};

use super::{Seen, Step};
use crate::simulation::card::{self, Card};
use crate::simulation::model::{Model, email};
use crate::support::{assert_has, each, text};

pub fn check(step: &Step, model: &mut Model, seen: &mut Seen) {
    if let Some((card, conflicts)) = step.call.venue {
        check_closing(step, model, card, conflicts, seen);
    } else if step.call.arguments["active"] == false && step.call.is_by_staff() {
        check_leaving(step, seen);
    }
}

fn assert_refunded(step: &Step, booking: &Booking) {
    let refund = step.after.booking(booking.id).unwrap().cancellation().map(|it| it.refund);
    assert_eq!(refund, Some(booking.price.total), "rule 7: {booking:?} is not refunded");
}

fn slots(booking: &Booking) -> impl Iterator<Item = Moment> {
    (0..booking.interval.minutes()).step_by(15).map(|minute| booking.interval.start().plus(minute))
}

fn check_closing(step: &Step, model: &mut Model, card: Card, conflicts: Conflicts, seen: &mut Seen) {
    let old = model.card;
    let loses_time = |booking: &&Booking| {
        let mut rest = slots(booking).filter(|slot| slot.plus(15) > step.now);
        rest.any(|slot| card.is_closed_at(slot).into_iter().zip(old.is_closed_at(slot)).any(|(is, was)| is && !was))
    };
    let live = step.before.bookings.iter().filter(|it| it.kind == Kind::Booking && it.status.occupies());
    let is_open = |booking: &&Booking| slots(booking).all(|slot| !card.is_closed_at(slot)[0]);
    for booking in live.clone().filter(is_open).filter(|_| step.outcome.is_ok()) {
        let free_until = &mut model.deals.get_mut(&booking.id).unwrap().free_until;
        *free_until = booking.interval.start().min(*free_until);
    }
    for booking in live.filter(loses_time) {
        match (step.outcome, conflicts) {
            (Ok(_), Conflicts::Refuse) => panic!("rule 7: the time of {booking:?} was closed without a word"),
            (Ok(_), Conflicts::Cancel) => assert_refunded(step, booking),
            (Ok(_), Conflicts::Keep) => {
                let start = booking.interval.start();
                let can_begin = start > step.now && !card.is_closed_at(start)[0];
                model.deals.get_mut(&booking.id).unwrap().free_until =
                    if can_begin { start } else { booking.interval.end() };
                seen.push("conflicts kept");
            }
            (Err(refusal), Conflicts::Refuse) if text(&refusal["message"]).contains("withdraws") => {
                assert_has(&refusal["message"], &format!("{}: ", booking.id));
                assert_has(&refusal["message"], email(booking).unwrap_or("a guest"));
                seen.push("conflicts named");
            }
            (Err(_), _) => {}
        }
    }
}

fn check_leaving(step: &Step, seen: &mut Seen) {
    let arguments = &step.call.arguments;
    let since = arguments["from"].as_str().map_or(step.now, |day| card::start_of(day.parse().unwrap()));
    if card::month_of(since) < card::month_of(step.now) {
        return;
    }
    let reply = step.outcome.as_ref().expect("rule 7: deactivating always succeeds");
    let is_to_come =
        |it: &&Booking| it.status.occupies() && it.interval.start() > step.now && it.interval.start() >= since;
    let theirs = step.before.bookings.iter().filter(|it| email(it) == arguments["email"].as_str());
    let upcoming: Vec<_> = theirs.filter(is_to_come).collect();
    let cancels = arguments["cancel_bookings"] == true;
    let mut listed = each(&reply[if cancels { "cancelled" } else { "upcoming" }], |it| text(&it["id"]).to_owned());
    let mut expected: Vec<_> = upcoming.iter().map(|booking| booking.id.to_string()).collect();
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected, "rule 7: not the leaver's bookings");
    upcoming.iter().filter(|_| cancels).for_each(|booking| assert_refunded(step, booking));
    seen.extend((!upcoming.is_empty()).then_some("leaver named"));
}
