//! Writes Reservo's entry into a host's file.

use std::fs::Permissions;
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

/// What registering did to the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registered {
    /// Whether its text is other than before.
    pub has_changed: bool,
    /// Whether others had access to it, and lost that because the entry holds a password.
    pub was_made_private: bool,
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

    /// Adds or updates the entry, and keeps all else in the file. If the entry holds a password, only the
    /// file's owner can read it afterwards.
    ///
    /// # Errors
    ///
    /// If the entry does not suit, or the file cannot be parsed or written.
    pub fn register(&self, registration: &Registration) -> Result<Registered, RegisterError> {
        let before = match std::fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            read => read?,
        };
        let after = self.merged(&before, registration)?;
        let permissions = self.path.metadata().ok().map(|file| file.permissions());
        let holds_password = matches!(registration, Registration::Local(launch) if launch.holds_password());
        let narrowed = permissions.as_ref().filter(|_| holds_password).and_then(without_others);
        let registered = Registered { has_changed: after != before, was_made_private: narrowed.is_some() };
        if registered.has_changed || registered.was_made_private {
            replace(&self.path, &after, narrowed.or(permissions))?;
        }
        Ok(registered)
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
        if launch.holds_password() && self.scope == Scope::Project {
            return Err(RegisterError::Unfit("the database's password would be in a project file. Use --scope user"));
        }
        Ok(())
    }
}

/// `None` if only the owner has access already.
#[cfg(unix)]
fn without_others(permissions: &Permissions) -> Option<Permissions> {
    use std::os::unix::fs::PermissionsExt;
    (permissions.mode() & 0o077 != 0).then(|| Permissions::from_mode(permissions.mode() & 0o700))
}

/// On Windows a file takes its access from its folder, and a user's own folders are closed to other users.
#[cfg(not(unix))]
fn without_others(_: &Permissions) -> Option<Permissions> {
    None
}

/// A host sees the old file or the new one, never half of one. A link stays a link. Without `permissions`, only the
/// owner has access.
fn replace(path: &Path, text: &str, permissions: Option<Permissions>) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
