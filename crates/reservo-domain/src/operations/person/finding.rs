//! Whom an address or a name means, and which records are theirs.

use std::collections::{BTreeMap, BTreeSet};

use super::{Handover, Person};
use crate::operations::Desk;
use crate::text::{addresses_in, name_key};
use crate::{
    Action, BookingId, Email, Entry, Error, Interval, Member, MemberFilter, Result, StatusFilter, Subject, text,
};

/// What one booking says of its guest.
struct Visit {
    booking: BookingId,
    name: Option<String>,
    key: Option<String>,
    address: Option<Email>,
}

impl Desk<'_> {
    /// The member with this address, or else the guest with this address or name. No refusal repeats it.
    pub(super) fn person(&self, who: &str) -> Result<Person> {
        let visits = self.visits()?;
        let mut person = Person::default();
        // The keys of the names under which a guest without an address is taken to be them.
        let mut plain_names = BTreeSet::new();
        match Email::parse(who) {
            Some(address) => self.start_from_address(address, &mut person)?,
            None => {
                let name = text::clean("who", Some(who))?.ok_or(Error::UnknownPerson)?;
                let key = name_key(&name);
                match addresses_of(&visits, &key).as_slice() {
                    [only] if self.ledger().member(only)?.is_none() => person.addresses.insert((*only).clone()),
                    [_, _, ..] if !visits.iter().any(|it| it.address.is_none() && it.key.as_ref() == Some(&key)) => {
                        let problem =
                            "is the name of several guests. Give the address of one: `export bookings` has it";
                        return Err(Error::argument("who", problem));
                    }
                    _ => false,
                };
                plain_names.insert(key);
                person.names.insert(name);
            }
        }
        self.add_visits(&visits, plain_names, &mut person)?;
        if person.member.is_none() && person.bookings.is_empty() && person.lines.is_empty() {
            return Err(self.why_unknown(who)?);
        }
        self.add_handovers(&mut person)?;
        Ok(person)
    }

    fn visits(&self) -> Result<Vec<Visit>> {
        let mut visits = Vec::new();
        for booking in self.stream(Interval::ALL, StatusFilter::All, None) {
            let booking = booking?;
            let name = booking.holder.guest();
            // The tools have one field for a guest, so staff type an address into it.
            let address = booking.holder.guest_email().cloned().or_else(|| addresses_in(name?).next());
            if name.is_some() || address.is_some() {
                let key = name.map(name_key);
                visits.push(Visit { booking: booking.id, name: name.map(without_addresses), key, address });
            }
        }
        Ok(visits)
    }

    fn start_from_address(&self, address: Email, person: &mut Person) -> Result<()> {
        if address.is_of_erased_member() {
            return Err(Error::argument("who", "stands for a member who has been erased, so nothing more is held"));
        }
        person.member = self.ledger().member(&address)?;
        let mut has_moved = false;
        self.each_stored_line(|line| match &line.payer.member {
            Some(payer) if person.is(payer.id) => person.lines.push(line),
            Some(payer) => has_moved |= payer.email == address,
            None => {}
        })?;
        person.addresses.insert(address);
        let Some(member) = person.member.clone() else {
            let problem = "is an address that a member had before. Give the one that they have now";
            return if has_moved { Err(Error::argument("who", problem)) } else { Ok(()) };
        };
        let payers = || person.lines.iter().map(|line| &line.payer);
        person.names.extend(payers().filter_map(|payer| payer.name.clone()).chain(member.name));
        let mut former_addresses = BTreeSet::from_iter(payers().filter_map(|payer| Some(payer.member.clone()?.email)));
        self.each_event(|event| {
            let note = event.note.as_deref().filter(|_| event.subject == Subject::Member(member.id));
            if let Some((name, address)) = note.and_then(Member::read_name_and_address) {
                person.names.extend(name.map(str::to_owned));
                former_addresses.insert(address);
            }
        })?;
        for former in former_addresses {
            if self.ledger().member(&former)?.is_none() {
                person.addresses.insert(former);
            }
        }
        for booking in self.stream(Interval::ALL, StatusFilter::All, Some(member.id)) {
            let booking = booking?;
            person.bookings.insert(booking.id, booking);
        }
        Ok(())
    }

    /// Adds the bookings and the lines that they have as a guest, which a member may have too.
    fn add_visits(&self, visits: &[Visit], mut plain_names: BTreeSet<String>, person: &mut Person) -> Result<()> {
        let addresses = person.addresses.clone();
        let has_their_address = |visit: &&Visit| visit.address.as_ref().is_some_and(|it| addresses.contains(it));
        let mut keys = plain_names.clone();
        for key in visits.iter().filter(has_their_address).filter_map(|visit| visit.key.as_ref()) {
            if keys.insert(key.clone()) && addresses_of(visits, key).iter().all(|it| addresses.contains(it)) {
                plain_names.insert(key.clone());
            }
        }
        let mut own = Vec::new();
        let mut of_namesakes = BTreeSet::new();
        for visit in visits {
            let is_among = |keys: &BTreeSet<String>| visit.key.as_ref().is_some_and(|key| keys.contains(key));
            if has_their_address(&visit) || (visit.address.is_none() && is_among(&plain_names)) {
                own.push(visit.booking);
                person.names.extend(visit.name.clone().filter(|name| !name.is_empty()));
            } else if is_among(&keys) {
                of_namesakes.insert(visit.booking);
            }
        }
        person.bookings.extend(self.ledger().bookings_by_id(&own)?.into_iter().map(|booking| (booking.id, booking)));

        // A line keeps its name and address when its booking goes to someone else.
        let is_theirs = |line: &Entry| {
            let fits =
                |name: &str| keys.contains(&name_key(name)) || addresses_in(name).any(|it| addresses.contains(&it));
            let has_their_name = line.payer.member.is_none()
                && line.payer.name.as_deref().is_some_and(fits)
                && line.booking().is_none_or(|booking| !of_namesakes.contains(&booking));
            has_their_name || line.payer.guest_email.as_ref().is_some_and(|it| addresses.contains(it))
        };
        self.each_stored_line(|line| person.lines.extend(Some(line).filter(is_theirs)))
    }

    /// No record names a booking's earlier holders. They are known by their lines, or by having booked it.
    fn add_handovers(&self, person: &mut Person) -> Result<()> {
        let mut once_theirs = BTreeSet::from_iter(person.lines.iter().filter_map(Entry::booking));
        let mut handed_on = BTreeMap::new();
        self.each_event(|event| {
            let Subject::Booking { id, action, .. } = event.subject else { return };
            if action == Action::Booked && person.did(&event) {
                once_theirs.insert(id);
            }
            if action == Action::Changed && once_theirs.contains(&id) && !person.bookings.contains_key(&id) {
                let changed = |field| event.note.iter().flat_map(|note| note.split(", ")).any(|it| it == field);
                if changed("holder") {
                    handed_on.insert(id, Handover { event: event.number, is_retitled: false });
                }
                handed_on.entry(id).and_modify(|handover| handover.is_retitled |= changed("title"));
            }
        })?;
        person.handed_on = handed_on;
        Ok(())
    }

    fn why_unknown(&self, who: &str) -> Result<Error> {
        let key = Some(name_key(who));
        let members = self.ledger().members(&MemberFilter::ALL)?;
        Ok(match members.iter().any(|member| member.name.as_deref().map(name_key) == key) {
            true => Error::argument("who", "is a member's name. Give their address, which list_members shows"),
            false => Error::UnknownPerson,
        })
    }
}

/// The distinct addresses of the guests whose name has this key.
fn addresses_of<'v>(visits: &'v [Visit], key: &str) -> Vec<&'v Email> {
    let named = visits.iter().filter(|visit| visit.key.as_deref() == Some(key));
    Vec::from_iter(BTreeSet::from_iter(named.filter_map(|visit| visit.address.as_ref())))
}

fn without_addresses(name: &str) -> String {
    Vec::from_iter(name.split(' ').filter(|word| addresses_in(word).next().is_none())).join(" ")
}
