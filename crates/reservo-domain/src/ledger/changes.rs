use std::collections::{BTreeMap, BTreeSet};

use super::Receipt;
use crate::{
    Actor, BillId, Booking, BookingId, Books, Closing, Company, CompanyId, Entry, Event, EventNumber, Member, MemberId,
    Moment, Origin, Pack, PackId, Series, Venue,
};

/// What an operation wants stored: all of it, or none.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    /// The venue that applies from now on.
    pub venue: Option<Box<Venue>>,
    /// The books from now on.
    pub books: Option<Books>,
    /// Closings to create or replace.
    pub closings: Vec<Closing>,
    /// Members to create or replace, with all their plans. One who [was erased](Member::is_erased) also loses whatever
    /// else the storage keeps for them, such as tokens.
    pub members: BTreeMap<MemberId, Member>,
    /// Companies to create or replace.
    pub companies: BTreeMap<CompanyId, Company>,
    /// Packs to create or replace.
    pub packs: BTreeMap<PackId, Pack>,
    /// Bookings to create or replace.
    pub bookings: BTreeMap<BookingId, Booking>,
    /// Those of them that are stored already, as they were. All that they occupied is freed before anything is taken.
    pub replaced: BTreeMap<BookingId, Booking>,
    /// Series to create or replace.
    pub series: BTreeMap<BookingId, Series>,
    /// For each of these bookings, its origin from now on, or `None` to delete it.
    pub origins: BTreeMap<BookingId, Option<Origin>>,
    /// The bill and number of each entry to delete, before any is added.
    pub removed_entries: BTreeSet<(BillId, u32)>,
    /// Entries to add, by bill and number.
    pub entries: BTreeMap<(BillId, u32), Entry>,
    /// Events to add. Their numbers follow on from the last one stored, so a change set that comes late collides.
    pub events: Vec<Event>,
    /// For each of these stored events, its note from now on, or `None` to remove it.
    pub notes: BTreeMap<EventNumber, Option<String>>,
    /// The caller and the id of each receipt to delete, before any is added.
    pub removed_receipts: Vec<(Actor<MemberId>, String)>,
    /// The receipts from before this moment are to be deleted.
    pub forget_receipts_before: Option<Moment>,
    /// Receipts to create or replace.
    pub receipts: Vec<Receipt>,
}

impl ChangeSet {
    /// Whether a stored receipt outlasts these changes.
    pub(super) fn keeps(&self, stored: &Receipt) -> bool {
        let is_it = |caller: &Actor<MemberId>, id: &str| *caller == stored.caller && id == stored.request_id;
        Some(stored.at) >= self.forget_receipts_before
            && !self.removed_receipts.iter().any(|(caller, id)| is_it(caller, id))
            && !self.receipts.iter().any(|new| is_it(&new.caller, &new.request_id))
    }

    /// Gives a stored event the note and the actor's address that it has after these changes.
    pub(super) fn amend(&self, event: &mut Event) {
        if let Some(note) = self.notes.get(&event.number) {
            event.note.clone_from(note);
        }
        if let Some(member) = event.by.member().and_then(|member| self.members.get(&member.id)) {
            event.by = Actor::Member(member.reference());
        }
    }
}

/// An operation's answer, which is true once its changes are stored. Dropping it makes the operation a dry run.
#[derive(Clone, Debug)]
#[must_use = "nothing has happened until the changes are stored"]
pub struct Decision<T> {
    /// What to tell the caller.
    pub answer: T,
    /// What to store.
    pub changes: ChangeSet,
}

impl<T> Decision<T> {
    /// An answer that needs nothing stored.
    pub fn unchanged(answer: T) -> Self {
        Self { answer, changes: ChangeSet::default() }
    }

    /// The same changes with another answer.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Decision<U> {
        Decision { answer: convert(self.answer), changes: self.changes }
    }
}
