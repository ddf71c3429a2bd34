//! Rules 5, 6 and 8: the lines of each booking, its fee, and the months that are over.

use std::collections::BTreeMap;

use reservo_domain::{Booking, EntryKind, Kind};

use super::{Seen, Step, cents};
use crate::simulation::card::month_of;
use crate::simulation::model::{Deal, Model, email};
use crate::simulation::state::State;

/// The fee is what the terms say, credits counted, and is only taken if it is the one that was agreed.
pub fn check_fees(step: &Step, model: &Model, seen: &mut Seen) {
    let arguments = &step.call.arguments;
    let targets = step
        .before
        .bookings
        .iter()
        .filter(|it| step.covers(it) && it.status.occupies() && it.interval.end() > step.now);
    let fees: Vec<_> =
        targets.map(|it| if arguments["waive_fee"] == true { (0, 0) } else { model.fee(it, step.now) }).collect();
    if step.call.tool != "cancel_booking" || fees.is_empty() {
        return;
    }
    let fee: i128 = fees.iter().map(|(money, _)| money).sum();
    let is_other_fee = arguments.get("expected_fee").is_some_and(|expected| cents(expected) != fee);
    let is_unaccepted = arguments["accept_fee"] != true && fees.iter().any(|cost| *cost != (0, 0));
    match step.outcome {
        Ok(reply) => {
            assert!(!is_other_fee && !is_unaccepted, "rule 8: a fee of {fee} was not agreed to");
            assert_eq!(cents(&reply["fee"]), fee, "rules 4, 5 and 7: not the fee that is due");
            seen.extend((fee > 0).then_some("fee paid"));
        }
        Err(refusal) if refusal.get("fee").is_some() => {
            assert!((is_other_fee || is_unaccepted) && cents(&refusal["fee"]) == fee, "rule 8: {refusal}, not {fee}");
            crate::support::assert_has(&refusal["message"], "expected_fee");
        }
        Err(_) => {}
    }
}

pub fn check_credit_limit(step: &Step, model: &Model, seen: &mut Seen) {
    let charged =
        step.named().filter(|it| step.call.tool == "add_charge" && step.call.is_by_staff() && it.kind == Kind::Booking);
    let Some(booking) = charged else { return };
    let deal = &model.deals[&booking.id];
    let is_too_much = deal.creditable(tax_rate(step, deal)) + cents(&step.call.arguments["amount"]) < 0;
    let is_resend = step.outcome.as_ref().is_ok_and(|reply| reply["already_added"] == true);
    assert!(is_resend || step.outcome.is_err() == is_too_much, "rule 5: {:?} for {booking:?}", step.outcome);
    seen.extend(step.outcome.is_err().then_some("credit refused"));
}

fn tax_rate(step: &Step, deal: &Deal) -> i128 {
    if step.call.arguments.get("tax_percent").is_some() { 0 } else { deal.rates.tax }
}

fn owed(booking: &Booking) -> i128 {
    booking.price.total.minor() - booking.cancellation().map_or(0, |it| it.refund.minor())
}

pub fn check_lines(step: &Step, model: &mut Model, seen: &mut Seen) {
    for (old, new) in step.changed() {
        let deal = model.deals.get_mut(&new.id).unwrap();
        if step.call.tool == "add_charge" && step.named() == old {
            let amount = cents(&step.call.arguments["amount"]);
            let rate = tax_rate(step, deal);
            let lines =
                step.after.lines(new.id).filter(|it| it.kind == EntryKind::Adjustment && it.description == "Repair");
            let tax = lines.max_by_key(|line| line.number).unwrap().owed.tax.minor();
            assert!((tax * (10_000 + rate) - amount * rate).abs() <= 10_000, "rule 5: {tax} is not the tax of {new:?}");
            deal.balance += amount;
            *deal.added.entry(rate).or_default() += amount;
        }
        deal.balance += owed(new) - old.map_or(0, owed);
        let mut lacking = (-deal.creditable(deal.rates.tax)).max(0);
        seen.extend((lacking > 0).then_some("credit taken back"));
        deal.balance += lacking;
        for sum in deal.added.values_mut() {
            let taken = lacking.min(-*sum).max(0);
            *sum += taken;
            lacking -= taken;
        }
    }
    let mut sums = BTreeMap::new();
    for line in &step.after.entries {
        let payer = (line.payer.member.as_ref().map(|it| it.email.as_str()), line.payer.company.as_deref());
        *sums.entry((line.booking().unwrap(), payer)).or_insert(0) += line.owed.total.minor();
    }
    for booking in &step.after.bookings {
        let deal = &model.deals[&booking.id];
        let billed = sums.remove(&(booking.id, (email(booking), deal.plan.company.as_deref()))).unwrap_or(0);
        assert_eq!(
            billed,
            deal.balance,
            "rule 5: the lines of {booking:?}: {:?}",
            Vec::from_iter(step.after.lines(booking.id))
        );
    }
    assert!(sums.values().all(|sum| *sum == 0), "rule 5: someone pays for a booking that is not theirs: {sums:?}");
}

pub fn check_months_that_are_over(step: &Step) {
    fn billed<'a>(state: &'a State, step: &Step) -> Vec<&'a reservo_domain::Entry> {
        state.entries.iter().filter(|line| line.date.month() < month_of(step.now)).collect()
    }
    assert_eq!(billed(step.before, step), billed(step.after, step), "rule 6: a month that is over changed");
    for line in step.before.entries.iter().filter(|line| line.date.moment <= step.now) {
        let is_kept = step
            .after
            .lines(line.booking().unwrap())
            .any(|it| it.number == line.number && it.date == line.date && it.owed == line.owed);
        assert!(is_kept, "a line was rewritten after its date: {line:?}");
    }
}
