-- +goose Up
CREATE TABLE purges (
    pos        BIGINT PRIMARY KEY,
    session_id TEXT COLLATE "C" NOT NULL,
    machine_id TEXT COLLATE "C" NOT NULL,
    machine    TEXT COLLATE "C" NOT NULL,
    created    BIGINT NOT NULL,
    by_kind    TEXT COLLATE "C" NOT NULL,
    by_name    TEXT COLLATE "C" NOT NULL,
    device_id  TEXT COLLATE "C" NOT NULL,
    events     BIGINT NOT NULL,
    requests   BIGINT NOT NULL
);
CREATE INDEX purges_by_age ON purges (created, pos);
CREATE INDEX purges_by_session ON purges (session_id);

INSERT INTO meta SELECT 'unscrubbed', CAST(pos AS TEXT) FROM tombstones ORDER BY pos DESC LIMIT 1;

ALTER TABLE reviews ADD COLUMN failed BOOLEAN NOT NULL DEFAULT false;
UPDATE reviews SET failed = true
    WHERE EXISTS (SELECT FROM events e WHERE e.pos = reviews.pos AND instr(e.data, '"status":"completed"'::bytea) = 0);
DROP INDEX unread_reviews;
CREATE INDEX unread_reviews ON reviews (failed, pos) WHERE NOT read;

-- The id of the link that carries a code. A link that also lets a machine join carries two.
ALTER TABLE invites ADD COLUMN link TEXT COLLATE "C" NOT NULL DEFAULT '';
UPDATE invites SET link = substr(hash, 1, 12);
