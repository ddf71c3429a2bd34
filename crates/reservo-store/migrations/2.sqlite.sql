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
    zone_digest INTEGER NOT NULL,
    companies INTEGER NOT NULL, -- the highest id
    packs INTEGER NOT NULL -- the same
) STRICT;

CREATE TABLE closings (
    before_month INTEGER NOT NULL PRIMARY KEY,
    allowances TEXT NOT NULL, -- JSON: [[tier, minutes, whether shared by days], …]
    fees TEXT NOT NULL -- JSON: [[tier, its highest fee in the month that began], …]
) STRICT;

CREATE TABLE members (
    id INTEGER NOT NULL PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT,
    role TEXT NOT NULL,
    joined INTEGER NOT NULL,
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
    company_key TEXT, -- `company` in lower case
    PRIMARY KEY (member, since)
) STRICT, WITHOUT ROWID;

CREATE TABLE companies (
    id INTEGER NOT NULL PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE, -- its present name, in lower case
    since INTEGER NOT NULL,
    admins TEXT NOT NULL, -- JSON: [member, …]
    profiles TEXT NOT NULL -- JSON: [[first month, name, billing email or null, included minutes], …]
) STRICT;

CREATE TABLE packs (
    id INTEGER NOT NULL PRIMARY KEY,
    member INTEGER REFERENCES members,
    company INTEGER REFERENCES companies CHECK ((member IS NULL) <> (company IS NULL)),
    minutes INTEGER NOT NULL,
    first_month INTEGER NOT NULL,
    expires TEXT, -- such as 2027-04-30
    price INTEGER NOT NULL,
    sale INTEGER, -- the event of its first line
    granted_at INTEGER NOT NULL,
    grant_digest INTEGER NOT NULL,
    drawn INTEGER NOT NULL -- the minutes that bookings have from it, which follows from `bookings`
) STRICT;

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
    paid_by INTEGER REFERENCES companies,
    draws TEXT, -- JSON: [["free_use", "allowance", "pool" or "pack", the pack or null, minutes], …]
    deposit INTEGER NOT NULL,
    -- These four follow from the rest. They are here for the indexes by member and by company.
    quota_minutes INTEGER NOT NULL,
    used_minutes INTEGER NOT NULL, -- of the member's own allowance
    unit_days INTEGER NOT NULL,
    wants INTEGER NOT NULL -- the sum of 1 if it owes for its room, 2 if it draws on a pool, and 4 if on a pack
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

-- What bookings take from pools and free uses. It follows from `bookings`, and is here to be summed.
CREATE TABLE draws (
    source TEXT NOT NULL, -- free_use or pool
    owner INTEGER NOT NULL, -- the member or the company
    month INTEGER NOT NULL,
    booking INTEGER NOT NULL REFERENCES bookings,
    room TEXT NOT NULL,
    amount INTEGER NOT NULL, -- minutes, or 1 for a free use
    PRIMARY KEY (source, owner, month, booking)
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
    -- A booking, or 2^40 plus the event of a sale, or 2^60 plus a million times a member plus the month of their fees.
    bill INTEGER NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    member INTEGER REFERENCES members,
    email TEXT,
    name TEXT,
    company TEXT,
    paid_by INTEGER REFERENCES companies,
    room TEXT,
    description TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    tax_percent INTEGER NOT NULL,
    allowance_minutes INTEGER NOT NULL,
    pool_minutes INTEGER NOT NULL,
    other_minutes INTEGER NOT NULL,
    allowance_month INTEGER NOT NULL,
    month INTEGER NOT NULL, -- that of `at`, on the wall
    PRIMARY KEY (bill, number)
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
    company INTEGER REFERENCES companies,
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

-- The erasures whose old rows may still lie in the files. A backup has no such rows, so it leaves this empty.
CREATE TABLE IF NOT EXISTS unwiped (
    event INTEGER NOT NULL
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
