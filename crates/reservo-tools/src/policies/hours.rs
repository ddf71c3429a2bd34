//! When and where rooms can be booked.

use std::ops::RangeInclusive;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{Desk, Hundredths, Notice, Room, Session, Site, Tier, Venue, Weekly};

use super::{Page, escape, prices};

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
    let tier_hours = |tier: &Tier| Some(format!("{} books {}", escape(&tier.id), tier.hours_in_words()?));
    page.section("Tiers with their own hours", venue.tiers().iter().filter_map(tier_hours));
    page.section("Peak and off-peak", venue.rate_bands().iter().map(band));
    page.section("Rooms with their own peak and off-peak", venue.rooms().iter().filter_map(own_bands));
    let sessions = venue.rooms().iter().flat_map(|room| room.sessions.iter().map(move |session| (room, session)));
    let sessions = sessions.map(|(room, Session { name, hours, price, .. })| {
        format!("{}, {}: {hours}, for {}", escape(&room.name), escape(name), prices::in_words(desk, price))
    });
    page.section("Rooms that are let for whole sessions, one or several in a row", sessions);
    let notice = |room: &Room| {
        let notice = room.notice.filter(|notice| matches!(notice, Notice::WorkingDays(_)))?;
        Some(format!("{} needs {notice}", escape(&room.name)))
    };
    page.section("Notice, not counting weekends and closed days", venue.rooms().iter().filter_map(notice));
    page.finish(venue)
}

fn band((hours, percent): &(Weekly, Hundredths)) -> String {
    format!("{hours}: {percent}% of the hourly rate")
}

fn own_bands(room: &Room) -> Option<String> {
    let bands = room.rate_bands.as_ref()?.iter().map(band).reduce(|so_far, next| format!("{so_far}. {next}"));
    Some(format!("{}: {}", escape(&room.name), bands.as_deref().unwrap_or("the same rate at all times")))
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
