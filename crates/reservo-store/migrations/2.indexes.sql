-- Both databases read this as it is. It runs once the tables are filled, which is quicker than filling them indexed.

-- Bookings that gave their room up have indexes of their own, so however many there are, they slow no other query.

-- One room's list is sifted from this too, as an index of its own would cost each booking a page.
CREATE INDEX bookings_by_start ON bookings (starts, id, ends, room) WHERE released_at IS NULL;
CREATE INDEX released_by_start ON bookings (starts, id, ends, room, released_at) WHERE released_at IS NOT NULL;
-- It has all that quotas and allowances count, so a quote reads no booking.
CREATE INDEX bookings_by_member
    ON bookings (member, starts, id, ends, start_offset, quota_minutes, used_minutes, unit_days, wants, released_at)
    WHERE member IS NOT NULL AND (released_at IS NULL OR quota_minutes > 0 OR used_minutes > 0);
CREATE INDEX released_by_member ON bookings (member, starts, id, ends)
    WHERE member IS NOT NULL AND released_at IS NOT NULL;
CREATE INDEX released_by_member_and_room ON bookings (member, room, starts, id, ends)
    WHERE member IS NOT NULL AND released_at IS NOT NULL;
CREATE INDEX bookings_by_company ON bookings (paid_by, starts, id, ends, start_offset, wants, released_at)
    WHERE paid_by IS NOT NULL AND released_at IS NULL;
CREATE INDEX released_by_company ON bookings (paid_by, starts, id, ends)
    WHERE paid_by IS NOT NULL AND released_at IS NOT NULL;
CREATE INDEX bookings_by_series ON bookings (series) WHERE series IS NOT NULL;
-- A query by start looks back one day. The few bookings that are longer than that are found here.
CREATE INDEX long_bookings ON bookings (ends, starts, member) WHERE ends - starts > 86400 AND released_at IS NULL;
CREATE INDEX long_released ON bookings (ends, starts, member) WHERE ends - starts > 86400 AND released_at IS NOT NULL;

-- It serves one member's month and everyone's.
CREATE INDEX entries_by_month ON entries (month, member);
CREATE INDEX entries_by_company ON entries (paid_by, month) WHERE paid_by IS NOT NULL;

CREATE INDEX plans_by_company ON plans (company_key, member) WHERE company_key IS NOT NULL;
CREATE INDEX packs_by_member ON packs (member) WHERE member IS NOT NULL;
CREATE INDEX packs_by_company ON packs (company) WHERE company IS NOT NULL;

CREATE INDEX origins_by_id ON origins (source_id);
CREATE INDEX origins_by_source ON origins (source, ends);
CREATE INDEX origins_by_start ON origins (starts);
