//! Takes passwords and tokens out of messages. Any message may repeat what was typed, and a URL may be typed in the wrong place.

use std::ops::Range;

use reservo_service::tokens;
use serde_json::Value;

const MASK: &str = "***";
/// What stands for a password where a message explains a URL.
const PLACEHOLDER: &str = "PASSWORD";

/// The text with a mask for the password of each `user:password@host` and each `password=`, and for each token.
pub(crate) fn redact(text: &str) -> String {
    let text = &without_tokens(text);
    let mut redacted = String::new();
    let mut done = 0;
    for (place, mark) in text.match_indices([':', '=']) {
        if place < done {
            continue;
        }
        let before = &text[..place];
        let start = place + 1;
        let after = &text[start..];
        let found = if mark == ":" { after_user(before, after) } else { after_key(before, after) };
        if let Some(password) = found.filter(|it| !it.is_empty() && after[it.clone()] != *PLACEHOLDER) {
            redacted += &text[done..start + password.start];
            redacted += MASK;
            done = start + password.end;
        }
    }
    redacted + &text[done..]
}

/// Redacts each string in it, so that it stays JSON.
pub(crate) fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => fields.values_mut().for_each(redact_json),
        _ => {}
    }
}

fn without_tokens(text: &str) -> String {
    let mut parts = text.split(tokens::PREFIX);
    let mut masked = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        let is_token = part.len() - rest.len() >= tokens::SECRET_CHARS;
        masked.extend(if is_token { [tokens::PREFIX, MASK, rest] } else { [tokens::PREFIX, "", part] });
    }
    masked
}

/// Where the password is in what follows a colon, if a user's name stands before that.
fn after_user(before: &str, after: &str) -> Option<Range<usize>> {
    let lead = before.trim_end_matches(|c: char| !c.is_whitespace() && !"/\\:[\"'`".contains(c));
    let user = &before[lead.len()..];
    let line = after.lines().next()?;
    let word = line.split(char::is_whitespace).next()?;
    if !lead.ends_with("://") {
        // This leaves out a scheme, a drive's letter and a key in JSON.
        let is_user = !user.is_empty() && !user.eq_ignore_ascii_case("mailto") && !word.starts_with(['/', '\\']);
        return word.rfind('@').filter(|_| is_user).map(|end| 0..end);
    }
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_digits.len() < word.len() && !after_digits.starts_with(char::is_alphanumeric);
    match word.rfind('@') {
        Some(end) => Some(0..end),
        None if is_port || word.is_empty() => None,
        // The password has a space in it, or the URL was cut short.
        None => Some(0..line.rfind('@').unwrap_or(word.len())),
    }
}

/// Where the password is in what follows an equals sign, if the word `password` stands before that.
fn after_key(before: &str, after: &str) -> Option<Range<usize>> {
    let before = before.trim_end_matches(' ');
    let key = before.get(before.len().checked_sub(PLACEHOLDER.len())?..)?;
    if !key.eq_ignore_ascii_case("password") {
        return None;
    }
    let value = after.trim_start_matches(' ');
    let start = after.len() - value.len();
    match value.strip_prefix('\'').and_then(|quoted| quoted.find('\'')) {
        Some(length) => Some(start + 1..start + 1 + length),
        None => Some(start..start + value.find(char::is_whitespace).unwrap_or(value.len())),
    }
}
