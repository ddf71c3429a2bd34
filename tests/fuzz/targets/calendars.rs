//! Imports of iCalendar.
#![no_main]

mod import;

libfuzzer_sys::fuzz_target!(|text: &str| {
    import::bookings(&format!("BEGIN:VCALENDAR\n{text}\nEND:VCALENDAR\n"));
});
