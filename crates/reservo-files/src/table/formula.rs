//! Keeps a spreadsheet from running exported text, in a way that importing undoes.
//!
//! A spreadsheet may split a line at another separator than ours, so a cell can also begin in the middle of a text.
//! Each part that looks like a formula is written with one more apostrophe, and read with one less.

use std::borrow::Cow;

const SEPARATORS: [char; 5] = [',', ';', '\t', '\r', '\n'];
const SIGNS: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

/// Whether a spreadsheet could take the text for a formula, once any apostrophes, quotes and spaces before it are gone.
pub(super) fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', '"', ' ']).starts_with(SIGNS)
}

/// The text with an apostrophe before each part that looks like a formula.
pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    let parts = text.split_inclusive(SEPARATORS);
    if !parts.clone().any(looks_like_formula) {
        return text.into();
    }
    let pieces = parts.map(split_indent).flat_map(|(indent, part)| {
        let guard = if looks_like_formula(part) { "'" } else { "" };
        [indent, guard, part]
    });
    pieces.collect()
}

/// The text without the apostrophe that was put before it.
pub(super) fn without_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

/// The text without the apostrophes that were put after its separators. The one before it stays for now, because it
/// tells the text `-` from a blank.
pub(super) fn without_inner_guards(text: &str) -> String {
    let mut parts = text.split_inclusive(SEPARATORS);
    let first = parts.next();
    first.into_iter().chain(parts.map(split_indent).flat_map(|(indent, part)| [indent, without_guard(part)])).collect()
}

fn split_indent(part: &str) -> (&str, &str) {
    part.split_at(part.len() - part.trim_start_matches(' ').len())
}
