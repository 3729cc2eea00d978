-- +goose Up
CREATE TABLE switches (enabled INTEGER NOT NULL, auto_summary INTEGER NOT NULL) STRICT;
INSERT INTO switches VALUES (0, 0);

-- key is the text as duplicates are compared; terms is text and tags as they are searched.
-- A global memory has an empty workspace. Times are Unix milliseconds.
CREATE TABLE memories (
    n          INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    key        TEXT NOT NULL,
    terms      TEXT NOT NULL,
    text       TEXT NOT NULL,
    layer      TEXT NOT NULL,
    workspace  TEXT NOT NULL,
    tags       TEXT NOT NULL,
    confidence REAL NOT NULL,
    session_id TEXT NOT NULL,
    created    INTEGER NOT NULL,
    updated    INTEGER NOT NULL,
    used       INTEGER NOT NULL DEFAULT 0,
    uses       INTEGER NOT NULL DEFAULT 0,
    UNIQUE (workspace, key)
) STRICT;

CREATE VIRTUAL TABLE search USING fts5 (terms, content = memories, content_rowid = n, tokenize = 'porter ascii');

-- +goose StatementBegin
CREATE TRIGGER added AFTER INSERT ON memories BEGIN
    INSERT INTO search (rowid, terms) VALUES (new.n, new.terms);
END;
CREATE TRIGGER changed AFTER UPDATE OF terms ON memories BEGIN
    INSERT INTO search (search, rowid, terms) VALUES ('delete', old.n, old.terms);
    INSERT INTO search (rowid, terms) VALUES (new.n, new.terms);
END;
-- Deleting from the index would only add a mark, and leave the words in it.
CREATE TRIGGER removed AFTER DELETE ON memories BEGIN
    INSERT INTO search (search) VALUES ('rebuild');
END;
-- +goose StatementEnd
