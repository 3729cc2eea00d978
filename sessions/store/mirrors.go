package store

import (
	"context"
	"database/sql"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Cursors returns the end of each of a machine's logs.
func (s *Store) Cursors(ctx context.Context, machineID string) ([]protocol.Cursor, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (c protocol.Cursor, err error) {
		err = rows.Scan(&c.SessionID, &c.Seq, &c.Epoch)
		return c, err
	}, `SELECT s.id, `+lastSeq+`, (SELECT epoch FROM epochs WHERE session = s.key ORDER BY seq DESC LIMIT 1)
		FROM sessions s WHERE s.machine_id = ?`, machineID)
}

// Continues reports whether a copy that ends at the cursor is the start of the log that is here.
func (s *Store) Continues(ctx context.Context, c protocol.Cursor) (same bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sessions s
		WHERE s.id = ?1 AND `+lastSeq+` >= ?2
		AND ?3 = (SELECT epoch FROM epochs WHERE session = s.key AND seq <= ?2 ORDER BY seq DESC LIMIT 1))`,
		c.SessionID, c.Seq, c.Epoch).Scan(&same)
	return same, err
}

// Stamp is a session as of its last change.
type Stamp struct {
	SessionID, Workspace string
	Status               sessions.Status
	Seq, Pos             int64
}

// Stamps is what has become of a machine's sessions up to a position.
type Stamps struct {
	Pos     int64
	Changed []Stamp
	// Purged holds sessions of any machine. One that has come back since is among Changed too.
	Purged []string
}

// Stamps returns what has become of a machine's sessions after a position. Streamed text alone is no change.
func (s *Store) Stamps(ctx context.Context, machineID string, afterPos int64) (Stamps, error) {
	return view(ctx, s, func(q querier) (all Stamps, err error) {
		if all.Pos, err = position(ctx, q); err != nil {
			return all, err
		}
		if all.Purged, err = list(ctx, q, scanValue[string], `SELECT id FROM tombstones WHERE pos > ?`, afterPos); err != nil {
			return all, err
		}
		all.Changed, err = list(ctx, q, func(rows *sql.Rows) (st Stamp, err error) {
			err = rows.Scan(&st.SessionID, &st.Workspace, &st.Status, &st.Seq, &st.Pos)
			return st, err
		}, `SELECT s.id, s.workspace, s.status, `+lastSeq+`, s.changed FROM sessions s
			WHERE s.changed > ? AND s.machine_id = ? ORDER BY s.changed`, afterPos, machineID)
		return all, err
	})
}

// Blobs returns the blobs that a machine's sessions refer to.
func (s *Store) Blobs(ctx context.Context, machineID string) ([]string, error) {
	return list(ctx, s.db, scanValue[string], `SELECT DISTINCT r.blob FROM sessions s JOIN blob_refs r ON r.session = s.key
		WHERE s.machine_id = ?`, machineID)
}

// Owners returns the sessions that refer to a blob.
func (s *Store) Owners(ctx context.Context, blob string) ([]sessions.Session, error) {
	return list(ctx, s.db, scanSession, selectHeads+`WHERE s.key IN (SELECT session FROM blob_refs WHERE blob = ?)`, blob)
}
