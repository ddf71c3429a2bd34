//! From a request's bearer token to a member. It is looked up on every request, so a revocation holds at once.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use reservo_domain::{Email, Identity};
use reservo_store::{Access, Transaction};
use serde_json::{Value, json};

use crate::oauth::Rejection;
use crate::refusal::Refusal;
use crate::{Service, Shared, tokens};

pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";
const SCOPES: [&str; 2] = ["openid", "email"];

/// RFC 9728, which tells an assistant where to sign in.
pub(crate) async fn metadata(State(service): Shared) -> Result<Json<Value>, Refusal> {
    Ok(Json(json!({
        "resource": service.resource(),
        "resource_name": "Reservo",
        "authorization_servers": [service.options.provider.as_ref().ok_or(Refusal::NotFound)?.issuer()],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    })))
}

impl Service {
    fn resource(&self) -> String {
        format!("{}/mcp", self.options.public_url)
    }

    pub(crate) async fn sign_in(&self, headers: &HeaderMap) -> Result<(Email, Access), Refusal> {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(self.challenge("Sign in, or send your token as Authorization: Bearer", ""));
        };
        let (token, now) = (token.trim(), (self.backend.clock)());
        let invalid = |message| self.challenge(message, ", error=\"invalid_token\"");
        let is_active = move |it: &Transaction, email: &Email| it.desk(&Identity::Member(email.clone()), now).is_ok();

        let Some(provider) = self.options.provider.as_ref().filter(|_| !token.starts_with(tokens::PREFIX)) else {
            let hash = tokens::hash(token);
            let found = self
                .look_up(move |it| it.token(&hash).ok().flatten().filter(|token| is_active(it, &token.member.email)))
                .await?;
            return found
                .map(|token| (token.member.email, token.access))
                .ok_or_else(|| invalid("This token is wrong or revoked. Ask the venue's staff"));
        };
        let email = provider.verify(token, &self.resource()).await.map_err(|rejection| match rejection {
            Rejection::Invalid => invalid("This token is not valid here, or has expired. Sign in again"),
            Rejection::NoVerifiedEmail => {
                Refusal::Forbidden("The provider's access token has no verified email. Ask the venue's staff")
            }
            Rejection::ProviderDown => Refusal::Unavailable("the provider's keys cannot be fetched".into()),
        })?;
        let member = self.look_up(move |it| is_active(it, &email).then(|| email.clone())).await?;
        member
            .map(|email| (email, Access::Write))
            .ok_or(Refusal::Forbidden("You are not an active member here. Ask the venue's staff"))
    }

    fn challenge(&self, message: &'static str, error: &str) -> Refusal {
        let (url, scope) = (&self.options.public_url, SCOPES.join(" "));
        let oauth = self
            .options
            .provider
            .as_ref()
            .map(|_| format!("resource_metadata=\"{url}{METADATA_PATH}\", scope=\"{scope}\""));
        Refusal::SignIn(message, format!("Bearer {}{error}", oauth.as_deref().unwrap_or("realm=\"Reservo\"")))
    }
}
