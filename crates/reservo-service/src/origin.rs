//! Who may address the service at all. A page from elsewhere cannot, even by pointing its own name at this machine.

use std::fmt;
use std::net::SocketAddr;

use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::{Host, Url};

use crate::refusal::{Denial, Refusal};
use crate::{SettingError, Shared};

/// The scheme, host and port at which members reach the service. It displays without a closing slash.
#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// The URL of a TLS proxy.
    ///
    /// # Errors
    ///
    /// If it is neither https nor loopback, or has a path.
    pub fn new(url: &Url) -> Result<Self, SettingError> {
        if !is_private_enough(url)
            || !matches!(url.path(), "/" | "/mcp")
            || url.query().is_some()
            || url.password().is_some()
        {
            return Err(SettingError("--public-url must be like https://rooms.example.com, with no path".into()));
        }
        Ok(Self(url.clone()))
    }

    /// The address itself, where no proxy stands in front.
    ///
    /// # Errors
    ///
    /// Unless it is loopback, because tokens would cross the network in the clear.
    pub fn of_listener(address: SocketAddr) -> Result<Self, SettingError> {
        let url = Url::parse(&format!("http://{address}")).ok().filter(is_loopback);
        url.map(Self).ok_or_else(|| {
            SettingError(format!("{address} is not loopback. Put a TLS proxy in front, and give its --public-url"))
        })
    }

    /// The link that signs a member in to the page. Browsers never send what follows `#`, so no log gets the token.
    pub fn invitation(&self, token: &str) -> String {
        format!("{self}/#token={token}")
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether a secret may be sent there: over https, or within this machine.
pub fn is_private_enough(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub(crate) async fn guard(State(service): Shared, request: Request, next: Next) -> Response {
    let (public, headers) = (&service.options.public_url.0, request.headers());
    let url = |prefix: &str, value: &HeaderValue| Url::parse(&format!("{prefix}{}", value.to_str().ok()?)).ok();
    let host = headers.get(HOST).and_then(|host| url("http://", host));
    if !host.is_some_and(|host| is_loopback(&host) || host.host() == public.host()) {
        return Refusal::from(Denial::WrongHost).into_response();
    }
    let is_ours = |origin: Url| origin.origin() == public.origin() || (is_loopback(&origin) && is_loopback(public));
    if !headers.get_all(ORIGIN).iter().all(|origin| url("", origin).is_some_and(is_ours)) {
        return Refusal::from(Denial::WrongOrigin).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in
        [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "no-referrer")]
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
