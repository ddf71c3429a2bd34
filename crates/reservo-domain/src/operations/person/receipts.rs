//! What erasing a person does to receipts, whose answers repeat names, titles and reasons.

use std::collections::HashSet;

use super::Person;
use crate::operations::journal::Journal;
use crate::text::{ERASED, Mentions, addresses_in};
use crate::{Email, Ledger, MemberFilter, Receipt, Result};

impl Journal<'_> {
    /// Deletes the person's own receipts and those that have lapsed, once the bookings have been rewritten.
    ///
    /// Another caller's receipt only loses its answer, so that a resent call still does nothing twice.
    pub(super) fn erase_from_receipts(&mut self, person: &Person, mentions: &Mentions) -> Result<()> {
        let oldest = self.desk.now.minus(Receipt::VALID_MINUTES);
        self.changes().forget_receipts_before = Some(oldest);
        let rewritten = self.ledger.changes.bookings.keys();
        let bookings = rewritten.chain(person.bookings.keys()).chain(person.handed_on.keys());
        let bookings: HashSet<String> = bookings.map(ToString::to_string).collect();
        let members: HashSet<Email> = self.ledger.members(&MemberFilter::ALL)?.into_iter().map(|it| it.email).collect();
        // No other record keeps an address that a member had only within one month, so any stray one may be theirs.
        let has_stray_address = |text| person.member.is_some() && addresses_in(text).any(|it| !members.contains(&it));

        for receipt in &self.desk.ledger().receipts()? {
            let Receipt { caller, request_id, answer, .. } = receipt;
            if receipt.at < oldest {
                continue;
            }
            let is_theirs = caller.member().is_some_and(|caller| person.is(*caller));
            if is_theirs || mentions.are_in(request_id) {
                self.changes().removed_receipts.push((caller.clone(), request_id.clone()));
            } else if mentions.are_in(answer)
                || has_stray_address(answer)
                || answer.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| bookings.contains(word))
            {
                self.changes().receipts.push(Receipt { digest: 0, answer: ERASED.into(), ..receipt.clone() });
            }
        }
        Ok(())
    }
}
