//! What keeps a person from being erased: anything that is still to be used, billed or paid back.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::Person;
use crate::operations::Desk;
use crate::{Entry, EntryKind, Money, Owner, Plan, Result};

/// A refusal names so many bookings, and counts the rest.
const MAX_NAMED: usize = 10;

impl Desk<'_> {
    /// Each thing that is in the way, with what to do about it.
    pub(super) fn obstacles_to_erasing(&self, person: &Person) -> Result<Vec<String>> {
        let mut obstacles = Vec::new();
        let to_come = Vec::from_iter(person.bookings.values().filter(|it| it.is_live(self.now)).map(|it| it.id));
        if !to_come.is_empty() {
            let ids = some_of(&to_come);
            obstacles.push(format!("They have bookings to come: {ids}. Cancel those, or wait until they are over"));
        }
        if let Some(plan) = self.plan_with_running_fee(person) {
            obstacles.push(format!(
                "The monthly fee of the tier `{}` is still running. End the membership with save_member and \
                 `active: false`",
                plan.tier
            ));
        }
        let fees = self.open_fees_of(person)?;
        let months = person.lines.iter().chain(&fees).map(|line| line.date.month());
        if let Some(month) = months.max().filter(|month| *month >= self.open_month) {
            let what = if fees.is_empty() { "lines" } else { "a monthly fee or other lines" };
            let day = month.next().first();
            obstacles.push(format!(
                "They have {what} to be billed up to {month}. Bill that month once it is over, and erase them from \
                 {day} on"
            ));
        }
        obstacles.extend(self.deposits_held(person));
        Ok(obstacles)
    }

    /// Their fees for the open month, which are not stored yet.
    pub(super) fn open_fees_of(&self, person: &Person) -> Result<Vec<Entry>> {
        person.id().map_or(Ok(Vec::new()), |id| self.fees(std::iter::once(self.open_month), Some(Owner::Member(id))))
    }

    fn plan_with_running_fee<'p>(&self, person: &'p Person) -> Option<&'p Plan> {
        let has_fee = |plan: &Plan| {
            let first_day = self.venue.zone().date(plan.since.max(self.now));
            self.venue.tier_by_id(&plan.tier).is_some_and(|tier| tier.monthly_fee_on(first_day) > Money::ZERO)
        };
        person.member.as_ref()?.plans.onward(self.now).find(|plan| plan.active && has_fee(plan))
    }

    fn deposits_held(&self, person: &Person) -> impl Iterator<Item = String> {
        let mut held = BTreeMap::<_, Money>::new();
        for line in person.lines.iter().filter(|line| line.kind == EntryKind::Deposit) {
            *held.entry(line.booking()).or_default() += line.owed.total;
        }
        held.into_iter().filter(|(_, sum)| *sum > Money::ZERO).map(|(booking, sum)| {
            let amount = self.venue.amount(sum);
            let place = booking.map_or("on their account".into(), |id| format!("for booking {id}"));
            format!(
                "A deposit of {amount} is held {place}. Return it with add_charge, `deposit: true` and an amount of \
                 -{amount}"
            )
        })
    }
}

fn some_of(items: &[impl Display]) -> String {
    let named = Vec::from_iter(items.iter().take(MAX_NAMED).map(ToString::to_string)).join(", ");
    match items.len().saturating_sub(MAX_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
