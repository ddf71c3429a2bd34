//! From a request's bearer token to a member. It is looked up on every request, so a revocation holds at once.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use reservo_domain::{Email, Error, Identity, Moment};
use reservo_store::{Access, Transaction};
use serde_json::{Value, json};

use crate::limits::{Members, Ticket};
use crate::oauth::Rejection;
use crate::refusal::{Denial, Refusal};
use crate::visit::Visit;
use crate::{Service, Shared, tokens};

pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";
const SCOPES: [&str; 2] = ["openid", "email"];

/// A member whose request has been let in.
pub(crate) struct SignedIn {
    pub member: Email,
    pub access: Access,
    /// The hash of a personal token. The provider's cannot be revoked here.
    pub revocable: Option<String>,
    pub ticket: Arc<Ticket>,
}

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

    pub(crate) async fn sign_in(&self, headers: &HeaderMap, visit: &Visit) -> Result<SignedIn, Refusal> {
        self.check_token(headers, visit).await.map_err(|refusal| match refusal {
            Refusal::SignIn(denial, _) => Refusal::SignIn(denial, self.challenge(denial)),
            other => other,
        })
    }

    async fn check_token(&self, headers: &HeaderMap, visit: &Visit) -> Result<SignedIn, Refusal> {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(Denial::NoToken)?;
        let token = token.trim();
        let hash = tokens::hash(token);
        let now = (self.backend.clock)();

        let Some(provider) = self.options.provider.as_ref().filter(|_| !token.starts_with(tokens::PREFIX)) else {
            let stored = hash.clone();
            let find = move |it: &Transaction| {
                let token = it.token(&stored)?.ok_or(Denial::UnknownToken)?;
                check_active(it, &token.member.email, now, Denial::InactiveMember)?;
                Ok((token.member.email, token.access))
            };
            let (member, access, ticket) = self.admit(&self.members, &hash, visit, find).await?;
            return Ok(SignedIn { member, access, revocable: Some(hash), ticket });
        };
        let email = provider.verify(token, &self.resource()).await.map_err(|rejection| match rejection {
            Rejection::Invalid(cause) => Denial::Provider(cause).into(),
            Rejection::NoVerifiedEmail => Denial::NoVerifiedEmail.into(),
            Rejection::ProviderDown => Refusal::Unavailable("the provider's keys cannot be fetched".into()),
        })?;
        visit.note_claim(&email);
        let find =
            move |it: &Transaction| check_active(it, &email, now, Denial::NotAMember).map(|()| (email.clone(), ()));
        let (member, (), ticket) = self.admit(&self.members, &hash, visit, find).await?;
        Ok(SignedIn { member, access: Access::Write, revocable: None, ticket })
    }

    /// Has `find` say whose the secret with this hash is, and opens a request on their share.
    ///
    /// A secret that was seen before is charged first, so a member who is past their limits costs the database nothing.
    pub(crate) async fn admit<T: Send + 'static>(
        &self,
        shares: &Members,
        hash: &str,
        visit: &Visit,
        find: impl Fn(&Transaction) -> Result<(Email, T), Refusal> + Send + 'static,
    ) -> Result<(Email, T, Arc<Ticket>), Refusal> {
        let open = |member: &Email| {
            visit.note_member(member);
            shares.admit(member)
        };
        let last_owner = self.strangers.last_owner(hash);
        let ticket = last_owner.as_ref().map(open).transpose()?;
        let looking_up = self.look_up(find);
        let found = match ticket {
            Some(_) => looking_up.await?,
            None => self.strangers.in_turn(visit.address, looking_up).await?,
        };
        let owner = found.as_ref().ok().map(|(member, _)| member);
        let is_same_owner = owner == last_owner.as_ref();
        if !is_same_owner {
            self.strangers.set_owner(hash, owner);
        }
        let (member, more) = found?;
        let ticket = ticket.filter(|_| is_same_owner).map_or_else(|| open(&member), Ok)?;
        Ok((member, more, ticket))
    }

    fn challenge(&self, denial: Denial) -> String {
        let url = &self.options.public_url;
        let realm = match self.options.provider {
            Some(_) => format!("resource_metadata=\"{url}{METADATA_PATH}\", scope=\"{}\"", SCOPES.join(" ")),
            None => "realm=\"Reservo\"".into(),
        };
        format!("Bearer {realm}{}", if denial == Denial::NoToken { "" } else { ", error=\"invalid_token\"" })
    }
}

pub(crate) fn check_active(it: &Transaction, member: &Email, now: Moment, otherwise: Denial) -> Result<(), Refusal> {
    match it.desk(&Identity::Member(member.clone()), now) {
        Ok(_) => Ok(()),
        Err(Error::NotAMember { .. }) => Err(otherwise.into()),
        Err(failure) => Err(Refusal::Unavailable(failure.to_string())),
    }
}
