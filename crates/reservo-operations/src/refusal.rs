//! The one place where the domain's errors become what the model reads.

use std::fmt::Display;

use reservo_domain::{Error, Moment, Offer, TimeProblem, Venue};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::views::{ConflictsView, OfferView, UnavailableView};

/// Why a call changed nothing. It goes out as the JSON `{error, message, …}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal {
    /// A stable code, such as `room_taken`.
    pub error: &'static str,
    /// What went wrong, and what to do next.
    pub message: String,
    /// Fields that the caller can act on.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Refusal {
    /// The database cannot be used.
    pub fn unavailable(cause: impl Display) -> Self {
        Self::new("unavailable", format!("{cause}. {SEND_AGAIN}"))
    }

    pub(crate) fn read_only() -> Self {
        Self::new("forbidden", "This connection is read-only. Make changes through another one.".into())
    }

    /// The panic hook has already logged the message and the place.
    pub(crate) fn panicked() -> Self {
        tracing::error!("an operation panicked");
        Self::new("internal", "The server failed on this call. Its log has the cause.".into())
    }

    pub(crate) fn of(error: &Error, venue: &Venue, now: Moment) -> Self {
        // `next` lets the page leave out what is said only to a model.
        let refusal = match next_step(error) {
            Some(step) => Self::new(error.code(), format!("{error} {step}")).with("next", step),
            None => Self::new(error.code(), error.to_string()),
        };
        with_details(refusal, error, venue, now)
    }

    /// A refusal with a stable code, and a message that says what to do.
    pub fn new(error: &'static str, message: String) -> Self {
        Self { error, message, details: Map::new() }
    }

    /// Adds a field that the caller can act on.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.extend(serde_json::to_value(value).ok().map(|value| (key.to_owned(), value)));
        self
    }

    fn with_all(mut self, fields: impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(fields) {
            self.details.extend(fields);
        }
        self
    }
}

const SEND_AGAIN: &str = "It is safe to send the call again.";

#[derive(Serialize)]
struct Alternative {
    #[serde(flatten)]
    offer: OfferView,
    /// The tool that takes it.
    tool: &'static str,
}

impl Alternative {
    fn new(venue: &Venue, offer: &Offer) -> Self {
        Self { offer: OfferView::new(venue, offer), tool: if offer.is_move { "change_booking" } else { "book_room" } }
    }
}

fn with_details(refusal: Refusal, error: &Error, venue: &Venue, now: Moment) -> Refusal {
    let now = venue.zone().local(now);
    let with_now = |refusal: Refusal| refusal.with("now", now.to_string()).with("today", now.day().to_string());
    let offers = |offers: &[Offer]| offers.iter().map(|offer| Alternative::new(venue, offer)).collect::<Vec<_>>();
    match error {
        Error::InvalidArgument { argument, .. } => refusal.with("argument", argument),
        Error::InvalidTime { problem: TimeProblem::Skipped(choices) | TimeProblem::Repeated(choices), .. } => {
            with_now(refusal).with("choices", choices.map(|choice| choice.to_string()))
        }
        Error::InvalidTime { .. }
        | Error::OffGrid { .. }
        | Error::InThePast { .. }
        | Error::TooSoon { .. }
        | Error::TooFarAhead { .. }
        | Error::BookingLocked { .. }
        | Error::BookingOver { .. } => with_now(refusal),
        Error::UnknownRoom { near, .. }
        | Error::UnknownSite { near, .. }
        | Error::UnknownCompany { near, .. }
        | Error::UnknownTier { near, .. }
        | Error::UnknownMember { near, .. } => refusal.with("near", near),
        Error::Closed { alternatives, .. } | Error::NotASession { alternatives, .. } => {
            with_now(refusal).with("alternatives", offers(alternatives))
        }
        Error::RoomTaken { alternatives, .. } => {
            refusal.with("alternatives", offers(alternatives)).with_all(ConflictsView::new(error, ConflictsView::MAX))
        }
        Error::SeriesUnavailable { unavailable, .. } => refusal.with("unavailable", UnavailableView::all(unavailable)),
        Error::PriceChanged { total, .. } => refusal.with("total", total.to_string()),
        Error::FeeChanged { fee, .. } => refusal.with("fee", fee.to_string()),
        Error::FeeNotAccepted { fee, refund, included_minutes_lost } => refusal
            .with("fee", fee.to_string())
            .with("refund", refund.to_string())
            .with("included_minutes_lost", included_minutes_lost),
        _ => refusal,
    }
}

/// What to do next, where that means a tool or an argument.
fn next_step(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::Ledger(_) => SEND_AGAIN,
        Error::RoomTaken { alternatives, .. }
        | Error::Closed { alternatives, .. }
        | Error::NotASession { alternatives, .. }
            if !alternatives.is_empty() =>
        {
            "Offer the alternatives. Each can be had as it stands, with its `tool`."
        }
        Error::RoomTaken { conflicts, .. } if !conflicts.is_empty() => {
            "The bookings in `conflicts` are in the way: move or cancel them, or choose another time."
        }
        Error::RoomTaken { .. } | Error::Closed { .. } | Error::NotASession { .. } => {
            "Look for another time with find_rooms."
        }
        Error::SeriesUnavailable { .. } => {
            "Nothing was changed. Choose another time or room, or send `skip_unavailable: true` to take only the other \
             dates. A change never skips the booking that it names."
        }
        Error::PriceChanged { .. } => "Get the person's agreement, then send the new total as `expected_total`.",
        Error::FeeNotAccepted { .. } | Error::FeeChanged { .. } => {
            "Nothing was cancelled. If the person agrees, send `accept_fee: true` with this `fee` as `expected_fee`."
        }
        Error::TooManyToRead | Error::TooMuchAtOnce { .. } => {
            "If this books a series, book its first dates, and add the others by change_booking with a longer `repeat`."
        }
        Error::VenueChanged => "Read it again with get_venue, make your changes to that text, and check it.",
        Error::CheckOutdated => "Nothing was changed. Check again without `apply`, and show the person the result.",
        Error::UnknownBooking { .. } => "list_bookings gives the ids.",
        Error::BookingLocked { .. } => "get_booking shows what cancelling would cost.",
        Error::BookingOver { .. } => {
            "It can only be extended, and only shortly after its end. For the rest of a series, name its next booking. \
             Staff correct its bill with add_charge."
        }
        _ => return None,
    })
}
