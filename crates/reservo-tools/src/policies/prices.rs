//! Today's prices in words, with those that are set ahead.

use reservo_domain::jiff::civil::Date;
use reservo_domain::{DatedPrice, Desk, Hundredths};

use super::escape;

/// Gives `40.00`, or `40.00 (45.00 from 2027-03-01)`.
pub(super) fn in_words(desk: &Desk, price: &DatedPrice) -> String {
    let venue = desk.venue();
    let now = venue.amount(price.on(today(desk)));
    let ahead = price.after(today(desk)).iter().map(|(from, price)| format!("{} from {from}", venue.amount(*price)));
    match ahead.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => now.to_string(),
        ahead => format!("{now} ({ahead})"),
    }
}

/// One line for each price of a room or an extra that is going to change.
pub(super) fn set_ahead(desk: &Desk) -> Vec<String> {
    let mut lines = Vec::new();
    let mut note = |name: &str, measure: &str, price: &DatedPrice| {
        if !price.after(today(desk)).is_empty() {
            lines.push(format!("{}, {measure}: {}", escape(name), in_words(desk, price)));
        }
    };
    for room in desk.venue().rooms() {
        room.hourly_rate.iter().for_each(|rate| note(&room.name, "per hour", rate));
        for package in &room.packages {
            note(&room.name, &format!("for up to {} hours", Hundredths::hours(package.minutes)), &package.price);
        }
    }
    for extra in desk.venue().extras() {
        note(&extra.id, &format!("per {}", extra.per.as_str()), &extra.price);
    }
    lines
}

fn today(desk: &Desk) -> Date {
    desk.venue().zone().date(desk.now())
}
