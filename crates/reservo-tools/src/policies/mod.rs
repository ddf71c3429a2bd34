//! The policies as Markdown. They are written from the venue, so they cannot disagree with its rules.

mod hours;
mod prices;
mod tiers;

use reservo_domain::{Desk, OVERRUN_MINUTES, Venue};

pub(crate) use self::hours::hours;
pub(crate) use self::tiers::tiers;

pub(crate) fn cancellation(desk: &Desk) -> String {
    let venue = desk.venue();
    let mut page = Page::new(venue, "cancellation policy");
    page.list(venue.tiers().iter().map(|tier| format!("**{}**: {}", escape(&tier.id), tier.policy)));
    page.paragraph(
        "A booking keeps the price and the terms that it was made with. From its start on, nothing is refunded. \
         Included minutes come back in the same share as money, and go to the holder's other bookings of that month. \
         A booking that a change of plan made dearer, or whose time the venue has closed, is free to cancel.",
    );
    page.paragraph(&format!(
        "A booking is locked once it has begun, and before that while cancelling would cost anything, unless its terms \
         above allow a move. A locked booking keeps its start, its room and its price: it can end earlier without a \
         refund, or later at the added cost. A meeting that runs over can be extended for {OVERRUN_MINUTES} minutes after \
         its end.",
    ));
    page.finish(venue)
}

struct Page(String);

impl Page {
    fn new(venue: &Venue, subject: &str) -> Self {
        Self(format!("# {}: {subject}\n", escape(venue.name())))
    }

    fn paragraph(&mut self, text: &str) {
        self.0.extend(["\n", text, "\n"]);
    }

    fn list(&mut self, items: impl Iterator<Item = String>) {
        self.paragraph(&items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n"));
    }

    fn section(&mut self, heading: &str, items: impl Iterator<Item = String>) {
        let mut items = items.peekable();
        if items.peek().is_some() {
            self.paragraph(&format!("## {heading}"));
            self.list(items);
        }
    }

    fn finish(mut self, venue: &Venue) -> String {
        if let Some(terms) = venue.terms() {
            self.paragraph(&format!("The venue adds: {}", escape(terms)));
        }
        self.0
    }
}

/// The venue's own words are on one line, and must not become markup.
fn escape(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
