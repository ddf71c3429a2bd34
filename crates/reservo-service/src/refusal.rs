use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// Why a request got nowhere near a tool. Its body is `{error, message}`, like a tool's refusal.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// With the `WWW-Authenticate` challenge.
    SignIn(&'static str, String),
    Forbidden(&'static str),
    NotFound,
    NotJson,
    TooLarge,
    TooSlow,
    TooMany,
    /// With the cause, which strangers are not told.
    Unavailable(String),
    Internal,
}

pub(crate) const UNAVAILABLE: &str = "The venue's database or sign-in provider cannot be reached just now";

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, error, message) = match &self {
            Self::SignIn(message, _) => (StatusCode::UNAUTHORIZED, "unauthorized", *message),
            Self::Forbidden(message) => (StatusCode::FORBIDDEN, "forbidden", *message),
            Self::NotFound => (StatusCode::NOT_FOUND, "not_found", "This link is wrong, or was revoked"),
            Self::NotJson => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_json", "Send Content-Type: application/json"),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "A message may have at most 1 MiB"),
            Self::TooSlow => (StatusCode::REQUEST_TIMEOUT, "too_slow", "The body did not arrive within 10 seconds"),
            Self::TooMany => {
                (StatusCode::TOO_MANY_REQUESTS, "rate_limited", "Too many calls. Wait a second, and send it again")
            }
            Self::Unavailable(cause) => {
                tracing::debug!(cause, "a request was turned away");
                (StatusCode::SERVICE_UNAVAILABLE, "unavailable", UNAVAILABLE)
            }
            Self::Internal => {
                (StatusCode::INTERNAL_SERVER_ERROR, "internal", "The server failed. Its log has the cause")
            }
        };
        let header = match self {
            Self::SignIn(_, challenge) => {
                HeaderValue::try_from(challenge).ok().map(|value| [(WWW_AUTHENTICATE, value)])
            }
            Self::TooMany | Self::Unavailable(_) => Some([(RETRY_AFTER, HeaderValue::from(1))]),
            _ => None,
        };
        (status, header, Json(json!({ "error": error, "message": format!("{message}.") }))).into_response()
    }
}
