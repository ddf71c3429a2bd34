//! Calendar feeds. A link is signed for one member and one calendar, and is read as that member.

use std::sync::Arc;

use aws_lc_rs::{constant_time, hmac};
use axum::Extension;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reservo_domain::{Calendar, Desk, Email, Error, Identity, Interval, LedgerError, Moment, Room};
use reservo_files::CalendarWriter;
use reservo_store::{CalendarKey, Transaction};

use crate::limits::Ticket;
use crate::refusal::{Denial, Refusal};
use crate::sign_in::check_active;
use crate::visit::Visit;
use crate::{PublicUrl, Shared, tokens};

const DAYS_BACK: i64 = 31;
const DAYS_AHEAD: i64 = 2 * 366;
const OWN_FILE: &str = "bookings.ics";
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub(crate) fn link(base: &PublicUrl, key: &CalendarKey, room: Option<&str>) -> String {
    let file = room.map_or(OWN_FILE.into(), |room| format!("room-{room}.ics"));
    format!("{base}/calendar/{}-{}/{}", key.id, signature(key, &file), utf8_percent_encode(&file, IN_PATH))
}

fn signature(key: &CalendarKey, file: &str) -> String {
    tokens::hex(&hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.secret.as_bytes()), file.as_bytes()).as_ref()[..16])
}

pub(crate) async fn feed(
    State(service): Shared,
    Extension(visit): Extension<Arc<Visit>>,
    Path((key, file)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let now = (service.backend.clock)();
    // The slash keeps it apart from the hash of any token.
    let hash = format!("/{}", tokens::hash(&format!("{key}/{file}")));
    let signed_file = file.clone();
    let find = move |it: &Transaction| Ok((owner(it, &key, &signed_file, now)?, ()));
    let (owner, (), ticket) = service.admit(&service.feeds, &hash, &visit, find).await?;
    let read = move |it: &Transaction| {
        it.take_rows();
        let calendar = it.desk(&Identity::Member(owner.clone()), now).map(|desk| write(&desk.bounded(), &file));
        (calendar.flatten(), it.take_rows())
    };
    let turn = ticket.clone();
    let answer = async move {
        let (calendar, rows) = service.look_up(read).await?;
        ticket.count_rows(rows);
        visit.note_rows(rows);
        match calendar {
            Ok(calendar) => Ok(respond(calendar, &headers, ticket)),
            Err(Error::UnknownRoom { .. } | Error::NotAMember { .. }) => Err(Refusal::NotFound),
            Err(failure) => Err(Refusal::Unavailable(failure.to_string())),
        }
    };
    turn.run(answer).await?
}

fn respond(calendar: String, headers: &HeaderMap, ticket: Arc<Ticket>) -> Response {
    let tag = format!("\"{}\"", &tokens::hash(&calendar)[..32]);
    let known =
        headers.get_all(IF_NONE_MATCH).iter().filter_map(|value| value.to_str().ok()).flat_map(|tags| tags.split(','));
    let is_unchanged =
        known.map(|known| known.trim().trim_start_matches("W/")).any(|known| known == tag || known == "*");
    let validators = [(ETAG, tag), (CACHE_CONTROL, "private, no-cache".into())];
    // It was as much work if it is not sent.
    let body = ticket.send(calendar.into_bytes());
    if is_unchanged {
        return (StatusCode::NOT_MODIFIED, validators).into_response();
    }
    (validators, [(CONTENT_TYPE, "text/calendar; charset=utf-8")], body).into_response()
}

/// The active member for whom the link was signed.
fn owner(transaction: &Transaction, key: &str, file: &str, now: Moment) -> Result<Email, Refusal> {
    let parts = key.split_once('-').filter(|(id, _)| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let (id, signed) = parts.ok_or(Denial::UnknownLink)?;
    let (owner, key) = transaction.calendar_owner(id)?.ok_or(Denial::UnknownLink)?;
    constant_time::verify_slices_are_equal(signature(&key, file).as_bytes(), signed.as_bytes())
        .map_err(|_| Denial::UnknownLink)?;
    check_active(transaction, &owner, now, Denial::UnknownLink).map(|()| owner)
}

fn write(desk: &Desk, file: &str) -> reservo_domain::Result<String> {
    let venue = desk.venue();
    let zone = venue.zone();
    let today = zone.start_of(zone.date(desk.now()));
    let window = Interval::new(zone.days_later(today, -DAYS_BACK), zone.days_later(today, DAYS_AHEAD));
    let window = window.unwrap_or(Interval::since(today));
    let gone = || Error::UnknownRoom { given: file.to_owned(), near: Vec::new() };
    let room = file.strip_prefix("room-").and_then(|rest| rest.strip_suffix(".ics"));
    let room = room.map(|id| venue.room_by_id(id).ok_or_else(gone)).transpose()?;
    let shown = room.map_or_else(|| desk.own_calendar(window), |room| desk.room_calendar(room, window))?;
    Ok(render(desk, room, &shown, window).map_err(|cause| LedgerError(cause.to_string()))?)
}

fn render(desk: &Desk, room: Option<&Room>, shown: &Calendar, wanted: Interval) -> std::io::Result<String> {
    let venue = desk.venue();
    let name = room.map_or(venue.name().to_owned(), |room| format!("{}: {}", venue.name(), room.name));
    let mut calendar = CalendarWriter::begin(Vec::new(), venue, &name)?;
    if shown.window != wanted {
        let [from, to] = [shown.window.start(), shown.window.end()].map(|moment| venue.zone().local(moment));
        calendar.describe(&format!("It has too many bookings to show more than {from} to {to}."))?;
    }
    shown.bookings.iter().try_for_each(|booking| calendar.event(booking))?;
    if let Some(room) = room {
        shown.busy.iter().try_for_each(|busy| calendar.busy(room, busy))?;
    }
    String::from_utf8(calendar.finish()?).map_err(std::io::Error::other)
}
