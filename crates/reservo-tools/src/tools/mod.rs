//! One module for each tool. The doc comments on its `Input` are what the model reads.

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
mod list_bookings;
mod list_members;
mod list_rooms;
mod save_member;

pub(crate) use get_booking::details as booking_details;
use reservo_domain::{Decision, Desk, Result};
use reservo_protocol::Tool;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Caller, PAGE_URI};

pub(crate) fn all() -> Vec<Tool<Caller>> {
    vec![
        reading("list_rooms", list_rooms::run).title("List rooms"),
        reading("get_quote", get_quote::run).title("Get a quote"),
        writing("book_room", book_room::run).title("Book a room").additive(),
        writing("cancel_booking", cancel_booking::run).title("Cancel a booking"),
        reading("find_rooms", find_rooms::run).title("Find a free room").view(PAGE_URI),
        reading("get_schedule", get_schedule::run).title("Show the schedule").view(PAGE_URI),
        reading("list_bookings", list_bookings::run).title("List bookings"),
        reading("get_booking", get_booking::run).title("Show a booking"),
        writing("change_booking", change_booking::run).title("Change a booking"),
        Tool::new("get_account", get_account::run).title("Show an account").read_only().closed_world(),
        writing("save_member", save_member::run).title("Save a member").restricted(),
        reading("list_members", list_members::run).title("List members").restricted(),
        writing("block_room", block_room::run).title("Block a room").restricted(),
        writing("add_charge", add_charge::run).title("Add a charge").additive().restricted(),
        reading("get_report", get_report::run).title("Report revenue and use").restricted(),
    ]
}

// Inputs and outputs are large, and pass through several futures, so they travel in boxes.
fn reading<I, O>(name: &'static str, run: fn(&Desk, &I) -> Result<O>) -> Tool<Caller>
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
{
    let handler = move |caller: Caller, input: Box<I>| caller.read(move |desk| run(desk, &input).map(Box::new));
    Tool::new(name, handler).read_only().closed_world()
}

fn writing<I, O>(name: &'static str, run: fn(&Desk, &I) -> Result<Decision<O>>) -> Tool<Caller>
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
{
    let handler = move |caller: Caller, input: Box<I>| caller.write(move |desk| Ok(run(desk, &input)?.map(Box::new)));
    Tool::new(name, handler).idempotent().closed_world()
}
