//! iCalendar (RFC 5545).
//!
//! calcard parses and writes the lines, and knows Windows' names for zones. Recurrence, exceptions and the file's own
//! zones are worked out here, because calcard's expansion misplaces events in each of them.

mod budget;
mod components;
mod event;
mod expand;
mod read;
mod whereabouts;
mod write;
mod zones;

pub(crate) use read::{is_calendar, read};
pub use write::CalendarWriter;

/// The properties that let an export be imported again without loss.
mod own {
    pub const ROOM: &str = "X-RESERVO-ROOM";
    pub const KIND: &str = "X-RESERVO-KIND";
    pub const TITLE: &str = "X-RESERVO-TITLE";
    pub const MEMBER: &str = "X-RESERVO-MEMBER";
    pub const GUEST: &str = "X-RESERVO-GUEST";
    pub const GUEST_EMAIL: &str = "X-RESERVO-GUEST-EMAIL";
    pub const ATTENDEES: &str = "X-RESERVO-ATTENDEES";
    pub const QUANTITY: &str = "X-RESERVO-QUANTITY";
    pub const UNIT: &str = "X-RESERVO-UNIT";
    pub const EXTRAS: &str = "X-RESERVO-EXTRAS";
}
