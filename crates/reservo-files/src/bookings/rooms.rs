//! Finds our rooms inside another system's locations, such as `Main/Studio` or `HQ-2-Loft (10)`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use reservo_domain::{Room, RoomId};

use super::locations::{Locations, Part};
use crate::report::{flag, some_of};
use crate::words::spaced_key;
use crate::{Options, Report};

/// Finding the nearest names takes long, so only so many unknown locations get them.
const MAX_SUGGESTIONS: usize = 50;

/// Remembers what each location became, to notice two that become one room, and to tell the operator.
pub(crate) struct Rooms<'a> {
    options: Options<'a>,
    locations: Locations<'a>,
    found: BTreeMap<String, Result<Vec<&'a Room>, String>>,
    known: HashMap<String, Vec<&'a Room>>,
    /// For each room and each way to write an area, the first area that it was found in, with that location.
    areas: HashMap<(&'a RoomId, Option<char>), (String, String)>,
    unknown: usize,
}

impl<'a> Rooms<'a> {
    pub(super) fn new(options: Options<'a>) -> Self {
        let locations = Locations::new(options);
        Self { options, locations, found: BTreeMap::new(), known: HashMap::new(), areas: HashMap::new(), unknown: 0 }
    }

    /// The rooms that a location names. There are none if it is to be left out.
    pub(crate) fn find(&mut self, location: &str) -> Result<Vec<&'a Room>, String> {
        if let Some(found) = self.found.get(location) {
            return found.clone();
        }
        let found = self.search(location);
        self.found.insert(location.to_owned(), found.clone());
        found
    }

    /// Those of our rooms that a text names, such as a calendar's name or a list of resources. It need name none.
    pub(crate) fn known_in(&mut self, text: &str) -> Vec<&'a Room> {
        self.known.entry(text.to_owned()).or_insert_with(|| rooms_of(&self.locations.parts(text))).clone()
    }

    /// The one room that has this name.
    pub(crate) fn called(&mut self, name: &str) -> Option<&'a Room> {
        <[_; 1]>::try_from(self.known_in(name)).ok().map(|[room]| room)
    }

    fn search(&mut self, location: &str) -> Result<Vec<&'a Room>, String> {
        let parts = self.locations.parts(location);
        let rooms = rooms_of(&parts);
        for part in &parts {
            match part {
                Part::Room { room, area, separator, .. } if !area.is_empty() => {
                    self.check_area((&room.id, *separator), area, location)?
                }
                Part::Unknown(_) if rooms.is_empty() => return Err(self.unknown(location)),
                Part::Unknown(name) if self.locations.is_slip(name) => return Err(self.unknown(name)),
                Part::Room { .. } | Part::Unknown(_) | Part::Elsewhere => {}
            }
        }
        Ok(rooms)
    }

    /// `Main/Studio` and `Annex/Studio` are two rooms, and only one of them can be ours.
    fn check_area(&mut self, key: (&'a RoomId, Option<char>), area: &str, location: &str) -> Result<(), String> {
        let (room, _) = key;
        match self.areas.entry(key).or_insert_with(|| (area.to_owned(), location.to_owned())) {
            (first_area, first) if first_area != area => Err(format!(
                "\"{location:.80}\" and \"{first:.80}\" could both be the room {room}. Say which room each is, as in {}",
                flag("rename", location, room)
            )),
            _ => Ok(()),
        }
    }

    fn unknown(&mut self, location: &str) -> String {
        self.unknown += 1;
        let name = self.options.rename(location).unwrap_or(location);
        let refusal = (self.unknown <= MAX_SUGGESTIONS).then(|| self.options.venue.room(name).err()).flatten();
        format!(
            "{} Say which it is with {}, or leave it out with {}",
            refusal.map_or_else(|| format!("There is no room \"{name:.80}\"."), |refusal| refusal.to_string()),
            flag("rename", location, "ROOM"),
            flag("rename", location, ""),
        )
    }

    /// Tells which location became which room, where that is not plain.
    pub(super) fn note(&self, report: &mut Report) {
        let is_plain = |location: &str, room: &Room| {
            [&*room.id, &room.name].iter().any(|it| spaced_key(it) == spaced_key(location))
        };
        let read = self.found.iter().filter_map(|(location, rooms)| match &rooms.as_ref().ok()?[..] {
            [room] if is_plain(location, room) => None,
            [] => Some(format!("\"{location:.80}\" as no room")),
            rooms => Some(format!(
                "\"{location:.80}\" as {}",
                Vec::from_iter(rooms.iter().map(|room| &*room.id)).join(" and ")
            )),
        });
        let read = some_of(read, 100);
        if !read.is_empty() {
            report.note(format!("Read the locations {read}."));
        }
    }
}

/// Each room once, but a pool once for each of their desks that was renamed to it.
fn rooms_of<'a>(parts: &[Part<'a>]) -> Vec<&'a Room> {
    let mut rooms = BTreeMap::new();
    for part in parts {
        if let Part::Room { room, renamed_from, .. } = part {
            let (_, desks) = rooms.entry(&room.id).or_insert((*room, BTreeSet::new()));
            desks.extend(renamed_from.as_ref().filter(|_| room.count.is_some()));
        }
    }
    rooms.into_values().flat_map(|(room, desks)| std::iter::repeat_n(room, desks.len().max(1))).collect()
}
