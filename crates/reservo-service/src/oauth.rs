//! Checks access tokens from the venue's own OpenID provider.

use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use reservo_domain::Email;
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::Url;

use crate::SettingError;
use crate::origin::is_private_enough;

/// A key that the provider withdraws stops working after this long.
const REFRESH_AFTER: Duration = Duration::from_secs(5 * 60);
/// While the provider is down, its keys are trusted for this long.
const KEEP_FOR: Duration = Duration::from_secs(60 * 60);
/// Tokens that name unknown keys cannot make the service ask more often.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
/// For `nbf` only. An expiry is exact.
const CLOCK_TOLERANCE_SECONDS: u64 = 30;

pub(crate) enum Rejection {
    /// With the cause, for the log.
    Invalid(&'static str),
    NoVerifiedEmail,
    ProviderDown,
}

/// An OpenID provider, with its signing keys cached.
pub struct Provider {
    issuer: String,
    audience: Option<String>,
    keys: RwLock<Option<(Instant, Arc<[Jwk]>)>>,
    /// When the last fetch ended. It is held while one runs.
    last_fetch: tokio::sync::Mutex<Option<Instant>>,
}

impl Provider {
    /// The provider is first contacted when a token arrives. The audience is the service's `/mcp` URL unless given.
    ///
    /// # Errors
    ///
    /// If the issuer is neither an https nor a loopback URL.
    pub fn new(issuer: &str, audience: Option<String>) -> Result<Self, SettingError> {
        if !Url::parse(issuer).is_ok_and(|url| is_private_enough(&url)) {
            return Err(SettingError(
                "--oauth-issuer must be the provider's https URL, exactly as its tokens give it".into(),
            ));
        }
        Ok(Self {
            issuer: issuer.to_owned(),
            audience,
            keys: RwLock::default(),
            last_fetch: tokio::sync::Mutex::default(),
        })
    }

    pub(crate) fn issuer(&self) -> &str {
        &self.issuer
    }

    pub(crate) async fn verify(&self, token: &str, resource: &str) -> Result<Email, Rejection> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| Rejection::Invalid("not_a_jwt"))?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[self.audience.as_deref().unwrap_or(resource)]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        (validation.validate_nbf, validation.leeway) = (true, CLOCK_TOLERANCE_SECONDS);
        validation.reject_tokens_expiring_in_less_than = CLOCK_TOLERANCE_SECONDS;

        let mut cause = "unknown_key";
        let decode = |key: &DecodingKey| {
            let decoded = jsonwebtoken::decode::<Value>(token, key, &validation);
            decoded.inspect_err(|fault| cause = claim_at_fault(fault.kind()).unwrap_or("bad_signature")).ok()
        };
        let decoded = self.keys_for(&header).await?.iter().find_map(decode);
        let claims = decoded.ok_or(Rejection::Invalid(cause))?.claims;
        let is_verified = claims["email_verified"] == true || claims["email_verified"] == "true";
        claims["email"].as_str().filter(|_| is_verified).and_then(Email::parse).ok_or(Rejection::NoVerifiedEmail)
    }

    async fn keys_for(&self, header: &Header) -> Result<Vec<DecodingKey>, Rejection> {
        let cached = |max_age| {
            let (_, keys) = self.keys.read().ok()?.clone().filter(|(fetched, _)| fetched.elapsed() < max_age)?;
            Some(keys.iter().filter_map(|key| fitting_key(key, header)).collect::<Vec<_>>())
        };
        let usable = |max_age| cached(max_age).filter(|keys| !keys.is_empty());
        if let Some(keys) = usable(REFRESH_AFTER) {
            return Ok(keys);
        }
        let mut last_fetch = match (self.last_fetch.try_lock(), usable(KEEP_FOR)) {
            (Ok(guard), _) => guard,
            // Someone else is already asking, and nobody with an older key waits for that.
            (Err(_), Some(keys)) => return Ok(keys),
            (Err(_), None) => self.last_fetch.lock().await,
        };
        if last_fetch.is_none_or(|last| last.elapsed() >= MIN_FETCH_INTERVAL) {
            let issuer = self.issuer.clone();
            // Set beforehand too, in case this request is dropped while it waits.
            *last_fetch = Some(Instant::now());
            match (tokio::task::spawn_blocking(move || fetch_keys(&issuer)).await, self.keys.write()) {
                (Ok(Ok(keys)), Ok(mut cache)) => *cache = Some((Instant::now(), keys)),
                (Ok(Err(cause)), _) => {
                    tracing::warn!(issuer = self.issuer, %cause, "the provider's keys cannot be fetched")
                }
                _ => {}
            }
            *last_fetch = Some(Instant::now());
        }
        cached(KEEP_FOR).ok_or(Rejection::ProviderDown)
    }
}

fn claim_at_fault(fault: &ErrorKind) -> Option<&'static str> {
    Some(match fault {
        ErrorKind::ExpiredSignature => "expired",
        ErrorKind::ImmatureSignature => "not_yet_valid",
        ErrorKind::InvalidIssuer => "wrong_issuer",
        ErrorKind::InvalidAudience => "wrong_audience",
        ErrorKind::MissingRequiredClaim(_) => "missing_claim",
        _ => return None,
    })
}

/// Only public signing keys count: a shared secret in a published set would let anyone sign.
fn fitting_key(key: &Jwk, header: &Header) -> Option<DecodingKey> {
    let common = &key.common;
    let fits = (header.kid.is_none() || common.key_id == header.kid)
        && common.public_key_use.as_ref().is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
        && common.key_algorithm.as_ref().is_none_or(|algorithm| algorithm.to_string() == format!("{:?}", header.alg));
    fits.then(|| DecodingKey::from_jwk(key).ok())?.filter(|key| key.family() != AlgorithmFamily::Hmac)
}

fn fetch_keys(issuer: &str) -> Result<Arc<[Jwk]>, Box<dyn std::error::Error + Send + Sync>> {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    let config =
        ureq::Agent::config_builder().tls_config(TlsConfig::builder().root_certs(RootCerts::from(roots)).build());
    let agent = config.timeout_global(Some(Duration::from_secs(5))).max_redirects(0).build().new_agent();
    let get = |url: &str| agent.get(url).call()?.body_mut().with_config().limit(1 << 20).read_json::<Value>();

    let discovery = get(&format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))?;
    if discovery["issuer"] != issuer {
        return Err(format!("it calls itself {}", discovery["issuer"]).into());
    }
    let url = discovery["jwks_uri"].as_str().filter(|url| Url::parse(url).is_ok_and(|url| is_private_enough(&url)));
    let set = get(url.ok_or("it names no https `jwks_uri`")?)?;
    let keys = set["keys"].as_array().ok_or("its key set has no `keys`")?;
    Ok(keys.iter().filter_map(|key| serde_json::from_value(key.clone()).ok()).collect())
}
