//! Reads the sessions for which a room is let.

use super::node::{Fields, Node, Result};
use super::prices::dated_price;
use super::rooms::Setting;
use super::{daily_hours, on_days};
use crate::Session;

const MAX_SESSIONS: usize = 20;
/// The keys of a room that is let by time, which would do nothing beside sessions.
const KEYS_FOR_TIME: [&str; 5] = ["hourly_rate", "tier_rates", "packages", "rate_bands", "min_minutes"];

pub(super) fn sessions(room: &Fields, setting: &Setting) -> Result<Vec<Session>> {
    let sessions = room.optional("sessions", |node| node.each(MAX_SESSIONS, |it| session(it, setting)))?;
    let sessions = sessions.unwrap_or_default();
    match KEYS_FOR_TIME.iter().find_map(|key| room.get(key)).filter(|_| !sessions.is_empty()) {
        Some(node) => Err(node.mistake("cannot go with `sessions`, which have their own times and prices. Remove one")),
        None => Ok(sessions),
    }
}

fn session(node: &Node, setting: &Setting) -> Result<Session> {
    let fields = node.fields(&["name", "days", "hours", "price"])?;
    let written = fields.required("hours")?;
    let hours = daily_hours(written)?;
    let slot = setting.slot_minutes;
    if !hours.only_range().is_some_and(|(start, end)| start % slot == 0 && end % slot == 0) {
        return Err(written.must_be(format!("one range on the grid of {slot} minutes, such as \"09:00-13:00\"")));
    }
    Ok(Session {
        name: fields.required("name")?.text(64)?,
        hours: on_days(&fields, &hours)?,
        price: dated_price(fields.required("price")?, setting.currency)?,
    })
}
