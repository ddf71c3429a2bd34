//! Where a PostgreSQL database is, and how the way there is secured.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::StoreError;
use crate::error::Result;

/// A `postgres://` URL. It displays without its password.
///
/// TLS is required and verified unless the server is on this machine or `sslmode=disable` is given. `sslrootcert` names
/// a private authority, and `schema` another schema than `reservo`.
#[derive(Clone)]
pub struct PostgresUrl {
    given: String,
    pub(super) config: Config,
    pub(super) schema: String,
    authority: Option<PathBuf>,
}

impl PostgresUrl {
    /// Reads a URL.
    ///
    /// # Errors
    ///
    /// What is wrong with it, in words that never repeat it.
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let (base, query) = text.split_once('?').unwrap_or((text, ""));
        let (mut mode, mut authority, mut schema, mut others) = (None, None, "reservo".to_owned(), Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match url::form_urlencoded::parse(pair.as_bytes()).next() {
                Some((key, value)) if key == "sslmode" => mode = Some(value),
                Some((key, value)) if key == "sslrootcert" => {
                    authority = (value != "system").then(|| PathBuf::from(&*value))
                }
                Some((key, value)) if key == "schema" => schema = value.into_owned(),
                _ => others.push(pair),
            }
        }
        if schema.is_empty()
            || schema.len() > 63
            || !schema.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        {
            return Err("needs a `schema` of lower-case letters, digits and `_`".into());
        }
        let not_valid = "must be like postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded";
        let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|_| not_valid)?;
        // An unencoded `@` or `/` would put part of the password where it is shown.
        let is_odd = |name: &str| name.contains('@');
        let odd_host = config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(name) if is_odd(name)));
        if config.get_hosts().is_empty() || odd_host || config.get_dbname().is_some_and(is_odd) {
            return Err(not_valid.into());
        }
        let is_local = config.get_hosts().iter().all(|host| match host {
            Host::Tcp(name) => {
                name == "localhost" || name.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
            }
            #[cfg(unix)]
            Host::Unix(_) => true,
        });
        let is_local =
            is_local && config.get_hostaddrs().iter().all(std::net::IpAddr::is_loopback) && authority.is_none();
        config.ssl_mode(match mode.as_deref() {
            Some("disable") => SslMode::Disable,
            None | Some("allow" | "prefer") if is_local => SslMode::Disable,
            None | Some("allow" | "prefer" | "require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => return Err("has an unknown `sslmode`. Use verify-full or disable".into()),
        });
        config
            .application_name("reservo")
            .connect_timeout(Duration::from_secs(3))
            .keepalives_idle(Duration::from_secs(30));
        Ok(Self { given: text.to_owned(), config, schema, authority })
    }

    pub(crate) fn as_given(&self) -> &str {
        &self.given
    }

    pub(super) fn tls(&self) -> Result<MakeRustlsConnect> {
        let failed = |cause: &dyn fmt::Display| StoreError::Unreachable(format!("TLS cannot be set up: {cause}"));
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(match &self.authority {
            _ if self.config.get_ssl_mode() == SslMode::Disable => Vec::new(),
            Some(file) => CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect)
                .map_err(|cause| failed(&format!("sslrootcert: {cause}")))?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        let builder =
            rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().map_err(|cause| failed(&cause))?;
        Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name,
            _ => "(socket)",
        };
        let (port, database) =
            (self.config.get_ports().first().unwrap_or(&5432), self.config.get_dbname().unwrap_or_default());
        write!(f, "postgres://{host}:{port}/{database} (schema {})", self.schema)
    }
}
