//! Expands the variables in an entry, as each host does.

use crate::Host;

/// Gives a variable's value, if it is set.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The error is the variable that the host would leave as it is.
pub(crate) fn expand(text: &str, host: Host, lookup: Lookup) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let (variable, after) = after.split_once('}').ok_or_else(|| format!("${{{after}"))?;
        expanded += before;
        expanded += &value(variable, host, lookup).ok_or_else(|| format!("${{{variable}}}"))?;
        rest = after;
    }
    Ok(expanded + rest)
}

fn value(variable: &str, host: Host, lookup: Lookup) -> Option<String> {
    let shown = |folder: std::path::PathBuf| folder.display().to_string();
    match (host, variable.split_once(":-")) {
        (Host::ClaudeCode | Host::Gemini, None) => lookup(variable),
        (Host::ClaudeCode | Host::Gemini, Some((name, default))) => {
            lookup(name).or_else(|| (!default.contains("${")).then(|| default.to_owned()))
        }
        (Host::Cursor | Host::VsCode, _) => match variable {
            "workspaceFolder" => Some(".".into()),
            "userHome" => std::env::home_dir().map(shown),
            "pathSeparator" => Some(std::path::MAIN_SEPARATOR.into()),
            other => lookup(other.strip_prefix("env:")?),
        },
        (Host::ClaudeDesktop | Host::Codex, _) => None,
    }
}
