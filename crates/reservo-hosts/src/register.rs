//! Writes Reservo's entry into a host's file.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::{ENTRY_NAME, Host, HostFile, Launch, Scope, document};

/// A remote entry names this variable, so that no token is ever in a host's file.
pub const TOKEN_VARIABLE: &str = "RESERVO_TOKEN";

/// What to register.
#[derive(Clone, Debug)]
pub enum Registration {
    /// A process for the host to start.
    Local(Launch),
    /// A shared service.
    Remote {
        /// Its `/mcp` endpoint.
        url: url::Url,
        /// Whether the host sends the token in [`TOKEN_VARIABLE`]. Otherwise it signs in with OAuth.
        with_token: bool,
    },
}

/// Why nothing was registered. The file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum RegisterError {
    /// The file is not what the host writes.
    #[error("the file cannot be parsed ({0}), so it was left as it is. Mend it, or add the entry from --print by hand")]
    Unparsable(String),
    /// The entry would not work, or would leak.
    #[error("{0}")]
    Unfit(&'static str),
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl HostFile {
    /// What the file would hold if it had only this entry.
    ///
    /// # Errors
    ///
    /// If the entry does not suit the host or the scope.
    pub fn preview(&self, registration: &Registration) -> Result<String, RegisterError> {
        self.merged("", registration)
    }

    /// Adds or updates the entry, and keeps all else in the file. Gives whether anything changed.
    ///
    /// # Errors
    ///
    /// If the entry does not suit, or the file cannot be parsed or written.
    pub fn register(&self, registration: &Registration) -> Result<bool, RegisterError> {
        let before = match std::fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            read => read?,
        };
        let after = self.merged(&before, registration)?;
        if after != before {
            replace(&self.path, &after)?;
        }
        Ok(after != before)
    }

    fn merged(&self, text: &str, registration: &Registration) -> Result<String, RegisterError> {
        let entry = Map::from_iter([(ENTRY_NAME.to_owned(), self.entry(registration)?)]);
        let patch = self.keys().into_iter().rfold(entry, |inner, key| Map::from_iter([(key, inner.into())]));
        document::merge(text, self.host.syntax(), &patch).map_err(RegisterError::Unparsable)
    }

    /// Each null removes what an earlier registration may have written.
    fn entry(&self, registration: &Registration) -> Result<Value, RegisterError> {
        let mut entry = json!({
            "type": null, "command": null, "args": null, "env": null,
            "url": null, "httpUrl": null, "headers": null, "bearer_token_env_var": null,
        });
        match registration {
            Registration::Local(launch) => {
                self.check(launch)?;
                (entry["command"], entry["args"]) = (json!(launch.command), json!(launch.args));
                entry["env"] = json!({ "RESERVO_DATABASE": null, "RESERVO_MEMBER": null });
                launch.env.iter().for_each(|(name, value)| entry["env"][name] = json!(value));
            }
            Registration::Remote { .. } if self.host == Host::ClaudeDesktop => {
                return Err(RegisterError::Unfit(
                    "Claude Desktop's file holds only local servers. Add the URL as a custom connector in its settings",
                ));
            }
            Registration::Remote { url, with_token } => {
                entry[self.host.url_key()] = json!(url.as_str());
                let header = |prefix| json!({ "Authorization": format!("Bearer ${{{prefix}{TOKEN_VARIABLE}}}") });
                match self.host {
                    _ if !with_token => {}
                    Host::Codex => entry["bearer_token_env_var"] = json!(TOKEN_VARIABLE),
                    Host::Cursor | Host::VsCode => entry["headers"] = header("env:"),
                    _ => entry["headers"] = header(""),
                }
            }
        }
        if matches!(self.host, Host::ClaudeCode | Host::VsCode) {
            entry["type"] = json!(if entry["command"].is_null() { "http" } else { "stdio" });
        }
        Ok(entry)
    }

    fn check(&self, launch: &Launch) -> Result<(), RegisterError> {
        // A variable that the entry already has is there on purpose.
        let earlier = self.earlier();
        let is_new = |text: &&String| ![&earlier.database, &earlier.member].iter().any(|it| it.as_ref() == Some(text));
        if launch.env.values().chain([&launch.command]).filter(is_new).any(|text| text.contains("${")) {
            return Err(RegisterError::Unfit("a path holds `${`, which the host would take for a variable"));
        }
        let url = launch.setting("database").and_then(|database| url::Url::parse(database).ok());
        let has_password =
            url.is_some_and(|url| url.password().is_some() || url.query_pairs().any(|(key, _)| key == "password"));
        if has_password && self.scope == Scope::Project {
            return Err(RegisterError::Unfit("the database's password would be in a project file. Use --scope user"));
        }
        Ok(())
    }
}

/// A host sees the old file or the new one, never half of one. A link stays a link, and the mode is kept.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
