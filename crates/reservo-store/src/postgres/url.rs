//! Where a PostgreSQL database is, and how to sign in to it.

use std::fmt;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::parameters::{FOR_THE_DRIVER, Parameters};
use super::tls::Tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The server cuts longer names short.
const MAX_NAME_BYTES: usize = 63;

/// A `postgres://` URL, as `psql` reads it. It displays without its password.
///
/// TLS is required and verified unless the server is on this machine or `sslmode=disable` is given. `sslrootcert` names
/// a private authority or a self-signed certificate, and `schema` another schema than `reservo`.
#[derive(Clone)]
pub struct PostgresUrl {
    setting: String,
    pub(super) config: Config,
    pub(super) tls: Tls,
    pub(super) schema: String,
    /// For all of connecting, up to the server's first answers.
    pub(super) connect_timeout: Duration,
    /// Whether it says that it leads to a pooler.
    pub(super) names_pooler: bool,
}

impl PostgresUrl {
    /// Reads a URL. If it has no password, `PGPASSWORD` is used.
    ///
    /// # Errors
    ///
    /// What is wrong with it, in words that never repeat any of its values.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parameters = Parameters::read(text)?;
        let schema = schema(&parameters)?;
        if parameters.get("gssencmode") == Some("require") {
            return Err("has gssencmode=require, but Reservo encrypts only with TLS. Use sslmode=verify-full".into());
        }
        let mut config = driver_config(&mut parameters)?;
        let tls = Tls::take_from(&mut parameters, &config)?;
        let per_host = connect_timeout(&parameters)?;
        let hosts = u32::try_from(config.get_hosts().len()).unwrap_or(u32::MAX);
        config
            .ssl_mode(if tls.is_on { SslMode::Require } else { SslMode::Disable })
            .application_name(application_name(&parameters))
            // An address that does not answer leaves time to try the host's next one.
            .connect_timeout(per_host / 5 * 3);
        Ok(Self {
            config,
            tls,
            schema,
            connect_timeout: per_host.saturating_mul(hosts),
            names_pooler: parameters.get("pgbouncer") == Some("true"),
            setting: parameters.setting,
        })
    }

    /// The URL as it was given, but with the paths of its files absolute.
    pub(crate) fn setting(&self) -> &str {
        &self.setting
    }
}

fn schema(parameters: &Parameters) -> Result<String, String> {
    let schema = parameters.get("schema").unwrap_or("reservo");
    let is_plain = schema.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if parameters.is_blank("schema") || schema.len() > MAX_NAME_BYTES || !is_plain {
        return Err("needs a `schema` of lower-case letters, digits and `_`".into());
    }
    Ok(schema.into())
}

fn driver_config(parameters: &mut Parameters) -> Result<Config, String> {
    parameters.fall_back("host", parameters.get("hostaddr").map(Into::into));
    parameters.fall_back("password", std::env::var("PGPASSWORD").ok());
    parameters.fall_back("keepalives_idle", Some("30".into()));
    if parameters.get("host").is_none_or(|hosts| hosts.split(',').any(str::is_empty)) {
        return Err("names no host. Add one, as in postgres://USER@localhost/DATABASE, or add the folder of a Unix \
                    socket, as in postgres:///DATABASE?host=/var/run/postgresql"
            .into());
    }
    let not_valid = |name: &str| format!("has a `{name}` that is not valid");
    let mut pairs = Vec::new();
    for name in FOR_THE_DRIVER {
        let value = match (name, parameters.get(name)) {
            (_, None) => continue,
            ("target_session_attrs", Some("primary")) => "read-write",
            (_, Some(value)) => value,
        };
        let pair = format!("{name}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"));
        pair.parse::<Config>().map_err(|_| not_valid(name))?;
        pairs.push(pair);
    }
    let mut config: Config = pairs.join(" ").parse().map_err(|_| "is not valid")?;
    for name in ["keepalives_retries", "keepalives_count"] {
        if let Some(count) = parameters.get(name) {
            config.keepalives_retries(count.parse().map_err(|_| not_valid(name))?);
        }
    }
    Ok(config)
}

/// As in `psql`, 0 means no limit, and the shortest is two seconds.
fn connect_timeout(parameters: &Parameters) -> Result<Duration, String> {
    match parameters.get("connect_timeout").map(str::parse::<i32>) {
        None => Ok(CONNECT_TIMEOUT),
        Some(Ok(..=0)) => Ok(Duration::MAX),
        Some(Ok(seconds)) => Ok(Duration::from_secs(seconds.max(2).unsigned_abs().into())),
        Some(Err(_)) => Err("needs a `connect_timeout` in whole seconds".into()),
    }
}

/// The server must keep the name unchanged, since a direct connection is recognized by it.
fn application_name(parameters: &Parameters) -> String {
    let name = parameters.get("application_name").unwrap_or("reservo");
    name.chars().take(MAX_NAME_BYTES).map(|it| if matches!(it, ' '..='~') { it } else { '?' }).collect()
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name,
            _ => "(socket)",
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        let database = self.config.get_dbname().unwrap_or_default();
        write!(f, "postgres://{host}:{port}/{database} (schema {})", self.schema)
    }
}
