//! When and where rooms can be booked.

use std::ops::RangeInclusive;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{Desk, Site, Venue};

use super::{Page, escape};

pub(crate) fn hours(desk: &Desk) -> String {
    let venue = desk.venue();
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
