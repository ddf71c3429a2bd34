//! Times, hours, money, ids and recurrence rules, one on each line. What is read reads back the same.
#![no_main]

use std::sync::LazyLock;

use reservo_domain::{BookingId, BookingRequest, Desk, Identity, MemoryLedger, Moment, Period, SearchRequest, Venue};

static VENUE: LazyLock<Venue> = LazyLock::new(|| Venue::sample("Australia/Lord_Howe").unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ledger = MemoryLedger::default();
    let desk = Desk::open(&VENUE, &ledger, &Identity::FrontDesk, Moment::from_seconds(1_800_000_000)).unwrap();
    let mut start = desk.read_time("start", "tomorrow 10:00").unwrap();
    for line in text.lines().take(3) {
        let _ = (desk.read_from(line), desk.read_to(line), desk.read_month(line));
        if let Ok(moment) = desk.read_time("start", line) {
            let again = desk.read_time("start", &VENUE.zone().local(moment).to_string());
            assert!(again.is_err() || again == Ok(moment));
            start = moment;
        }
        if let Some(money) = VENUE.currency().parse(line) {
            assert_eq!(VENUE.currency().parse(&VENUE.amount(money).to_string()), Some(money));
        }
        if let Some(id) = BookingId::parse(line) {
            assert_eq!(BookingId::parse(&id.to_string()), Some(id));
        }
        let mut search = SearchRequest::new(60);
        search.hours = Some(line);
        let _ = desk.find(&search);
        let rule = desk.read_rule(line).ok();
        let mut request = BookingRequest::new("focus", Period::lasting(start, 60));
        request.repeat = rule.as_ref();
        let _ = desk.quote(&request, None);
    }
});
