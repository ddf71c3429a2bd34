use reservo_domain::{Amount, ChangeRequest, Decision, Desk, Money, Result, Update};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{Scope, customer, member, money, period, series, update};
use crate::views::{BookingView, BriefView, SeriesView, Text, UnavailableView};
use crate::write::{Write, refresh_booking};

/// Moves, extends, shortens or edits a booking, or its series. Give only what changes. To learn the price first,
/// call get_quote with `booking_id`. A meeting that runs over can be extended until 30 minutes after its end. Once
/// cancelling would cost a fee, the start and the room are locked.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// From list_bookings.
    booking_id: String,
    room: Option<String>,
    /// The new start, with its date, on the venue's clock. Alone, it keeps the length.
    start: Option<String>,
    /// The new end, such as "today 11:30", or "now" to end early.
    end: Option<String>,
    /// The new whole length.
    duration_minutes: Option<u32>,
    title: Option<String>,
    attendees: Option<u32>,
    quantity: Option<u32>,
    unit: Option<String>,
    /// Replaces them. [] clears them.
    extras: Option<Vec<String>>,
    /// Values to remove.
    #[serde(default)]
    clear: Vec<Field>,
    /// Only to add dates: a rule that starts at this booking and covers its later dates, such as FREQ=WEEKLY;COUNT=20.
    repeat: Option<String>,
    /// Dates of that rule to leave out.
    #[serde(default)]
    except: Vec<String>,
    /// The agreed new total from get_quote, of all in scope or of the added dates. Any other is refused.
    expected_total: Option<String>,
    /// In a series: this one (default), this and the later ones ("from now on"), or all that have not begun.
    #[serde(default)]
    scope: Scope,
    /// Leave the dates that cannot be changed as they are.
    #[serde(default)]
    skip_unavailable: bool,
    /// Hand it to this member: an email or a full name.
    #[schemars(extend("restricted" = true))]
    member: Option<String>,
    /// Hand it to an outsider with this name.
    #[schemars(extend("restricted" = true))]
    guest: Option<String>,
    /// In place of the rates: the total for each date, tax included.
    #[schemars(extend("restricted" = true))]
    price: Option<String>,
    /// Lift the lock, hours, limits and notice. It never lifts a clash.
    #[serde(default, rename = "override")]
    #[schemars(extend("restricted" = true))]
    overriding: bool,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Field {
    Title,
    Attendees,
    Extras,
    Price,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    booking: BookingView,
    /// How many were changed or added. It is 0 if they already were as asked.
    changed: usize,
    /// The dates that were skipped.
    unavailable: Vec<UnavailableView>,
    price_difference: Text<Amount>,
    /// All in scope, or the added dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    /// The holder's other bookings that got the included minutes which came free.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    repriced: Vec<BriefView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

const DONE_BEFORE: &str = "This change was already made, so nothing more was done. `booking` is how it stands now.";
const REPEATED: &str = "This was the last change of its series, so nothing more was done. Any dates that it skipped can \
be changed one by one.";

impl Write for Input {
    const NAME: &'static str = "change_booking";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let venue = desk.venue();
        let clears = |field| self.clear.contains(&field);
        let member = member(desk, self.member.as_ref())?;
        let (rule, except) = series(desk, self.repeat.as_ref(), &self.except)?;
        let mut request = ChangeRequest::new(desk.read_booking_id(&self.booking_id)?);
        request.scope = self.scope.into();
        request.room = self.room.as_deref();
        request.period = period(desk, self.start.as_deref(), self.end.as_deref(), self.duration_minutes)?;
        request.title = update("title", self.title.as_deref(), clears(Field::Title))?;
        request.attendees = update("attendees", self.attendees, clears(Field::Attendees))?;
        request.quantity = self.quantity;
        request.unit = self.unit.as_deref();
        request.extras = match update("extras", self.extras.as_deref(), clears(Field::Extras))? {
            Update::Keep => None,
            Update::Clear => Some(&[]),
            Update::Set(ids) => Some(ids),
        };
        request.customer = customer(member.as_ref(), self.guest.as_ref())?;
        request.price = update("price", money(desk, "price", self.price.as_ref())?, clears(Field::Price))?;
        request.repeat = rule.as_ref();
        request.except = &except;
        request.expected_total = money(desk, "expected_total", self.expected_total.as_ref())?;
        request.skip_unavailable = self.skip_unavailable;
        request.overriding = self.overriding;
        Ok(desk.change(&request)?.map(|done| Output {
            changed: done.count,
            note: done.is_repeat.then_some(REPEATED),
            unavailable: UnavailableView::all(&done.unavailable),
            price_difference: Text(venue.amount(done.price_difference)),
            series: done.series.map(|series| SeriesView::new(venue, done.booking.series, &series)),
            repriced: BriefView::repriced(venue, &done.repriced),
            booking: BookingView::new(venue, done.booking),
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        answer["changed"] = 0.into();
        answer["price_difference"] = desk.venue().amount(Money::ZERO).to_string().into();
        answer["note"] = DONE_BEFORE.into();
        refresh_booking(desk, answer)
    }
}
