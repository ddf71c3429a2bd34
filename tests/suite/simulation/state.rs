use reservo_domain::{
    Booking, BookingFilter, BookingId, Company, CompanyFilter, Entry, EntryFilter, EventNumber, Ledger, Member,
    MemberFilter,
};
use reservo_store::{Access, Database};

/// All that is stored, but for the books, the receipts and the packs, which change only with an event.
#[derive(Debug, PartialEq)]
pub struct State {
    /// In the order in which they were made.
    pub bookings: Vec<Booking>,
    pub entries: Vec<Entry>,
    last_event: EventNumber,
    members: Vec<Member>,
    companies: Vec<Company>,
    venue: String,
}

impl State {
    pub fn read(database: &mut Database) -> Self {
        let read = database.transact(Access::Read, |ledger| {
            let mut bookings = ledger.bookings(&BookingFilter::ALL)?;
            bookings.sort_by_key(|booking| booking.id);
            let mut entries = Vec::new();
            let period = jiff::civil::date(2020, 1, 1).into()..jiff::civil::date(2040, 1, 1).into();
            ledger.entries(&EntryFilter { period, owner: None }, &mut |entry| entries.push(entry))?;
            Ok::<_, reservo_domain::Error>(Self {
                bookings,
                entries,
                last_event: ledger.last_event()?,
                members: ledger.members(&MemberFilter::ALL)?,
                companies: ledger.companies(CompanyFilter::All)?,
                venue: ledger.venue().source().into(),
            })
        });
        read.unwrap()
    }

    pub fn booking(&self, id: BookingId) -> Option<&Booking> {
        self.bookings.binary_search_by_key(&id, |booking| booking.id).ok().map(|place| &self.bookings[place])
    }

    pub fn lines(&self, id: BookingId) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |line| line.booking() == Some(id))
    }
}
