//! Events and receipts.

use std::sync::LazyLock;

use reservo_domain::{Action, Actor, Event, EventNumber, MemberId, Owner, Receipt, Subject};

use super::{interval, member_ref, owner, owner_values};
use crate::error::Result;
use crate::sql::{Columns, Value, unreadable, values};
use crate::tables::EVENTS;

const MEMBER_SAVED: &str = "member_saved";
const COMPANY_SAVED: &str = "company_saved";
const HOURS_GRANTED: &str = "hours_granted";
const ACCOUNT_CHARGED: &str = "account_charged";
const PERSON_ERASED: &str = "person_erased";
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
) -> [Value<'_>; 14] {
    let (action, owner, booking) = match subject {
        Subject::Booking { id, action, room, interval, amount } => {
            (action.as_str(), None, Some((*id, room, *interval, *amount)))
        }
        Subject::Member(id) => (MEMBER_SAVED, Some(Owner::Member(*id)), None),
        Subject::Company(id) => (COMPANY_SAVED, Some(Owner::Company(*id)), None),
        Subject::Granted(owner) => (HOURS_GRANTED, Some(*owner), None),
        Subject::Charged(owner) => (ACCOUNT_CHARGED, Some(*owner), None),
        Subject::Erased(member) => (PERSON_ERASED, member.map(Owner::Member), None),
        Subject::Venue => (VENUE_APPLIED, None, None),
    };
    let (member, company) = owner_values(owner);
    values![
        *number,
        *at,
        actor_word(by),
        by.member().map(|member| member.id),
        note.as_ref(),
        action,
        member,
        company,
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
        subject: match (row.next()?, owner(&mut row)?) {
            (MEMBER_SAVED, Some(Owner::Member(member))) => Subject::Member(member),
            (COMPANY_SAVED, Some(Owner::Company(company))) => Subject::Company(company),
            (HOURS_GRANTED, Some(owner)) => Subject::Granted(owner),
            (ACCOUNT_CHARGED, Some(owner)) => Subject::Charged(owner),
            (PERSON_ERASED, Some(Owner::Member(member))) => Subject::Erased(Some(member)),
            (PERSON_ERASED, _) => Subject::Erased(None),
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

pub(crate) fn receipt(mut row: Columns) -> Result<Receipt> {
    let word: &str = row.next()?;
    let member = word.strip_prefix("member ").and_then(|id| id.parse().ok()).map(|id| Actor::Member(MemberId(id)));
    let mut callers = member.into_iter().chain([Actor::Visitor, Actor::FrontDesk, Actor::System]);
    Ok(Receipt {
        caller: callers.find(|it| caller(it) == word).ok_or_else(|| unreadable("caller"))?,
        request_id: row.next()?,
        digest: row.next()?,
        at: row.next()?,
        answer: row.next()?,
    })
}

pub(crate) fn receipt_values(receipt: &Receipt) -> [Value<'_>; 5] {
    values![caller(&receipt.caller), &receipt.request_id, receipt.digest, receipt.at, &receipt.answer]
}
