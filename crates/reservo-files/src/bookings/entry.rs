//! What a table's row and a calendar's event have in common.

use std::sync::Arc;

use reservo_domain::{Interval, Kind, MAX_TEXT_CHARS, Room, RowDetails, RowHolder};
use xxhash_rust::xxh64::xxh64;

use crate::vocabulary::CANCELLED_TITLES;

/// Where a member, an address or an extra is cut. None is as long, so it is refused as it would have been whole.
const MAX_KEY_CHARS: usize = 300;
/// The numbers of all the units that a room may have fit in so many characters.
const MAX_UNIT_CHARS: usize = 4000;

/// Whether a row wants its room. Of two that a row has, the later one here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Firm,
    Tentative,
    /// Its owner's calendar shows the time as free.
    Free,
    CancelledByTitle,
    Cancelled,
}

impl Standing {
    /// `Canceled: Tea`, `Tea (cancelled)` and `Tea CANCELLED` are off, but `Cancelled flights` is not.
    pub(crate) fn of_title(title: Option<&str>) -> Self {
        let title = title.unwrap_or_default();
        let is_shouted = |word: &&str| !word.contains(char::is_lowercase);
        let mut from_the_end = title.rsplit(' ');
        let last = from_the_end.next().filter(|_| from_the_end.next().is_some_and(|before| !is_shouted(&before)));
        let shouted = title.split(' ').next().into_iter().chain(last).filter(is_shouted);
        let mut parts = title.split([':', '-', '–', '(', ')', '[', ']']).take(20).chain(shouted);
        if parts.any(|part| part.len() < 20 && CANCELLED_TITLES.get(part).is_some()) {
            Self::CancelledByTitle
        } else {
            Self::Firm
        }
    }
}

/// A row or an event, but for its time and its rooms.
pub(crate) struct Entry {
    pub line: usize,
    pub id: Option<Arc<str>>,
    pub kind: Kind,
    pub standing: Standing,
    pub details: Arc<RowDetails>,
    pub(super) is_title_cut: bool,
}

impl Entry {
    /// It cuts long texts at once, since each date of a series would be checked against them.
    pub(crate) fn new(line: usize, id: Option<&str>, kind: Kind, standing: Standing, mut details: RowDetails) -> Self {
        let is_title_cut = details.title.as_mut().is_some_and(|title| cut(title, MAX_TEXT_CHARS));
        let (name, key) = match &mut details.holder {
            RowHolder::Guest { name, email } | RowHolder::Organizer { name, email } => (name.as_mut(), email.as_mut()),
            RowHolder::Member(given) => (None, Some(given)),
            RowHolder::Nobody => (None, None),
        };
        if let Some(name) = name {
            cut(name, MAX_TEXT_CHARS);
        }
        for key in key.into_iter().chain(&mut details.extras) {
            cut(key, MAX_KEY_CHARS);
        }
        if let Some(unit) = &mut details.unit {
            cut(unit, MAX_UNIT_CHARS);
        }
        Self { line, id: id.map(Self::id), kind, standing, details: details.into(), is_title_cut }
    }

    /// The id as it is stored. One that is unfit for that is known by its digest.
    pub(crate) fn id(text: &str) -> Arc<str> {
        if text.len() > MAX_TEXT_CHARS || text.contains(char::is_control) { digest(text) } else { text.into() }
    }

    /// What messages call it.
    pub(crate) fn label(&self) -> String {
        self.details.title.as_ref().map_or("it".into(), |title| format!("\"{title:.40}\""))
    }

    /// A row that has no id is known by its room, its time and its holder. This is stored, so it must never change.
    pub(super) fn id_at(&self, room: &Room, interval: Interval) -> Arc<str> {
        self.id.clone().unwrap_or_else(|| {
            let holder = match &self.details.holder {
                RowHolder::Nobody => None,
                RowHolder::Member(given) => Some(given),
                RowHolder::Guest { name, email } | RowHolder::Organizer { name, email } => {
                    email.as_ref().or(name.as_ref())
                }
            };
            let holder = holder.map(|text| crate::words::key(text)).unwrap_or_default();
            digest(&format!("{} {} {} {holder}", room.id, interval.start().seconds(), interval.end().seconds()))
        })
    }
}

fn digest(text: &str) -> Arc<str> {
    format!("#{:016x}", xxh64(text.as_bytes(), 0)).into()
}

/// Shortens a text that is too long, and says whether it was.
fn cut(text: &mut String, max_chars: usize) -> bool {
    let is_too_long = text.chars().nth(max_chars).is_some();
    if is_too_long {
        *text = text.chars().take(max_chars - 1).chain(['…']).collect();
    }
    is_too_long
}
