use std::sync::LazyLock;

use reservo_domain::{Desk, Identity, Interval, MemoryLedger, Moment, Venue};
use reservo_files::BookingOptions;

static VENUE: LazyLock<Venue> = LazyLock::new(|| Venue::sample("Europe/Madrid").unwrap());

/// Reads the text, and decides its rows.
pub fn bookings(text: &str) {
    let (ledger, now) = (MemoryLedger::default(), Moment::from_seconds(1_800_000_000));
    let window = Interval::new(now, now.plus(200 * 24 * 60)).unwrap();
    let options = BookingOptions { zone: VENUE.zone(), window, room: Some("focus"), date_order: None };
    if let Ok(rows) = reservo_files::read_bookings(text, &options) {
        let desk = Desk::open(&VENUE, &ledger, &Identity::FrontDesk, now).unwrap();
        reservo_files::import::bookings(&desk, rows, true, &mut |_, _| Ok(())).unwrap();
    }
}
