use reservo_domain::{Desk, Error};
use reservo_operations::{Caller, describe_booking, describe_room};
use reservo_protocol::{Resource, ToolError};
use serde_json::json;

use crate::{PAGE, PAGE_URI, policies, tool_error};

pub(crate) fn all() -> Vec<Resource<Caller>> {
    vec![
        policy(
            "reservo://policies/cancellation-policy",
            "Cancellation policy",
            "Refunds, fees and when a booking can be changed",
            policies::cancellation,
        ),
        policy(
            "reservo://policies/membership-tiers",
            "Membership tiers",
            "Each tier's discount, included hours and limits",
            policies::tiers,
        ),
        policy(
            "reservo://policies/opening-hours",
            "Opening hours",
            "When rooms can be booked, closed days and peak hours",
            policies::hours,
        ),
        template("reservo://rooms/{room}", "Room", "One room, by its id: size, rates and limits", |desk, id| {
            Ok(desk.venue().room_by_id(id).map(|room| json!(describe_room(desk, room)).to_string()))
        }),
        template(
            "reservo://bookings/{id}",
            "Booking",
            "One booking with its history",
            |desk, id| match describe_booking(desk, id) {
                Err(Error::UnknownBooking { .. }) => Ok(None),
                details => Ok(Some(json!(details?).to_string())),
            },
        ),
        Resource::new(
            PAGE_URI,
            "Schedule page",
            "For hosts to display, not to read",
            "text/html;profile=mcp-app",
            |_, _| std::future::ready(Ok(Some(PAGE.to_owned()))),
        ),
    ]
}

fn policy(uri: &'static str, name: &'static str, about: &'static str, write: fn(&Desk) -> String) -> Resource<Caller> {
    Resource::new(uri, name, about, "text/markdown", move |caller: Caller, _| {
        read(caller, move |desk| Ok(Some(write(desk))))
    })
}

fn template(
    uri: &'static str,
    name: &'static str,
    about: &'static str,
    find: fn(&Desk, &str) -> reservo_domain::Result<Option<String>>,
) -> Resource<Caller> {
    Resource::new(uri, name, about, "application/json", move |caller: Caller, key| {
        read(caller, move |desk| find(desk, &key))
    })
}

async fn read<T: Send + 'static>(
    caller: Caller,
    ask: impl Fn(&Desk) -> reservo_domain::Result<T> + Send + 'static,
) -> Result<T, ToolError> {
    caller.read(ask).await.map_err(tool_error)
}

pub(crate) async fn complete(caller: Caller, argument: String) -> Result<Vec<String>, ToolError> {
    match argument.as_str() {
        "room" => read(caller, |desk| Ok(desk.venue().rooms().iter().map(|room| room.id.to_string()).collect())).await,
        "date" => Ok(vec!["today".into(), "tomorrow".into()]),
        _ => Ok(Vec::new()),
    }
}
