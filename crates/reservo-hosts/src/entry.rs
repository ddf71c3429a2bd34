//! Finds Reservo's entries in a host's file, and checks their shape.

use std::path::Path;

use serde_json::Value;

use crate::variables::{Lookup, expand};
use crate::{ENTRY_NAME, HostFile, Launch, document};

/// What is wrong with a host's file. The message names the field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EntryError {
    /// The host could not read the file.
    #[error("the file cannot be read: {0}")]
    Unreadable(String),
    /// A field has the wrong type or value.
    #[error("`{field}` must be {expected}")]
    Shape {
        /// Its path in the file.
        field: String,
        /// What would be right.
        expected: &'static str,
    },
    /// The host would hand the server the variable's name in place of a value.
    #[error("`{field}` uses {variable}, which has no value here. Set it, or write the value out")]
    Unset {
        /// Its path in the file.
        field: String,
        /// The variable, as it is written.
        variable: String,
    },
}

/// What an entry connects to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A process that the host starts.
    Local(Launch),
    /// A shared service at this URL.
    Remote(String),
}

/// One server in a host's file, with its variables expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name that it is registered under.
    pub name: String,
    /// What it connects to.
    pub target: Target,
}

impl HostFile {
    /// Reservo's entries in the file's text: those with its name, or its binary as their command. `lookup` gives the
    /// values of variables.
    ///
    /// # Errors
    ///
    /// If the host would reject the file, or misread one of these entries. Other servers' entries are not looked at.
    pub fn entries(&self, text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Entry>, EntryError> {
        let file = document::read(text, self.host.syntax()).map_err(EntryError::Unreadable)?;
        let keys = self.keys();
        let servers = match keys.iter().fold(&file, |value, key| &value[key]) {
            Value::Object(servers) => servers,
            Value::Null
                if ["servers", "mcpServers"].iter().all(|key| file[key][ENTRY_NAME].is_null()) || keys.len() > 1 =>
            {
                return Ok(Vec::new());
            }
            _ => return Err(shape(keys.join("."), "the object that holds the servers, for this host")),
        };
        let ours = servers.iter().filter(|(name, entry)| is_reservo(name, entry));
        ours.map(|(name, entry)| Ok(Entry { name: name.clone(), target: self.target(name, entry, lookup)? })).collect()
    }

    fn target(&self, name: &str, entry: &Value, lookup: Lookup) -> Result<Target, EntryError> {
        let field = |key: &str| format!("{name}.{key}");
        let text = |key: &str, value: &Value| {
            let text = value.as_str().ok_or_else(|| shape(field(key), "a string"))?;
            expand(text, self.host, lookup).map_err(|variable| EntryError::Unset { field: field(key), variable })
        };
        if !entry.is_object() {
            return Err(shape(name, "an object"));
        }
        if let Some(url) = entry.get(self.host.url_key()).filter(|_| entry.get("command").is_none()) {
            return text(self.host.url_key(), url).map(Target::Remote);
        }
        if entry.get("type").is_some_and(|kind| kind != "stdio") {
            return Err(shape(field("type"), "\"stdio\""));
        }
        let args = match entry.get("args") {
            None => Ok(Vec::new()),
            Some(Value::Array(args)) => {
                args.iter().enumerate().map(|(index, arg)| text(&format!("args[{index}]"), arg)).collect()
            }
            Some(_) => Err(shape(field("args"), "an array of strings, such as [\"serve\"]")),
        };
        let env = match entry.get("env") {
            None => Ok(Default::default()),
            Some(Value::Object(env)) => {
                env.iter().map(|(key, value)| Ok((key.clone(), text(&format!("env.{key}"), value)?))).collect()
            }
            Some(_) => Err(shape(field("env"), "an object of strings")),
        };
        Ok(Target::Local(Launch { command: text("command", &entry["command"])?, args: args?, env: env? }))
    }
}

pub(crate) fn is_reservo(name: &str, entry: &Value) -> bool {
    let program = entry["command"].as_str().and_then(|command| Path::new(command).file_stem());
    name == ENTRY_NAME || program.is_some_and(|program| program == "reservo-server")
}

fn shape(field: impl Into<String>, expected: &'static str) -> EntryError {
    EntryError::Shape { field: field.into(), expected }
}
