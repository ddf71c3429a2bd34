//! All that is held about one person: finding it, handing it out, and erasing it.

mod dossier;
mod erase;
mod finding;
mod labels;
mod obstacles;
mod receipts;

use std::collections::{BTreeMap, BTreeSet};

pub use dossier::Dossier;
pub use erase::{Erased, Remnant};

use super::Desk;
use crate::{Booking, BookingId, Email, Entry, EntryFilter, Event, EventNumber, Interval, Member, MemberId, Result};

/// So many events or origins are read at once.
const PAGE: u32 = 2000;

/// A member or a guest, with the records that are theirs.
#[derive(Default)]
struct Person {
    member: Option<Member>,
    /// Each name that a record has for them.
    names: BTreeSet<String>,
    /// Each address that a record has for them, unless another member has it now.
    addresses: BTreeSet<Email>,
    bookings: BTreeMap<BookingId, Booking>,
    /// The bookings that they made or were billed for, and that have since gone to another holder.
    handed_on: BTreeMap<BookingId, Handover>,
    /// Their stored lines, whoever pays them.
    lines: Vec<Entry>,
}

/// When a booking last went to another holder.
#[derive(Clone, Copy)]
struct Handover {
    event: EventNumber,
    /// Whether it has been given another title since.
    is_retitled: bool,
}

impl Person {
    fn id(&self) -> Option<MemberId> {
        self.member.as_ref().map(|member| member.id)
    }

    fn is(&self, member: MemberId) -> bool {
        self.id() == Some(member)
    }

    fn did(&self, event: &Event) -> bool {
        event.by.member().is_some_and(|member| self.is(member.id))
    }

    /// Whether the event happened to a booking that was theirs then, or is now.
    fn held_booking_of(&self, event: &Event) -> bool {
        let was_theirs = |id| self.handed_on.get(&id).is_some_and(|handover| event.number < handover.event);
        event.booking().is_some_and(|id| self.bookings.contains_key(&id) || was_theirs(id))
    }
}

impl Desk<'_> {
    fn each_stored_line(&self, mut visit: impl FnMut(Entry)) -> Result<()> {
        let filter = EntryFilter { period: self.venue.zone().on_the_wall(Interval::ALL), owner: None };
        Ok(self.ledger().entries(&filter, &mut visit)?)
    }

    fn each_event(&self, mut visit: impl FnMut(Event)) -> Result<()> {
        let mut after = 0;
        loop {
            let page = self.ledger().events(after, PAGE)?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.number;
            page.into_iter().for_each(&mut visit);
        }
    }
}
