-- +goose Up
-- What the audit keeps of each session that was purged, under the pos of its tombstone. None of it is the session's text.
CREATE TABLE purges (
    pos        INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    machine    TEXT NOT NULL, -- its name, which outlasts a machine that is forgotten
    created    INTEGER NOT NULL,
    by_kind    TEXT NOT NULL,
    by_name    TEXT NOT NULL,
    device_id  TEXT NOT NULL,
    events     INTEGER NOT NULL,
    requests   INTEGER NOT NULL
) STRICT;
CREATE INDEX purges_by_age ON purges (created, pos);
CREATE INDEX purges_by_session ON purges (session_id);

-- Format 1 left what it purged in the search index and in free pages.
INSERT INTO meta SELECT 'unscrubbed', CAST(pos AS TEXT) FROM tombstones ORDER BY pos DESC LIMIT 1;

-- Set for a turn that failed or was interrupted. A quote in a text of the event is escaped, so only the turn's status matches.
ALTER TABLE reviews ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;
UPDATE reviews SET failed = 1
    WHERE EXISTS (SELECT 1 FROM events e WHERE e.pos = reviews.pos AND instr(e.data, CAST('"status":"completed"' AS BLOB)) = 0);
DROP INDEX unread_reviews;
CREATE INDEX unread_reviews ON reviews (failed, pos) WHERE NOT read;

-- The index would merge thousands of pages in one commit. The store merges it in small steps instead.
INSERT INTO search (search, rank) VALUES ('automerge', 0), ('deletemerge', 0);

-- The id of the link that carries a code. A link that also lets a machine join carries two.
ALTER TABLE invites ADD COLUMN link TEXT NOT NULL DEFAULT '';
UPDATE invites SET link = substr(hash, 1, 12);
