-- Times are Unix seconds, offsets are seconds east of UTC, months are numbers such as 202703, amounts are minor units,
-- percentages are hundredths, and flags are 0 or 1.

-- One row. `revision` is a new random number whenever the venue, the books or the schema change.
CREATE TABLE IF NOT EXISTS venue (
    revision INTEGER NOT NULL,
    source TEXT NOT NULL
) STRICT;

-- At most one row.
CREATE TABLE books (
    open_month INTEGER NOT NULL,
    zone_release TEXT NOT NULL,
    zone_digest INTEGER NOT NULL
) STRICT;

CREATE TABLE closings (
    before_month INTEGER NOT NULL PRIMARY KEY,
    allowances TEXT NOT NULL -- JSON: [[tier, minutes], …]
) STRICT;

CREATE TABLE members (
    id INTEGER NOT NULL PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT,
    role TEXT NOT NULL,
    search_key TEXT NOT NULL,
    calendar_id TEXT NOT NULL UNIQUE, -- with the secret, makes the member's calendar links
    calendar_secret TEXT NOT NULL
) STRICT;

CREATE TABLE plans (
    member INTEGER NOT NULL REFERENCES members,
    since INTEGER NOT NULL,
    tier TEXT NOT NULL,
    company TEXT,
    active INTEGER NOT NULL,
    PRIMARY KEY (member, since)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    hash TEXT NOT NULL PRIMARY KEY, -- SHA-256, in hex
    member INTEGER NOT NULL REFERENCES members,
    read_only INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE series (
    id INTEGER NOT NULL PRIMARY KEY,
    rule TEXT,
    first_start INTEGER NOT NULL,
    except_dates TEXT NOT NULL, -- JSON: ["2027-03-01", …]
    later_dates TEXT NOT NULL, -- the same
    last_change INTEGER,
    cancelled_from INTEGER
) STRICT;

CREATE TABLE bookings (
    id INTEGER NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    room TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL CHECK (starts < ends),
    start_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    quantity INTEGER NOT NULL,
    member INTEGER REFERENCES members,
    guest TEXT,
    guest_email TEXT,
    company TEXT,
    status TEXT NOT NULL,
    released_at INTEGER,
    refund INTEGER,
    credit INTEGER,
    minutes_returned INTEGER,
    cancelled_with INTEGER,
    list INTEGER NOT NULL,
    included INTEGER NOT NULL,
    discount INTEGER NOT NULL,
    extras_price INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    total INTEGER NOT NULL,
    included_minutes INTEGER NOT NULL,
    adjustments INTEGER NOT NULL,
    free_exit TEXT,
    title TEXT,
    attendees INTEGER,
    series INTEGER REFERENCES series,
    units TEXT NOT NULL, -- JSON: [[room, number], …]
    extras TEXT NOT NULL, -- JSON: [id, …]
    terms TEXT NOT NULL, -- JSON: [grace minutes, change notice minutes or null, [[notice minutes, percent], …]]
    -- JSON: [tier, discount, [tax, whether included], included weight, [minutes, quantity], [[tier or null, list], …],
    -- [[extra, per, count, sixtieths], …], null or [set list, room, start, [minutes, quantity]], quota weight]
    agreement TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    -- These three follow from the rest. They are here for the index by member.
    quota_minutes INTEGER NOT NULL,
    used_minutes INTEGER NOT NULL,
    unit_days INTEGER NOT NULL
) STRICT;

-- The occupancy of each unit, which the guard keeps from overlapping. It is as in format 1, so an upgrade keeps it.
CREATE TABLE IF NOT EXISTS holds (
    room TEXT NOT NULL,
    unit INTEGER NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL CHECK (starts < ends),
    booking INTEGER NOT NULL,
    is_block INTEGER NOT NULL,
    through TEXT, -- the joined room that was booked
    PRIMARY KEY (room, unit, starts)
) STRICT, WITHOUT ROWID;

-- Where an imported booking came from, and what that source last said of it.
CREATE TABLE origins (
    booking INTEGER NOT NULL PRIMARY KEY REFERENCES bookings,
    source TEXT NOT NULL,
    calendar TEXT,
    source_id TEXT NOT NULL,
    occurrence TEXT, -- such as 2027-03-01
    room TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    holder_digest INTEGER NOT NULL,
    title_digest INTEGER NOT NULL,
    order_digest INTEGER NOT NULL
) STRICT;

CREATE TABLE entries (
    booking INTEGER NOT NULL REFERENCES bookings,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    member INTEGER REFERENCES members,
    email TEXT,
    name TEXT,
    company TEXT,
    room TEXT NOT NULL,
    description TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    tax_percent INTEGER NOT NULL,
    minutes INTEGER NOT NULL,
    allowance_month INTEGER NOT NULL,
    month INTEGER NOT NULL, -- that of `at`, on the wall
    PRIMARY KEY (booking, number)
) STRICT, WITHOUT ROWID;

-- A booking's events form a chain from its `last_event`, which spares each booking an index.
CREATE TABLE events (
    number INTEGER NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    actor_member INTEGER REFERENCES members,
    note TEXT,
    action TEXT NOT NULL,
    member INTEGER REFERENCES members,
    booking INTEGER REFERENCES bookings,
    room TEXT,
    starts INTEGER,
    ends INTEGER,
    amount INTEGER,
    previous INTEGER CHECK (previous < number)
) STRICT;

CREATE TABLE receipts (
    caller TEXT NOT NULL, -- such as `front_desk` or `member 12`
    request_id TEXT NOT NULL,
    digest INTEGER NOT NULL,
    at INTEGER NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (caller, request_id)
) STRICT;

-- The guard. The rows of a unit never overlap, so only the last one that starts before the new end can be in the way.
CREATE TRIGGER IF NOT EXISTS holds_never_overlap BEFORE INSERT ON holds
WHEN (
    SELECT ends FROM holds WHERE room = NEW.room AND unit = NEW.unit AND starts < NEW.ends ORDER BY starts DESC LIMIT 1
) > NEW.starts
BEGIN
    SELECT RAISE(ROLLBACK, 'two bookings would overlap');
END;

CREATE TRIGGER IF NOT EXISTS holds_never_change BEFORE UPDATE ON holds
BEGIN
    SELECT RAISE(ROLLBACK, 'a row of holds is deleted and inserted, never updated');
END;
