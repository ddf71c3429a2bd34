use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::server::Handler;
use crate::{Context, ToolError};

/// The arguments that a person filled in, by name. Blank ones are left out.
pub type PromptArguments = BTreeMap<String, String>;

/// A message that a person can pick in their host to start a task.
pub struct Prompt<C> {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) arguments: Vec<(&'static str, &'static str)>,
    pub(crate) write: Handler<C, PromptArguments, String>,
}

impl<C: Context> Prompt<C> {
    /// A prompt whose handler writes the user's message.
    pub fn new<F>(
        name: &'static str,
        description: &'static str,
        write: impl Fn(C, PromptArguments) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, ToolError>> + Send + 'static,
    {
        Self { name, description, arguments: Vec::new(), write: Handler::new(write) }
    }

    /// Adds an optional argument. Some hosts split arguments at spaces, so each should be one word.
    pub fn argument(mut self, name: &'static str, description: &'static str) -> Self {
        self.arguments.push((name, description));
        self
    }

    pub(crate) fn has_argument(&self, name: &str) -> bool {
        self.arguments.iter().any(|(known, _)| *known == name)
    }

    pub(crate) fn definition(&self) -> Value {
        let describe =
            |(name, description): &(_, _)| json!({ "name": name, "description": description, "required": false });
        let arguments: Vec<Value> = self.arguments.iter().map(describe).collect();
        json!({ "name": self.name, "description": self.description, "arguments": arguments })
    }
}
