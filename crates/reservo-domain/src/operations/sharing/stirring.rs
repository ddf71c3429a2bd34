//! Which funds have to be shared out again after a booking has changed.

use crate::{Booking, Fund, Month, Owner};

/// Funds in which minutes may have come free, or be wanted. They are shared out in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::operations) enum Due {
    /// A member's free uses and allowance, or a company's pool, for one month.
    Month(Owner, Month),
    /// A member's or a company's packs.
    Packs(Owner),
}

/// The funds that a booking has given something back to, and those that it may now want something of.
pub(in crate::operations) fn stirred(before: &Booking, after: &Booking) -> Vec<Due> {
    let mut due = Vec::new();
    for (fund, had) in before.draws() {
        if !after.draws().any(|(kept, has)| kept == fund && has.amount() >= had.amount()) {
            match fund {
                Fund::FreeUses(id, month, _) | Fund::Allowance(id, month) => {
                    due.push(Due::Month(Owner::Member(id), month))
                }
                Fund::Pool(id, month) => due.push(Due::Month(Owner::Company(id), month)),
                Fund::Pack(_) => due.extend(before.owners().map(Due::Packs)),
            }
        }
    }
    let owes = after.owes_for_its_room();
    if owes || after.want().is_some() {
        let is_like_before = after.has_place_of(before)
            && after.agreement.tier == before.agreement.tier
            && (!owes || before.owes_for_its_room());
        let is_new_to = |owner: &Owner| !is_like_before || before.owners().all(|had| had != *owner);
        let month = after.local_start().month();
        due.extend(after.owners().filter(is_new_to).flat_map(|owner| [Due::Month(owner, month), Due::Packs(owner)]));
    }
    due
}
