//! The rules of `docs/accounts.md` for one step, checked naively and without the domain's own code.

mod bills;
pub mod funds;
mod minutes;
mod prices;
mod privacy;

use std::collections::BTreeSet;

use reservo_domain::{Booking, CompanyId, Entry, Month};

pub use self::prices::check_cancellation;
pub use self::privacy::check_quote_is_private;
use super::model::{Deal, Model, Party, holder, who};
use super::offer::Offer;
use crate::simulation::audit::{Seen, Step};
use crate::simulation::card::month_of;
use crate::simulation::is_repeat;

/// The cases that a run must come across for its checks to mean something.
pub const SIGHTS: [&[&str]; 4] = [&bills::SIGHTS, &minutes::SIGHTS, &prices::SIGHTS, &privacy::SIGHTS];

/// Checks the step, and brings the model up to date with it. `offer` is the venue that holds if the call succeeded.
pub fn check(step: &Step, model: &mut Model, offer: Offer, seen: &mut Seen) {
    privacy::check(step, model, seen);
    bills::check_deposit_limit(step, model, seen);
    check_months_that_are_over(step);
    match step.outcome {
        Ok(reply) if !is_repeat(reply) => {
            let allowances = minutes::allowances(step, model);
            model.offer = offer;
            model.note(step.call.tool, &step.call.arguments, step.now);
            note_deals(step, model);
            prices::check(step, model, seen);
            minutes::check(step, model, &allowances, seen);
            bills::check(step, model, seen);
        }
        Ok(reply) | Err(reply) => {
            assert!(!["unavailable", "internal"].contains(&reply["error"].as_str().unwrap_or("")), "{reply}");
            assert!(step.before == step.after, "a refusal or a repeat changed something: {reply}");
            assert!(
                step.outcome.is_err() || !step.call.has_id() || step.call.tool == "cancel_booking",
                "rule 9: {reply}"
            );
        }
    }
}

fn check_months_that_are_over(step: &Step) {
    let is_over = |line: &&Entry| line.date.month() < month_of(step.now);
    assert!(
        step.before.entries.iter().filter(is_over).eq(step.after.entries.iter().filter(is_over)),
        "rule 6: a line changed"
    );
}

/// The months whose statements the step may have changed.
pub fn months_touched(step: &Step) -> BTreeSet<Month> {
    let this = month_of(step.now);
    let bookings = step.changed().flat_map(|(old, new)| old.into_iter().chain([new]));
    let mut months = BTreeSet::from_iter(bookings.map(|it| month_of(it.interval.start()).max(this)));
    if step.outcome.is_ok() {
        match step.call.tool {
            "save_member" | "save_company" | "set_venue" => months.extend([this, this.next()]),
            "grant_hours" | "add_charge" => months.extend([this]),
            _ => {}
        }
    }
    months
}

/// Whose accounts the step may have changed, unless that is anyone's.
pub fn parties_touched(step: &Step, model: &Model) -> Option<BTreeSet<Party>> {
    if ["save_company", "set_venue"].contains(&step.call.tool) {
        return None;
    }
    let arguments = &step.call.arguments;
    let bookings = step.changed().flat_map(|(old, new)| old.into_iter().chain([new]));
    let mut parties =
        BTreeSet::from_iter(bookings.flat_map(|it| [holder(it).map(Party::Person), Some(payer(it))]).flatten());
    parties.extend(model.party_named(arguments));
    parties.extend(arguments["email"].as_str().map(|email| Party::Person(who(email))));
    parties
        .extend(arguments["pack_id"].as_u64().and_then(|id| model.packs.get(id as usize - 1)).map(|pack| pack.owner));
    Some(parties)
}

fn note_deals(step: &Step, model: &mut Model) {
    for (old, new) in step.changed() {
        let start = new.interval.start();
        let is_current_slot = start.seconds() == step.now.seconds() / 900 * 900;
        let at = if is_current_slot { step.now } else { start };
        let first = Deal { at, deposit_asked: 0, deposit_held: 0, parties: BTreeSet::new() };
        let deal = model.deals.entry(new.id).or_insert(first);
        if is_placed(old, new) {
            deal.at = at;
        }
        deal.parties.extend(holder(new).map(Party::Person).into_iter().chain([payer(new)]));
    }
}

/// Whether the booking is new, or has another room, start or holder.
fn is_placed(old: Option<&Booking>, new: &Booking) -> bool {
    old.is_none_or(|old| {
        old.room != new.room || old.interval.start() != new.interval.start() || holder(old) != holder(new)
    })
}

/// Whether the call was about this booking itself, which did not only follow from it.
fn is_edited(old: Option<&Booking>, new: &Booking) -> bool {
    let differs =
        |old: &Booking| old.interval != new.interval || old.quantity != new.quantity || old.status != new.status;
    is_placed(old, new) || old.is_some_and(differs)
}

fn party(company: Option<CompanyId>, email: Option<&str>) -> Party {
    let person = email.map_or(Party::Guests, |email| Party::Person(who(email)));
    company.map_or(person, |id| Party::Company(id.0 as usize - 1))
}

/// Who pays for the booking, as it is stored.
pub fn payer(booking: &Booking) -> Party {
    party(booking.agreement.company, booking.holder.member().map(|member| member.email.as_str()))
}

/// Who owes the line, as it is stored.
pub fn debtor(line: &Entry) -> Party {
    party(line.payer.paid_by, line.payer.member.as_ref().map(|member| member.email.as_str()))
}

/// The person whom the line is for, whoever owes it.
pub fn subject(line: &Entry) -> Option<usize> {
    line.payer.member.as_ref().map(|member| who(member.email.as_str()))
}
