-- The tables of 2.sqlite.sql, which says what their columns mean. Their foreign keys are in 2.keys.postgres.sql.

CREATE TABLE IF NOT EXISTS schema_version (version BIGINT NOT NULL);


CREATE TABLE IF NOT EXISTS venue (
    revision BIGINT NOT NULL,
    source TEXT COLLATE "C" NOT NULL
);

CREATE TABLE books (
    open_month BIGINT NOT NULL,
    zone_release TEXT COLLATE "C" NOT NULL,
    zone_digest BIGINT NOT NULL,
    companies BIGINT NOT NULL,
    packs BIGINT NOT NULL
);

CREATE TABLE closings (
    before_month BIGINT NOT NULL PRIMARY KEY,
    allowances TEXT COLLATE "C" NOT NULL,
    fees TEXT COLLATE "C" NOT NULL
);

CREATE TABLE members (
    id BIGINT NOT NULL PRIMARY KEY,
    email TEXT COLLATE "C" NOT NULL UNIQUE,
    name TEXT COLLATE "C",
    role TEXT COLLATE "C" NOT NULL,
    joined BIGINT NOT NULL,
    search_key TEXT COLLATE "C" NOT NULL,
    calendar_id TEXT COLLATE "C" NOT NULL UNIQUE,
    calendar_secret TEXT COLLATE "C" NOT NULL
);

CREATE TABLE plans (
    member BIGINT NOT NULL,
    since BIGINT NOT NULL,
    tier TEXT COLLATE "C" NOT NULL,
    company TEXT COLLATE "C",
    active BIGINT NOT NULL,
    company_key TEXT COLLATE "C",
    PRIMARY KEY (member, since)
);

CREATE TABLE companies (
    id BIGINT NOT NULL PRIMARY KEY,
    name_key TEXT COLLATE "C" NOT NULL UNIQUE,
    since BIGINT NOT NULL,
    admins TEXT COLLATE "C" NOT NULL,
    profiles TEXT COLLATE "C" NOT NULL
);

CREATE TABLE packs (
    id BIGINT NOT NULL PRIMARY KEY,
    member BIGINT,
    company BIGINT CHECK ((member IS NULL) <> (company IS NULL)),
    minutes BIGINT NOT NULL,
    first_month BIGINT NOT NULL,
    expires TEXT COLLATE "C",
    price BIGINT NOT NULL,
    sale BIGINT,
    granted_at BIGINT NOT NULL,
    grant_digest BIGINT NOT NULL,
    drawn BIGINT NOT NULL
);

CREATE TABLE tokens (
    hash TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    member BIGINT NOT NULL,
    read_only BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE series (
    id BIGINT NOT NULL PRIMARY KEY,
    rule TEXT COLLATE "C",
    first_start BIGINT NOT NULL,
    except_dates TEXT COLLATE "C" NOT NULL,
    later_dates TEXT COLLATE "C" NOT NULL,
    last_change BIGINT,
    cancelled_from BIGINT
);

CREATE TABLE bookings (
    id BIGINT NOT NULL PRIMARY KEY,
    kind TEXT COLLATE "C" NOT NULL,
    room TEXT COLLATE "C" NOT NULL,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL CHECK (starts < ends),
    start_offset BIGINT NOT NULL,
    end_offset BIGINT NOT NULL,
    quantity BIGINT NOT NULL,
    member BIGINT,
    guest TEXT COLLATE "C",
    guest_email TEXT COLLATE "C",
    company TEXT COLLATE "C",
    status TEXT COLLATE "C" NOT NULL,
    released_at BIGINT,
    refund BIGINT,
    credit BIGINT,
    minutes_returned BIGINT,
    cancelled_with BIGINT,
    list BIGINT NOT NULL,
    included BIGINT NOT NULL,
    discount BIGINT NOT NULL,
    extras_price BIGINT NOT NULL,
    tax BIGINT NOT NULL,
    total BIGINT NOT NULL,
    included_minutes BIGINT NOT NULL,
    adjustments BIGINT NOT NULL,
    free_exit TEXT COLLATE "C",
    title TEXT COLLATE "C",
    attendees BIGINT,
    series BIGINT,
    units TEXT COLLATE "C" NOT NULL,
    extras TEXT COLLATE "C" NOT NULL,
    terms TEXT COLLATE "C" NOT NULL,
    agreement TEXT COLLATE "C" NOT NULL,
    made_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    paid_by BIGINT,
    draws TEXT COLLATE "C",
    deposit BIGINT NOT NULL,
    quota_minutes BIGINT NOT NULL,
    used_minutes BIGINT NOT NULL,
    unit_days BIGINT NOT NULL,
    wants BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS holds (
    room TEXT COLLATE "C" NOT NULL,
    unit BIGINT NOT NULL,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL CHECK (starts < ends),
    booking BIGINT NOT NULL,
    is_block BIGINT NOT NULL,
    through TEXT COLLATE "C",
    PRIMARY KEY (room, unit, starts),
    -- The guard. Comparing text for equality here would need the extension btree_gist, which a role may lack the right
    -- to install. So a unit is a one-point range of its hash.
    CONSTRAINT holds_never_overlap EXCLUDE USING gist (
        int8range(hashtextextended(room, unit), hashtextextended(room, unit), '[]') WITH &&,
        int8range(starts, ends) WITH &&
    )
);

CREATE TABLE draws (
    source TEXT COLLATE "C" NOT NULL,
    owner BIGINT NOT NULL,
    month BIGINT NOT NULL,
    booking BIGINT NOT NULL,
    room TEXT COLLATE "C" NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (source, owner, month, booking)
);

-- Where an imported booking came from, and what that source last said of it.
CREATE TABLE origins (
    booking BIGINT NOT NULL PRIMARY KEY,
    source TEXT COLLATE "C" NOT NULL,
    calendar TEXT COLLATE "C",
    source_id TEXT COLLATE "C" NOT NULL,
    occurrence TEXT COLLATE "C", -- such as 2027-03-01
    room TEXT COLLATE "C" NOT NULL,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    holder_digest BIGINT NOT NULL,
    title_digest BIGINT NOT NULL,
    order_digest BIGINT NOT NULL
);

CREATE TABLE entries (
    bill BIGINT NOT NULL,
    number BIGINT NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    utc_offset BIGINT NOT NULL,
    member BIGINT,
    email TEXT COLLATE "C",
    name TEXT COLLATE "C",
    company TEXT COLLATE "C",
    paid_by BIGINT,
    room TEXT COLLATE "C",
    description TEXT COLLATE "C" NOT NULL,
    total BIGINT NOT NULL,
    tax BIGINT NOT NULL,
    tax_percent BIGINT NOT NULL,
    allowance_minutes BIGINT NOT NULL,
    pool_minutes BIGINT NOT NULL,
    other_minutes BIGINT NOT NULL,
    allowance_month BIGINT NOT NULL,
    month BIGINT NOT NULL,
    PRIMARY KEY (bill, number)
);

CREATE TABLE events (
    number BIGINT NOT NULL PRIMARY KEY,
    at BIGINT NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    actor_member BIGINT,
    note TEXT COLLATE "C",
    action TEXT COLLATE "C" NOT NULL,
    member BIGINT,
    company BIGINT,
    booking BIGINT,
    room TEXT COLLATE "C",
    starts BIGINT,
    ends BIGINT,
    amount BIGINT,
    previous BIGINT CHECK (previous < number)
);

-- The erasures whose old rows may still lie in the files. A backup has no such rows, so it leaves this empty.
CREATE TABLE IF NOT EXISTS unwiped (
    event BIGINT NOT NULL
);

CREATE TABLE receipts (
    caller TEXT COLLATE "C" NOT NULL,
    request_id TEXT COLLATE "C" NOT NULL,
    digest BIGINT NOT NULL,
    at BIGINT NOT NULL,
    answer TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (caller, request_id)
);
