//! Takes a person out of every record, and leaves the amounts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::labels::Labels;
use super::{PAGE, Person};
use crate::operations::Desk;
use crate::operations::journal::Journal;
use crate::text::{Mentions, name_key};
use crate::{
    Action, Booking, BookingId, Company, Decision, Email, Entry, EntryKind, Error, Guest, Holder, Interval, Member,
    MemberFilter, MemberRef, Money, Origin, OriginFilter, Result, Role, Series, Staff, Stated, StatusFilter, Subject,
};

/// The answer to erasing a person.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Erased {
    /// The address that a member has from now on. A guest has none.
    pub address: Option<Email>,
    /// The name on the bookings and lines that they had as a guest, if they had any.
    pub guest_name: Option<String>,
    /// How many bookings they have.
    pub bookings: usize,
    /// How many lines they have.
    pub lines: usize,
    /// How many notes are removed from the history.
    pub notes: usize,
    /// How many titles, notes and reasons of other people lose a mention of them.
    pub mentions: usize,
    /// The names of the companies that lose them as an admin, as the billing contact, or from an earlier name.
    pub companies: Vec<String>,
    /// Where their name or address stays, because it is someone else's to change.
    pub remnants: Vec<Remnant>,
}

/// A place that has an erased person's name or address in it, and is left as it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remnant {
    /// It is in the name of the member with this address.
    Member(Email),
    /// It is in the name of this guest.
    Guest(String),
    /// It is in the name of this company, which pays for its people.
    Company(String),
    /// It is in the venue file.
    Venue,
}

/// One erasure, while it goes through the records.
struct Erasure<'a> {
    journal: Journal<'a>,
    person: &'a Person,
    mentions: &'a Mentions,
    labels: Labels<'a>,
    guest_name: String,
    answer: Erased,
}

impl Desk<'_> {
    /// Erases the person that [`dossier`](Self::dossier) finds: their names, addresses, titles and notes, and what
    /// others wrote of their name or address. Every amount stays, under a placeholder that only they have.
    ///
    /// This is the one operation that changes a month that is over. It reads every record of the venue.
    ///
    /// # Errors
    ///
    /// As for `dossier`, and [`Error::CannotErase`] while they have a booking to come, a line in a month that is not
    /// over, a monthly fee that is running, or a deposit that is held.
    pub fn erase(&self, _: Staff, who: &str) -> Result<Decision<Erased>> {
        let person = self.person(who)?;
        let obstacles = self.obstacles_to_erasing(&person)?;
        if !obstacles.is_empty() {
            return Err(Error::CannotErase { obstacles });
        }
        let companies = self.companies()?;
        let mut others = self.ledger().members(&MemberFilter::ALL)?;
        others.retain(|member| !person.is(member.id));
        let every_mention = Mentions::of(person.names.iter(), person.addresses.iter());
        let (remnants, taken) = self.remnants(&person, &every_mention, &others, &companies)?;
        // Nothing tells which of two people with one name a text means.
        let own_names = person.names.iter().filter(|name| !taken.contains(&name_key(name)));
        let mentions = Mentions::of(own_names, person.addresses.iter());

        let mut journal = Journal::new(self);
        let event = journal.event(self.actor.reference(), Subject::Erased(person.id()), None)?;
        let mut erasure = Erasure {
            journal,
            person: &person,
            mentions: &mentions,
            labels: Labels::new(&companies, &mentions),
            guest_name: format!("Erased guest {event}"),
            answer: Erased {
                bookings: person.bookings.len(),
                lines: person.lines.len(),
                remnants,
                ..Erased::default()
            },
        };
        erasure.rewrite_people(others, &companies);
        erasure.rewrite_bookings()?;
        erasure.rewrite_lines()?;
        erasure.rewrite_notes()?;
        let Erasure { mut journal, answer, .. } = erasure;
        journal.erase_from_receipts(&person, &every_mention)?;
        // No price may move, so no minutes are shared out.
        journal.unshared.clear();
        journal.close(answer)
    }

    /// Also gives the keys of the names of the other people among them.
    fn remnants(
        &self,
        person: &Person,
        mentions: &Mentions,
        others: &[Member],
        companies: &[Company],
    ) -> Result<(Vec<Remnant>, HashSet<String>)> {
        let mut remnants = BTreeSet::new();
        let mut keys = HashSet::new();
        for member in others {
            if let Some(name) = member.name.as_deref().filter(|name| mentions.are_in(name)) {
                remnants.insert(Remnant::Member(member.email.clone()));
                keys.insert(name_key(name));
            }
        }
        for booking in self.stream(Interval::ALL, StatusFilter::All, None) {
            let booking = booking?;
            let name = booking.holder.guest().filter(|_| !person.bookings.contains_key(&booking.id));
            if let Some(name) = name.filter(|name| mentions.are_in(name)) {
                remnants.insert(Remnant::Guest(name.into()));
                keys.insert(name_key(name));
            }
        }
        let names = companies.iter().map(Company::name).filter(|name| mentions.are_in(name));
        remnants.extend(names.map(|name| Remnant::Company(name.into())));
        remnants.extend(mentions.are_in(self.venue.source()).then_some(Remnant::Venue));
        Ok((Vec::from_iter(remnants), keys))
    }
}

impl Erasure<'_> {
    fn rewrite_people(&mut self, others: Vec<Member>, companies: &[Company]) {
        let desk = self.journal.desk;
        if let Some(before) = &self.person.member {
            let first_moment = desk.venue.zone().start_of(desk.open_month.first());
            let mut plans = before.plans.amended(first_moment.min(desk.now), |plan| plan.active = false);
            plans.relabel(|label| *label = self.labels.own(label.as_deref(), None));
            let email = Email::of_erased_member(before.id);
            self.answer.address = Some(email.clone());
            let after = Member { email, name: None, role: Role::Member, plans, ..before.clone() };
            self.journal.changes().members.insert(after.id, after);
        }
        for before in others {
            let mut after = before.clone();
            after.plans.relabel(|label| *label = self.labels.others(label.as_deref(), None));
            if after != before {
                self.journal.changes().members.insert(after.id, after);
            }
        }
        for before in companies {
            let after = self.labels.company_without(self.person, before);
            if after != *before {
                self.answer.companies.push(after.name().into());
                self.journal.changes().companies.insert(after.id, after);
            }
        }
    }

    fn rewrite_bookings(&mut self) -> Result<()> {
        let desk = self.journal.desk;
        let mut ids = Vec::new();
        for before in desk.stream(Interval::ALL, StatusFilter::All, None) {
            let before = before?;
            ids.push(before.id);
            let after = self.booking_without_them(before.clone());
            if after != before {
                self.journal.replace(before, after);
            }
        }
        ids.sort_unstable();
        for page in ids.chunks(PAGE as usize) {
            desk.ledger().origins(OriginFilter::Bookings(page))?.into_iter().for_each(|it| self.rewrite_origin(it));
        }
        // The digest of a series' last change was made from its title and its holder too.
        for id in BTreeSet::from_iter(self.person.bookings.values().filter_map(|booking| booking.series)) {
            if let Some(series) = desk.ledger().series(id)?.filter(|series| series.last_change.is_some()) {
                self.journal.changes().series.insert(id, Series { last_change: None, ..series });
            }
        }
        Ok(())
    }

    fn booking_without_them(&mut self, booking: Booking) -> Booking {
        let label = booking.company.as_deref();
        if !self.person.bookings.contains_key(&booking.id) {
            let title = booking.title.as_deref().filter(|_| !self.has_their_title(booking.id));
            let company = self.labels.others(label, booking.agreement.company);
            return Booking { title: title.map(|title| self.without_mentions(title)), company, ..booking };
        }
        let holder = match booking.holder.member() {
            Some(member) => Holder::Member(erased(member)),
            None => Holder::Guest(Guest { name: Some(self.name_as_guest()), email: None }),
        };
        Booking { holder, title: None, company: self.labels.own(label, booking.agreement.company), ..booking }
    }

    fn has_their_title(&self, booking: BookingId) -> bool {
        self.person.handed_on.get(&booking).is_some_and(|handover| !handover.is_retitled)
    }

    /// The id stays unless it names them, so that importing the source again finds the booking, and leaves it alone.
    fn rewrite_origin(&mut self, before: Origin) {
        let mut after = before.clone();
        after.source = self.mentions.removed_from(&before.source).into();
        if self.mentions.are_in(&before.id) {
            after.id = format!("erased-{}", before.booking).into();
        }
        let is_theirs = self.person.bookings.contains_key(&before.booking);
        if let Some(booking) = self.journal.changes().bookings.get(&before.booking).filter(|_| is_theirs) {
            after.stated.holder = Stated::holder(&booking.holder);
            after.stated.title = Stated::title(None);
        }
        if after != before {
            self.journal.changes().origins.insert(after.booking, Some(after));
        }
    }

    fn rewrite_lines(&mut self) -> Result<()> {
        let own = BTreeSet::from_iter(self.person.lines.iter().map(|line| (line.bill, line.number)));
        let desk = self.journal.desk;
        desk.each_stored_line(|before| {
            let is_theirs = own.contains(&(before.bill, before.number));
            let after = if is_theirs { self.own_line(before.clone()) } else { self.others_line(before.clone()) };
            self.journal.put_lines(vec![before], vec![after]);
        })
    }

    fn own_line(&mut self, mut line: Entry) -> Entry {
        let payer = &mut line.payer;
        payer.member = payer.member.as_ref().map(erased);
        payer.guest_email = None;
        payer.name = payer.member.is_none().then(|| self.name_as_guest());
        payer.company = self.labels.own(payer.company.as_deref(), payer.paid_by);
        Entry { description: plain_words(&line).map_or(line.description, Into::into), ..line }
    }

    fn others_line(&mut self, mut line: Entry) -> Entry {
        line.payer.company = self.labels.others(line.payer.company.as_deref(), line.payer.paid_by);
        if plain_words(&line).is_some() {
            line.description = self.without_mentions(&line.description);
        }
        line
    }

    fn rewrite_notes(&mut self) -> Result<()> {
        let mut notes = BTreeMap::new();
        let desk = self.journal.desk;
        desk.each_event(|event| {
            // The notes of these two are Reservo's own words.
            let is_typed =
                !matches!(event.subject, Subject::Booking { action: Action::Changed | Action::Repriced, .. });
            let Some(note) = event.note.as_deref().filter(|_| is_typed) else { return };
            if let Subject::Member(id) = event.subject {
                // Such a note is that member's former name and address, whoever changed them.
                notes.extend(self.person.is(id).then_some((event.number, None)));
            } else if self.person.did(&event) || self.person.held_booking_of(&event) {
                self.answer.notes += 1;
                notes.insert(event.number, None);
            } else if self.mentions.are_in(note) {
                notes.insert(event.number, Some(self.without_mentions(note)));
            }
        })?;
        self.journal.changes().notes = notes;
        Ok(())
    }

    fn without_mentions(&mut self, text: &str) -> String {
        let kept = self.mentions.removed_from(text);
        self.answer.mentions += usize::from(kept != text);
        kept
    }

    fn name_as_guest(&mut self) -> String {
        self.answer.guest_name.insert(self.guest_name.clone()).clone()
    }
}

fn erased(member: &MemberRef) -> MemberRef {
    MemberRef { id: member.id, email: Email::of_erased_member(member.id) }
}

/// What a line is called without its reason, if it is of a kind whose words staff may have typed.
fn plain_words(line: &Entry) -> Option<&'static str> {
    let is_credit = line.owed.total < Money::ZERO;
    match line.kind {
        EntryKind::Adjustment => Some(if is_credit { "Credit" } else { "Charge" }),
        EntryKind::Deposit => Some(if is_credit { "Deposit returned" } else { "Deposit" }),
        EntryKind::Price | EntryKind::Fee | EntryKind::Pack => None,
    }
}
