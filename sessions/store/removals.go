package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Removals returns those by which one decider purges some sessions now.
func Removals(by sessions.Decider, sessionIDs ...string) []protocol.Removal {
	removals := make([]protocol.Removal, len(sessionIDs))
	for i, id := range sessionIDs {
		removals[i] = protocol.Removal{SessionID: id, By: by, At: time.Now()}
	}
	return removals
}

// recordRemoval writes the audit's row for a session that is about to go.
func (t *tx) recordRemoval(r doomed) error {
	return t.exec(`INSERT INTO purges SELECT ?, s.id, s.machine_id, coalesce(m.name, ''), ?, ?, ?, ?, ?, ?
		FROM sessions s LEFT JOIN machines m ON m.id = s.machine_id WHERE s.key = ?`,
		t.pos, r.At.UnixMicro(), short(string(r.By.Kind)), short(r.By.Name), short(r.By.DeviceID), r.events, r.requests, r.key)
}

// LastRemoval returns how a session was last purged, if the audit says.
func (s *Store) LastRemoval(ctx context.Context, sessionID string) (_ protocol.Removal, found bool, _ error) {
	rows, err := list(ctx, s.db, scanPurge, selectPurges+`t.session_id = ? ORDER BY t.pos DESC LIMIT 1`, sessionID)
	if err != nil || len(rows) == 0 {
		return protocol.Removal{}, false, err
	}
	end := rows[0].Interaction.Resolution
	return protocol.Removal{SessionID: sessionID, By: end.By, At: end.At}, true, nil
}

const selectPurges = `SELECT t.pos, t.created, t.session_id, t.machine_id, coalesce(m.name, t.machine),
		t.by_kind, t.by_name, t.device_id, t.events, t.requests
	FROM purges t LEFT JOIN machines m ON m.id = t.machine_id WHERE `

// scanPurge gives a purge the form of a request that was decided, which every reader of the audit knows.
func scanPurge(rows *sql.Rows) (row auditRow, _ error) {
	var (
		sessionID string
		by        sessions.Decider
		counts    protocol.PurgeCounts
	)
	err := rows.Scan(&row.pos, &row.created, &sessionID, &row.MachineID, &row.Machine,
		&by.Kind, &by.Name, &by.DeviceID, &counts.Events, &counts.Requests)
	if err != nil {
		return row, err
	}
	at := time.UnixMicro(row.created).UTC()
	row.Purge = &counts
	row.Interaction = sessions.Interaction{
		ID:        fmt.Sprint("purge-", row.pos),
		SessionID: sessionID,
		Kind:      sessions.PurgeKind,
		Status:    sessions.Approved,
		Title: fmt.Sprintf("Purged a session of %s and %s",
			english.Plural(counts.Events, "event", ""), english.Plural(counts.Requests, "request", "")),
		CreatedAt:  at,
		Resolution: &sessions.Resolution{By: by, At: at},
	}
	return row, nil
}
