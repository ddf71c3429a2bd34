use reservo_domain::{Action, Actor, Amount, Desk, Details, Event, LocalTime, Result, Subject};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::{BookingView, Text, time, unless_zero};

/// Shows one booking with its history, its terms, and what cancelling it now would cost.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// From list_bookings.
    booking_id: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    booking: BookingView,
    cancellation_policy: String,
    /// It keeps its start, its room and its price.
    locked: bool,
    /// Left out once it is cancelled or over.
    #[serde(skip_serializing_if = "Option::is_none")]
    if_cancelled_now: Option<Cost>,
    /// The deposit that has not been returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    deposit_held: Option<Text<Amount>>,
    history: Vec<EventView>,
    /// `history` has only the latest events.
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    earlier_history_left_out: bool,
}

#[derive(Serialize, JsonSchema)]
struct Cost {
    refund: Text<Amount>,
    fee: Text<Amount>,
    included_minutes_lost: u32,
}

#[derive(Serialize, JsonSchema)]
struct EventView {
    at: Text<LocalTime>,
    /// An email, staff, or system for what followed from the rules.
    by: String,
    /// booked, changed, repriced, cancelled or charged.
    action: &'static str,
    room: String,
    when: String,
    /// The total after it was booked, changed or repriced, the fee for cancelling, or the charge.
    amount: Text<Amount>,
    /// What was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    details(desk, &input.booking_id)
}

pub(crate) fn details(desk: &Desk, id: &str) -> Result<Output> {
    let venue = desk.venue();
    let Details { booking, if_cancelled_now, deposit_held, history, has_earlier_history, .. } =
        desk.details(desk.read_booking_id(id)?)?;
    Ok(Output {
        cancellation_policy: booking.policy(desk.now()),
        locked: booking.status.occupies() && booking.is_locked(desk.now()),
        booking: BookingView::new(venue, booking),
        if_cancelled_now: if_cancelled_now.map(|cost| Cost {
            refund: Text(venue.amount(cost.refund)),
            fee: Text(venue.amount(cost.fee)),
            included_minutes_lost: cost.included_minutes_lost,
        }),
        deposit_held: unless_zero(venue, deposit_held),
        history: history.into_iter().filter_map(|event| EventView::new(desk, event)).collect(),
        earlier_history_left_out: has_earlier_history,
    })
}

impl EventView {
    fn new(desk: &Desk, Event { at, by, subject, note, .. }: Event) -> Option<Self> {
        let Subject::Booking { action, room, interval, amount, .. } = subject else { return None };
        let venue = desk.venue();
        let (changed, reason) = if action == Action::Changed { (note, None) } else { (None, note) };
        Some(Self {
            at: time(venue, at),
            by: match by {
                Actor::Member(member) => member.email.to_string(),
                Actor::FrontDesk => "staff".into(),
                Actor::Visitor => "visitor".into(),
                Actor::System => "system".into(),
            },
            action: action.as_str(),
            room: room.to_string(),
            when: venue.zone().describe(interval),
            amount: Text(venue.amount(amount)),
            changed,
            reason,
        })
    }
}
