PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
CREATE TABLE IF NOT EXISTS bookings (id INTEGER PRIMARY KEY, room TEXT, starts INTEGER, ends INTEGER, member TEXT);
CREATE INDEX IF NOT EXISTS by_room ON bookings (room, starts, ends);
