//! Imports of CSV and JSON.
#![no_main]

mod import;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = reservo_files::read_members(text);
    import::bookings(text);
});
