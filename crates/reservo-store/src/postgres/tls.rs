//! How the way to the server is secured. The parameters and the default files are those of `psql`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, InconsistentKeys, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, Host, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::{Verifier, is_out_of_date};
use super::parameters::Parameters;
use crate::StoreError;
use crate::error::Result;

/// The default is no TLS.
#[derive(Clone, Default)]
pub(super) struct Tls {
    pub is_on: bool,
    /// The file of certificates that are trusted in place of the system's.
    root: Option<PathBuf>,
    skips_name: bool,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl Tls {
    /// Takes the parameters that are about TLS. `config` tells where the server is.
    pub(super) fn take_from(parameters: &mut Parameters, config: &Config) -> std::result::Result<Self, String> {
        let flag = match parameters.take("ssl").as_deref() {
            None => None,
            Some("true" | "1") => Some("require".to_owned()),
            Some(_) => return Err("has an `ssl` that is not true. For no TLS, use sslmode=disable".into()),
        };
        let mode = parameters.take("sslmode").or(flag);
        let root = parameters.take("sslrootcert");
        let certificate = parameters.take("sslcert");
        let key = parameters.take("sslkey");
        let is_implied =
            root.is_some() || certificate.is_some() || config.get_channel_binding() == ChannelBinding::Require;
        let is_wanted = match mode.as_deref() {
            Some("disable") => false,
            None | Some("allow" | "prefer") => is_implied || !is_on_this_machine(config),
            Some("require" | "verify-ca" | "verify-full") => true,
            Some(_) => return Err("has an unknown `sslmode`. Use verify-full, verify-ca or disable".into()),
        };
        if !is_wanted || is_unix_socket(config) {
            return Ok(Self::default());
        }
        let root = match root.as_deref() {
            Some("system") => None,
            Some(file) => Some(file.into()),
            None => default_file("root.crt"),
        };
        Ok(Self {
            is_on: true,
            // Anyone can get a certificate from a public authority, so there only the name tells who answers.
            skips_name: mode.as_deref() == Some("verify-ca") && root.is_some(),
            root,
            certificate: certificate.map(PathBuf::from).or_else(|| default_file("postgresql.crt")),
            key: key.map(PathBuf::from).or_else(|| default_file("postgresql.key")),
        })
    }

    /// Reads the files anew each time, so that a renewed certificate needs no restart.
    pub(super) fn connector(&self, config: &Config) -> Result<MakeRustlsConnect> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(cannot_set_up)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(self.verifier(&provider)?));
        let mut client = match &self.certificate {
            Some(file) => builder.with_client_cert_resolver(Arc::new(self.identity(file, &provider)?)),
            None => builder.with_no_client_auth(),
        };
        if config.get_ssl_negotiation() == SslNegotiation::Direct {
            client.alpn_protocols.push(b"postgresql".into());
        }
        Ok(MakeRustlsConnect::new(client))
    }

    fn verifier(&self, provider: &CryptoProvider) -> Result<Verifier> {
        let pinned = self.root.as_deref().map(|file| certificates("sslrootcert", file)).transpose()?;
        let mut roots = RootCertStore::empty();
        if self.is_on {
            roots.add_parsable_certificates(
                pinned.clone().unwrap_or_else(|| rustls_native_certs::load_native_certs().certs),
            );
        }
        Ok(Verifier {
            roots,
            pinned: pinned.unwrap_or_default(),
            checks_name: !self.skips_name,
            algorithms: provider.signature_verification_algorithms,
        })
    }

    fn identity(&self, certificate: &Path, provider: &CryptoProvider) -> Result<SingleCertAndKey> {
        let chain = certificates("sslcert", certificate)?;
        let file = self.key.as_deref().ok_or_else(|| cannot_set_up("sslcert needs its key. Add sslkey=FILE"))?;
        let key = PrivateKeyDer::from_pem_file(file)
            .map_err(|cause| unusable("sslkey", file, cause, "PEM key without a passphrase"))?;
        let identity = CertifiedKey::new(chain, provider.key_provider.load_private_key(key).map_err(cannot_set_up)?);
        // Other faults are for the server to judge. It takes certificates of version 1, which cannot be read here.
        if identity.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
            return Err(cannot_set_up("sslkey is not the key of sslcert"));
        }
        Ok(identity.into())
    }

    /// What to try when a server turns the role away without asking for a password.
    pub(super) fn what_a_server_may_want(&self) -> Option<&'static str> {
        if !self.is_on {
            return Some("If the server wants TLS, add sslmode=verify-full to the URL");
        }
        self.certificate
            .is_none()
            .then_some("If the server wants a certificate, add sslcert=FILE&sslkey=FILE to the URL")
    }

    /// Why the server's certificate was refused, and what to do about it.
    pub(super) fn advice_on(&self, fault: &CertificateError) -> String {
        use CertificateError::{BadEncoding, NotValidForName, NotValidForNameContext};
        let advice = match (fault, &self.root) {
            (NotValidForName | NotValidForNameContext { .. }, Some(_)) => {
                "does not list this host. Use a name that it lists, or add sslmode=verify-ca to the URL".into()
            }
            (NotValidForName | NotValidForNameContext { .. }, None) => {
                "does not list this host. Use a name that it lists, or add sslmode=verify-ca&sslrootcert=FILE to the \
                 URL, with your own authority's certificate"
                    .into()
            }
            (BadEncoding, _) => "cannot be read. Issue it again as X.509 version 3, with a subjectAltName".into(),
            _ if is_out_of_date(fault) => {
                "has expired or is not valid yet. Renew it, or set this machine's clock".into()
            }
            (_, None) => "is not from an authority that this system trusts. Add sslrootcert=FILE to the URL, with the \
                          certificate of its authority, or with its own if it is self-signed"
                .into(),
            (_, Some(root)) => format!(
                "is neither in {} nor from an authority in it. Name the right file with sslrootcert=FILE, or use \
                 sslrootcert=system for a public authority",
                root.display()
            ),
        };
        format!("the server's certificate {advice}")
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(std::net::IpAddr::is_loopback)
}

/// PostgreSQL has no TLS there.
fn is_unix_socket(config: &Config) -> bool {
    config.get_hostaddrs().is_empty() && !config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)))
}

fn default_file(name: &str) -> Option<PathBuf> {
    let home = std::env::home_dir().filter(|home| home.is_absolute())?;
    Some(home.join(".postgresql").join(name)).filter(|file| file.exists())
}

fn certificates(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .and_then(|found: Vec<_>| if found.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(found) })
        .map_err(|cause| unusable(parameter, file, cause, "PEM certificate"))
}

/// Errors about a file's contents may quote them, so only others are passed on.
fn unusable(parameter: &str, file: &Path, cause: pem::Error, wanted: &str) -> StoreError {
    let file = file.display();
    match cause {
        pem::Error::Io(cause) => cannot_set_up(format!("{parameter} {file} cannot be read: {cause}")),
        _ => cannot_set_up(format!("{parameter} {file} holds no {wanted}")),
    }
}

fn cannot_set_up(cause: impl Display) -> StoreError {
    StoreError::Unreachable(format!("TLS cannot be set up: {cause}"))
}
