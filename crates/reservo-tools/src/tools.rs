//! The operations as MCP tools.

use reservo_operations::{Caller, Effect, Face, Input, Operation, Output, Refusal};
use reservo_protocol::{Tool, ToolError};

use crate::PAGE_URI;

/// Hosts with MCP Apps show the results of these on the schedule page.
const SHOWN_ON_THE_PAGE: [&str; 2] = ["find_rooms", "get_schedule"];

pub(crate) fn all() -> Vec<Tool<Caller>> {
    let mut tools = Tools(Vec::new());
    reservo_operations::offer_all(&mut tools);
    tools.0
}

/// A refusal as a tool's result.
pub fn tool_error(Refusal { error, message, details }: Refusal) -> ToolError {
    details.into_iter().fold(ToolError::new(error, message), |error, (key, value)| error.with(&key, value))
}

struct Tools(Vec<Tool<Caller>>);

impl Face for Tools {
    fn offer<I: Input, O: Output>(&mut self, operation: Operation<I, O>) {
        let run = move |caller: Caller, input| async move { caller.run(operation, input).await.map_err(tool_error) };
        let tool = Tool::new(operation.name, run).title(operation.title).idempotent().closed_world();
        let tool = match operation.effect {
            Effect::Reads | Effect::ReadsBills => tool.read_only(),
            Effect::Adds => tool.additive(),
            Effect::Alters => tool,
        };
        let tool = if operation.is_for_staff { tool.restricted() } else { tool };
        self.0.push(if SHOWN_ON_THE_PAGE.contains(&operation.name) { tool.view(PAGE_URI) } else { tool });
    }
}
