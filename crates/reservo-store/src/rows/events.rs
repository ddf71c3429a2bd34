//! Events and receipts.

use std::sync::LazyLock;

use reservo_domain::{Action, Actor, Event, EventNumber, MemberId, Receipt, Subject};

use super::{interval, member_ref};
use crate::error::Result;
use crate::sql::{Columns, Value, unreadable, values};
use crate::tables::EVENTS;

const MEMBER_SAVED: &str = "member_saved";
const VENUE_APPLIED: &str = "venue_applied";

/// What [`event`] reads.
pub(crate) static COLUMNS: LazyLock<String> =
    LazyLock::new(|| format!("(SELECT email FROM members WHERE members.id = events.actor_member), {}", EVENTS.columns));

fn actor_word<M>(actor: &Actor<M>) -> &'static str {
    match actor {
        Actor::Visitor => "visitor",
        Actor::Member(_) => "member",
        Actor::FrontDesk => "front_desk",
        Actor::System => "system",
    }
}

/// `previous` is the number of the same booking's event before it.
pub(crate) fn values(
    Event { number, at, by, subject, note }: &Event,
    previous: Option<EventNumber>,
) -> [Value<'_>; 13] {
    let (action, member, booking) = match subject {
        Subject::Booking { id, action, room, interval, amount } => {
            (action.as_str(), None, Some((*id, room, *interval, *amount)))
        }
        Subject::Member(id) => (MEMBER_SAVED, Some(*id), None),
        Subject::Venue => (VENUE_APPLIED, None, None),
    };
    values![
        *number,
        *at,
        actor_word(by),
        by.member().map(|member| member.id),
        note.as_ref(),
        action,
        member,
        booking.map(|(id, ..)| id),
        booking.map(|(_, room, ..)| room),
        booking.map(|(_, _, interval, _)| interval.start()),
        booking.map(|(_, _, interval, _)| interval.end()),
        booking.map(|(.., amount)| amount),
        previous,
    ]
}

pub(crate) fn event(mut row: Columns) -> Result<Event> {
    let email = row.next()?;
    Ok(Event {
        number: row.next()?,
        at: row.next()?,
        by: match (row.next()?, member_ref(row.next()?, email)?) {
            ("member", Some(member)) => Actor::Member(member),
            (word, _) => [Actor::Visitor, Actor::FrontDesk, Actor::System]
                .into_iter()
                .find(|actor| actor_word(actor) == word)
                .ok_or_else(|| unreadable("actor"))?,
        },
        note: row.next()?,
        subject: match (row.next()?, row.next()?) {
            (MEMBER_SAVED, Some(member)) => Subject::Member(member),
            (VENUE_APPLIED, _) => Subject::Venue,
            (word, _) => Subject::Booking {
                action: action(word)?,
                id: row.next()?,
                room: row.next()?,
                interval: interval(&mut row)?,
                amount: row.next()?,
            },
        },
    })
}

pub(crate) fn action(word: &str) -> Result<Action> {
    Action::ALL.into_iter().find(|action| action.as_str() == word).ok_or_else(|| unreadable("action"))
}

pub(crate) fn caller(caller: &Actor<MemberId>) -> String {
    caller.member().map_or(actor_word(caller).into(), |member| format!("member {}", member.0))
}

pub(crate) fn receipt_values(receipt: &Receipt) -> [Value<'_>; 5] {
    values![caller(&receipt.caller), &receipt.request_id, receipt.digest, receipt.at, &receipt.answer]
}
