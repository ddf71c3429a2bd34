//! Finds Reservo's entries in a host's file, and checks their shape.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::ENTRY_NAME;
use crate::variables::{Lookup, expand};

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

/// How a host starts a local server. No shell is involved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// The program.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// What is added to its environment.
    pub env: BTreeMap<String, String>,
}

/// One server in a host's file, with its variables expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name that it is registered under.
    pub name: String,
    /// How it is started.
    pub launch: Launch,
}

impl Entry {
    /// Reservo's entries in the text of an `.mcp.json`: those with its name, or its binary as their command.
    ///
    /// # Errors
    ///
    /// If a host would reject the file, or misread one of these entries. Other servers' entries are not looked at.
    pub fn read_all(text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Self>, EntryError> {
        if text.starts_with('\u{feff}') {
            return Err(EntryError::Unreadable("it starts with a byte order mark. Save it as plain UTF-8".into()));
        }
        let file: Value = serde_json::from_str(text).map_err(|cause| EntryError::Unreadable(cause.to_string()))?;
        let servers = file["mcpServers"].as_object().ok_or_else(|| shape("mcpServers", "an object of servers"))?;
        let ours = servers.iter().filter(|(name, entry)| is_reservo(name, entry));
        ours.map(|(name, entry)| Ok(Self { name: name.clone(), launch: launch(name, entry, lookup)? })).collect()
    }
}

fn is_reservo(name: &str, entry: &Value) -> bool {
    let program = entry["command"].as_str().and_then(|command| Path::new(command).file_stem());
    name == ENTRY_NAME || program.is_some_and(|program| program == "reservo-server")
}

fn shape(field: impl Into<String>, expected: &'static str) -> EntryError {
    EntryError::Shape { field: field.into(), expected }
}

fn launch(name: &str, entry: &Value, lookup: Lookup) -> Result<Launch, EntryError> {
    let field = |key: &str| format!("{name}.{key}");
    let text = |key: &str, value: &Value| {
        let text = value.as_str().ok_or_else(|| shape(field(key), "a string"))?;
        expand(text, lookup).map_err(|variable| EntryError::Unset { field: field(key), variable })
    };
    if !entry.is_object() {
        return Err(shape(name, "an object"));
    }
    if entry.get("type").is_some_and(|kind| kind != "stdio") {
        return Err(shape(field("type"), "\"stdio\""));
    }
    let args = match entry.get("args") {
        None => Vec::new(),
        Some(Value::Array(args)) => {
            args.iter().enumerate().map(|(index, arg)| text(&format!("args[{index}]"), arg)).collect()
        }
        Some(_) => return Err(shape(field("args"), "an array of strings, such as [\"serve\"]")),
    };
    let env = match entry.get("env") {
        None => Vec::new(),
        Some(Value::Object(env)) => {
            env.iter().map(|(key, value)| Ok((key.clone(), text(&format!("env.{key}"), value)?))).collect()
        }
        Some(_) => return Err(shape(field("env"), "an object of strings")),
    };
    Ok(Launch {
        command: text("command", &entry["command"])?,
        args: args.into_iter().collect::<Result<_, _>>()?,
        env: env.into_iter().collect::<Result<_, _>>()?,
    })
}

impl Launch {
    /// The value that the entry gives a setting, such as `database`: by its flag, or else by its variable.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let flag = format!("--{name}");
        let by_flag = self.args.iter().enumerate().find_map(|(index, arg)| match arg.strip_prefix(&flag)? {
            "" => self.args.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        });
        by_flag.or(self.env.get(&variable_of(name)).map(String::as_str))
    }

    /// The same launch with another value for a setting, or with none.
    pub(crate) fn with_setting(&self, name: &str, value: Option<&str>) -> Self {
        let (flag, mut launch) = (format!("--{name}"), self.clone());
        let mut follows_flag = false;
        launch.args.retain(|arg| {
            let is_value = std::mem::replace(&mut follows_flag, *arg == flag);
            !is_value && !follows_flag && !arg.starts_with(&format!("{flag}="))
        });
        launch.env.remove(&variable_of(name));
        launch.env.extend(value.map(|value| (variable_of(name), value.to_owned())));
        launch
    }
}

fn variable_of(setting: &str) -> String {
    format!("RESERVO_{}", setting.to_uppercase())
}
