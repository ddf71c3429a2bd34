//! Reads the rooms of a venue file, and works out their units.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::node::{Fields, Node, Result};
use super::prices::dated_price;
use super::sessions::sessions;
use super::sites::site_of_room;
use super::{closed_days, rate_bands, weekly_hours};
use crate::MAX_BOOKING_MINUTES;
use crate::time::MINUTES_PER_DAY;
use crate::{Currency, DatedPrice, Hundredths, Notice, Package, Room, RoomId, Site, TierId, Unit, text};

const MAX_ROOMS: usize = 2000;
const MAX_UNITS: u32 = 10_000;
const MAX_COUNT: u32 = 1000;
const ROOM_KEYS: [&str; 25] = [
    "name",
    "description",
    "site",
    "capacity",
    "hourly_rate",
    "tier_rates",
    "packages",
    "rate_bands",
    "sessions",
    "included_weight",
    "quota_weight",
    "free_uses",
    "deposit",
    "amenities",
    "min_minutes",
    "max_minutes",
    "notice_minutes",
    "notice_working_days",
    "buffer_minutes",
    "tiers",
    "hours",
    "closed",
    "joins",
    "count",
    "unit_names",
];

/// What a room's keys are read against.
pub(super) struct Setting<'a> {
    pub currency: Currency,
    pub slot_minutes: u32,
    pub tier_ids: &'a [&'a str],
    pub sites: &'a [Arc<Site>],
}

/// The rooms, and an index of their ids and names.
pub(super) fn rooms(table: &Node, setting: &Setting) -> Result<(Vec<Room>, HashMap<String, usize>)> {
    let entries = table.named_entries(MAX_ROOMS)?;
    let mut rooms = Vec::new();
    let mut index = HashMap::new();
    let mut units = 0;
    for (position, (id, node)) in entries.iter().enumerate() {
        let room = room(id, node, setting)?;
        for name in [&*room.id, &*room.name] {
            if let Some(other) = index.insert(text::name_key(name), position).filter(|other| *other != position) {
                return Err(node.mistake(format!("is called \"{name}\", and so is the room `{}`", entries[other].0)));
            }
        }
        units += room.count.unwrap_or(1);
        if units > MAX_UNITS {
            return Err(node.mistake(format!("takes the venue past {MAX_UNITS} rooms and units")));
        }
        rooms.push(room);
    }
    if rooms.is_empty() {
        return Err(table.mistake("needs at least one room, such as [rooms.focus]"));
    }
    let ids: Vec<&str> = entries.iter().map(|(id, _)| *id).collect();
    for (position, (_, node)) in entries.iter().enumerate() {
        if !rooms[position].joins.is_empty() {
            join(&mut rooms, position, node.fields(&ROOM_KEYS)?.required("joins")?, &ids)?;
        }
    }
    Ok((rooms, index))
}

fn room(id: &str, node: &Node, setting: &Setting) -> Result<Room> {
    let fields = node.fields(&ROOM_KEYS)?;
    let whole = |key, range| fields.optional(key, |node| node.whole(range));
    let tier_id =
        |node: &Node, name: &str| Ok(TierId::from(setting.tier_ids[node.index_of(name, "tier", setting.tier_ids)?]));
    let tier_rate = |(tier, rate): &(&str, Node)| Ok((tier_id(rate, tier)?, dated_price(rate, setting.currency)?));
    let free_uses = |(tier, uses): &(&str, Node)| Ok((tier_id(uses, tier)?, uses.whole(1..=1000)?));

    let packages = fields.optional("packages", |node| node.each(20, |it| package(it, setting.currency)))?;
    let packages = packages.unwrap_or_default();
    let sessions = sessions(&fields, setting)?;
    let hourly_rate = fields.optional("hourly_rate", |node| dated_price(node, setting.currency))?;
    let min_minutes = whole("min_minutes", 1..=MAX_BOOKING_MINUTES)?.unwrap_or(setting.slot_minutes);
    let shortest = min_minutes.next_multiple_of(setting.slot_minutes);
    let buffer_minutes = whole("buffer_minutes", 0..=MINUTES_PER_DAY)?.unwrap_or(0);
    let count = whole("count", 1..=MAX_COUNT)?;
    let unit_names = fields.optional("unit_names", |node| unit_names(node, count))?;
    let count = count.or(unit_names.as_ref().map(|names| names.len() as u32));
    let room_id = RoomId::from(id);
    let unit = |number| (Unit { room: room_id.clone(), number }, buffer_minutes);
    Ok(Room {
        id: room_id.clone(),
        name: fields.optional("name", |node| node.text(200))?.unwrap_or_else(|| id.to_owned()),
        description: fields.optional("description", |node| node.text(500))?,
        site: fields.optional("site", |node| site_of_room(node, setting.sites))?,
        capacity: fields.required("capacity")?.whole(1..=100_000)?,
        // A default rate of zero would undercut every package.
        hourly_rate: hourly_rate.or((packages.is_empty() && sessions.is_empty()).then(DatedPrice::default)),
        tier_rates: (fields.optional("tier_rates", |node| node.named_entries(100)?.iter().map(tier_rate).collect())?)
            .unwrap_or_default(),
        packages,
        rate_bands: fields.optional("rate_bands", rate_bands)?,
        sessions,
        included_weight: fields.optional("included_weight", |node| node.hundredths(100))?.unwrap_or(Hundredths(100)),
        quota_weight: fields.optional("quota_weight", |node| node.hundredths(100))?.unwrap_or(Hundredths(100)),
        free_uses: (fields.optional("free_uses", |node| node.named_entries(100)?.iter().map(free_uses).collect())?)
            .unwrap_or_default(),
        deposit: fields.optional("deposit", |node| node.money(setting.currency))?.unwrap_or_default(),
        amenities: fields.optional("amenities", |node| node.each(50, |it| it.text(64)))?.unwrap_or_default(),
        min_minutes,
        max_minutes: whole("max_minutes", shortest..=MAX_BOOKING_MINUTES)?.unwrap_or(MAX_BOOKING_MINUTES),
        notice: notice(&fields)?,
        buffer_minutes,
        tiers: fields.optional("tiers", |node| node.each(100, |it| tier_id(it, &it.scalar())))?,
        hours: fields.optional("hours", weekly_hours)?,
        closed: fields.optional("closed", |node| node.each(100, closed_days))?.unwrap_or_default(),
        joins: fields
            .optional("joins", |node| node.each(50, |it| Ok(RoomId::from(&*it.text(64)?))))?
            .unwrap_or_default(),
        count,
        unit_names: unit_names.unwrap_or_default(),
        units: (1..=count.unwrap_or(1)).map(unit).collect(),
    })
}

fn notice(fields: &Fields) -> Result<Option<Notice>> {
    let amount = |key, max| Ok(fields.optional(key, |node| node.whole(0..=max))?.filter(|amount| *amount > 0));
    match (amount("notice_minutes", 366 * MINUTES_PER_DAY)?, amount("notice_working_days", 250)?) {
        (Some(_), Some(_)) => {
            Err(fields.required("notice_working_days")?.mistake("cannot go with `notice_minutes`. Remove one"))
        }
        (minutes, days) => Ok(minutes.map(Notice::Minutes).or(days.map(Notice::WorkingDays))),
    }
}

fn unit_names(node: &Node, count: Option<u32>) -> Result<Vec<String>> {
    let names = node.each(MAX_COUNT as usize, |name| name.text(64))?;
    if names.is_empty() || count.is_some_and(|count| count as usize != names.len()) {
        return Err(node.mistake("needs one name for each unit. `count` may be left out"));
    }
    let mut seen = HashSet::new();
    for (number, name) in (1..).zip(&names) {
        if !seen.insert(text::name_key(name)) {
            return Err(node.mistake(format!("has \"{name}\" twice")));
        }
        if name.parse().is_ok_and(|other| other != number && (1..=names.len()).contains(&other)) {
            return Err(node.mistake(format!("calls unit {number} \"{name}\", which is another unit's number")));
        }
    }
    Ok(names)
}

fn package(node: &Node, currency: Currency) -> Result<Package> {
    let fields = node.fields(&["hours", "price"])?;
    let hours = fields.required("hours")?;
    match hours.hours(MAX_BOOKING_MINUTES / 60)? {
        0 => Err(hours.must_be("more than 0")),
        minutes => Ok(Package { minutes, price: dated_price(fields.required("price")?, currency)? }),
    }
}

/// Gives a joined room its parts' units in place of its own, and their closed days beside its own.
fn join(rooms: &mut [Room], joined: usize, node: &Node, ids: &[&str]) -> Result<()> {
    if rooms[joined].count.is_some() {
        return Err(node.mistake("cannot go with `count` or `unit_names`"));
    }
    let mut units: Vec<(Unit, u32)> = Vec::new();
    let mut closed = Vec::new();
    for item in node.list()? {
        let part = &rooms[item.one_of("room", ids)?];
        if part.count.is_some() || !part.joins.is_empty() {
            return Err(item.mistake(format!("can only name plain rooms, but `{}` has `joins` or `count`", part.id)));
        }
        if units.iter().any(|(unit, _)| unit.room == part.id) {
            return Err(item.mistake(format!("names `{}` twice", part.id)));
        }
        if part.site_id() != rooms[joined].site_id() {
            return Err(item.mistake(format!("names `{}`, whose `site` differs. Give both rooms the same", part.id)));
        }
        closed.extend(part.closed.iter().cloned());
        units.push((Unit { room: part.id.clone(), number: 1 }, part.buffer_minutes.max(rooms[joined].buffer_minutes)));
    }
    rooms[joined].joins = units.iter().map(|(unit, _)| unit.room.clone()).collect();
    rooms[joined].closed.extend(closed);
    units.sort_unstable();
    rooms[joined].units = units;
    Ok(())
}
