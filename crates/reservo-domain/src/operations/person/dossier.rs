//! All that is held about a person, for handing it to them.

use std::collections::BTreeSet;

use jiff::civil::Date;

use crate::operations::Desk;
use crate::{
    Booking, BookingId, Company, Email, Entry, Event, Member, Origin, OriginFilter, Owner, Pack, PackFilter, Receipt,
    Result, Staff, Subject,
};

/// All that the ledger holds about one member or guest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dossier {
    /// Their record with their plans, unless they are a guest.
    pub member: Option<Member>,
    /// Each name that a record has for them, earlier ones too.
    pub names: Vec<String>,
    /// Each address that a record has for them, earlier ones too.
    pub addresses: Vec<Email>,
    /// Their bookings of any status, by start.
    pub bookings: Vec<Booking>,
    /// Where the imported ones among those came from.
    pub origins: Vec<Origin>,
    /// What happened to their bookings and their account, and what they did to those of others, oldest first.
    pub events: Vec<Event>,
    /// Their lines by date, with this month's fee as it stands.
    pub lines: Vec<Entry>,
    /// Their packs, expired ones too.
    pub packs: Vec<Pack>,
    /// The names of the companies whose admin they are.
    pub admin_of: Vec<String>,
    /// The names of the companies whose invoices go to them, or once did.
    pub billing_contact_of: Vec<String>,
    /// The receipts of their own calls.
    pub receipts: Vec<Receipt>,
}

impl Desk<'_> {
    /// All that is held about the member with this address, or else about the guest with this address or name.
    /// It reads every record of the venue.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownPerson`](crate::Error::UnknownPerson) if nobody fits, and
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if it does not tell who is meant.
    pub fn dossier(&self, _: Staff, who: &str) -> Result<Dossier> {
        let person = self.person(who)?;
        let owner = person.id().map(Owner::Member);
        let billed = BTreeSet::from_iter(person.lines.iter().filter_map(Entry::booking));
        let is_about_them = |event: &Event| match event.subject {
            Subject::Member(id) => person.is(id),
            Subject::Granted(it) | Subject::Charged(it) => Some(it) == owner,
            // Staff may have made it for someone else, whose history is not theirs to have.
            Subject::Booking { id, .. } if !billed.contains(&id) => person.bookings.contains_key(&id),
            _ => person.held_booking_of(event),
        };
        let mut events = Vec::new();
        self.each_event(|event| events.extend(Some(event).filter(|it| is_about_them(it) || person.did(it))))?;

        let companies = self.companies()?;
        let named = |fits: &dyn Fn(&Company) -> bool| {
            companies.iter().filter(|company| fits(company)).map(|company| company.name().to_owned()).collect()
        };
        let admin_of = named(&|company| company.admins.iter().any(|admin| person.is(*admin)));
        let billing_contact_of = named(&|company| {
            let profiles = std::iter::once(&company.first).chain(&company.later);
            profiles.filter_map(|it| it.billing_email.as_ref()).any(|address| person.addresses.contains(address))
        });
        let mut receipts = self.ledger().receipts()?;
        receipts.retain(|receipt| receipt.caller.member().is_some_and(|caller| person.is(*caller)));
        receipts.sort_by_key(|receipt| (receipt.at, receipt.request_id.clone()));
        let packs = owner.map(|owner| self.ledger().packs(PackFilter::Of(owner, Date::MIN))).transpose()?;

        let mut lines = self.open_fees_of(&person)?;
        lines.extend(person.lines);
        lines.sort_by_key(Entry::order);
        let ids: Vec<BookingId> = person.bookings.keys().copied().collect();
        let mut bookings = Vec::from_iter(person.bookings.into_values());
        bookings.sort_by_key(|booking| (booking.interval.start(), booking.id));
        Ok(Dossier {
            member: person.member,
            names: Vec::from_iter(person.names),
            addresses: Vec::from_iter(person.addresses),
            bookings,
            origins: self.ledger().origins(OriginFilter::Bookings(&ids))?,
            events,
            lines,
            packs: packs.unwrap_or_default(),
            admin_of,
            billing_contact_of,
            receipts,
        })
    }
}
