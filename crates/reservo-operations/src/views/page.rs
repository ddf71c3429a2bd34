//! Keeps a list within its bytes, whatever its `limit`.

use reservo_domain::Page;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

/// A page ends before it passes so many bytes of JSON.
pub(crate) const MAX_PAGE_BYTES: usize = 200_000;

/// The items of a page, written as JSON.
pub(crate) struct Written {
    pub items: Vec<Box<RawValue>>,
    pub next_cursor: Option<String>,
}

impl Written {
    /// It has at least one item, so that paging gets on.
    pub(crate) fn new<T, V: Serialize>(page: Page<T>, view: impl Fn(&T) -> V) -> Self {
        let mut items = Vec::with_capacity(page.items.len());
        let mut bytes = 0;
        let mut last = None;
        for (item, json) in page.items.iter().filter_map(|item| Some((item, to_raw_value(&view(item)).ok()?))) {
            bytes += json.get().len();
            if let Some(last) = last.filter(|_| bytes > MAX_PAGE_BYTES) {
                return Self { items, next_cursor: Some(page.cursor_after(last)) };
            }
            items.push(json);
            last = Some(item);
        }
        Self { items, next_cursor: page.next_cursor }
    }
}
