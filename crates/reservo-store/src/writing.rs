//! Stores a change set, each row after those that it refers to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reservo_domain::{Booking, Books, ChangeSet, Fund, Member, Subject};

use crate::error::Result;
use crate::rows::{billing, bookings, companies, events, funds, members, origins};
use crate::sql::{Connection, placeholders, values};
use crate::tables::{
    BOOKINGS, BOOKS, CLOSINGS, COMPANIES, DRAWS, ENTRIES, EVENTS, HOLDS, MEMBERS, ORIGINS, PACKS, PLANS, RECEIPTS,
    SERIES,
};
use crate::{CalendarKey, credentials, schema};

/// Its id comes last.
static UPDATE_BOOKING: LazyLock<String> = LazyLock::new(|| {
    let columns = BOOKINGS.columns.trim_start_matches("id, ");
    let count = columns.split(',').count();
    format!("UPDATE bookings SET ({columns}) = ({}) WHERE id = ${}", placeholders(count), count + 1)
});
/// A member keeps their calendar key.
static PUT_MEMBER: LazyLock<String> = LazyLock::new(|| {
    format!(
        "{} ON CONFLICT (id) DO UPDATE SET (email, name, role, joined, search_key) = ($2, $3, $4, $5, $6)",
        MEMBERS.insert()
    )
});
static PUT_COMPANY: LazyLock<String> = LazyLock::new(|| {
    format!(
        "{} ON CONFLICT (id) DO UPDATE SET (name_key, since, admins, profiles) = ($2, $3, $4, $5)",
        COMPANIES.insert()
    )
});
static PUT_PACK: LazyLock<String> = LazyLock::new(|| {
    format!("{} ON CONFLICT (id) DO UPDATE SET (minutes, expires, price, sale) = ($4, $6, $7, $8)", PACKS.insert())
});
static PUT_SERIES: LazyLock<String> = LazyLock::new(|| {
    format!(
        "{} ON CONFLICT (id) DO UPDATE SET (later_dates, last_change, cancelled_from) = ($5, $6, $7)",
        SERIES.insert()
    )
});
static PUT_CLOSING: LazyLock<String> = LazyLock::new(|| {
    format!("{} ON CONFLICT (before_month) DO UPDATE SET (allowances, fees) = ($2, $3)", CLOSINGS.insert())
});
static PUT_RECEIPT: LazyLock<String> = LazyLock::new(|| {
    format!("{} ON CONFLICT (caller, request_id) DO UPDATE SET (digest, at, answer) = ($3, $4, $5)", RECEIPTS.insert())
});

pub(crate) fn write(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    changes.venue.iter().try_for_each(|venue| schema::put_venue(connection, venue.source()))?;
    changes.books.iter().try_for_each(|books| put_books(connection, books))?;
    changes.closings.iter().try_for_each(|it| connection.execute(&PUT_CLOSING, &billing::closing_values(it)))?;
    put_members(connection, changes.members.values())?;
    changes.companies.values().try_for_each(|it| connection.execute(&PUT_COMPANY, &companies::values(it)))?;
    changes.packs.values().try_for_each(|it| connection.execute(&PUT_PACK, &companies::pack_values(it)))?;
    changes.series.values().try_for_each(|it| connection.execute(&PUT_SERIES, &bookings::series_values(it)))?;
    put_occupancy(connection, changes)?;
    for booking in changes.bookings.values() {
        let mut row = bookings::values(booking);
        if changes.replaced.contains_key(&booking.id) {
            row.rotate_left(1);
            connection.execute(&UPDATE_BOOKING, &row)?;
        } else {
            connection.insert(&BOOKINGS, &row)?;
        }
    }
    put_draws(connection, changes)?;
    count_pack_minutes(connection, changes)?;
    put_origins(connection, changes)?;
    for (bill, number) in &changes.removed_entries {
        connection.execute("DELETE FROM entries WHERE bill = $1 AND number = $2", &values![*bill, *number])?;
    }
    changes.entries.values().try_for_each(|it| connection.insert(&ENTRIES, &billing::entry_values(it)))?;
    add_events(connection, changes)?;
    erase(connection, changes)?;
    if let Some(moment) = changes.forget_receipts_before {
        connection.execute("DELETE FROM receipts WHERE at < $1", &values![moment])?;
    }
    changes.receipts.iter().try_for_each(|it| connection.execute(&PUT_RECEIPT, &events::receipt_values(it)))
}

pub(crate) fn count_rows(changes: &ChangeSet) -> u64 {
    let bookings: usize = changes.bookings.values().map(|booking| 1 + booking.units.len()).sum();
    let entries = changes.entries.len() + changes.removed_entries.len();
    (bookings + entries + changes.events.len() + changes.members.len() + changes.receipts.len()) as u64
}

/// Each connection keeps the books with the venue, so they share its revision.
pub(crate) fn put_books(connection: &dyn Connection, books: &Books) -> Result<()> {
    connection.execute("DELETE FROM books", &[])?;
    connection.insert(&BOOKS, &billing::books_values(books))?;
    schema::raise_revision(connection)
}

fn put_members<'a>(connection: &dyn Connection, all: impl Iterator<Item = &'a Member> + Clone) -> Result<()> {
    for member in all.clone() {
        connection.execute(&PUT_MEMBER, &members::values(member, CalendarKey::random()?))?;
        connection.execute("DELETE FROM plans WHERE member = $1", &values![member.id])?;
    }
    let mut plans = all.flat_map(|member| member.plans.iter().map(|plan| members::plan_values(member.id, plan)));
    plans.try_for_each(|row| connection.insert(&PLANS, &row))
}

/// A booking that only gets another title or price keeps its rows.
fn put_occupancy(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    let is_unlike =
        |booking: &Booking, other: Option<&Booking>| other.is_none_or(|it| !it.occupancy().eq(booking.occupancy()));
    let freed = changes.replaced.values().filter(|before| is_unlike(before, changes.bookings.get(&before.id)));
    for (unit, claim) in freed.flat_map(Booking::occupancy) {
        let key = values![&unit.room, unit.number, claim.interval.start(), claim.booking];
        connection.execute("DELETE FROM holds WHERE room = $1 AND unit = $2 AND starts = $3 AND booking = $4", &key)?;
    }
    let taken = changes.bookings.values().filter(|after| is_unlike(after, changes.replaced.get(&after.id)));
    taken
        .flat_map(Booking::occupancy)
        .try_for_each(|(unit, claim)| connection.insert(&HOLDS, &bookings::occupancy_values(unit, &claim)))
}

fn put_draws(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    for row in changes.replaced.values().flat_map(funds::draw_rows) {
        connection
            .execute("DELETE FROM draws WHERE source = $1 AND owner = $2 AND month = $3 AND booking = $4", &row[..4])?;
    }
    changes.bookings.values().flat_map(funds::draw_rows).try_for_each(|row| connection.insert(&DRAWS, &row))
}

/// A pack may last for years, so it keeps the sum of its draws.
fn count_pack_minutes(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    let mut more = BTreeMap::<_, i64>::new();
    for (bookings, sign) in [(&changes.replaced, -1), (&changes.bookings, 1)] {
        for (fund, draw) in bookings.values().flat_map(Booking::draws) {
            if let Fund::Pack(pack) = fund {
                *more.entry(pack).or_default() += sign * i64::from(draw.minutes);
            }
        }
    }
    more.into_iter().try_for_each(|(pack, minutes)| {
        connection.execute("UPDATE packs SET drawn = drawn + $1 WHERE id = $2", &values![minutes, pack])
    })
}

fn put_origins(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    let is_new = |id| changes.bookings.contains_key(id) && !changes.replaced.contains_key(id);
    for booking in changes.origins.keys().filter(|id| !is_new(*id)) {
        connection.execute("DELETE FROM origins WHERE booking = $1", &values![*booking])?;
    }
    changes.origins.values().flatten().try_for_each(|origin| connection.insert(&ORIGINS, &origins::values(origin)))
}

/// Stores what only the erasure of a person asks for.
fn erase(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    for (number, note) in &changes.notes {
        connection.execute("UPDATE events SET note = $1 WHERE number = $2", &values![note.as_ref(), *number])?;
    }
    for (caller, id) in &changes.removed_receipts {
        let key = values![events::caller(caller), id];
        connection.execute("DELETE FROM receipts WHERE caller = $1 AND request_id = $2", &key)?;
    }
    for member in changes.members.values().filter(|member| member.is_erased()) {
        connection.execute("DELETE FROM tokens WHERE member = $1", &values![member.id])?;
        credentials::renew_calendar_key(connection, member.id)?;
    }
    let mut erasures = changes.events.iter().filter(|event| matches!(event.subject, Subject::Erased(_)));
    erasures.try_for_each(|event| connection.execute("INSERT INTO unwiped (event) VALUES ($1)", &values![event.number]))
}

fn add_events(connection: &dyn Connection, changes: &ChangeSet) -> Result<()> {
    let mut last: BTreeMap<_, _> = changes.replaced.values().map(|before| (before.id, before.last_event)).collect();
    changes.events.iter().try_for_each(|event| {
        let previous = event.booking().and_then(|booking| last.insert(booking, event.number));
        connection.insert(&EVENTS, &events::values(event, previous))
    })
}
