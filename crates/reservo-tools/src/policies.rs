//! The policies as Markdown. They are written from the venue, so they cannot disagree with its rules.

use std::ops::RangeInclusive;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{Hundredths, OVERRUN_MINUTES, Room, Site, Tier, Venue};

pub(crate) fn cancellation(venue: &Venue) -> String {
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

pub(crate) fn tiers(venue: &Venue) -> String {
    let mut page = Page::new(venue, "membership tiers");
    for tier in venue.tiers() {
        page.paragraph(&format!("## {}", escape(&tier.id)));
        page.list(tier_facts(venue, tier).into_iter());
    }
    page.paragraph(&format!(
        "New members start as {}. Guests book as {}, without included hours or a weekly limit.",
        escape(&venue.default_tier().id),
        escape(&venue.guest_tier().id)
    ));
    page.paragraph(&match (venue.tax().percent, venue.tax().is_included) {
        (Hundredths(0), _) => format!("Prices are in {}.", venue.currency().code()),
        (tax, true) => format!("Prices are in {} and include {tax}% tax.", venue.currency().code()),
        (tax, false) => format!("Prices are in {}, and {tax}% tax is added.", venue.currency().code()),
    });
    page.finish(venue)
}

fn tier_facts(venue: &Venue, tier: &Tier) -> Vec<String> {
    let mut facts = vec![format!("Books up to {} days ahead.", tier.horizon_days)];
    let mut rooms_fact = |heading: &str, describe: &dyn Fn(&Room) -> Option<String>| {
        let rooms: Vec<_> = venue.rooms().iter().filter_map(|it| Some(escape(&it.name) + &describe(it)?)).collect();
        facts.extend((!rooms.is_empty()).then(|| format!("{heading}: {}.", rooms.join(", "))));
    };
    rooms_fact("Cannot book", &|room| {
        room.tiers.as_ref().filter(|tiers| !tiers.contains(&tier.id)).map(|_| String::new())
    });
    rooms_fact("Its own hourly rates, with no discount on top", &|room| {
        room.tier_rate(&tier.id).map(|rate| format!(" {}", venue.amount(rate)))
    });
    if tier.max_minutes_per_week.is_some() {
        rooms_fact("Hours of the weekly limit that one hour uses (0: it does not apply)", &|room| {
            (room.quota_weight != Hundredths(100)).then(|| format!(" {}", room.quota_weight))
        });
    }
    if tier.included_minutes > 0 {
        rooms_fact("Included hours that one hour uses (0: they do not apply)", &|room| {
            (room.included_weight != Hundredths(100)).then(|| format!(" {}", room.included_weight))
        });
        let hours = Hundredths::hours(tier.included_minutes);
        facts.insert(0, format!("{hours} hours are included each calendar month, with no carry-over."));
    }
    if tier.discount > Hundredths(0) {
        facts.insert(0, format!("{}% discount on rooms.", tier.discount));
    }
    let limit = tier.max_minutes_per_week.map(Hundredths::hours);
    facts.extend(limit.map(|hours| format!("At most {hours} hours in a week from Monday to Sunday.")));
    facts.push(format!(
        "At most {} bookings to come. Each desk counts, and each day of a longer one.",
        tier.max_upcoming
    ));
    facts.push(tier.policy.clone());
    facts
}

pub(crate) fn hours(venue: &Venue) -> String {
    let mut page = Page::new(venue, "opening hours");
    page.paragraph(&format!("{}. Other days are closed.", venue.hours()));
    let (zone, slot) = (venue.zone().name(), venue.slot_minutes());
    page.paragraph(&format!("Times are in {zone}. Bookings start and end on a grid of {slot} minutes."));
    page.section("Sites", venue.sites().map(|site| site_facts(venue, site)));
    let own_hours = venue.rooms().iter().filter_map(|it| Some(format!("{}: {}", escape(&it.name), it.hours.as_ref()?)));
    page.section("Rooms with their own hours", own_hours);
    page.section("Closed days", closures(venue.closed_days()).into_iter());
    let own_days = venue.rooms().iter().filter(|room| !room.closed.is_empty());
    let own_days = own_days.map(|room| format!("{}: {}", escape(&room.name), closures(&room.closed).join(", ")));
    page.section("Rooms with their own closed days", own_days);
    let bands = venue.rate_bands().iter().map(|(hours, percent)| format!("{hours}: {percent}% of the hourly rate"));
    page.section("Peak and off-peak", bands);
    page.finish(venue)
}

fn site_facts(venue: &Venue, site: &Site) -> String {
    let rooms: Vec<_> = venue.rooms().iter().filter(|room| room.is_at(site)).map(|room| escape(&room.name)).collect();
    let facts = [
        Some(
            format!("**{}**", escape(&site.name))
                + &site.address.as_ref().map_or(String::new(), |it| format!(", {}", escape(it))),
        ),
        (!rooms.is_empty()).then(|| format!("Rooms: {}", rooms.join(", "))),
        site.hours.as_ref().map(|hours| format!("Hours: {hours}")),
        (!site.closed.is_empty()).then(|| format!("Also closed: {}", closures(&site.closed).join(", "))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(". ") + "."
}

fn closures(closed: &[RangeInclusive<Date>]) -> Vec<String> {
    let in_words = |days: &RangeInclusive<Date>| match (days.start(), days.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    closed.iter().map(in_words).collect()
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
