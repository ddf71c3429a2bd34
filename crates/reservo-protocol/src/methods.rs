//! The methods that both eras share: tools, resources, prompts and completion.

use std::sync::Arc;

use futures_util::FutureExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::envelope::{Message, Params, Text};
use crate::reply::Responder;
use crate::{Audience, Call, Context, Prompt, PromptArguments, Reply, Resource, RpcError, Server, Step, ToolError};

const MAX_COMPLETIONS: usize = 100;

impl<C: Context> Server<C> {
    pub(crate) fn serve(self: &Arc<Self>, context: &C, method: &str, params: &Params, to: Responder) -> Step {
        let context = context.clone();
        match method {
            "tools/call" => self.call(context, params, to),
            "tools/list" | "resources/list" | "resources/templates/list" | "prompts/list"
                if params.cursor.is_some() =>
            {
                Step::Reply(to.error(&RpcError::invalid_params("Unknown cursor: every list fits one page")))
            }
            "tools/list" => self.list_tools(context, to),
            "resources/list" => list(&to, "resources", self.resource_definitions(|it| it.template().is_none())),
            "resources/templates/list" => {
                list(&to, "resourceTemplates", self.resource_definitions(|it| it.template().is_some()))
            }
            "prompts/list" => list(&to, "prompts", self.prompts.iter().map(Prompt::definition).collect()),
            "resources/read" => match self.read_resource(context, params, to.stateless_fields.is_some()) {
                Ok(reading) => Call::step(to.id.clone(), async move {
                    reading.await.map_or_else(|error| to.error(&error), |value| to.uncached(&value.to_string()))
                }),
                Err(error) => Step::Reply(to.error(&error)),
            },
            "prompts/get" => answer_later(to, self.get_prompt(context, params)),
            "completion/complete" => answer_later(to, self.complete(context, params)),
            _ => Step::Reply(to.error(&method_not_found(method))),
        }
    }

    /// If the message calls a tool, the reply that says it failed. It is for a transport that cannot tell who is
    /// calling just now, so that the model still learns what to do.
    pub fn fail_tool_call(&self, message: &[u8], failure: ToolError) -> Option<Reply> {
        let Message::Request { id, method, params } = Message::read(message) else { return None };
        let stateless_fields =
            params.meta.and_then(|meta| meta.protocol_version).map(|_| self.stateless_fields.clone());
        (method == "tools/call").then(|| Responder { id, stateless_fields }.tool_result(Err(failure)))
    }

    fn call(&self, context: C, params: &Params, to: Responder) -> Step {
        let arguments = params.arguments.map_or("{}", RawValue::get);
        let running = required(&params.name, "name")
            .and_then(|name| self.call_tool(context, name, arguments).ok_or_else(|| unknown("tool", name)));
        match running {
            Ok(running) => Call::step(to.id.clone(), running.map(move |outcome| to.tool_result(outcome))),
            Err(error) => Step::Reply(to.error(&error)),
        }
    }

    fn list_tools(self: &Arc<Self>, context: C, to: Responder) -> Step {
        let Some(audience) = &self.audience else {
            return Step::Reply(to.uncached(self.catalogue(Audience::default())));
        };
        let (server, deciding) = (self.clone(), audience.call(context, ()));
        Call::step(to.id.clone(), async move {
            match deciding.await {
                Ok(audience) => to.uncached(server.catalogue(audience)),
                Err(failure) => to.error(&failure.into()),
            }
        })
    }

    fn resource_definitions(&self, keep: fn(&Resource<C>) -> bool) -> Vec<Value> {
        self.resources.iter().filter(|resource| keep(resource)).map(Resource::definition).collect()
    }

    fn read_resource(&self, context: C, params: &Params, stateless: bool) -> Result<impl Answer + use<C>, RpcError> {
        let uri = required(&params.uri, "uri")?.to_owned();
        let code = if stateless { RpcError::INVALID_PARAMS } else { RpcError::RESOURCE_NOT_FOUND };
        let not_found = RpcError::new(code, "Resource not found").with_data(json!({ "uri": uri }));
        let Some((resource, value)) = self.resources.iter().find_map(|it| Some((it, it.matches(&uri)?))) else {
            return Err(not_found);
        };
        let (mime_type, reading) = (resource.mime_type, resource.read.call(context, value));
        Ok(async move {
            let text = reading.await?.ok_or(not_found)?;
            Ok(json!({ "contents": [{ "uri": uri, "mimeType": mime_type, "text": text }] }))
        })
    }

    fn find_prompt(&self, name: &str) -> Result<&Prompt<C>, RpcError> {
        self.prompts.iter().find(|prompt| prompt.name == name).ok_or_else(|| unknown("prompt", name))
    }

    fn get_prompt(&self, context: C, params: &Params) -> Result<impl Answer + use<C>, RpcError> {
        let prompt = self.find_prompt(required(&params.name, "name")?)?;
        let arguments: PromptArguments = crate::arguments::decode(params.arguments.map_or("{}", RawValue::get))
            .map_err(|fault| RpcError::invalid_params(fault.to_string()))?;
        if let Some(name) = arguments.keys().find(|name| !prompt.has_argument(name)) {
            return Err(unknown("argument", name));
        }
        let (description, writing) = (prompt.description, prompt.write.call(context, arguments));
        Ok(async move {
            let message = json!({ "role": "user", "content": { "type": "text", "text": writing.await? } });
            Ok(json!({ "description": description, "messages": [message] }))
        })
    }

    fn complete(&self, context: C, params: &Params) -> Result<impl Answer + use<C>, RpcError> {
        #[derive(Deserialize)]
        #[serde(tag = "type")]
        enum Reference {
            #[serde(rename = "ref/prompt")]
            Prompt { name: String },
            #[serde(rename = "ref/resource")]
            Resource { uri: String },
        }
        #[derive(Deserialize)]
        struct Argument {
            name: String,
            value: String,
        }

        let completer = self.completer.as_ref().ok_or_else(|| method_not_found("completion/complete"))?;
        let Argument { name, value } = decode(params.argument, "argument")?;
        let declared = match decode(params.reference, "ref")? {
            Reference::Prompt { name: prompt } => self.find_prompt(&prompt)?.has_argument(&name),
            Reference::Resource { uri } => {
                let resource =
                    self.resources.iter().find(|it| it.uri == uri).ok_or_else(|| unknown("resource", &uri))?;
                resource.template().is_some_and(|(_, variable)| variable == name)
            }
        };
        let listing = declared.then(|| completer.call(context, name));
        Ok(async move {
            let mut values = if let Some(listing) = listing { listing.await? } else { Vec::new() };
            let typed = value.to_lowercase();
            values.retain(|value| value.to_lowercase().starts_with(&typed));
            let total = values.len();
            values.truncate(MAX_COMPLETIONS);
            Ok(json!({ "completion": { "values": values, "total": total, "hasMore": total > MAX_COMPLETIONS } }))
        })
    }
}

trait Answer: Future<Output = Result<Value, RpcError>> + Send + 'static {}

impl<F: Future<Output = Result<Value, RpcError>> + Send + 'static> Answer for F {}

fn answer_later(to: Responder, answer: Result<impl Answer, RpcError>) -> Step {
    match answer {
        Ok(answer) => Call::step(to.id.clone(), answer.map(move |outcome| to.value(outcome))),
        Err(error) => Step::Reply(to.error(&error)),
    }
}

fn list(to: &Responder, key: &str, items: Vec<Value>) -> Step {
    Step::Reply(to.uncached(&json!({ key: items }).to_string()))
}

pub(crate) fn required<'a>(text: &'a Option<Text>, name: &str) -> Result<&'a str, RpcError> {
    text.as_ref().map(|text| &*text.0).ok_or_else(|| RpcError::invalid_params(format!("`{name}` is required")))
}

fn decode<T: DeserializeOwned>(raw: Option<&RawValue>, name: &str) -> Result<T, RpcError> {
    serde_json::from_str(raw.map_or("null", RawValue::get))
        .map_err(|cause| RpcError::invalid_params(format!("Invalid `{name}`: {cause}")))
}

fn unknown(kind: &str, name: &str) -> RpcError {
    RpcError::invalid_params(format!("Unknown {kind}: {name:.200}"))
}

pub(crate) fn method_not_found(method: &str) -> RpcError {
    RpcError::new(RpcError::METHOD_NOT_FOUND, format!("Method not found: {method:.200}"))
}
