//! The venue file. One that is accepted can be searched and quoted.
#![no_main]

use reservo_domain::{BookingRequest, Desk, Identity, MemoryLedger, Moment, Period, SearchRequest, Venue};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(venue) = Venue::parse(text) else { return };
    assert!(venue.differences(&venue).is_empty());
    let (ledger, now) = (MemoryLedger::default(), Moment::from_seconds(1_800_000_000));
    let desk = Desk::open(&venue, &ledger, &Identity::FrontDesk, now).unwrap();
    let _ = desk.find(&SearchRequest::new(60));
    for room in venue.rooms() {
        let _ = desk.quote(&BookingRequest::new(&room.id, Period::lasting(now, 600)), None);
    }
});
