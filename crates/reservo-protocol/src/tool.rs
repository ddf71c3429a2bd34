use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Audience, Context, ToolError, arguments, schema};

type Running = BoxFuture<'static, Result<String, ToolError>>;
type Start<C> = Box<dyn Fn(C, &str) -> Result<Running, ToolError> + Send + Sync>;

/// A function that a model may call, with all that a host is told about it.
pub struct Tool<C> {
    pub(crate) name: &'static str,
    title: Option<&'static str>,
    read_only: bool,
    destructive: bool,
    idempotent: bool,
    open_world: bool,
    restricted: bool,
    view: Option<&'static str>,
    // Derived on the first listing, so that start-up does no schema work.
    input_schema: fn() -> Map<String, Value>,
    output_schema: fn() -> Map<String, Value>,
    start: Start<C>,
}

impl<C: Context> Tool<C> {
    /// A tool whose description is the doc comment of its input type. Input and output must be structs.
    ///
    /// Arguments are read by their declared type: `"60"` and `60.0` fit an integer, `null` and `""` are absent, and an
    /// unknown one is refused. Until said otherwise, hosts are told that the tool may destroy things.
    pub fn new<I, O, F>(name: &'static str, handler: impl Fn(C, I) -> F + Send + Sync + 'static) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: Serialize + JsonSchema,
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
    {
        let start = move |context, json: &str| {
            let running = AssertUnwindSafe(handler(context, arguments::decode(json)?)).catch_unwind();
            Ok(running.map(|outcome| serialize(&outcome.map_err(|_| panicked())??)).boxed())
        };
        Self {
            name,
            title: None,
            read_only: false,
            destructive: true,
            idempotent: false,
            open_world: true,
            restricted: false,
            view: None,
            input_schema: schema::input::<I>,
            output_schema: schema::output::<O>,
            start: Box::new(start),
        }
    }

    /// The name that hosts show to people.
    pub fn title(self, title: &'static str) -> Self {
        Self { title: Some(title), ..self }
    }

    /// It changes nothing.
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self.additive().idempotent() }
    }

    /// It only adds, and never alters or removes.
    pub fn additive(self) -> Self {
        Self { destructive: false, ..self }
    }

    /// Calling it again with the same arguments does nothing more.
    pub fn idempotent(self) -> Self {
        Self { idempotent: true, ..self }
    }

    /// It touches only the server's own data.
    pub fn closed_world(self) -> Self {
        Self { open_world: false, ..self }
    }

    /// Lists it to a privileged [`Audience`] only. The handler must still check who calls it.
    ///
    /// `#[schemars(extend("restricted" = true))]` does the same for one optional argument. With `"trusted"` in place of
    /// `true`, it is listed to a trusted audience too.
    pub fn restricted(self) -> Self {
        Self { restricted: true, ..self }
    }

    /// The `ui://` resource in which hosts with MCP Apps show its result.
    pub fn view(self, uri: &'static str) -> Self {
        Self { view: Some(uri), ..self }
    }

    pub(crate) fn call(&self, context: C, arguments: &str) -> Running {
        std::panic::catch_unwind(AssertUnwindSafe(|| (self.start)(context, arguments)))
            .unwrap_or_else(|_| Err(panicked()))
            .unwrap_or_else(|failure| std::future::ready(Err(failure)).boxed())
    }

    pub(crate) fn definition(&self, audience: Audience) -> Option<Value> {
        if (self.restricted && !audience.privileged) || (audience.read_only && !self.read_only) {
            return None;
        }
        let mut input = (self.input_schema)();
        schema::apply_restrictions(&mut input, audience);
        let mut definition = json!({
            "name": self.name,
            "title": self.title.unwrap_or(self.name),
            "description": input.shift_remove("description").unwrap_or(self.name.into()),
            "inputSchema": input,
            "outputSchema": (self.output_schema)(),
            "annotations": {
                "readOnlyHint": self.read_only,
                "destructiveHint": self.destructive,
                "idempotentHint": self.idempotent,
                "openWorldHint": self.open_world,
            },
        });
        if let Some(uri) = self.view {
            definition["_meta"] = json!({ "ui": { "resourceUri": uri } });
        }
        Some(definition)
    }
}

fn serialize(output: &impl Serialize) -> Result<String, ToolError> {
    let mut json = Vec::with_capacity(1000);
    serde_json::to_writer(&mut json, output).map_err(ToolError::internal)?;
    String::from_utf8(json).map_err(ToolError::internal)
}

/// The panic hook has already reported the message and the place.
pub(crate) fn panicked() -> ToolError {
    ToolError::internal("a handler panicked")
}
