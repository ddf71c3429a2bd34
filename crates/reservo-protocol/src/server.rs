use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use crate::{Prompt, Resource, Tool, ToolError};

/// What each handler is given: shared state, and who is calling. Any cheaply cloned value will do.
pub trait Context: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Context for T {}

/// Which tools a caller is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    /// Restricted tools and arguments are listed too.
    pub privileged: bool,
    /// Arguments that are marked for trusted callers are listed too. A privileged audience is trusted anyway.
    pub trusted: bool,
    /// Only read-only tools are listed.
    pub read_only: bool,
}

/// An async function whose panics come back as `internal`.
pub(crate) struct Handler<C, I, O>(Box<dyn Fn(C, I) -> Handling<O> + Send + Sync>);

type Handling<O> = BoxFuture<'static, Result<O, ToolError>>;

impl<C: Context, I: Send + 'static, O> Handler<C, I, O> {
    pub(crate) fn new<F>(function: impl Fn(C, I) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
    {
        let function = Arc::new(function);
        Self(Box::new(move |context, input| {
            let function = function.clone();
            let running = AssertUnwindSafe(async move { function(context, input).await }).catch_unwind();
            running.map(|outcome| outcome.unwrap_or_else(|_| Err(crate::tool::panicked()))).boxed()
        }))
    }

    pub(crate) fn call(&self, context: C, input: I) -> Handling<O> {
        self.0(context, input)
    }
}

/// Everything that a server offers. Each connection gets a [`Session`](crate::Session) on it.
pub struct Server<C> {
    pub(crate) info: Value,
    pub(crate) instructions: Option<&'static str>,
    pub(crate) stateless_fields: Arc<str>,
    pub(crate) tools: Vec<Tool<C>>,
    pub(crate) resources: Vec<Resource<C>>,
    pub(crate) prompts: Vec<Prompt<C>>,
    pub(crate) audience: Option<Handler<C, (), Audience>>,
    pub(crate) completer: Option<Handler<C, String, Vec<String>>>,
    catalogues: [OnceLock<String>; 6],
}

impl<C: Context> Server<C> {
    /// A server that offers nothing yet.
    pub fn new(name: &str, version: &str) -> Self {
        let info = json!({ "name": name, "version": version });
        let fields = format!(r#""resultType":"complete","_meta":{{"io.modelcontextprotocol/serverInfo":{info}}},"#);
        Self {
            info,
            instructions: None,
            stateless_fields: fields.into(),
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            audience: None,
            completer: None,
            catalogues: Default::default(),
        }
    }

    /// What a model should know before its first call.
    pub fn instructions(self, instructions: &'static str) -> Self {
        Self { instructions: Some(instructions), ..self }
    }

    /// Adds a tool. Tools are listed in the order in which they were added.
    pub fn tool(mut self, tool: Tool<C>) -> Self {
        self.tools.push(tool);
        self
    }

    /// Adds a resource or a resource template.
    pub fn resource(mut self, resource: Resource<C>) -> Self {
        self.resources.push(resource);
        self
    }

    /// Adds a prompt.
    pub fn prompt(mut self, prompt: Prompt<C>) -> Self {
        self.prompts.push(prompt);
        self
    }

    /// Decides, at each listing, what the caller is shown. Without it, everyone is the default [`Audience`].
    pub fn audience<F>(self, decide: impl Fn(C) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Audience> + Send + 'static,
    {
        Self { audience: Some(Handler::new(move |context, ()| decide(context).map(Ok))), ..self }
    }

    /// Gives the possible values of a prompt argument or template variable, by its name. The server keeps those that
    /// begin with what was typed.
    pub fn completions<F>(self, values: impl Fn(C, String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<String>, ToolError>> + Send + 'static,
    {
        Self { completer: Some(Handler::new(values)), ..self }
    }

    /// The tools as `tools/list` gives them to this audience.
    pub fn tool_definitions(&self, audience: Audience) -> Vec<Value> {
        self.tools.iter().filter_map(|tool| tool.definition(audience)).collect()
    }

    /// The name as the server has it, if there is such a tool. Unlike what a client sent, it is safe to log.
    pub fn tool_name(&self, name: &str) -> Option<&'static str> {
        self.tools.iter().map(|tool| tool.name).find(|known| *known == name)
    }

    /// Starts a tool outside any session, on a JSON object of arguments. Its result is JSON too.
    ///
    /// Gives `None` if there is no such tool.
    pub fn call_tool(&self, context: C, name: &str, arguments: &str) -> Option<Handling<String>> {
        self.tools.iter().find(|tool| tool.name == name).map(|tool| tool.call(context, arguments))
    }

    pub(crate) fn catalogue(&self, audience: Audience) -> &str {
        let rank = if audience.privileged { 2 } else { usize::from(audience.trusted) };
        self.catalogues[2 * rank + usize::from(audience.read_only)]
            .get_or_init(|| json!({ "tools": self.tool_definitions(audience) }).to_string())
    }

    /// The result of `initialize` or `server/discover`, after the fields that only one of them has.
    pub(crate) fn introduce(&self, mut result: Value) -> String {
        let offered = [
            ("tools", !self.tools.is_empty()),
            ("resources", !self.resources.is_empty()),
            ("prompts", !self.prompts.is_empty()),
            ("completions", self.completer.is_some()),
        ];
        let capabilities =
            offered.into_iter().filter(|(_, offered)| *offered).map(|(name, _)| (name.into(), json!({})));
        result["capabilities"] = Value::Object(capabilities.collect());
        if let Some(instructions) = self.instructions {
            result["instructions"] = instructions.into();
        }
        result.to_string()
    }
}
