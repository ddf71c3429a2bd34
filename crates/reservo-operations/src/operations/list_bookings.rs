use reservo_domain::{BookingId, Error, ListRequest, Result, StatusFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::arguments::{bounds, company, member};
use crate::operation::Call;
use crate::views::{BookingView, NowView, Written};

/// Lists your bookings by start (staff see everyone's), with the ids for changing or cancelling. For a meeting that is
/// running over or has just ended, use from: "today".
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// A date, "today", "tomorrow" or a time. Default now.
    from: Option<String>,
    /// Like `from`. A date includes that day.
    to: Option<String>,
    /// Only this room.
    room: Option<String>,
    site: Option<String>,
    /// Only the bookings with this `series`.
    series: Option<String>,
    /// Default confirmed.
    status: Option<Status>,
    /// Default 20, at most 200.
    limit: Option<u32>,
    /// The last `next_cursor`.
    cursor: Option<String>,
    /// Only this member's: an email, a full name or "me".
    #[schemars(extend("restricted" = "trusted"))]
    member: Option<String>,
    /// Only those that this company pays for.
    #[schemars(extend("restricted" = "trusted"))]
    company: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Confirmed,
    Cancelled,
    All,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    #[schemars(with = "Vec<BookingView>")]
    bookings: Vec<Box<RawValue>>,
    #[serde(flatten)]
    now: NowView,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let (from, to) = bounds(desk, input.from.as_deref(), input.to.as_deref())?;
    let member = member(desk, input.member.as_ref())?;
    let company = company(desk, input.company.as_ref())?;
    let series = |id| {
        BookingId::parse(id).ok_or_else(|| Error::argument("series", "must be the `series` of one of its bookings"))
    };
    let mut request = ListRequest::default();
    request.from = from;
    request.to = to;
    request.room = input.room.as_deref();
    request.site = input.site.as_deref();
    request.series = input.series.as_deref().map(series).transpose()?;
    request.member = member.as_ref();
    request.company = company.as_ref();
    request.status = match input.status {
        None | Some(Status::Confirmed) => StatusFilter::Confirmed,
        Some(Status::Cancelled) => StatusFilter::Cancelled,
        Some(Status::All) => StatusFilter::All,
    };
    request.limit = input.limit;
    request.cursor = input.cursor.as_deref();
    let page = Written::new(desk.bookings(&request)?, |booking| BookingView::new(desk.venue(), booking.clone()));
    Ok(Output { bookings: page.items, now: NowView::new(desk), next_cursor: page.next_cursor })
}
