//! Text that people typed: cleaning it, comparing it and suggesting what they meant.

mod invisible;
mod keys;
mod mentions;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) use self::invisible::is_invisible;
pub(crate) use self::keys::meant_key;
pub(crate) use self::mentions::{ERASED, Mentions, addresses_in};
use crate::{Error, Result};

/// The most characters that a title, a name or a reason may have.
pub const MAX_TEXT_CHARS: usize = 200;

/// One line without hidden characters, or `None` if nothing is left.
pub(crate) fn clean(argument: &'static str, text: Option<&str>) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    if text.trim().chars().nth(MAX_TEXT_CHARS).is_some() {
        return Err(Error::argument(argument, format!("is longer than {MAX_TEXT_CHARS} characters")));
    }
    Ok(Some(one_line(text)).filter(|text| !text.is_empty()))
}

/// Text as titles and names are stored: on one line, and without what a model would read but a person would not see.
/// The invisible characters that shape an emoji or a letter stay.
///
/// ```
/// assert_eq!(reservo_domain::one_line("Team\n lunch\u{e0068}\u{e0069} ❤\u{fe0f}"), "Team lunch ❤\u{fe0f}");
/// ```
pub fn one_line(text: &str) -> String {
    let words = text.split_whitespace().map(invisible::visible).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// What someone typed, made fit to repeat in a message.
pub(crate) fn echo(text: &str) -> String {
    one_line(&text.chars().take(80).collect::<String>())
}

/// Equal for names that differ only in letter case, spacing or how their accents are encoded.
pub(crate) fn name_key(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_ascii_lowercase();
    }
    one_line(name).to_lowercase().nfc().collect()
}

/// Also drops accents. For searching only, never for deciding who someone is.
pub(crate) fn search_key(text: &str) -> String {
    one_line(text).nfkd().filter(|c| !is_combining_mark(*c)).collect::<String>().to_lowercase()
}

/// Up to five labels whose keys look most like what was typed, best first.
pub(crate) fn nearest<'a>(typed: &str, keys_and_labels: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let typed = search_key(&echo(typed));
    let likeness = |key: &str| match search_key(key) {
        key if key.contains(&typed) => 1.0,
        key => strsim::jaro_winkler(&typed, &key),
    };
    let mut scored: Vec<(f64, &str)> = keys_and_labels.into_iter().map(|(key, label)| (likeness(key), label)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut labels: Vec<String> = Vec::new();
    for (_, label) in scored {
        if labels.len() < 5 && !labels.iter().any(|known| known == label) {
            labels.push(label.to_owned());
        }
    }
    labels
}

/// Whether two names differ only by a slip of the pen, or by words at the end such as `Ltd`.
pub(crate) fn are_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| search_key(name) + " ");
    one.starts_with(&other) || other.starts_with(&one) || strsim::damerau_levenshtein(&one, &other) <= 1
}

pub(crate) fn nearest_names<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    nearest(typed, names.into_iter().map(|name| (name, name)))
}
