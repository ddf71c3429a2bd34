CREATE TABLE schema_version (version BIGINT NOT NULL);

-- The guard. Comparing text for equality here would need the extension btree_gist, which a role may lack the right to
-- install. So a unit is a one-point range of its hash.
ALTER TABLE holds ADD CONSTRAINT holds_never_overlap EXCLUDE USING gist (
    int8range(hashtextextended(room, unit), hashtextextended(room, unit), '[]') WITH &&,
    int8range(starts, ends) WITH &&
);
