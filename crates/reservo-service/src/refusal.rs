//! Why a request got nowhere near a tool.

use std::time::Duration;

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use reservo_store::StoreError;
use serde_json::json;

/// Its body is `{error, message}`, like a tool's refusal. The response carries it as an extension, for the log.
#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// With the `WWW-Authenticate` challenge.
    SignIn(Denial, String),
    NotFound,
    NotJson,
    TooLarge,
    TooSlow,
    TooMany(Excess),
    /// With the cause, which strangers are not told.
    Unavailable(String),
    Internal,
}

/// Why a sign-in failed. The operator is told all of it, and the caller only what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Denial {
    WrongHost,
    WrongOrigin,
    NoToken,
    UnknownToken,
    /// The token is right, but its member is not active.
    InactiveMember,
    UnknownLink,
    /// The provider's token is not valid, for this reason.
    Provider(&'static str),
    NoVerifiedEmail,
    /// The provider vouches for someone who is no active member.
    NotAMember,
}

/// The limit that a caller has passed, with the wait until it allows more.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Excess {
    Calls(Duration),
    Writes(Duration),
    Unsigned(Duration),
    Open,
    Bytes,
}

pub(crate) const UNAVAILABLE: &str = "The venue's database or sign-in provider cannot be reached just now";
pub(crate) const WRONG_TOKEN: &str = "This token is wrong or revoked. Ask the venue's staff";
const NOT_FOUND: (StatusCode, &str, &str) = (StatusCode::NOT_FOUND, "not_found", "This link is wrong, or was revoked");

impl Denial {
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::WrongHost => "wrong_host",
            Self::WrongOrigin => "wrong_origin",
            Self::NoToken => "no_token",
            Self::UnknownToken => "unknown_token",
            Self::InactiveMember => "inactive_member",
            Self::UnknownLink => "unknown_link",
            Self::Provider(cause) => cause,
            Self::NoVerifiedEmail => "no_verified_email",
            Self::NotAMember => "not_a_member",
        }
    }

    fn answer(self) -> (StatusCode, &'static str, &'static str) {
        let unauthorized = |message| (StatusCode::UNAUTHORIZED, "unauthorized", message);
        let forbidden = |message| (StatusCode::FORBIDDEN, "forbidden", message);
        match self {
            Self::WrongHost => forbidden("This service does not go by that Host. Check its --public-url"),
            Self::WrongOrigin => forbidden("Pages from that Origin may not use this service"),
            Self::NoToken => unauthorized("Sign in, or send your token as Authorization: Bearer"),
            Self::UnknownToken | Self::InactiveMember => unauthorized(WRONG_TOKEN),
            Self::UnknownLink => NOT_FOUND,
            Self::Provider(_) => unauthorized("This token is not valid here, or has expired. Sign in again"),
            Self::NoVerifiedEmail => {
                forbidden("The provider's access token has no verified email. Ask the venue's staff")
            }
            Self::NotAMember => forbidden("You are not an active member here. Ask the venue's staff"),
        }
    }
}

impl Excess {
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::Calls(_) => "calls",
            Self::Writes(_) => "daily_writes",
            Self::Unsigned(_) => "unsigned_requests",
            Self::Open => "open_requests",
            Self::Bytes => "waiting_bytes",
        }
    }

    pub(crate) fn seconds(self) -> u64 {
        match self {
            Self::Calls(wait) | Self::Writes(wait) | Self::Unsigned(wait) => wait.as_secs_f64().ceil() as u64,
            Self::Open | Self::Bytes => 1,
        }
    }

    pub(crate) fn message(self) -> String {
        let problem = match self {
            Self::Calls(_) => "Too many calls, or too large ones",
            Self::Writes(_) => "Too many changes for one day",
            Self::Unsigned(_) => "Too many requests from this address have no valid token",
            Self::Open => "Too many requests are open",
            Self::Bytes => "Too many bytes are waiting. Read the earlier replies",
        };
        format!("{problem}. Wait {} s, and send it again", self.seconds())
    }
}

impl Refusal {
    fn answer(&self) -> (StatusCode, &'static str, String) {
        let (status, error, message) = match self {
            Self::SignIn(denial, _) => denial.answer(),
            Self::NotFound => NOT_FOUND,
            Self::NotJson => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_json", "Send Content-Type: application/json"),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "A message may have at most 1 MiB"),
            Self::TooSlow => (StatusCode::REQUEST_TIMEOUT, "too_slow", "The body did not arrive within 10 seconds"),
            Self::TooMany(excess) => return (StatusCode::TOO_MANY_REQUESTS, "rate_limited", excess.message()),
            Self::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable", UNAVAILABLE),
            Self::Internal => {
                (StatusCode::INTERNAL_SERVER_ERROR, "internal", "The server failed. Its log has the cause")
            }
        };
        (status, error, message.to_owned())
    }

    pub(crate) fn code(&self) -> &'static str {
        self.answer().1
    }

    /// What the log says beside the code.
    pub(crate) fn cause(&self) -> Option<&str> {
        Some(match self {
            Self::SignIn(denial, _) => denial.cause(),
            Self::TooMany(excess) => excess.cause(),
            Self::Unavailable(cause) => cause,
            Self::NotFound | Self::NotJson | Self::TooLarge | Self::TooSlow | Self::Internal => return None,
        })
    }
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        Self::SignIn(denial, String::new())
    }
}

impl From<StoreError> for Refusal {
    fn from(failure: StoreError) -> Self {
        Self::Unavailable(failure.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, error, message) = self.answer();
        let header = match &self {
            Self::SignIn(_, challenge) if status == StatusCode::UNAUTHORIZED => {
                HeaderValue::try_from(challenge).ok().map(|value| [(WWW_AUTHENTICATE, value)])
            }
            Self::TooMany(excess) => Some([(RETRY_AFTER, HeaderValue::from(excess.seconds()))]),
            Self::Unavailable(_) => Some([(RETRY_AFTER, HeaderValue::from(1))]),
            _ => None,
        };
        let body = Json(json!({ "error": error, "message": format!("{message}.") }));
        (status, header, Extension(self), body).into_response()
    }
}
