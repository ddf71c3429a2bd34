//! Rule 3: no included minute is wasted, or spent twice.

use std::collections::BTreeMap;

use reservo_domain::Booking;

use super::Step;
use crate::simulation::card::month_of;
use crate::simulation::model::{Model, email};

pub fn check(step: &Step, model: &Model) {
    let mut allowances: BTreeMap<_, Vec<&Booking>> = BTreeMap::new();
    for booking in step.after.bookings.iter().filter(|booking| email(booking).is_some()) {
        allowances.entry((email(booking), month_of(booking.interval.start()))).or_default().push(booking);
    }
    for ((member, month), bookings) in allowances {
        let had = |booking: &Booking| {
            let old = step.before.booking(booking.id);
            old.filter(|old| email(old) == member && month_of(old.interval.start()) == month).map_or(0, used)
        };
        let is_bystander = |booking: &Booking| step.before.booking(booking.id).is_some_and(|old| !step.covers(old));
        if month < month_of(step.now) {
            let gainer = bookings.iter().find(|it| is_bystander(it) && used(it) > had(it));
            assert_eq!(gainer, None, "rule 3: minutes went to a month that is over");
            continue;
        }
        let all: u32 = bookings.iter().map(|booking| used(booking)).sum();
        let tier = |booking: &Booking| &model.deals[&booking.id].plan.tier;
        let allowance = |booking: &Booking| model.card.allowance(tier(booking));
        // A better plan may have let a booking take more than the lesser one beside it allows.
        let most = bookings.iter().filter(|it| used(it) > had(it)).map(|it| allowance(it)).max();
        assert!(most.is_none_or(|most| all <= most), "rule 4: {member:?} has {all} minutes in {month}");
        for (place, booking) in bookings.iter().enumerate().filter(|(_, booking)| wants_more(model, booking)) {
            assert!(all >= allowance(booking), "rule 3: {booking:?} owes, with only {all} minutes used");
            let jumps_the_queue = |it: &&&Booking| is_bystander(it) && used(it) > had(it) && tier(it) == tier(booking);
            assert_eq!(bookings[place + 1..].iter().find(jumps_the_queue), None, "rule 3: {booking:?} was made first");
        }
    }
}

fn used(booking: &Booking) -> u32 {
    booking.price.included_minutes - booking.cancellation().map_or(0, |it| it.minutes_returned)
}

fn wants_more(model: &Model, booking: &Booking) -> bool {
    let deal = &model.deals[&booking.id];
    let price = booking.price;
    booking.status.occupies()
        && deal.set_price.is_none()
        && deal.balance > 0
        && price.list > price.included + price.discount
        && price.included_minutes < deal.paid.minutes * deal.paid.quantity
}
