package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/search"
)

func (t *tx) indexTerms(pos int64, entry *sessions.Entry) error {
	terms := search.Terms(entry.Searchable())
	if terms == nil {
		return nil
	}
	joined := " " + strings.Join(terms, " ") + " "
	t.termBytes += len(joined)
	return t.exec(`INSERT INTO search (rowid, terms) VALUES (?, ?)`, pos, joined)
}

// Search returns the completed entries that hold every phrase: those of one session, or if sessionID is empty, of all
// outside the trash. Those with whole words come before those with a word that only begins so, and in each group
// the last stored first. An index finds the latest whole words at once, but has to gather every word with a beginning.
func (s *Store) Search(ctx context.Context, phrases []search.Phrase, sessionID string, limit int) ([]protocol.Hit, error) {
	if len(phrases) == 0 {
		return []protocol.Hit{}, nil
	}
	whole := make([]search.Phrase, len(phrases))
	for i, p := range phrases {
		whole[i].Terms = p.Terms
	}
	hits, err := s.hits(ctx, whole, phrases, sessionID, limit)
	if err != nil || len(hits) == limit {
		return hits, err
	}
	all, err := s.hits(ctx, phrases, phrases, sessionID, limit)
	listed := map[[2]string]bool{}
	for _, hit := range hits {
		listed[[2]string{hit.SessionID, hit.EntryID}] = true
	}
	for _, hit := range all {
		if len(hits) < limit && !listed[[2]string{hit.SessionID, hit.EntryID}] {
			hits = append(hits, hit)
		}
	}
	return hits, err
}

// CountHits counts all that Search would find. Unlike that, it takes longer the more there are.
func (s *Store) CountHits(ctx context.Context, phrases []search.Phrase, sessionID string) (int, error) {
	if len(phrases) == 0 {
		return 0, nil
	}
	const from = `search CROSS JOIN events e ON e.pos = search.rowid CROSS JOIN sessions s ON s.key = e.session`
	return count(ctx, s.db, from, s.matching(phrases, sessionID))
}

func (s *Store) matching(phrases []search.Phrase, sessionID string) (where condition) {
	match, args := s.engine.match(phrases)
	where.and(match, args...)
	if sessionID == "" {
		where.and(`s.trashed = 0`)
	} else {
		where.and(`s.id = ?`, sessionID)
	}
	return where
}

func (s *Store) hits(ctx context.Context, sought, shown []search.Phrase, sessionID string, limit int) ([]protocol.Hit, error) {
	where := s.matching(sought, sessionID)
	return list(ctx, s.db, func(rows *sql.Rows) (hit protocol.Hit, _ error) {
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
		hit.Snippet, hit.Matches = search.Snippet(entry.Searchable(), shown)
		return hit, nil
	}, `SELECT e.data, s.head, coalesce(m.name, '') FROM search CROSS JOIN events e ON e.pos = search.rowid CROSS JOIN sessions s ON s.key = e.session
		LEFT JOIN machines m ON m.id = s.machine_id WHERE `+where.text()+` ORDER BY search.rowid DESC LIMIT ?`, append(where.args, limit)...)
}
