//! Takes a URL apart into named values, as `psql` does. No message repeats a value, which may be part of a password.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const NOT_VALID: &str = "must be like postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded";

/// Those that the driver reads as they are.
pub(super) const FOR_THE_DRIVER: [&str; 15] = [
    "host",
    "hostaddr",
    "port",
    "user",
    "password",
    "dbname",
    "options",
    "channel_binding",
    "sslnegotiation",
    "target_session_attrs",
    "load_balance_hosts",
    "tcp_user_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
];
const FILES: [&str; 3] = ["sslrootcert", "sslcert", "sslkey"];
const OTHERS: [&str; 9] = [
    "schema",
    "ssl",
    "sslmode",
    "gssencmode",
    "pgbouncer",
    "application_name",
    "connect_timeout",
    "keepalives_count",
    "keepalives_retries",
];
/// They tune other clients, and neither choose the database nor protect the way there.
const IGNORED: [&str; 14] = [
    "client_encoding",
    "connection_limit",
    "fallback_application_name",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "pool_mode",
    "pool_timeout",
    "socket_timeout",
    "sslcompression",
    "sslsni",
    "statement_cache_size",
    "supa",
    "uselibpqcompat",
];

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) struct Parameters {
    values: BTreeMap<String, String>,
    /// The URL as it was given, but with absolute paths.
    pub setting: String,
}

impl Parameters {
    /// A value in the query replaces one from before it.
    pub(super) fn read(url: &str) -> Result<Self, String> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let mut parameters = Self { values: BTreeMap::new(), setting: base.to_owned() };
        parameters.read_base(base)?;
        parameters.read_query(query)?;
        Ok(parameters)
    }

    /// An empty value counts as none.
    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(name).filter(|value| !value.is_empty())
    }

    /// Gives a parameter this value, unless it has one.
    pub(super) fn fall_back(&mut self, name: &str, value: Option<String>) {
        let value = self.take(name).or(value).unwrap_or_default();
        self.values.insert(name.into(), value);
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether it is given without a value, as happens with a variable that is not set.
    pub(super) fn is_blank(&self, name: &str) -> bool {
        self.values.get(name).is_some_and(String::is_empty)
    }

    fn read_base(&mut self, base: &str) -> Result<(), String> {
        let rest = base.strip_prefix("postgres://").or_else(|| base.strip_prefix("postgresql://")).ok_or(NOT_VALID)?;
        let (credentials, place) = rest.split_once('@').unwrap_or(("", rest));
        // A second `@` would put part of the password where it is shown.
        if place.contains('@') {
            return Err(NOT_VALID.into());
        }
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (servers, database) = place.split_once('/').unwrap_or((place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).collect::<Result<_, _>>()?;
        for (name, value) in [
            ("user", user),
            ("password", password),
            ("host", &hosts.join(",")),
            ("port", &ports.join(",")),
            ("dbname", database),
        ] {
            self.values.insert(name.into(), decode(value)?);
        }
        Ok(())
    }

    fn read_query(&mut self, query: &str) -> Result<(), String> {
        // An unencoded `?` or `&` in a password makes the rest of it look like parameters.
        let mut may_be_password = query.contains('@');
        let mut joiner = '?';
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, encoded) = pair.split_once('=').unwrap_or((pair, ""));
            let name = decode(name)?;
            let mut value = decode(encoded)?;
            if ![&FOR_THE_DRIVER[..], &FILES, &OTHERS, &IGNORED].iter().any(|names| names.contains(&&*name)) {
                return Err(if may_be_password { unknown_but_unnamed() } else { unknown(&name) });
            }
            may_be_password |= name == "password";
            self.setting.push(std::mem::replace(&mut joiner, '&'));
            if FILES.contains(&&*name) && !value.is_empty() && (name != "sslrootcert" || value != "system") {
                value = absolute(&value).ok_or_else(|| format!("needs an absolute path as its `{name}`"))?;
                self.setting += &format!("{name}={}", utf8_percent_encode(&value, ESCAPED_IN_PATHS));
            } else {
                self.setting += pair;
            }
            self.values.insert(name, value);
        }
        Ok(())
    }
}

fn host_and_port(server: &str) -> Result<(&str, &str), &'static str> {
    let (host, port) = match server.strip_prefix('[') {
        Some(rest) => rest.split_once("]:").or_else(|| Some((rest.strip_suffix(']')?, ""))).ok_or(NOT_VALID)?,
        None => server.split_once(':').unwrap_or((server, "")),
    };
    if port.is_empty() || port.parse::<u16>().is_ok() { Ok((host, port)) } else { Err(NOT_VALID) }
}

/// A `+` stays as it is.
fn decode(text: &str) -> Result<String, &'static str> {
    percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| NOT_VALID)
}

/// Hosts start Reservo in any folder, and with no shell to expand `~`.
fn absolute(path: &str) -> Option<String> {
    let path = match path.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None => path.into(),
    };
    std::path::absolute(path).ok()?.into_os_string().into_string().ok()
}

fn unknown(name: &str) -> String {
    if name.len() > 40 || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')) {
        return unknown_but_unnamed();
    }
    let advice = match name {
        "passfile" => "Put the password in the URL or in PGPASSWORD",
        "service" => "Put the service's host, user and database in the URL",
        "sslpassword" => "Give sslkey a key without a passphrase",
        "currentSchema" | "search_path" => "Use `schema`",
        _ => "Remove it",
    };
    format!("has the parameter `{name}`, which Reservo does not know. {advice}")
}

fn unknown_but_unnamed() -> String {
    "has a parameter that Reservo does not know. Remove it, or percent-encode the password's special characters".into()
}
