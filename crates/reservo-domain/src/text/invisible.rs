//! Characters that a person does not see but a model reads, and the few places where writing needs one.

/// England, Scotland and Wales. They are the only flags that are spelled with tag characters.
const FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// The word without control characters, and without the invisible ones that do not shape a visible one.
pub(super) fn visible(word: &str) -> String {
    let mut kept = String::with_capacity(word.len());
    let mut rest = word;
    while !rest.is_empty() {
        if let Some(flag) = FLAGS.iter().find(|flag| rest.starts_with(**flag)) {
            kept += flag;
            rest = &rest[flag.len()..];
            continue;
        }
        let (hidden, after) = rest.split_at(rest.find(|c| !is_hidden(c)).unwrap_or(rest.len()));
        let mut chars = after.chars();
        let next = chars.next();
        if hidden.is_empty() {
            kept.extend(next);
            rest = chars.as_str();
            continue;
        }
        // Of a whole run, at most one selector and one joiner are left.
        if let Some(base) = kept.chars().next_back().filter(|c| !is_hidden(*c)) {
            kept.extend(hidden.chars().find(|c| selects_form(base, *c)));
            kept.extend(hidden.chars().find(|c| joins(base, *c, next)));
        }
        rest = after;
    }
    kept
}

fn is_hidden(c: char) -> bool {
    c.is_control() || is_invisible(c)
}

/// Whether it is a variation selector of a kind that this base can have.
fn selects_form(base: char, c: char) -> bool {
    match u32::from(c) {
        0xFE00..=0xFE0F => !base.is_ascii() || matches!(base, '0'..='9' | '#' | '*'),
        0x180B..=0x180F => matches!(u32::from(base), 0x1800..=0x18AF),
        0xE0100..=0xE01EF => matches!(u32::from(base), 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF),
        _ => false,
    }
}

/// Whether it is a joiner or non-joiner beside a letter that it can shape, or a joiner between two emoji.
fn joins(base: char, c: char, next: Option<char>) -> bool {
    let is_beside_letter = has_joined_forms(base) || next.is_some_and(has_joined_forms);
    match c {
        '\u{200c}' => is_beside_letter,
        '\u{200d}' => is_beside_letter || (is_pictograph(base) && next.is_some_and(is_pictograph)),
        _ => false,
    }
}

/// The blocks of Arabic, the Indic scripts and their relatives.
fn has_joined_forms(c: char) -> bool {
    matches!(
        u32::from(c),
        0x590..=0x109F
            | 0x1700..=0x1CFF
            | 0x2D30..=0x2D7F
            | 0xA800..=0xABFF
            | 0xFB1D..=0xFDFF
            | 0xFE70..=0xFEFC
            | 0x10A00..=0x11FFF
            | 0x1E900..=0x1E95F
    )
}

fn is_pictograph(c: char) -> bool {
    matches!(u32::from(c), 0x2190..=0x2BFF | 0x1F000..=0x1FAFF)
}

/// Unicode's default ignorable code points, its annotation marks, and the blank of Braille.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(
        u32::from(c),
        0xAD | 0x34F
            | 0x61C
            | 0x115F..=0x1160
            | 0x17B4..=0x17B5
            | 0x180B..=0x180F
            | 0x200B..=0x200F
            | 0x202A..=0x202E
            | 0x2060..=0x206F
            | 0x2800
            | 0x3164
            | 0xFE00..=0xFE0F
            | 0xFEFF
            | 0xFFA0
            | 0xFFF0..=0xFFFB
            | 0x1BCA0..=0x1BCA3
            | 0x1D173..=0x1D17A
            | 0xE0000..=0xE0FFF
    )
}
