package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/search"
)

// Hit is an entry that matches a search.
type Hit struct {
	SessionID   string             `json:"sessionId"`
	SessionName string             `json:"sessionName"`
	Machine     string             `json:"machine"`
	EntryID     string             `json:"entryId"`
	Kind        sessions.EntryKind `json:"kind"`
	CreatedAt   time.Time          `json:"createdAt"`
	// One line of plain text from around the first match.
	Snippet string `json:"snippet"`
	// The words there that match, as they are written.
	Matches []string `json:"matches"`
}

// Search returns the completed entries that hold every phrase, the last stored first: those of one
// session, or if sessionID is empty, of all outside the trash.
func (s *Store) Search(ctx context.Context, phrases []search.Phrase, sessionID string, limit int) ([]Hit, error) {
	if len(phrases) == 0 {
		return []Hit{}, nil
	}
	var match []string
	for _, p := range phrases {
		// A term holds nothing but letters and digits.
		quoted := `"` + strings.Join(p.Terms, " ") + `"`
		if p.Open {
			quoted += "*"
		}
		match = append(match, quoted)
	}
	return list(ctx, s.db, func(rows *sql.Rows) (hit Hit, _ error) {
		var (
			data, name sql.RawBytes
			e          sessions.Event
			head       sessions.Head
		)
		if err := cmp.Or(rows.Scan(&data, &name, &hit.Machine), json.Unmarshal(data, &e), json.Unmarshal(name, &head)); err != nil {
			return hit, err
		}
		entry := e.Payload.Entry
		hit.SessionID, hit.SessionName, hit.EntryID, hit.Kind, hit.CreatedAt = e.SessionID, head.Session.Name, entry.ID, entry.Kind, entry.CreatedAt
		hit.Snippet, hit.Matches = search.Snippet(entry.Searchable(), phrases)
		return hit, nil
	}, `SELECT e.data, s.head, coalesce(m.name, '') FROM search CROSS JOIN events e ON e.pos = search.rowid CROSS JOIN sessions s ON s.key = e.session
		LEFT JOIN machines m ON m.id = s.machine_id WHERE search MATCH ?1 AND (s.id = ?2 OR ?2 = '' AND s.trashed = 0)
		ORDER BY search.rowid DESC LIMIT ?3`, strings.Join(match, " "), sessionID, limit)
}
