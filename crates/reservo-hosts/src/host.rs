//! The hosts, and where each keeps its servers.

use std::path::{Path, PathBuf};

use crate::document::Syntax;

/// A program that people chat in, and that connects to MCP servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are product names")]
pub enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    VsCode,
    Codex,
    Gemini,
}

/// Whom an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This user, in every folder.
    User,
    /// Whoever opens this folder. Its file is often committed.
    Project,
    /// This user, in this folder.
    Local,
}

impl Scope {
    /// Every scope.
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Local];

    /// Its name on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }
}

/// The folders that hosts' files are found from.
#[derive(Clone, Debug)]
pub struct Places {
    /// The user's home.
    pub home: PathBuf,
    /// The folder that the host is opened in.
    pub project: PathBuf,
}

impl Places {
    fn folder(&self, variable: &str, in_home: &str) -> PathBuf {
        std::env::var_os(variable)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .unwrap_or_else(|| self.home.join(in_home))
    }

    /// Where desktop programs keep their settings.
    fn settings(&self) -> PathBuf {
        match std::env::consts::OS {
            "macos" => self.home.join("Library/Application Support"),
            "windows" => self.folder("APPDATA", r"AppData\Roaming"),
            _ => self.folder("XDG_CONFIG_HOME", ".config"),
        }
    }

    /// An install from the Microsoft Store reads only its own copy of that folder.
    fn claude_desktop(&self) -> PathBuf {
        let mut packages =
            self.folder("LOCALAPPDATA", r"AppData\Local").join("Packages").read_dir().into_iter().flatten().flatten();
        let store = packages.find(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
        store.map_or_else(|| self.settings(), |package| package.path().join(r"LocalCache\Roaming")).join("Claude")
    }
}

impl Host {
    /// Every host.
    pub const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::ClaudeDesktop, Self::Cursor, Self::VsCode, Self::Codex, Self::Gemini];

    /// Its name on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// Its file for a scope, if it has that scope.
    pub fn file(self, scope: Scope, places: &Places) -> Option<HostFile> {
        let root = if scope == Scope::Project { &places.project } else { &places.home };
        let path = match (self, scope) {
            (Self::ClaudeCode, Scope::Project) => root.join(".mcp.json"),
            (Self::ClaudeCode, _) => places.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            (_, Scope::Local) | (Self::ClaudeDesktop, Scope::Project) => return None,
            (Self::ClaudeDesktop, Scope::User) => places.claude_desktop().join("claude_desktop_config.json"),
            (Self::Cursor, _) => root.join(".cursor/mcp.json"),
            (Self::VsCode, Scope::Project) => root.join(".vscode/mcp.json"),
            (Self::VsCode, Scope::User) => places.settings().join("Code/User/mcp.json"),
            (Self::Codex, Scope::Project) => root.join(".codex/config.toml"),
            (Self::Codex, Scope::User) => places.folder("CODEX_HOME", ".codex").join("config.toml"),
            (Self::Gemini, _) => root.join(".gemini/settings.json"),
        };
        Some(HostFile { host: self, scope, path, project: places.project.clone() })
    }

    pub(crate) fn syntax(self) -> Syntax {
        match self {
            Self::ClaudeCode | Self::ClaudeDesktop => Syntax::Json,
            Self::Cursor | Self::VsCode | Self::Gemini => Syntax::JsonWithComments,
            Self::Codex => Syntax::Toml,
        }
    }

    pub(crate) fn url_key(self) -> &'static str {
        if self == Self::Gemini { "httpUrl" } else { "url" }
    }
}

/// The place where one host keeps the servers of one scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostFile {
    /// Who reads it.
    pub host: Host,
    /// Whom it is for.
    pub scope: Scope,
    /// Where it is.
    pub path: PathBuf,
    project: PathBuf,
}

impl HostFile {
    /// Every host's file for every scope, whether or not it exists.
    pub fn all(places: &Places) -> Vec<Self> {
        let mut files: Vec<_> =
            Host::ALL.iter().flat_map(|host| Scope::ALL.map(|scope| host.file(scope, places))).flatten().collect();
        // In the home folder, some project files are the user's files.
        files.dedup_by(|project, user| (&project.path, project.keys()) == (&user.path, user.keys()));
        files
    }

    /// Any file, taken for that of the host whose files are named like it, or else for an `.mcp.json`.
    pub fn at(path: &Path, project: &Path) -> Self {
        let has_part = |name: &str| project.join(path).iter().any(|part| part == name);
        let host = match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
            name if name.ends_with(".toml") => Host::Codex,
            "claude_desktop_config.json" => Host::ClaudeDesktop,
            "settings.json" => Host::Gemini,
            "mcp.json" if has_part(".cursor") => Host::Cursor,
            "mcp.json" if has_part(".vscode") || has_part("User") => Host::VsCode,
            _ => Host::ClaudeCode,
        };
        Self { host, scope: Scope::Project, path: path.to_owned(), project: project.to_owned() }
    }

    /// The keys that lead to the servers.
    pub(crate) fn keys(&self) -> Vec<String> {
        match (self.host, self.scope) {
            (_, Scope::Local) => vec!["projects".into(), self.project.display().to_string(), "mcpServers".into()],
            (Host::VsCode, _) => vec!["servers".into()],
            (Host::Codex, _) => vec!["mcp_servers".into()],
            _ => vec!["mcpServers".into()],
        }
    }
}
