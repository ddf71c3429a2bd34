//! What each tier gets and pays.

use reservo_domain::{Desk, Hundredths, Room, Tier};

use super::{Page, escape, prices};

pub(crate) fn tiers(desk: &Desk) -> String {
    let venue = desk.venue();
    let mut page = Page::new(venue, "membership tiers");
    for tier in venue.tiers() {
        page.paragraph(&format!("## {}", escape(&tier.id)));
        page.list(tier_facts(desk, tier).into_iter());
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
    page.section("Prices that are set ahead", prices::set_ahead(desk).into_iter());
    page.finish(venue)
}

fn tier_facts(desk: &Desk, tier: &Tier) -> Vec<String> {
    let venue = desk.venue();
    let mut facts = vec![format!("Books up to {} days ahead.", tier.horizon_days)];
    let mut rooms_fact = |heading: &str, describe: &dyn Fn(&Room) -> Option<String>| {
        let rooms: Vec<_> = venue.rooms().iter().filter_map(|it| Some(escape(&it.name) + &describe(it)?)).collect();
        facts.extend((!rooms.is_empty()).then(|| format!("{heading}: {}.", rooms.join(", "))));
    };
    rooms_fact("Cannot book", &|room| {
        room.tiers.as_ref().filter(|tiers| !tiers.contains(&tier.id)).map(|_| String::new())
    });
    rooms_fact("Its own hourly rates, with no discount on top", &|room| {
        room.tier_rate(&tier.id).map(|rate| format!(" {}", prices::in_words(desk, rate)))
    });
    if tier.max_minutes_per_week.is_some() {
        rooms_fact("Hours of the weekly limit that one hour uses (0: it does not apply)", &|room| {
            (room.quota_weight != Hundredths(100)).then(|| format!(" {}", room.quota_weight))
        });
    }
    rooms_fact("Free bookings in each month", &|room| {
        room.free_uses.iter().find(|(id, _)| *id == tier.id).map(|(_, uses)| format!(" {uses}"))
    });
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
    if let Some(fee) = &tier.monthly_fee {
        facts.insert(
            0,
            format!(
                "Each month costs {}. Part of a month has its share of that, and of any hours.",
                prices::in_words(desk, fee)
            ),
        );
    }
    facts.extend(tier.hours_in_words().map(|words| format!("Books {words}.")));
    let limit = tier.max_minutes_per_week.map(Hundredths::hours);
    facts.extend(limit.map(|hours| format!("At most {hours} hours in a week from Monday to Sunday.")));
    facts.push(format!(
        "At most {} bookings to come. Each desk counts, and each day of a longer one.",
        tier.max_upcoming
    ));
    facts.push(tier.policy.clone());
    facts
}
