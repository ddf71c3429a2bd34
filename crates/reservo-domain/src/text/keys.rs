//! Which key of a file someone meant, if one is near enough to say so.

use super::echo;

/// The one known key that differs from what was typed only by a typo, a plural, or a missing or extra word.
pub(crate) fn meant_key<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed = echo(typed).to_lowercase();
    only_best(known, |key| typos(&typed, key))
        .or_else(|| only_best(known, |key| missing_words(&typed, key)))
        .or_else(|| only_best(known, |key| has_extra_word(&typed, key, known).then_some(1)))
}

/// The key at the least distance, unless another is as near.
fn only_best<'a>(known: &[&'a str], distance: impl Fn(&str) -> Option<usize>) -> Option<&'a str> {
    let mut near: Vec<_> = known.iter().filter_map(|key| Some((distance(key)?, *key))).collect();
    near.sort_unstable();
    match near[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => near.first().map(|(_, key)| *key),
    }
}

fn words(key: &str) -> Vec<&str> {
    key.split(['_', '-', ' ']).filter(|word| !word.is_empty()).collect()
}

fn singular(word: &str) -> String {
    match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    }
}

/// How many letters are wrong, if they are few for the key's length. Separators and a plural do not count.
fn typos(typed: &str, key: &str) -> Option<usize> {
    let typed = words(typed).concat();
    let key = words(key).concat();
    if singular(&typed) == singular(&key) {
        return Some(0);
    }
    let allowed = if key.len() < 8 { 1 } else { 2 };
    Some(strsim::osa_distance(&typed, &key)).filter(|typos| *typos <= allowed)
}

/// How many of the key's words were left out, if at least half of them were typed and no other.
fn missing_words(typed: &str, key: &str) -> Option<usize> {
    let typed = words(typed);
    let key = words(key);
    let missing = key.iter().filter(|word| !typed.contains(word)).count();
    (typed.iter().all(|word| key.contains(word)) && 2 * missing <= key.len()).then_some(missing)
}

/// A further word that belongs to another key does not count: `max_hours` is nearer in meaning to `max_minutes` than
/// to `hours`.
fn has_extra_word(typed: &str, key: &str, known: &[&str]) -> bool {
    let typed = words(typed);
    let key = words(key);
    let extra: Vec<_> = typed.iter().filter(|word| !key.contains(word)).collect();
    key.iter().all(|word| typed.contains(word))
        && matches!(extra[..], [word] if !known.iter().any(|other| words(other).contains(word)))
}
