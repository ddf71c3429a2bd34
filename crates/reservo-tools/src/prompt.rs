use reservo_operations::Caller;
use reservo_protocol::{Prompt, PromptArguments, ToolError};
use serde_json::json;

use crate::tool_error;

pub(crate) fn plan_booking() -> Prompt<Caller> {
    Prompt::new("plan_booking", "Find a room, see its price, and book it once you agree", write)
        .argument("room", "A room, such as focus")
        .argument("date", "today, tomorrow or a date such as 2027-03-01")
        .argument("time", "The start, such as 10:00")
        .argument("hours", "The length, such as 1.5")
        .argument("attendees", "How many people")
}

async fn write(caller: Caller, wishes: PromptArguments) -> Result<String, ToolError> {
    let now = caller.read(|desk| Ok(desk.venue().zone().local(desk.now()))).await.map_err(tool_error)?;
    let known = if wishes.is_empty() { String::new() } else { format!(" This is what I know: {}.", json!(wishes)) };
    Ok(format!(
        "Help me book a room. At the venue it is now {}.{known}\n\n\
         1. Ask me for the day, the length and the head count if you lack them.\n\
         2. Unless I have named a room and a time, call find_rooms and let me choose.\n\
         3. Call get_quote. Tell me the room, its `when`, the total and the cancellation terms. If it is not bookable, \
         tell me why and offer its alternatives.\n\
         4. Only once I agree, call book_room with that total as `expected_total`, and give me the booking's id.",
        now.readable()
    ))
}
