//! Each line has one payer, and a booking's lines add up to its price, its minutes and its deposit.

use std::collections::BTreeMap;

use reservo_domain::{BillId, Booking, Entry, EntryKind};

use super::funds::{Fund, drawn};
use super::{debtor, payer, subject};
use crate::simulation::accounts::model::{Deal, Model, Party, holder};
use crate::simulation::accounts::offer;
use crate::simulation::audit::{Seen, Step, cents};
use crate::simulation::card::month_of;
use crate::simulation::is_repeat;
use crate::simulation::state::State;

pub const SIGHTS: [&str; 8] = [
    "deposit dropped",
    "deposit returned",
    "deposit refused",
    "deposit went to another payer",
    "billed anew after its start",
    "sale went to a company",
    "lines got a new address",
    "lines got a company's new name",
];

pub fn check(step: &Step, model: &mut Model, seen: &mut Seen) {
    for (old, new) in step.changed() {
        follow_deposit(step, model.deals.get_mut(&new.id).unwrap(), old, new, seen);
        check_booking(step, model, new);
        let has_left = old.is_some_and(|old| payer(old) != payer(new) && old.interval.start() <= step.now);
        seen.extend(has_left.then_some("billed anew after its start"));
    }
    check_series_deposits(step);
    check_sales(step, model, seen);
    check_names(step, model, seen);
    for line in step.before.entries.iter().filter(|line| line.date.moment <= step.now && line.booking().is_some()) {
        let is_kept = |it: &Entry| it.number == line.number && it.owed == line.owed && debtor(it) == debtor(line);
        assert!(step.after.lines(line.booking().unwrap()).any(is_kept), "{line:?} was rewritten after its date");
    }
}

/// No more deposit is returned than is held.
pub fn check_deposit_limit(step: &Step, model: &Model, seen: &mut Seen) {
    let arguments = &step.call.arguments;
    let Some(booking) = step.named().filter(|_| arguments["deposit"] == true && step.call.is_by_staff()) else {
        return;
    };
    let is_too_much = model.deals[&booking.id].deposit_held + cents(&arguments["amount"]) < 0;
    assert!(step.outcome.as_ref().is_ok_and(is_repeat) || step.outcome.is_err() == is_too_much, "{:?}", step.outcome);
    seen.extend(step.outcome.is_err().then_some("deposit refused"));
}

/// A series has no second deposit to come in a room, and keeps one for as long as it has a date to come there.
fn check_series_deposits(step: &Step) {
    let deposits = |state: &State, like: &Booking| {
        let dates = state.bookings.iter().filter(|it| {
            it.series == like.series && it.holder == like.holder && it.room == like.room && it.status.occupies()
        });
        let dates = dates.filter(|it| {
            it.agreement.set_price.is_none() || it.price.total.minor() > 0 || it.price.deposit.minor() > 0
        });
        Vec::from_iter(dates.map(|it| (it.interval.start() > step.now, it.price.deposit.minor() > 0)))
    };
    for date in step.changed().flat_map(|(old, new)| old.into_iter().chain([new])).filter(|it| it.series.is_some()) {
        let after = deposits(step.after, date);
        let had_one = deposits(step.before, date).contains(&(true, true));
        assert!(after.iter().filter(|it| **it == (true, true)).count() <= 1, "two deposits for {date:?}");
        let is_lost = after.iter().any(|(is_to_come, _)| *is_to_come) && after.iter().all(|(_, has_one)| !has_one);
        assert!(!(had_one && is_lost), "no deposit is left for {date:?}");
    }
}

fn follow_deposit(step: &Step, deal: &mut Deal, old: Option<&Booking>, new: &Booking, seen: &mut Seen) {
    let arguments = &step.call.arguments;
    let is_given = arguments["price"] == "0"
        && (old.is_none() || new.agreement.set_price.is_some())
        && new.price.total.minor() == 0;
    let asked = match old {
        // Which of a series' dates has it is checked for the whole series.
        _ if new.series.is_some() => new.price.deposit.minor(),
        Some(old) if old.room == new.room && (!is_given || old.interval.start() <= step.now) => deal.deposit_asked,
        _ if is_given || new.interval.end() <= step.now => 0,
        _ => offer::deposit(&new.room),
    };
    deal.deposit_held = (deal.deposit_held + asked - deal.deposit_asked).max(0);
    deal.deposit_asked = asked;
    assert_eq!(new.price.deposit.minor(), deal.deposit_asked, "not the deposit of {new:?}");
    if arguments["deposit"] == true && step.named() == old {
        deal.deposit_held += cents(&arguments["amount"]);
        seen.extend((cents(&arguments["amount"]) < 0).then_some("deposit returned"));
    }
    let Some(old) = old.filter(|_| deal.deposit_held > 0) else { return };
    seen.extend((payer(old) != payer(new)).then_some("deposit went to another payer"));
    if old.status.occupies() && !new.status.occupies() && step.now < new.interval.start() {
        deal.deposit_held = 0;
        seen.push("deposit dropped");
    }
}

/// All that a booking's lines come to is its payer's, and its minutes are its holder's, in the month of its start.
fn check_booking(step: &Step, model: &Model, booking: &Booking) {
    let mut money = BTreeMap::<_, i128>::new();
    let mut minutes = BTreeMap::<_, i64>::new();
    for line in step.after.lines(booking.id) {
        *money.entry((subject(line), debtor(line), line.kind)).or_default() += line.owed.total.minor();
        for (kind, count) in [line.minutes.allowance, line.minutes.pool, line.minutes.other].into_iter().enumerate() {
            *minutes.entry((subject(line), debtor(line), line.allowance_month, kind)).or_default() += count;
        }
    }
    let owed = booking.price.total.minor() - booking.cancellation().map_or(0, |it| it.refund.minor());
    let added = booking.adjustments.minor();
    assert!(owed + added >= 0, "rule 5: {booking:?} comes to less than nothing");
    let held = model.deals[&booking.id].deposit_held;
    for (kind, sum) in [(EntryKind::Price, owed), (EntryKind::Adjustment, added), (EntryKind::Deposit, held)] {
        *money.entry((holder(booking), payer(booking), kind)).or_default() -= sum;
    }
    for (fund, count) in drawn(booking) {
        let kind = match fund {
            Fund::Allowance(..) => 0,
            Fund::Pool(..) => 1,
            Fund::FreeUses(..) | Fund::Pack(_) => 2,
        };
        let month = month_of(booking.interval.start());
        *minutes.entry((holder(booking), payer(booking), month, kind)).or_default() -= i64::from(count);
    }
    assert!(money.values().all(|sum| *sum == 0), "the lines of {booking:?} are off by {money:?}");
    assert!(minutes.values().all(|sum| *sum == 0), "the minutes of {booking:?} are off by {minutes:?}");
}

/// A pack's price or a charge without a booking is one line, for whoever pays just then. No other sale changes.
fn check_sales(step: &Step, model: &Model, seen: &mut Seen) {
    let sales = |state: &State| {
        let lines = state.entries.iter().filter(|line| matches!(line.bill, BillId::Sale(_)));
        Vec::from_iter(lines.map(|it| (it.date.moment, it.kind, subject(it), debtor(it), it.owed.total.minor())))
    };
    let arguments = &step.call.arguments;
    let sold = match step.call.tool {
        "grant_hours" => arguments.get("price").map(|price| (EntryKind::Pack, price)),
        "add_charge" if arguments["deposit"] == true => Some((EntryKind::Deposit, &arguments["amount"])),
        "add_charge" => Some((EntryKind::Adjustment, &arguments["amount"])),
        _ => None,
    };
    let mut expected = sales(step.before);
    match sold.and_then(|sold| Some((sold, model.party_named(arguments)?))) {
        Some(((kind, amount), Party::Person(person))) => {
            let payer = model.payer(person, step.now);
            expected.push((step.now, kind, Some(person), payer, cents(amount)));
            seen.extend((payer != Party::Person(person)).then_some("sale went to a company"));
        }
        Some(((kind, amount), company)) => expected.push((step.now, kind, None, company, cents(amount))),
        None => {}
    }
    assert_eq!(sales(step.after), expected, "not the sales that were made");
}

/// A month that is not over bills each payer under one name, and the present one.
fn check_names(step: &Step, model: &Model, seen: &mut Seen) {
    for line in step.after.entries.iter().filter(|line| line.date.month() >= month_of(step.now)) {
        if let (Some(person), Some(member)) = (subject(line), &line.payer.member) {
            assert_eq!(member.email.as_str(), model.people[&person].email, "{line:?} has an old address");
            let is_new = step.call.arguments["new_email"] == member.email.as_str();
            seen.extend(is_new.then_some("lines got a new address"));
        }
        if let Party::Company(company) = debtor(line) {
            let name = &model.companies[company].name;
            let billed = line.payer.company.as_ref().unwrap();
            assert!(billed.eq_ignore_ascii_case(name), "{line:?} is not billed to {name}");
            seen.extend((step.call.arguments["new_name"] == **billed).then_some("lines got a company's new name"));
        }
    }
}
