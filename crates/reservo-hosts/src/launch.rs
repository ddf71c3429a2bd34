use std::collections::BTreeMap;

pub(crate) const READ_ONLY: &str = "--read-only";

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

impl Launch {
    /// Whether the server offers only the tools that change nothing.
    pub fn is_read_only(&self) -> bool {
        self.args.iter().any(|arg| arg == READ_ONLY)
    }

    /// Whether its database is a URL with a password written out in it.
    pub fn holds_password(&self) -> bool {
        // PostgreSQL takes URLs that are none to a parser, such as those with several hosts.
        let Some((_, rest)) = self.setting("database").and_then(|url| url.split_once("://")) else { return false };
        let before_host = rest.rsplit_once('@').and_then(|(user, _)| user.split_once(':')).map(|(_, it)| it.into());
        let query = rest.split_once('?').map_or("", |(_, query)| query);
        let in_query = url::form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key == "password");
        let is_variable = |text: &str| text.starts_with("${") && text.ends_with('}');
        in_query.map(|(_, it)| it).chain(before_host).any(|password| !password.is_empty() && !is_variable(&password))
    }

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
    pub fn with_setting(&self, name: &str, value: Option<&str>) -> Self {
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
