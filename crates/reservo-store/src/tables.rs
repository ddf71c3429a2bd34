//! The tables of the present format. `rows` reads and writes their columns in the order that is given here.

use std::sync::OnceLock;

use crate::sql::placeholders;

pub(crate) struct Table {
    pub name: &'static str,
    /// With commas between them.
    pub columns: &'static str,
    insert: OnceLock<String>,
}

impl Table {
    const fn new(name: &'static str, columns: &'static str) -> Self {
        Self { name, columns, insert: OnceLock::new() }
    }

    /// The statement that adds one row.
    pub(crate) fn insert(&self) -> &str {
        let Self { name, columns, insert } = self;
        insert.get_or_init(|| {
            format!("INSERT INTO {name} ({columns}) VALUES ({})", placeholders(columns.split(',').count()))
        })
    }
}

/// Every table but `venue`, each after those that it refers to.
pub(crate) static ALL: [&Table; 15] = [
    &BOOKS, &CLOSINGS, &MEMBERS, &PLANS, &COMPANIES, &PACKS, &TOKENS, &SERIES, &BOOKINGS, &HOLDS, &DRAWS, &ORIGINS,
    &ENTRIES, &EVENTS, &RECEIPTS,
];

pub(crate) static BOOKS: Table = Table::new("books", "open_month, zone_release, zone_digest, companies, packs");
pub(crate) static CLOSINGS: Table = Table::new("closings", "before_month, allowances, fees");
pub(crate) static MEMBERS: Table =
    Table::new("members", "id, email, name, role, joined, search_key, calendar_id, calendar_secret");
pub(crate) static PLANS: Table = Table::new("plans", "member, since, tier, company, active, company_key");
pub(crate) static COMPANIES: Table = Table::new("companies", "id, name_key, since, admins, profiles");
pub(crate) static PACKS: Table = Table::new(
    "packs",
    "id, member, company, minutes, first_month, expires, price, sale, granted_at, grant_digest, drawn",
);
pub(crate) static TOKENS: Table = Table::new("tokens", "hash, member, read_only, created_at");
pub(crate) static SERIES: Table =
    Table::new("series", "id, rule, first_start, except_dates, later_dates, last_change, cancelled_from");
pub(crate) static BOOKINGS: Table = Table::new(
    "bookings",
    "id, kind, room, starts, ends, start_offset, end_offset, quantity, member, guest, guest_email, company, status, \
     released_at, refund, credit, minutes_returned, cancelled_with, list, included, discount, extras_price, tax, total, \
     included_minutes, adjustments, free_exit, title, attendees, series, units, extras, terms, agreement, made_at, \
     updated_at, last_event, sequence, paid_by, draws, deposit, quota_minutes, used_minutes, unit_days, wants",
);
pub(crate) static HOLDS: Table = Table::new("holds", "room, unit, starts, ends, booking, is_block, through");
pub(crate) static DRAWS: Table = Table::new("draws", "source, owner, month, booking, room, amount");
pub(crate) static ORIGINS: Table = Table::new(
    "origins",
    "booking, source, calendar, source_id, occurrence, room, starts, ends, holder_digest, title_digest, order_digest",
);
pub(crate) static ENTRIES: Table = Table::new(
    "entries",
    "bill, number, kind, at, utc_offset, member, email, name, company, paid_by, room, description, total, tax, \
     tax_percent, allowance_minutes, pool_minutes, other_minutes, allowance_month, month",
);
pub(crate) static EVENTS: Table = Table::new(
    "events",
    "number, at, actor, actor_member, note, action, member, company, booking, room, starts, ends, amount, previous",
);
pub(crate) static RECEIPTS: Table = Table::new("receipts", "caller, request_id, digest, at, answer");
