-- Moves the tables of format 1 out of the way. They are dropped once their rows are converted.
DROP INDEX bookings_by_start;
DROP INDEX bookings_by_member;
DROP INDEX bookings_by_series;
DROP INDEX long_bookings;
DROP INDEX charges_by_date;
DROP INDEX charges_by_member;
ALTER TABLE members RENAME TO old_members;
ALTER TABLE tokens RENAME TO old_tokens;
ALTER TABLE bookings RENAME TO old_bookings;
ALTER TABLE events RENAME TO old_events;
ALTER TABLE charges RENAME TO old_charges;
ALTER TABLE series RENAME TO old_series;
