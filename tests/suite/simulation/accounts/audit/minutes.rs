//! Rule 3 for all funds: no included minute is wasted, spent twice, or given out of turn.

use std::collections::BTreeMap;

use reservo_domain::{Booking, BookingId, Draw, Source};

use super::funds::{Fund, Usage, drawn, open_to, size};
use super::is_edited;
use crate::simulation::accounts::model::{Model, holder, since};
use crate::simulation::accounts::offer::weighted;
use crate::simulation::audit::{Seen, Step};
use crate::simulation::card::month_of;

pub const SIGHTS: [&str; 13] = [
    "drew on three funds",
    "drew on two packs",
    "got a free use",
    "got a colleague's minutes",
    "got a pack's minutes",
    "month replaced pack",
    "allowance replaced pool",
    "moved off a pack's days",
    "moved to another month's pool",
    "drew on a month that is over",
    "pool cut",
    "pack cut",
    "allowance cut",
];

/// The allowance that each member's booking has before a `save_member`.
pub fn allowances(step: &Step, model: &Model) -> BTreeMap<BookingId, u32> {
    let of =
        |it: &Booking| Some((it.id, model.allowance(holder(it)?, &it.agreement.tier, month_of(it.interval.start()))));
    step.before.bookings.iter().filter(|_| step.call.tool == "save_member").filter_map(of).collect()
}

pub fn check(step: &Step, model: &Model, allowances: &BTreeMap<BookingId, u32>, seen: &mut Seen) {
    let usage = Usage::new(step.after);
    for (place, pack) in model.packs.iter().enumerate() {
        assert!(usage.of(&Fund::Pack(place)) <= pack.minutes, "{pack:?} is overdrawn");
    }
    check_gains(step, model, &usage);
    for booking in step.after.bookings.iter().filter(|it| it.status.occupies()) {
        let sum: u32 = booking.agreement.draws.iter().map(|draw| draw.minutes).sum();
        assert_eq!(sum, booking.price.included_minutes, "the draws of {booking:?} are not its minutes");
        if month_of(booking.interval.start()) >= month_of(step.now) {
            check_nothing_is_wasted(model, &usage, booking);
            check_order(model, booking);
            check_cuts(step, model, &usage, allowances, booking);
            check_turn(step, model, booking);
        }
    }
    step.changed().for_each(|(old, new)| note_sights(step, model, old, new, seen));
}

fn minutes(booking: Option<&Booking>, fund: &Fund) -> u32 {
    booking.and_then(|it| drawn(it).remove(fund)).unwrap_or(0)
}

/// No fund is overdrawn by the step, and a month that is over gives minutes only to a booking that the call is about.
fn check_gains(step: &Step, model: &Model, usage: &Usage) {
    let mut largest = BTreeMap::<Fund, u32>::new();
    for (old, new) in step.changed() {
        let is_over = month_of(new.interval.start()) < month_of(step.now);
        assert!(!is_over || is_edited(old, new) || drawn(new) == drawn(old.unwrap()), "rule 6: {old:?} is now {new:?}");
        for (fund, has) in drawn(new) {
            let had = minutes(old, &fund);
            // A free use that a booking has covers a longer time too.
            if has > had && (had == 0 || !matches!(fund, Fund::FreeUses(..))) {
                assert!(open_to(model, new).contains(&fund), "{fund:?} is not for {new:?}");
                // A better plan may let a booking take more than the lesser one beside it allows.
                let size = size(model, &fund, &new.agreement.tier);
                largest.entry(fund).and_modify(|most| *most = size.max(*most)).or_insert(size);
            }
        }
    }
    for (fund, size) in largest {
        assert!(usage.of(&fund) <= size, "{fund:?} has {size}, and {} are used", usage.of(&fund));
    }
}

fn owes_for_its_room(booking: &Booking) -> bool {
    let price = booking.price;
    let paid = booking.agreement.paid;
    booking.status.occupies()
        && price.total.minor() + booking.adjustments.minor() > 0
        && price.list > price.included + price.discount
        && price.included_minutes < weighted(&booking.room, paid.minutes * paid.quantity)
}

/// A fund has minutes left only if the booking owes nothing, and has none from a fund that comes after it.
fn check_nothing_is_wasted(model: &Model, usage: &Usage, booking: &Booking) {
    let has = drawn(booking);
    let open = open_to(model, booking);
    assert!(has.keys().all(|fund| open.contains(fund)), "{booking:?} may draw only on {open:?}");
    for (place, fund) in open.iter().enumerate() {
        let is_free_use = matches!(fund, Fund::FreeUses(..));
        let left = usage.left(model, fund, &booking.agreement.tier);
        if left > 0 && !(is_free_use && has.contains_key(fund)) {
            assert!(!owes_for_its_room(booking), "rule 3: {fund:?} has {left} left, and {booking:?} owes");
            let later = open[place + 1..].iter().find(|later| has.contains_key(later));
            assert_eq!(later, None, "rule 3: {fund:?} has {left} left for {booking:?}");
        }
    }
}

/// The order of its draws decides which minutes a late cancellation loses.
fn check_order(model: &Model, booking: &Booking) {
    let rank = |draw: &Draw| match draw.source {
        Source::FreeUse => (0, None),
        Source::Allowance => (1, None),
        Source::Pool => (2, None),
        Source::Pack(id) => (3, Some(model.packs[id.0 as usize - 1].last_day)),
    };
    assert!(booking.agreement.draws.is_sorted_by_key(rank), "{booking:?} draws out of order");
}

/// A pool or an allowance that the call made smaller is overdrawn only by what it had to leave alone.
fn check_cuts(step: &Step, model: &Model, usage: &Usage, allowances: &BTreeMap<BookingId, u32>, booking: &Booking) {
    let arguments = &step.call.arguments;
    let tier = &*booking.agreement.tier;
    let old = step.before.booking(booking.id);
    if booking.interval.start() <= step.now && old.is_none_or(|old| *old.agreement.tier == *tier) {
        return;
    }
    for fund in drawn(booking).into_keys() {
        let size = size(model, &fund, tier);
        let was_cut = match fund {
            Fund::Pool(company, month) => {
                let is_named = || model.company_named(arguments["new_name"].as_str().or(arguments["name"].as_str())?);
                let is_set = arguments.get("included_hours").is_some() && month >= month_of(since(arguments, step.now));
                is_set && is_named() == Some(company) && Usage::new(step.before).of(&fund) > usage.of(&fund)
            }
            Fund::Allowance(..) => {
                allowances.get(&booking.id).is_some_and(|had| *had > size) && is_alone(step, &fund, tier)
            }
            Fund::FreeUses(..) | Fund::Pack(_) => false,
        };
        assert!(!was_cut || usage.of(&fund) <= size, "{fund:?} was cut to {size}, and {booking:?} keeps its minutes");
    }
}

/// Whether no booking under another tier, which may allow more, has minutes from this allowance.
fn is_alone(step: &Step, fund: &Fund, tier: &str) -> bool {
    step.after.bookings.iter().all(|it| *it.agreement.tier == *tier || minutes(Some(it), fund) == 0)
}

/// A booking that still owes was not passed over for one that was made later.
fn check_turn(step: &Step, model: &Model, booking: &Booking) {
    if !owes_for_its_room(booking) {
        return;
    }
    let bystanders = step.changed().filter(|(old, new)| new.id > booking.id && !is_edited(*old, new));
    for (old, new) in bystanders.filter(|(old, _)| old.unwrap().agreement.company == booking.agreement.company) {
        // A month's minutes first replace a pack's, and the pack may then cover more of the same booking.
        let replaced = |(fund, had): (&Fund, &u32)| match fund {
            Fund::Pack(_) => *had,
            _ => had.saturating_sub(minutes(Some(new), fund)),
        };
        for fund in open_to(model, booking).iter().filter(|fund| !matches!(fund, Fund::FreeUses(..))) {
            let is_as_large = size(model, fund, &booking.agreement.tier) >= size(model, fund, &new.agreement.tier);
            let lost: u32 = drawn(old.unwrap()).iter().filter(|(other, _)| *other != fund).map(replaced).sum();
            let is_cheaper_by_it = minutes(Some(new), fund) > minutes(old, fund) + lost;
            assert!(!(is_cheaper_by_it && is_as_large), "rule 3: {fund:?} went to {new:?} before {booking:?}");
        }
    }
}

fn note_sights(step: &Step, model: &Model, old: Option<&Booking>, new: &Booking, seen: &mut Seen) {
    let has = drawn(new);
    let had = old.map(drawn).unwrap_or_default();
    let more = |a: &BTreeMap<Fund, u32>, b: &BTreeMap<Fund, u32>, kind: fn(&Fund) -> bool| {
        a.iter().any(|(fund, minutes)| kind(fund) && Some(minutes) > b.get(fund))
    };
    let gained = |kind| more(&has, &had, kind);
    let lost = |kind| more(&had, &has, kind);
    let free_use: fn(&Fund) -> bool = |fund| matches!(fund, Fund::FreeUses(..));
    let allowance: fn(&Fund) -> bool = |fund| matches!(fund, Fund::Allowance(..));
    let pool: fn(&Fund) -> bool = |fund| matches!(fund, Fund::Pool(..));
    let pack: fn(&Fund) -> bool = |fund| matches!(fund, Fund::Pack(_));
    let follows = !is_edited(old, new);
    let is_dearer = follows && old.is_some_and(|old| old.price.total < new.price.total);
    let is_moved = old.is_some_and(|old| old.interval.start() != new.interval.start());
    let cases = [
        has.len() >= 3,
        has.keys().filter(|fund| pack(fund)).count() >= 2,
        follows && gained(free_use),
        follows && gained(pool) && step.named().is_some_and(|named| holder(named) != holder(new)),
        follows && gained(pack),
        follows && lost(pack) && (gained(allowance) || gained(pool)),
        follows && lost(pool) && gained(allowance),
        is_moved && had.keys().any(|fund| pack(fund) && !open_to(model, new).contains(fund)),
        is_moved && lost(pool) && gained(pool),
        gained(|_| true) && month_of(new.interval.start()) < month_of(step.now),
        is_dearer && lost(pool) && step.call.tool == "save_company",
        is_dearer && lost(pack) && step.call.tool == "grant_hours",
        is_dearer && lost(allowance),
    ];
    seen.extend(SIGHTS.into_iter().zip(cases).filter_map(|(sight, is_seen)| is_seen.then_some(sight)));
}
