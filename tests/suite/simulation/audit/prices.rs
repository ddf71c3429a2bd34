//! Rules 1, 2 and 4: what a booking costs when it is made, changed, or put under another plan.

use std::collections::{BTreeMap, BTreeSet};

use reservo_domain::{Booking, Kind, Moment};

use super::{Seen, Step, cents};
use crate::simulation::card::{Rates, Size};
use crate::simulation::model::{Deal, Model, SetPrice, email};
use crate::support::{each, text};

/// Where several lines are each rounded, a sum may be off by so many cents.
const ROUNDING: i128 = 4;

pub fn check(step: &Step, model: &mut Model, seen: &mut Seen) {
    let since = (step.call.tool == "save_member").then(|| model.save(&step.call.arguments, step.now));
    for new in &step.after.bookings {
        let old = step.before.booking(new.id);
        let deal = match old {
            None => afresh(step, model, new),
            Some(old) if step.call.tool == "change_booking" && step.covers(old) && was_edited(step, old, new) => {
                changed(step, model, old, new, seen)
            }
            Some(old) => under_plan(step, model, since, old, new, seen),
        };
        if new.kind == Kind::Booking && (old != Some(new) || deal.plan != model.deals[&new.id].plan) {
            check_whole(step, &deal, new);
        }
        model.deals.insert(new.id, deal);
    }
    if let (Some(_), Ok(reply)) = (since, step.outcome) {
        let listed = BTreeSet::from_iter(each(&reply["repriced"], |it| text(&it["id"]).to_owned()));
        let repriced = step.changed().filter(|(old, new)| old.unwrap().price != new.price);
        assert_eq!(listed, repriced.map(|(_, new)| new.id.to_string()).collect(), "rule 4: `repriced` is wrong");
    }
}

/// A date in scope may have been skipped, and then only got included minutes.
fn was_edited(step: &Step, old: &Booking, new: &Booking) -> bool {
    let has_new_price = step.call.arguments.get("price").is_some() && old.agreement != new.agreement;
    has_new_price
        || old.room != new.room
        || old.interval != new.interval
        || Size::of(old) != Size::of(new)
        || old.holder != new.holder
}

/// Rules 2 and 4. As long as one set of rates went into a booking, it costs what a new one like it would have then.
fn check_whole(step: &Step, deal: &Deal, booking: &Booking) {
    let price = booking.price;
    if deal.set_price.is_some() {
        assert_eq!(price.included_minutes, 0, "rule 1: a set price took minutes in {booking:?}");
    } else if !deal.is_mixed {
        let whole = deal.rates.total(
            &booking.room,
            &deal.plan.tier,
            booking.interval.start(),
            deal.paid,
            price.included_minutes,
        );
        let rule = if step.call.tool == "save_member" { 4 } else { 2 };
        assert_eq!(price.total.minor(), whole, "rule {rule}: {booking:?} under {deal:?}");
    }
}

fn set_price(step: &Step, booking: &Booking) -> Option<SetPrice> {
    let total = cents(step.call.arguments.get("price")?);
    assert!(
        booking.kind == Kind::Block || booking.price.total.minor() == total,
        "rule 1: not the set price in {booking:?}"
    );
    Some(SetPrice { total, room: booking.room.to_string(), start: booking.interval.start(), size: Size::of(booking) })
}

fn afresh(step: &Step, model: &Model, booking: &Booking) -> Deal {
    Deal {
        plan: model.plan_for(booking, step.now),
        rates: model.card.rates,
        is_mixed: false,
        paid: Size::of(booking),
        set_price: set_price(step, booking),
        balance: 0,
        added: BTreeMap::new(),
        free_until: Moment::MIN,
        holders: email(booking).map(Into::into).into_iter().collect(),
    }
}

fn changed(step: &Step, model: &Model, old: &Booking, new: &Booking, seen: &mut Seen) -> Deal {
    let before = &model.deals[&old.id];
    let mut deal = before.clone();
    deal.holders.extend(email(new).map(Into::into));
    let has_moved = old.room != new.room || old.interval.start() != new.interval.start();
    if has_moved || old.holder != new.holder {
        deal.plan = model.plan_for(new, step.now);
    }
    let takes_more = has_moved
        || new.interval.end() > old.interval.end()
        || new.quantity > old.quantity
        || new.price.extras > old.price.extras;
    if takes_more && email(old).is_some() && email(old) == step.call.caller {
        deal.free_until = Moment::MIN;
    } else if deal.free_until == old.interval.start() {
        deal.free_until = new.interval.start();
    } else if deal.free_until == old.interval.end() {
        deal.free_until = if has_moved { new.interval.start() } else { new.interval.end() };
    }

    if let Some(set) = set_price(step, new) {
        let rates = if has_moved { model.card.rates } else { before.rates };
        return Deal { rates, paid: set.size, set_price: Some(set), ..deal };
    }
    match &before.set_price {
        None if has_moved => Deal { rates: model.card.rates, is_mixed: false, paid: Size::of(new), ..deal },
        Some(set) if has_moved => {
            check_move_with_set_price(model, &deal, set, new, seen);
            Deal { paid: Size::of(new), is_mixed: deal.is_mixed || Size::of(new).teas != set.size.teas, ..deal }
        }
        _ => in_place(step, model, deal, old, new, seen),
    }
}

/// Today's rates, under the tax that the booking was made with.
fn rates_for_additions(model: &Model, deal: &Deal) -> Rates {
    let mut rates = model.card.rates;
    rates.tax = deal.rates.tax;
    rates
}

/// Rule 1: only what the present place costs more than the original is added.
fn check_move_with_set_price(model: &Model, deal: &Deal, set: &SetPrice, new: &Booking, seen: &mut Seen) {
    if Size::of(new) == set.size && !deal.is_mixed && new.kind == Kind::Booking {
        let cost = |room, start| rates_for_additions(model, deal).total(room, &deal.plan.tier, start, set.size, 0);
        let expected = set.total + (cost(&new.room, new.interval.start()) - cost(&set.room, set.start)).max(0);
        assert!((new.price.total.minor() - expected).abs() <= ROUNDING, "rule 1: {new:?} should cost {expected}");
        seen.push("moved with a set price");
    }
}

/// Rule 1, for a booking that keeps its room and its start.
fn in_place(step: &Step, model: &Model, mut deal: Deal, old: &Booking, new: &Booking, seen: &mut Seen) -> Deal {
    let is_locked = model.is_locked(old, step.now);
    let rates = rates_for_additions(model, &deal);
    let (paid, wanted) = (deal.paid, Size::of(new));
    let tier = deal.plan.tier.clone();
    let list = |size| rates.list(&new.room, &tier, new.interval.start(), size);
    let grows = (wanted.minutes >= paid.minutes && wanted.quantity >= paid.quantity) || list(wanted) > list(paid);
    let teas = if is_locked { wanted.teas.max(paid.teas) } else { wanted.teas };
    if Size::of(old) != wanted {
        deal.paid = Size { teas, ..if grows || !is_locked { wanted } else { paid } };
    }
    let has_other_rates = model.card.rates != deal.rates;
    deal.is_mixed |=
        if deal.set_price.is_some() { deal.paid.teas != paid.teas } else { has_other_rates && deal.paid != paid };
    // With several dates or a new holder, included minutes move as well, which the other checks cover.
    if new.kind == Kind::Block
        || old.holder != new.holder
        || step.changed().filter(|(_, it)| step.covers(it)).count() > 1
    {
        return deal;
    }

    let difference = new.price.total.minor() - old.price.total.minor();
    let whole = |size, booking: &Booking| {
        rates.total(&new.room, &tier, new.interval.start(), size, booking.price.included_minutes)
    };
    let gives_up_only = wanted.minutes <= paid.minutes && wanted.quantity <= paid.quantity && wanted.teas <= paid.teas;
    let adds_only = wanted.minutes >= paid.minutes && wanted.quantity >= paid.quantity && teas >= paid.teas;
    if gives_up_only {
        assert!(difference <= 0 && (difference == 0 || !is_locked), "rule 1: {old:?} became {new:?}");
        if !is_locked && list(paid) > 0 && deal.set_price.is_none() && deal.paid != paid {
            let share = old.price.list.minor() * list(wanted) / list(paid);
            assert!((new.price.list.minor() - share).abs() <= 1, "rule 1: {new:?} should have a list price of {share}");
            seen.extend(has_other_rates.then_some("shrank at new rates"));
        }
    } else if let Some(set) = deal.set_price.as_ref().filter(|set| takes_back(set.size, paid, wanted)) {
        let is_as_set = wanted == set.size && *new.room == *set.room && new.interval.start() == set.start;
        if is_as_set && !deal.is_mixed && !has_other_rates {
            assert!((new.price.total.minor() - set.total).abs() <= ROUNDING, "rule 1: {new:?} is not at its set price");
        }
    } else if adds_only {
        let added = whole(deal.paid, new) - whole(paid, old);
        assert!((difference - added).abs() <= ROUNDING, "rule 1: {old:?} became {new:?}, and not {added} dearer");
        seen.push(if has_other_rates { "grew at new rates" } else { "grew at the same rates" });
    }
    deal
}

/// Whether it wants some of what the price was set for, and had given that up.
fn takes_back(set: Size, paid: Size, wanted: Size) -> bool {
    paid.minutes < set.minutes.min(wanted.minutes) || paid.quantity < set.quantity.min(wanted.quantity)
}

/// Rule 4 for a booking that the call does not change by itself, and rule 3 for its price.
fn under_plan(
    step: &Step,
    model: &Model,
    since: Option<Moment>,
    old: &Booking,
    new: &Booking,
    seen: &mut Seen,
) -> Deal {
    let arguments = &step.call.arguments;
    let before = &model.deals[&old.id];
    let mut deal = before.clone();
    let start = old.interval.start();
    let is_reached =
        since.is_some_and(|since| if arguments.get("from").is_some() { start >= since } else { start > since });
    if is_reached && email(old) == arguments["email"].as_str() {
        deal.plan.company = arguments["company"].as_str().map(Into::into).or(deal.plan.company);
        if new.status.occupies() {
            deal.plan.tier = text(&arguments["tier"]).into();
        }
    }
    if deal.plan.tier == before.plan.tier || deal.set_price.is_some() {
        let has_more_minutes = new.price.included_minutes > old.price.included_minutes;
        let is_fair =
            new.price == old.price || (has_more_minutes && new.price.total <= old.price.total && old.status.occupies());
        assert!(is_fair, "rule 3: {old:?} became {new:?} through another booking");
        seen.extend(has_more_minutes.then_some("got freed minutes"));
    } else {
        seen.push("got a new tier");
        if new.price.total > old.price.total && start > step.now {
            deal.free_until = deal.free_until.max(start);
            seen.push("became dearer");
        }
    }
    deal
}
