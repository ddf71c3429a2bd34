use reservo_domain::{BlockRequest, BlockTarget, BookingId, Decision, Desk, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{period, series};
use crate::views::{BookingView, SeriesView, Text};
use crate::write::{Write, refresh_booking};

/// Takes a room, a unit or a site out of use, such as for repairs, for up to 366 days. If bookings are in the way, it
/// is refused with their ids. cancel_booking ends a block, and with scope "following" all of a site's.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// The room's id or name.
    room: Option<String>,
    /// Only this one of its `count`: a number or a name.
    unit: Option<String>,
    /// In place of `room`: all rooms at this site.
    site: Option<String>,
    /// On the venue's clock: 2027-03-01T10:00, "tomorrow 10:00" or "now".
    start: String,
    /// Like `start`. Give this or `duration_minutes`.
    end: Option<String>,
    duration_minutes: Option<u32>,
    /// Why. Only staff see it.
    title: Option<String>,
    /// For a series, an RFC 5545 rule with COUNT or UNTIL: FREQ=WEEKLY;COUNT=10.
    repeat: Option<String>,
    /// Dates to leave out of the series.
    #[serde(default)]
    except: Vec<String>,
    /// Cancel the bookings in the way, with a full refund. Other blocks stay. Nobody is told, so ask first.
    #[serde(default)]
    cancel_conflicts: bool,
    /// Block the series without the dates that cannot be had.
    #[serde(default)]
    skip_unavailable: bool,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// The first one, for a series or a site.
    booking: BookingView,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SeriesView>,
    /// The bookings that were in the way.
    cancelled: Vec<Text<BookingId>>,
    already_booked: bool,
}

impl Write for Input {
    const NAME: &'static str = "block_room";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let staff = desk.require_staff("block a room")?;
        let period = period(desk, Some(&self.start), self.end.as_deref(), self.duration_minutes)?;
        let (rule, except) = series(desk, self.repeat.as_ref(), &self.except)?;
        let target = match (self.site.as_deref(), self.room.as_deref(), self.unit.as_deref()) {
            (None, Some(room), None) => BlockTarget::Room(room),
            (None, Some(room), Some(unit)) => BlockTarget::Unit { room, unit },
            (Some(site), None, None) => BlockTarget::Site(site),
            (Some(_), ..) => {
                return Err(Error::argument("site", "blocks all its rooms, so it cannot go with `room` or `unit`"));
            }
            (None, None, _) => return Err(Error::argument("room", "is required, or `site` for all rooms there")),
        };
        let mut request = BlockRequest::of(target, period);
        request.title = self.title.as_deref();
        request.repeat = rule.as_ref();
        request.except = &except;
        request.cancel_conflicts = self.cancel_conflicts;
        request.skip_unavailable = self.skip_unavailable;
        Ok(desk.block(staff, &request)?.map(|blocked| Output {
            series: blocked.series.map(|series| SeriesView::new(desk.venue(), blocked.booking.series, &series)),
            cancelled: blocked.cancelled.into_iter().map(Text).collect(),
            already_booked: blocked.already_booked,
            booking: BookingView::new(desk.venue(), blocked.booking),
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        answer["already_booked"] = true.into();
        refresh_booking(desk, answer)
    }
}
