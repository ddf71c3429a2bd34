//! What an entry that is already in a file allows, so that registering again allows no more.
//!
//! People register again because an entry is broken. So this reads what was meant, also where a host would not.

use serde_json::Value;

use crate::entry::is_reservo;
use crate::launch::READ_ONLY;
use crate::{ENTRY_NAME, HostFile, Launch, document};

/// The settings of an entry as they are written, with no variable expanded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Earlier {
    /// Whether it connects to a shared service.
    pub is_remote: bool,
    /// Whether it offers only the tools that change nothing.
    pub is_read_only: bool,
    /// The member that it acts as.
    pub member: Option<String>,
    /// The database that it names.
    pub database: Option<String>,
}

impl HostFile {
    /// The settings of Reservo's entry in this file, even if it has the wrong name, place or shape. There are none if
    /// the file has no entry or cannot be read.
    pub fn earlier(&self) -> Earlier {
        let text = std::fs::read_to_string(&self.path).unwrap_or_default();
        let file = document::read_leniently(&text, self.host.syntax()).unwrap_or_default();
        self.find(&file).map(settings).unwrap_or_default()
    }

    fn find<'a>(&self, file: &'a Value) -> Option<&'a Value> {
        let own_place = self.keys().iter().fold(file, |value, key| &value[key]);
        let mut places = [own_place, &file["mcpServers"], &file["servers"]].into_iter().filter_map(Value::as_object);
        places.find_map(|servers| {
            let renamed = || servers.iter().find(|(name, entry)| is_reservo(name, entry)).map(|(_, entry)| entry);
            servers.get(ENTRY_NAME).or_else(renamed)
        })
    }
}

fn settings(entry: &Value) -> Earlier {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let args: Vec<String> = match &entry["args"] {
        Value::Array(args) => args.iter().map(text).collect(),
        other => vec![text(other)],
    };
    // Flags may stand together in one string, as they would for a shell.
    let line = format!("{} {}", text(&entry["command"]), args.join(" "));
    let words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect();
    let env = entry["env"].as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value))).collect();
    let exact = Launch { args, ..Launch::default() };
    let loose = Launch { args: words, env, ..Launch::default() };
    let setting = |name| exact.setting(name).or(loose.setting(name)).map(str::to_owned);
    Earlier {
        is_remote: entry["command"].is_null() && ["url", "httpUrl"].iter().any(|key| !entry[key].is_null()),
        is_read_only: line.contains(READ_ONLY),
        member: setting("member"),
        database: setting("database"),
    }
}
