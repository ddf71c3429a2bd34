//! A member sees nothing of a colleague's unless they are its admin, and an admin only what their company pays for.

use std::collections::BTreeSet;

use reservo_domain::Booking;

use super::{debtor, is_edited, payer, subject};
use crate::simulation::Outcome;
use crate::simulation::accounts::calls::full_name;
use crate::simulation::accounts::model::{ADDRESSES, Model, Party, holder, who};
use crate::simulation::audit::{Seen, Step};
use crate::support::{each, text};

pub const SIGHTS: [&str; 7] = [
    "admin booked for a colleague",
    "admin changed a colleague's",
    "admin cancelled a colleague's",
    "admin listed a colleague's",
    "admin saw the account",
    "colleague's booking hidden",
    "colleague repriced unseen",
];

/// The caller, and the company whose admin they are. Staff are neither.
fn standing(step: &Step, model: &Model) -> Option<(usize, Option<usize>)> {
    step.call.caller.map(who).map(|caller| (caller, model.administered(caller, step.now)))
}

pub fn may_see(step: &Step, model: &Model, booking: &Booking) -> bool {
    standing(step, model).is_none_or(|(caller, company)| {
        holder(booking) == Some(caller) || Some(payer(booking)) == company.map(Party::Company)
    })
}

pub fn check(step: &Step, model: &Model, seen: &mut Seen) {
    let Some((caller, company)) = standing(step, model) else { return };
    if !model.plan(caller, step.now).active {
        return assert_eq!(step.outcome.as_ref().unwrap_err()["error"], "forbidden");
    }
    check_reply(step, model, step.outcome);
    check_writes(step, model, caller, seen);
    if let Some(named) = step.named().filter(|_| step.call.tool == "get_booking") {
        assert_eq!(step.outcome.is_ok(), may_see(step, model, named), "{named:?} gave {:?}", step.outcome);
    }
    if let Some(named) = step.named().filter(|it| !may_see(step, model, it)) {
        let refusal = step.outcome.as_ref().unwrap_err();
        // What only staff may ask is refused before the booking is looked for.
        let is_for_staff = step.call.tool == "add_charge" || step.call.arguments.get("member").is_some();
        assert!(is_for_staff || refusal["error"] == "unknown_booking", "{refusal} tells of {named:?}");
        seen.extend((payer(named) == model.payer(caller, step.now)).then_some("colleague's booking hidden"));
    }
    let asked = || model.party_named(&step.call.arguments);
    match (step.call.tool, step.outcome) {
        ("get_account", outcome) => {
            let is_own =
                step.call.arguments.get("company").is_none() && asked().is_none_or(|it| it == Party::Person(caller));
            let is_their_companys = company.is_some() && asked() == company.map(Party::Company);
            assert_eq!(outcome.is_ok(), is_own || is_their_companys, "{outcome:?}");
            seen.extend(is_their_companys.then_some("admin saw the account"));
        }
        ("list_bookings", Ok(reply)) => {
            let whose = asked().unwrap_or(Party::Person(caller));
            let is_asked = |it: &&Booking| holder(it).map(Party::Person) == Some(whose) || payer(it) == whose;
            let due = step.after.bookings.iter().filter(is_asked).filter(|it| may_see(step, model, it));
            let listed = BTreeSet::from_iter(each(&reply["bookings"], |it| text(&it["id"]).to_owned()));
            let is_whole = reply.get("next_cursor").is_none();
            assert!(!is_whole || listed == due.map(|it| it.id.to_string()).collect(), "not all of {whose:?}: {reply}");
            seen.extend((whose != Party::Person(caller) && !listed.is_empty()).then_some("admin listed a colleague's"));
        }
        _ => {}
    }
}

pub fn check_quote_is_private(step: &Step, model: &Model, quote: &Outcome) {
    check_reply(step, model, quote);
}

/// A member makes, changes and cancels only what they may see, before and after.
fn check_writes(step: &Step, model: &Model, caller: usize, seen: &mut Seen) {
    for (old, new) in step.changed() {
        if !is_edited(old, new) {
            seen.extend(
                (!may_see(step, model, new) && old.unwrap().price != new.price).then_some("colleague repriced unseen"),
            );
            continue;
        }
        assert!(old.into_iter().chain([new]).all(|it| may_see(step, model, it)), "{old:?} was made {new:?}");
        seen.extend((holder(new) != Some(caller)).then_some(match old {
            None => "admin booked for a colleague",
            Some(_) if new.status.occupies() => "admin changed a colleague's",
            Some(_) => "admin cancelled a colleague's",
        }));
    }
}

/// The reply has no id, title, address or name that is not the caller's to know, unless they sent it themselves.
fn check_reply(step: &Step, model: &Model, outcome: &Outcome) {
    let Some((caller, company)) = standing(step, model) else { return };
    let parties = [Some(Party::Person(caller)), company.map(Party::Company)];
    // An account keeps the lines of a booking that has gone to another payer.
    let was_billed = |it: &Booking| {
        step.call.tool == "get_account"
            && model.deals[&it.id].parties.iter().any(|party| parties.contains(&Some(*party)))
    };
    let (known, unknown): (Vec<_>, Vec<_>) = step.after.bookings.iter().partition(|it| may_see(step, model, it));
    let mut secrets = Vec::new();
    for booking in unknown {
        // A series goes by the id of its first booking, which may have been handed over.
        if !was_billed(booking) && known.iter().all(|it| it.series != Some(booking.id)) {
            secrets.push(booking.id.to_string());
        }
        secrets.extend(booking.title.clone().filter(|_| known.iter().all(|it| it.title != booking.title)));
    }
    let is_known = |person: usize| {
        let is_billed = |company| {
            step.after.entries.iter().any(|it| subject(it) == Some(person) && debtor(it) == Party::Company(company))
        };
        let is_with = |company: usize| {
            model.is_with(person, company, step.now) || model.companies[company].admins.contains(&person)
        };
        known.iter().any(|it| holder(it) == Some(person)) || company.is_some_and(|it| is_with(it) || is_billed(it))
    };
    for person in model.people.keys().filter(|it| **it != caller && !is_known(**it)) {
        secrets.extend(ADDRESSES[*person].map(String::from).into_iter().chain([full_name(*person)]));
    }
    let (Ok(reply) | Err(reply)) = outcome;
    let shown = reply.to_string();
    let sent = step.call.arguments.to_string();
    for secret in secrets {
        assert!(!shown.contains(&secret) || sent.contains(&secret), "{:?} saw {secret} in {shown}", step.call.caller);
    }
}
