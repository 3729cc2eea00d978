-- +goose Up
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- The log. pos orders the events of all sessions; data is the event as clients receive it.
CREATE TABLE events (
    pos      INTEGER PRIMARY KEY,
    session  INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    turn_id  TEXT,
    data     BLOB NOT NULL,
    UNIQUE (session, seq)
) STRICT;

-- The deltas of open entries, which are events too. Among the others, each would leave a hole when it is dropped.
CREATE TABLE deltas (
    pos      INTEGER PRIMARY KEY,
    session  INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    turn_id  TEXT,
    data     BLOB NOT NULL,
    entry_id TEXT NOT NULL,
    UNIQUE (session, seq)
) STRICT;

CREATE VIEW log AS SELECT pos, session, seq, turn_id, data FROM events UNION ALL SELECT pos, session, seq, turn_id, data FROM deltas;

-- The seq at which each run of a session's home daemon first wrote to it.
CREATE TABLE epochs (
    session INTEGER NOT NULL,
    epoch   TEXT NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (session, epoch)
) STRICT, WITHOUT ROWID;

-- The read tables. They copy little: pos is the event that holds an object's latest form.
CREATE TABLE sessions (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    machine_id TEXT NOT NULL,
    workspace  TEXT NOT NULL, -- for a session in a worktree, the folder that this stands for
    created    INTEGER NOT NULL,
    status     TEXT NOT NULL,
    changed    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    trashed    INTEGER NOT NULL DEFAULT 0,
    head       BLOB NOT NULL
) STRICT;
CREATE INDEX sessions_by_age ON sessions (created, id);
CREATE INDEX sessions_by_change ON sessions (changed);
CREATE INDEX sessions_by_status ON sessions (status, created, id);
CREATE INDEX sessions_in_trash ON sessions (created, id) WHERE trashed > 0;

CREATE TABLE entries (
    session   INTEGER NOT NULL,
    id        TEXT NOT NULL,
    parent_id TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    pos       INTEGER NOT NULL,
    open      INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    gist      BLOB NOT NULL, -- bytes, since PostgreSQL takes no NUL in text
    label     BLOB NOT NULL,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_entries ON entries (session, first_seq) WHERE open;

-- The terms of each completed entry, under its pos. Package search has split and folded them.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'ascii');

CREATE TABLE turns (
    session   INTEGER NOT NULL,
    id        TEXT NOT NULL,
    first_pos INTEGER NOT NULL,
    pos       INTEGER NOT NULL,
    open      INTEGER NOT NULL,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_turns ON turns (session, first_pos) WHERE open;

CREATE TABLE interactions (
    session   INTEGER NOT NULL,
    id        TEXT NOT NULL,
    first_pos INTEGER NOT NULL,
    pos       INTEGER NOT NULL,
    open      INTEGER NOT NULL,
    created   INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    status    TEXT NOT NULL,
    by_kind   TEXT NOT NULL,
    by_name   TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_interactions ON interactions (session, first_pos) WHERE open;
CREATE INDEX interactions_by_change ON interactions (pos);
CREATE INDEX interactions_by_age ON interactions (created, first_pos);

CREATE TABLE rule_uses (
    session INTEGER NOT NULL,
    rule    TEXT NOT NULL,
    count   INTEGER NOT NULL,
    last    INTEGER NOT NULL,
    PRIMARY KEY (session, rule)
) STRICT, WITHOUT ROWID;

-- The last turn of each session that ran to its end. pos is its last event. Whether it has been read is this hub's own knowledge.
CREATE TABLE reviews (
    session  INTEGER PRIMARY KEY,
    pos      INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    reply_id TEXT NOT NULL,
    read     INTEGER NOT NULL,
    changed  INTEGER NOT NULL
) STRICT;
CREATE INDEX reviews_by_change ON reviews (changed);
CREATE INDEX unread_reviews ON reviews (pos) WHERE NOT read;

-- The last event of each type that replaces one value of a session: its to-dos, usage and agent state.
CREATE TABLE latest (
    session INTEGER NOT NULL,
    type    TEXT NOT NULL,
    pos     INTEGER NOT NULL,
    PRIMARY KEY (session, type)
) STRICT, WITHOUT ROWID;

CREATE INDEX team_runs ON latest (session) WHERE type = 'team.updated';

-- Every conversation of an outside agent's that a session has had.
CREATE TABLE agent_refs (session INTEGER NOT NULL, ref TEXT NOT NULL, PRIMARY KEY (session, ref)) STRICT, WITHOUT ROWID;
CREATE INDEX agent_refs_by_ref ON agent_refs (ref);

-- What a session cost in each quarter of an hour, at which the day begins in every time zone.
CREATE TABLE spending (
    session  INTEGER NOT NULL,
    quarter  INTEGER NOT NULL,
    currency TEXT NOT NULL,
    notional INTEGER NOT NULL,
    amount   REAL NOT NULL,
    PRIMARY KEY (session, quarter, currency, notional)
) STRICT, WITHOUT ROWID;
CREATE INDEX spending_by_time ON spending (quarter);

CREATE TABLE blob_refs (
    blob    TEXT NOT NULL,
    session INTEGER NOT NULL,
    PRIMARY KEY (blob, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX blob_refs_by_session ON blob_refs (session);

-- Sessions that were purged, and the position at which that happened.
CREATE TABLE tombstones (pos INTEGER PRIMARY KEY, id TEXT NOT NULL) STRICT;

-- What is not derived from any log.
CREATE TABLE machines (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    folded  TEXT NOT NULL UNIQUE, -- the name in lower case
    details BLOB NOT NULL DEFAULT x'7b7d'
) STRICT, WITHOUT ROWID;

CREATE TABLE processes (marker TEXT PRIMARY KEY, pid INTEGER NOT NULL, started TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE invites (
    hash    TEXT PRIMARY KEY,
    role    TEXT NOT NULL,
    name    TEXT NOT NULL,
    inviter TEXT NOT NULL,
    expires INTEGER NOT NULL,
    spent   INTEGER NOT NULL,
    profile TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE devices (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    machine_id TEXT UNIQUE,
    created    INTEGER NOT NULL,
    profile    TEXT NOT NULL
) STRICT, WITHOUT ROWID;
