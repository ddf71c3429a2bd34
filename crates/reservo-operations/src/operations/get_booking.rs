use reservo_domain::{Action, Amount, Desk, Details, Event, Identity, LocalTime, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::{BookingView, Text, time};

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
    history: Vec<EventView>,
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
    by: String,
    /// booked, changed, cancelled or charged.
    action: &'static str,
    room: String,
    when: String,
    /// The total after it was booked or changed, the fee for cancelling, or the charge.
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
    let (venue, Details { booking, if_cancelled_now, history }) = (desk.venue(), desk.details(id)?);
    Ok(Output {
        cancellation_policy: booking.terms.to_string(),
        locked: booking.is_confirmed() && booking.is_locked(desk.now()),
        booking: BookingView::new(venue, booking),
        if_cancelled_now: if_cancelled_now.map(|cost| Cost {
            refund: Text(venue.amount(cost.refund)),
            fee: Text(venue.amount(cost.fee)),
            included_minutes_lost: cost.included_minutes_lost,
        }),
        history: history.into_iter().map(|event| EventView::new(desk, event)).collect(),
    })
}

impl EventView {
    fn new(desk: &Desk, Event { at, by, action, room, interval, amount, note, .. }: Event) -> Self {
        let venue = desk.venue();
        let (changed, reason) = if action == Action::Changed { (note, None) } else { (None, note) };
        Self {
            at: time(venue, at),
            by: match by {
                Identity::Member(email) => email.to_string(),
                Identity::FrontDesk => "staff".into(),
            },
            action: action.as_str(),
            room,
            when: venue.zone().describe(interval),
            amount: Text(venue.amount(amount)),
            changed,
            reason,
        }
    }
}
