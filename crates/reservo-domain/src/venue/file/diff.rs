//! What differs between two venue files, key by key.

use std::collections::HashMap;

use super::node::{Node, parse_document};
use crate::Venue;

impl Venue {
    /// One line for each key that `new` adds, removes or changes. Comments and layout do not count.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        if let (Ok(before), Ok(after)) = (parse_document(&self.source), parse_document(&new.source)) {
            compare(&Node::root(&self.source, &before), &Node::root(&new.source, &after), &mut lines);
        }
        lines
    }
}

fn compare(before: &Node, after: &Node, lines: &mut Vec<String>) {
    let (Ok(old_entries), Ok(new_entries)) = (before.entries(), after.entries()) else { return };
    let mut unmatched: HashMap<_, _> = old_entries.iter().map(|(key, node)| (*key, node)).collect();
    for (key, new) in &new_entries {
        match unmatched.remove(key) {
            None => lines.push(format!("added {} = {}", new.path, new.to_text())),
            Some(old) if old.is_table() && new.is_table() => compare(old, new, lines),
            Some(old) if old.to_text() != new.to_text() => {
                lines.push(format!("changed {} from {} to {}", new.path, old.to_text(), new.to_text()));
            }
            Some(_) => {}
        }
    }
    let removed = old_entries.iter().filter(|(key, _)| unmatched.contains_key(key));
    lines.extend(removed.map(|(_, old)| format!("removed {}", old.path)));
}
