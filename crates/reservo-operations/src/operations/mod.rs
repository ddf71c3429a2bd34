//! One module for each operation. The doc comments on its `Input` are what the model reads.

mod add_charge;
mod block_room;
mod book_room;
mod cancel_booking;
mod change_booking;
mod find_rooms;
mod get_account;
mod get_booking;
mod get_quote;
mod get_report;
mod get_schedule;
mod get_venue;
mod grant_hours;
mod list_bookings;
mod list_members;
mod list_rooms;
mod save_company;
mod save_member;
mod set_venue;

use reservo_domain::{Desk, Result, Room};
use serde::Serialize;

use crate::views::RoomView;
use crate::write::Write;
use crate::{Effect, Face, Operation};

/// Hands every operation to a face, in the order in which they are best listed.
pub fn offer_all(face: &mut impl Face) {
    use Effect::{Adds, Alters, Reads, ReadsBills};

    face.offer(Operation::new("list_rooms", "List rooms", Reads, list_rooms::run));
    face.offer(Operation::new("get_quote", "Get a quote", Reads, get_quote::run));
    face.offer(book_room::Input::operation("Book a room", Adds));
    face.offer(cancel_booking::Input::operation("Cancel a booking", Alters));
    face.offer(Operation::new("find_rooms", "Find a free room", Reads, find_rooms::run));
    face.offer(Operation::new("get_schedule", "Show the schedule", Reads, get_schedule::run));
    face.offer(Operation::new("list_bookings", "List bookings", Reads, list_bookings::run));
    face.offer(Operation::new("get_booking", "Show a booking", Reads, get_booking::run));
    face.offer(change_booking::Input::operation("Change a booking", Alters));
    face.offer(Operation::new("get_account", "Show an account", ReadsBills, get_account::run));
    face.offer(save_member::Input::operation("Save a member", Alters).for_staff());
    face.offer(Operation::new("list_members", "List members", Reads, list_members::run).for_staff());
    face.offer(save_company::Input::operation("Save a company", Alters).for_staff());
    face.offer(grant_hours::Input::operation("Grant a pack of hours", Alters).for_staff());
    face.offer(block_room::Input::operation("Block a room", Alters).for_staff());
    face.offer(add_charge::Input::operation("Add a charge", Adds).for_staff());
    face.offer(Operation::new("get_report", "Report revenue and use", ReadsBills, get_report::run).for_staff());
    face.offer(Operation::new("get_venue", "Read the venue's set-up", Reads, get_venue::run).for_staff());
    face.offer(set_venue::Input::operation("Check or apply a new set-up", Alters).for_staff());
}

/// A room as `list_rooms` shows it.
pub fn describe_room(desk: &Desk, room: &Room) -> impl Serialize + use<> {
    RoomView::new(desk.venue(), room, desk.venue().zone().date(desk.now()))
}

/// A booking as `get_booking` shows it.
///
/// # Errors
///
/// If the caller can see no booking with this id.
pub fn describe_booking(desk: &Desk, id: &str) -> Result<impl Serialize + use<>> {
    get_booking::details(desk, id)
}
