use reservo_domain::{BookingRequest, Decision, Desk, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{customer, member, money, period, series};
use crate::views::{BookingView, SeriesView};
use crate::write::{Write, refresh_booking};

/// Books a room, once or as a series, after the person has agreed to the time and the price. Sending the same call
/// again books nothing twice.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// The room's id or name.
    room: String,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: String,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    title: Option<String>,
    /// How many people.
    attendees: Option<u32>,
    /// How many of a room that has a `count`, such as desks.
    quantity: Option<u32>,
    /// Which one of them: a number or a name.
    unit: Option<String>,
    /// Ids from list_rooms.
    #[serde(default)]
    extras: Vec<String>,
    /// The agreed total, of the whole series. Any other price is refused.
    expected_total: Option<String>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10. `start` is its first date.
    repeat: Option<String>,
    /// Dates to leave out of the series.
    #[serde(default)]
    except: Vec<String>,
    /// Book the series without the dates that cannot be had.
    #[serde(default)]
    skip_unavailable: bool,
    /// Book for this member: an email or a full name.
    #[schemars(extend("restricted" = "trusted"))]
    member: Option<String>,
    /// Book for an outsider with this name.
    #[schemars(extend("restricted" = true))]
    guest: Option<String>,
    /// In place of the rates: the total for each date, tax included.
    #[schemars(extend("restricted" = true))]
    price: Option<String>,
    /// Lift hours, limits and notice. It never lifts a clash.
    #[serde(default, rename = "override")]
    #[schemars(extend("restricted" = true))]
    overriding: bool,
    /// Any unique text. Sending it again books nothing twice, and a new one books again.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// The first one, for a series.
    booking: BookingView,
    already_booked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

const ALREADY_BOOKED: &str = "This was already booked, so nothing was added. `booking` is how it stands now. To book another, send a new `request_id`.";

impl Write for Input {
    const NAME: &'static str = "book_room";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let period = period(desk, Some(&self.start), self.end.as_deref(), self.duration_minutes)?;
        let member = member(desk, self.member.as_ref())?;
        let (rule, except) = series(desk, self.repeat.as_ref(), &self.except)?;
        let mut request = BookingRequest::new(&self.room, period);
        request.customer = customer(member.as_ref(), self.guest.as_ref())?;
        request.title = self.title.as_deref();
        request.attendees = self.attendees;
        request.quantity = self.quantity;
        request.unit = self.unit.as_deref();
        request.extras = &self.extras;
        request.repeat = rule.as_ref();
        request.except = &except;
        request.skip_unavailable = self.skip_unavailable;
        request.price = money(desk, "price", self.price.as_ref())?;
        request.expected_total = money(desk, "expected_total", self.expected_total.as_ref())?;
        request.overriding = self.overriding;
        Ok(desk.book(&request)?.map(|booked| Output {
            already_booked: booked.already_booked,
            series: booked.series.map(|series| SeriesView::new(desk.venue(), booked.booking.series, &series)),
            note: booked.already_booked.then_some(ALREADY_BOOKED),
            booking: BookingView::new(desk.venue(), booked.booking),
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        answer["already_booked"] = true.into();
        answer["note"] = ALREADY_BOOKED.into();
        refresh_booking(desk, answer)
    }
}
