-- The guard. The rows of a unit never overlap, so only the last one that starts before the new end can be in the way.
CREATE TRIGGER holds_never_overlap BEFORE INSERT ON holds
WHEN (
    SELECT ends FROM holds WHERE room = NEW.room AND unit = NEW.unit AND starts < NEW.ends ORDER BY starts DESC LIMIT 1
) > NEW.starts
BEGIN
    SELECT RAISE(ROLLBACK, 'two bookings would overlap');
END;

CREATE TRIGGER holds_never_change BEFORE UPDATE ON holds
BEGIN
    SELECT RAISE(ROLLBACK, 'a hold is deleted and inserted, never updated');
END;
