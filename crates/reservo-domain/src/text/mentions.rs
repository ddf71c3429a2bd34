//! Where a text names a person.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::search_key;
use crate::Email;

/// What stands in a text where an erased person was named.
pub(crate) const ERASED: &str = "[erased]";

/// A shorter name, such as an initial, would be found in texts that are about something else.
const MIN_NAME_BYTES: usize = 3;

/// Finds some names and addresses in texts, in any letter case.
///
/// A name counts only whole, but with or without its accents, with any punctuation between its words, and with its
/// last word first.
pub(crate) struct Mentions {
    names: Vec<Vec<String>>,
    addresses: Vec<Email>,
}

impl Mentions {
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a String>, addresses: impl Iterator<Item = &'a Email>) -> Self {
        let mut spellings = Vec::new();
        for name in names {
            let mut keys = Vec::from_iter(words(name).into_iter().map(|(key, _)| key));
            if keys.concat().len() >= MIN_NAME_BYTES {
                spellings.push(keys.clone());
                keys.rotate_right(1);
                spellings.push(keys);
            }
        }
        Self { names: spellings, addresses: addresses.cloned().collect() }
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    /// The text with [`ERASED`] in the place of each.
    pub(crate) fn removed_from(&self, text: &str) -> String {
        let mut kept = String::new();
        let mut done = 0;
        for place in self.places(text) {
            if place.start >= done {
                kept.extend([&text[done..place.start], ERASED]);
            }
            done = done.max(place.end);
        }
        kept + &text[done..]
    }

    /// By their start. They may overlap.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let words = words(text);
        for name in &self.names {
            let runs = words.windows(name.len()).filter(|run| run.iter().map(|(key, _)| key).eq(name));
            places.extend(runs.filter_map(|run| Some(run.first()?.1.start..run.last()?.1.end)));
        }
        for (at, _) in text.match_indices('@') {
            places.extend(self.addresses.iter().filter_map(|address| address_around(text, at, address)));
        }
        places.sort_by_key(|place| place.start);
        places
    }
}

/// Each address that stands in the text, between spaces, quotes or brackets.
pub(crate) fn addresses_in(text: &str) -> impl Iterator<Item = Email> {
    text.split(|c: char| c.is_whitespace() || "<>()[],;:\"\\".contains(c)).filter_map(Email::parse)
}

/// The place of the address if it has its `@` here, and is not part of a longer one.
fn address_around(text: &str, at: usize, address: &Email) -> Option<Range<usize>> {
    let start = at.checked_sub(address.as_str().find('@')?)?;
    let end = start + address.as_str().len();
    text.get(start..end).filter(|found| found.to_lowercase() == address.as_str().to_lowercase())?;
    let before = text[..start].strip_suffix(['.', '_', '+']).unwrap_or(&text[..start]);
    let after = text[end..].strip_prefix('.').unwrap_or(&text[end..]);
    (!before.ends_with(joins_words) && !after.starts_with(joins_words)).then_some(start..end)
}

/// Whether it is a letter or a digit of a script that has spaces between its words.
fn joins_words(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..)
}

/// Each word's key and place. In a script without spaces, each letter is a word.
fn words(text: &str) -> Vec<(String, Range<usize>)> {
    let mut places: Vec<Range<usize>> = Vec::new();
    for (start, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric() || is_combining_mark(*c)) {
        let end = start + c.len_utf8();
        let goes_on = |word: &&mut Range<usize>| {
            let is_one_word = joins_words(c) && text[word.start..].starts_with(joins_words);
            word.end == start && (is_one_word || is_combining_mark(c))
        };
        match places.last_mut().filter(goes_on) {
            Some(word) => word.end = end,
            None => places.push(start..end),
        }
    }
    let key = |word: &str| if word.is_ascii() { word.to_ascii_lowercase() } else { search_key(word) };
    places.into_iter().map(|place| (key(&text[place.clone()]), place)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_name_or_address_is_removed() {
        let names = ["Ana Núñez", "山田太郎", "A", "?"].map(String::from);
        let mentions = Mentions::of(names.iter(), [Email::unchecked("ana@example.com")].iter());
        for (text, expected) in [
            ("Lunch with ANA NU\u{301}N\u{303}EZ's team", "Lunch with [erased]'s team"),
            ("Núñez, Ana; ana_nunez.csv", "[erased]; [erased].csv"),
            ("Ask <Ana@Example.com>, or ana@example.com.", "Ask <[erased]>, or [erased]."),
            ("山田太郎さんとana@example.comへ", "[erased]さんと[erased]へ"),
            ("Ana Núñez Ana", "[erased]"),
        ] {
            assert_eq!(mentions.removed_from(text), expected);
        }
        for text in ["Diana Núñez", "A talk by Ana?", "j.ana@example.com", "ana@example.com.mx", "ññ@ñ", "@", ""] {
            assert!(!mentions.are_in(text), "{text}");
        }
    }
}
