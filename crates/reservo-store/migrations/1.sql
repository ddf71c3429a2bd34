-- Times are Unix seconds, amounts are minor units and flags are 0 or 1.

-- One row. `revision` is a new random number whenever the venue or the schema changes.
CREATE TABLE venue (
    revision INTEGER NOT NULL,
    source TEXT NOT NULL
) STRICT;

CREATE TABLE members (
    email TEXT NOT NULL PRIMARY KEY,
    name TEXT,
    company TEXT,
    tier TEXT NOT NULL,
    role TEXT NOT NULL,
    active INTEGER NOT NULL,
    search_key TEXT NOT NULL,
    calendar_id TEXT NOT NULL UNIQUE, -- with the secret, makes the member's calendar links
    calendar_secret TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    hash TEXT NOT NULL PRIMARY KEY, -- SHA-256, in hex
    member TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE bookings (
    id INTEGER NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    room TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL CHECK (starts < ends),
    quantity INTEGER NOT NULL,
    member TEXT,
    guest TEXT,
    opening_total INTEGER NOT NULL,
    opening_tax INTEGER NOT NULL,
    included_minutes INTEGER NOT NULL,
    cancelled_at INTEGER,
    minutes_returned INTEGER,
    refund INTEGER,
    cancelled_with INTEGER,
    list INTEGER NOT NULL,
    included INTEGER NOT NULL,
    discount INTEGER NOT NULL,
    extras_price INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    total INTEGER NOT NULL,
    paid_minutes INTEGER NOT NULL,
    title TEXT,
    attendees INTEGER,
    series INTEGER,
    units TEXT NOT NULL, -- JSON: [[room, number], …]
    extras TEXT NOT NULL, -- JSON: [id, …]
    terms TEXT NOT NULL, -- JSON: [grace minutes, change notice minutes or null, [[notice minutes, percent × 100], …]]
    made_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    revision INTEGER NOT NULL
) STRICT;

-- One room's list is sifted from this too, as an index of its own would cost each booking a page.
CREATE INDEX bookings_by_start ON bookings (starts, id, ends, room);
-- It has all that quotas and allowances count, so a quote reads no booking.
CREATE INDEX bookings_by_member
    ON bookings (member, starts, id, ends, quantity, cancelled_at, included_minutes, minutes_returned)
    WHERE member IS NOT NULL;
CREATE INDEX bookings_by_series ON bookings (series) WHERE series IS NOT NULL;
-- A query by start looks back one day. The few bookings that are longer than that are found here.
CREATE INDEX long_bookings ON bookings (ends, starts, member) WHERE ends - starts > 86400;

-- What confirmed bookings occupy. The guard keeps the rows of one unit from overlapping.
CREATE TABLE holds (
    room TEXT NOT NULL,
    unit INTEGER NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL CHECK (starts < ends),
    booking INTEGER NOT NULL,
    is_block INTEGER NOT NULL,
    through TEXT, -- the joined room that was booked
    PRIMARY KEY (room, unit, starts)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    booking INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT, -- null for the front desk
    action TEXT NOT NULL,
    room TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    note TEXT,
    PRIMARY KEY (booking, number)
) STRICT, WITHOUT ROWID;

-- The lines of a bill beyond each booking's opening charge.
CREATE TABLE charges (
    booking INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    member TEXT,
    guest TEXT,
    room TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (booking, number)
) STRICT, WITHOUT ROWID;

CREATE INDEX charges_by_date ON charges (at);
CREATE INDEX charges_by_member ON charges (member, at);

CREATE TABLE series (
    id INTEGER NOT NULL PRIMARY KEY,
    rule TEXT NOT NULL,
    first_start INTEGER NOT NULL,
    last_change TEXT
) STRICT;
