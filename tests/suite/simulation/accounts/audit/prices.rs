//! Rules 3, 4 and 8: who pays for a booking, what it costs, and whose price a call may raise.

use std::collections::BTreeSet;

use reservo_domain::{Booking, Price};
use serde_json::Value;

use super::funds::{Fund, drawn};
use super::privacy::may_see;
use super::{is_edited, is_placed, payer};
use crate::simulation::accounts::model::{Model, Party, holder, since, who};
use crate::simulation::accounts::offer;
use crate::simulation::audit::{Seen, Step, cents};
use crate::simulation::card::month_of;
use crate::support::{each, text};

pub const SIGHTS: [&str; 8] = [
    "joined a company",
    "left a company",
    "moved between companies",
    "a company began to pay",
    "a company begins later",
    "handed to another payer",
    "lost minutes stayed with a company",
    "minutes lost by cancelling",
];

/// Where several lines are each rounded, a sum may be off by so many cents.
const ROUNDING: i128 = 3;

pub fn check(step: &Step, model: &Model, seen: &mut Seen) {
    for new in &step.after.bookings {
        let old = step.before.booking(new.id);
        if month_of(new.interval.start()) >= month_of(step.now) || is_placed(old, new) {
            check_plan(model, old, new, seen);
        } else {
            assert_eq!(old.map(payer), Some(payer(new)), "rule 6: {new:?} has another payer");
        }
    }
    for (old, new) in step.changed() {
        let paid = new.agreement.paid;
        if new.agreement.set_price.is_none() {
            let total =
                offer::total(&new.room, &new.agreement.tier, paid.minutes * paid.quantity, new.price.included_minutes);
            assert!((new.price.total.minor() - total).abs() <= ROUNDING, "rule 2: {new:?} should cost {total}");
        }
        if let Some(old) = old {
            check_rise(step, model, old, new);
            seen.extend(change_of_payer(step, old, new));
        }
    }
    check_repriced(step, model);
}

/// The plan on a booking's date decides its tier and its payer.
fn check_plan(model: &Model, old: Option<&Booking>, new: &Booking, seen: &mut Seen) {
    let Some(person) = holder(new) else { return assert_eq!(payer(new), Party::Guests) };
    let at = model.deals[&new.id].at;
    let is_the_companys = |fund: &Fund| match *fund {
        Fund::Pool(..) => true,
        Fund::Pack(pack) => model.packs[pack].owner == payer(new),
        Fund::FreeUses(..) | Fund::Allowance(..) => false,
    };
    let lost_a_companys_minutes =
        !new.status.occupies() && payer(new) != Party::Person(person) && drawn(new).keys().any(is_the_companys);
    if lost_a_companys_minutes {
        assert_eq!(old.map(payer), Some(payer(new)), "{new:?} left the company whose minutes it lost");
        seen.extend((payer(new) != model.payer(person, at)).then_some("lost minutes stayed with a company"));
    } else {
        assert_eq!(payer(new), model.payer(person, at), "rule 4: not the payer of {new:?}");
    }
    assert!(!new.status.occupies() || *new.agreement.tier == *model.plan(person, at).tier, "rule 4: {new:?}");
}

/// A booking that the call is not about becomes dearer only by its own plan, company or pack, and can then be left.
fn check_rise(step: &Step, model: &Model, old: &Booking, new: &Booking) {
    let has_lost = new.price.total > old.price.total || new.price.included_minutes < old.price.included_minutes;
    if !has_lost || is_edited(Some(old), new) {
        return;
    }
    let arguments = &step.call.arguments;
    let is_reached = new.interval.start() > step.now || new.interval.start() >= since(arguments, step.now);
    let may_rise = match step.call.tool {
        "save_member" => is_reached && holder(new) == Some(who(text(&arguments["email"]))),
        "save_company" => {
            let name = arguments["new_name"].as_str().unwrap_or(text(&arguments["name"]));
            let is_dropped = payer(new) != payer(old);
            (is_reached || is_dropped) && Some(payer(old)) == model.company_named(name).map(Party::Company)
        }
        "grant_hours" => {
            arguments["pack_id"].as_u64().is_some_and(|id| drawn(old).contains_key(&Fund::Pack(id as usize - 1)))
        }
        _ => false,
    };
    assert!(may_rise && new.status.occupies(), "rule 3: {old:?} lost by another's call, and is now {new:?}");
    let can_be_left = new.interval.start() <= step.now || new.free_until(step.now) == Some(new.interval.start());
    assert!(can_be_left || new.price.total <= old.price.total, "rule 4: {new:?} is dearer, and not free to cancel");
}

fn change_of_payer(step: &Step, old: &Booking, new: &Booking) -> Option<&'static str> {
    match (step.call.tool, payer(old), payer(new)) {
        (_, before, after) if before == after => None,
        ("save_member", Party::Company(_), Party::Company(_)) => Some("moved between companies"),
        ("save_member", Party::Company(_), _) => Some("left a company"),
        ("save_member", ..) => Some("joined a company"),
        ("save_company", Party::Company(_), _) => Some("a company begins later"),
        ("save_company", ..) => Some("a company began to pay"),
        _ => (holder(old) != holder(new)).then_some("handed to another payer"),
    }
}

/// The reply lists the other bookings whose price followed, as far as the caller may see them.
fn check_repriced(step: &Step, model: &Model) {
    let Ok(reply) = step.outcome else { return };
    let entry = |it: &Value| (text(&it["id"]).to_owned(), cents(&it["total_before"]), cents(&it["total"]));
    let listed = BTreeSet::from_iter(reply.get("repriced").map_or(Vec::new(), |list| each(list, entry)));
    let mut expected = BTreeSet::new();
    for (old, new) in step.changed().filter(|(old, new)| !is_edited(*old, new) && may_see(step, model, new)) {
        let old = old.unwrap();
        let entry = (new.id.to_string(), old.price.total.minor(), new.price.total.minor());
        // A date that a change covers is in its total instead.
        let is_covered = step.call.tool == "change_booking"
            && step
                .named()
                .is_some_and(|named| named.id == new.id || (named.series.is_some() && named.series == new.series));
        let is_repriced = new.price != Price { deposit: new.price.deposit, ..old.price };
        if is_repriced && (!is_covered || listed.contains(&entry)) {
            expected.insert(entry);
        }
    }
    assert_eq!(listed, expected, "rule 3: `repriced` is wrong");
}

/// Rule 8: cancelling one booking costs what `get_booking` said just before.
pub fn check_cancellation(step: &Step, details: &Value, seen: &mut Seen) {
    let arguments = &step.call.arguments;
    let Some(cost) = details.get("if_cancelled_now").filter(|_| arguments["waive_fee"] != true) else { return };
    let Ok(reply) = step.outcome else { return };
    let cancelled = step.after.booking(step.named().unwrap().id).unwrap();
    let lost: u32 = drawn(cancelled).values().sum();
    assert_eq!(cost["included_minutes_lost"], lost, "rule 8: not the minutes that were to be lost");
    assert!(arguments["scope"] != "one" || cost["fee"] == reply["fee"], "rule 8: {cost} became {reply}");
    assert!(lost == 0 || arguments["accept_fee"] == true, "rule 8: nobody agreed to lose {lost} minutes");
    seen.extend((lost > 0).then_some("minutes lost by cancelling"));
}
