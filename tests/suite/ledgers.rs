//! Every ledger must answer as the plain one in memory does.

use reservo_domain::{
    Booking, BookingId, BookingRequest, Desk, Entry, Event, Identity, Ledger, Period, Venue, check_ledger,
};

use crate::support::{AnyLedger, moment};

fn book(
    venue: &Venue,
    ledger: &dyn Ledger,
    room: &str,
) -> reservo_domain::Result<reservo_domain::Decision<reservo_domain::Booked>> {
    let desk = Desk::open(venue, ledger, &Identity::FrontDesk, moment("2027-05-03T00:00Z"))?;
    desk.book(&BookingRequest::new(room, Period::lasting(moment("2027-05-04T10:00Z"), 60)))
}

/// A change set that is stored late, as a fault in Reservo might cause, could pass a quota or spend minutes twice.
pub fn refuses_a_stale_change_set(mut ledger: AnyLedger) {
    let stale = ledger.read(|venue, ledger| {
        // With an id and a room that the other booking will not have, so that only being late is at fault.
        ledger.fresh_id().unwrap();
        book(venue, ledger, "studio")
    });
    ledger.run(|venue, ledger| book(venue, ledger, "focus")).unwrap();
    assert_eq!(ledger.run(|_, _| stale).unwrap_err().code(), "unavailable");
    assert_eq!(ledger.read(|_, ledger| ledger.last_event().unwrap()), 1);
}

#[test]
fn sqlite_answers_like_memory() {
    check_ledger(&mut AnyLedger::sqlite()).unwrap();
}

#[test]
fn memory_and_sqlite_refuse_a_stale_change_set() {
    refuses_a_stale_change_set(AnyLedger::memory());
    refuses_a_stale_change_set(AnyLedger::sqlite());
}

#[test]
fn records_read_back_from_json() {
    let changes = AnyLedger::memory().read(|venue, ledger| book(venue, ledger, "focus")).unwrap().changes;
    let records: (Vec<Booking>, Vec<Entry>, Vec<Event>) =
        (changes.bookings.into_values().collect(), changes.entries.into_values().collect(), changes.events);
    let json = serde_json::to_string(&records).unwrap();
    assert_eq!(records, serde_json::from_str(&json).unwrap());
    assert!(serde_json::from_str::<(Vec<Booking>, Vec<Entry>, Vec<Event>)>(&json.replace("T11:00", "T09:00")).is_err());
}

#[test]
fn an_id_reads_back_in_any_case_and_keeps_its_spelling() {
    for number in [1, 2, 4097, (1 << 40) - 1] {
        let id = BookingId::from_number(number);
        assert_eq!(BookingId::parse(&id.to_string().to_lowercase().replace('0', "o")), Some(id));
    }
    assert_eq!(BookingId::from_number(123_456_789).to_string(), "ZCGGQDQZ");
}
