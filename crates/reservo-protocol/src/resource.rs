use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::server::Handler;
use crate::{Context, ToolError};

/// A text that hosts can read by its URI, or a family of them.
pub struct Resource<C> {
    pub(crate) uri: &'static str,
    pub(crate) mime_type: &'static str,
    pub(crate) read: Handler<C, String, Option<String>>,
    name: &'static str,
    description: &'static str,
}

impl<C: Context> Resource<C> {
    /// A resource. A URI that ends in one `{variable}` makes it a template.
    ///
    /// The handler gets the variable's value, or `""`, and gives `None` if there is nothing at that URI.
    pub fn new<F>(
        uri: &'static str,
        name: &'static str,
        description: &'static str,
        mime_type: &'static str,
        read: impl Fn(C, String) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Option<String>, ToolError>> + Send + 'static,
    {
        Self { uri, name, description, mime_type, read: Handler::new(read) }
    }

    /// A template's fixed start and the name of its variable.
    pub(crate) fn template(&self) -> Option<(&'static str, &'static str)> {
        self.uri.strip_suffix('}')?.split_once('{')
    }

    /// The value to read with, if the URI is this resource's. URIs are never normalized.
    pub(crate) fn matches(&self, uri: &str) -> Option<String> {
        let Some((prefix, _)) = self.template() else {
            return (uri == self.uri).then(String::new);
        };
        let value = uri.strip_prefix(prefix).filter(|value| !value.is_empty() && !value.contains(['/', '?', '#']))?;
        percent_decode_str(value).decode_utf8().ok().map(Into::into)
    }

    pub(crate) fn definition(&self) -> Value {
        let key = if self.template().is_some() { "uriTemplate" } else { "uri" };
        json!({ key: self.uri, "name": self.name, "description": self.description, "mimeType": self.mime_type })
    }
}
