//! Takes a location apart.
//!
//! A part must end with a room's whole name, after a separator. `Studio 2` and `Small Studio` are not the Studio.

use std::collections::HashMap;

use reservo_domain::Room;

use crate::Options;
use crate::vocabulary::ONLINE_PLACES;
use crate::words::spaced_key;

/// No more of a location is looked at.
pub(crate) const MAX_LOCATION_CHARS: usize = 500;
/// What may stand between a building or a floor and its room.
const SEPARATORS: [char; 8] = ['/', '\\', '-', '–', '>', ':', '|', '_'];
/// What stands between two rooms, provided that there is a room on each side of it.
const CONJUNCTIONS: [&str; 4] = [" & ", " + ", " and ", " / "];
/// A room's name has no more separators in it, and no more brackets after it.
const MAX_SEPARATORS: usize = 6;
const MAX_BRACKETS: usize = 3;

pub(super) enum Part<'a> {
    Room {
        room: &'a Room,
        /// The words around its name that could tell it from another of that name.
        area: String,
        /// What stands before its name.
        separator: Option<char>,
        /// Their name for it, if the operator has renamed that.
        renamed_from: Option<String>,
    },
    /// It is online, or the operator has renamed it to nothing.
    Elsewhere,
    Unknown(String),
}

impl Part<'_> {
    fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_))
    }
}

pub(super) struct Locations<'a> {
    options: Options<'a>,
    /// `None` for a key that two rooms have.
    by_key: HashMap<String, Option<&'a Room>>,
}

impl<'a> Locations<'a> {
    pub(super) fn new(options: Options<'a>) -> Self {
        let mut by_key = HashMap::new();
        for room in options.venue.rooms() {
            for key in [spaced_key(&room.id), spaced_key(&room.name)] {
                // A name with no letter or digit has an empty key, and is found only as it is written.
                let known = by_key.entry(key.clone()).or_insert((!key.is_empty()).then_some(room));
                *known = known.filter(|known: &&Room| known.id == room.id);
            }
        }
        Self { options, by_key }
    }

    pub(super) fn parts(&self, location: &str) -> Vec<Part<'a>> {
        let location = format!("{location:.MAX_LOCATION_CHARS$}");
        self.named(&location)
            .unwrap_or_else(|| items(&location, &[';', '\n']).flat_map(|item| self.with_commas(item)).collect())
    }

    /// Whether an unknown name is one of ours with a slip of the pen.
    pub(super) fn is_slip(&self, name: &str) -> bool {
        let name = spaced_key(name);
        let is_near = |key: &String| {
            key.len() > 3 && key.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(key, &name) == 1
        };
        !name.contains(|c: char| c.is_numeric()) && self.by_key.keys().any(is_near)
    }

    /// A list of rooms, a room and its address, or a building and its room. A room in the middle of an address may be
    /// anyone's.
    fn with_commas(&self, text: &str) -> Vec<Part<'a>> {
        self.named(text).unwrap_or_else(|| {
            let parts: Vec<_> = items(text, &[',']).flat_map(|item| self.with_conjunctions(item)).collect();
            let is_at_an_end = parts.first().into_iter().chain(parts.last()).any(Part::is_known);
            if is_at_an_end { parts } else { vec![Part::Unknown(text.into())] }
        })
    }

    fn with_conjunctions(&self, text: &str) -> Vec<Part<'a>> {
        let as_list = |word: &&str| {
            let parts = Vec::from_iter(text.split(word).flat_map(|item| self.one(item.trim())));
            parts.iter().all(Part::is_known).then_some(parts)
        };
        self.named(text)
            .or_else(|| CONJUNCTIONS.iter().filter(|word| text.contains(*word)).find_map(as_list))
            .unwrap_or_else(|| self.one(text))
    }

    fn one(&self, whole: &str) -> Vec<Part<'a>> {
        if ["http://", "https://"].iter().any(|scheme| whole.starts_with(scheme)) {
            return vec![Part::Elsewhere];
        }
        let mut text = whole;
        let mut remarks = String::new();
        for _ in 0..=MAX_BRACKETS {
            let mut starts =
                Vec::from_iter(text.rmatch_indices(SEPARATORS).take(MAX_SEPARATORS).map(|(at, it)| at + it.len()));
            starts.push(0);
            if let Some((start, parts)) =
                starts.into_iter().rev().find_map(|start| Some((start, self.named(&text[start..])?)))
            {
                let (before, name) = text.split_at(start);
                return match parts[..] {
                    _ if self.options.rename(name.trim()).is_some() => parts,
                    // `Studio/Loft` may be both, or a room in an area that is named like another.
                    _ if self
                        .named(before.trim_end_matches(SEPARATORS))
                        .is_some_and(|it| matches!(it[..], [Part::Room { .. }])) =>
                    {
                        break;
                    }
                    [Part::Room { room, .. }] => {
                        vec![Part::Room {
                            room,
                            area: spaced_key(&format!("{before} {remarks}")),
                            separator: before.chars().last(),
                            renamed_from: None,
                        }]
                    }
                    _ => parts,
                };
            }
            // Google ends a name with its capacity in round brackets, and its features in square ones.
            let Some((before, inside)) = text.strip_suffix([')', ']']).and_then(|it| it.rsplit_once(['(', '['])) else {
                break;
            };
            if text.ends_with(')') && inside.contains(char::is_alphabetic) {
                remarks += inside;
            }
            text = before.trim_end();
        }
        vec![Part::Unknown(whole.into())]
    }

    /// What the text is as a whole name. The operator can rename it to several rooms, with commas between them.
    fn named(&self, text: &str) -> Option<Vec<Part<'a>>> {
        let renamed = self.options.rename(text.trim());
        let plain = |name: &str| {
            let room = self.room(name.trim())?;
            Some(Part::Room {
                room,
                area: String::new(),
                separator: None,
                renamed_from: renamed.map(|_| spaced_key(text)),
            })
        };
        match renamed {
            Some("") => Some(vec![Part::Elsewhere]),
            Some(ours) => plain(ours).map(|part| vec![part]).or_else(|| ours.split(',').map(plain).collect()),
            None => plain(text).or_else(|| ONLINE_PLACES.get(text).map(|()| Part::Elsewhere)).map(|part| vec![part]),
        }
    }

    fn room(&self, name: &str) -> Option<&'a Room> {
        self.by_key.get(&spaced_key(name))?.or_else(|| self.options.venue.room(name).ok())
    }
}

/// The items between those separators that stand in no brackets.
fn items<'t>(text: &'t str, separators: &[char]) -> impl Iterator<Item = &'t str> {
    let mut depth = 0_usize;
    let is_separator = move |c: char| {
        depth = match c {
            '(' | '[' => depth + 1,
            ')' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && separators.contains(&c)
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}
