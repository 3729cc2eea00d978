package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"switchboard/sessions"
)

// State returns a session's state, and its open entries with their text so far.
func (s *Store) State(ctx context.Context, sessionID string) (state sessions.State, open []sessions.Entry, err error) {
	open, err = view(ctx, s, func(q querier) ([]sessions.Entry, error) {
		var key int64
		if key, state, err = readState(ctx, q, sessionID, wholeTurn); err != nil {
			return nil, err
		}
		return readEntries(ctx, q, key, unpaged, `SELECT e.data, t.open, t.label
			FROM entries t CROSS JOIN events e ON e.pos = t.pos WHERE t.session = ? AND t.open ORDER BY t.first_seq`, key)
	})
	return state, open, err
}

// Transcript returns the end of a session's active branch, or the part just above the entry before.
func (s *Store) Transcript(ctx context.Context, sessionID, before string, limit int) (sessions.Transcript, error) {
	return s.Branch(ctx, sessionID, "", before, limit)
}

// Branch is Transcript for the branch that ends at leafID, or for the active one if that is empty.
func (s *Store) Branch(ctx context.Context, sessionID, leafID, before string, limit int) (sessions.Transcript, error) {
	return view(ctx, s, func(q querier) (none sessions.Transcript, _ error) {
		key, state, err := readState(ctx, q, sessionID, listedTurns())
		if err != nil {
			return none, err
		}
		last := state.Session.LeafID
		if named := cmp.Or(before, leafID); named != "" {
			parents, err := list(ctx, q, scanValue[string], `SELECT parent_id FROM entries WHERE session = ? AND id = ?`, key, named)
			if last, err = only(parents, err, "entry", named); err != nil {
				return none, err
			}
			if before == "" {
				last = leafID
			}
		}
		p := page{limit: limit}
		entries, err := readEntries(ctx, q, key, p.add, `WITH RECURSIVE branch (parent_id, pos, open, label, depth) AS (
				SELECT parent_id, pos, open, label, 0 FROM entries WHERE session = ?1 AND id = ?2
				UNION ALL
				SELECT t.parent_id, t.pos, t.open, t.label, depth + 1 FROM branch b
				JOIN entries t ON t.session = ?1 AND t.id = b.parent_id WHERE depth < ?3)
			SELECT e.data, b.open, b.label FROM (SELECT * FROM branch ORDER BY depth LIMIT -1) b
			CROSS JOIN events e ON e.pos = b.pos ORDER BY b.depth`, key, last, limit)
		slices.Reverse(entries)
		return state.Transcript(entries, p.more), err
	})
}

func readState(ctx context.Context, q querier, id string, turn func(sessions.Payload) sessions.Turn) (key int64, state sessions.State, err error) {
	key, head, err := readHead(ctx, q, id)
	if err != nil {
		return key, state, err
	}
	latest, err := list(ctx, q, scanEvent, `SELECT e.data FROM latest t CROSS JOIN events e ON e.pos = t.pos WHERE t.session = ?`, key)
	if err != nil {
		return key, state, err
	}
	for _, e := range latest {
		state.Apply(e)
	}
	state.Head = head
	if state.Turns, err = readObjects(ctx, q, "turns", turn, `t.session = ? AND t.open`, key); err != nil {
		return key, state, err
	}
	state.Interactions, err = readInteractions(ctx, q, `t.session = ? AND t.open`, key)
	return key, state, err
}

// readEntries takes a query for an entry's event, whether it is open and its label. It adds an open one's deltas.
func readEntries(ctx context.Context, q querier, key int64, fits func(size int) error, query string, args ...any) ([]sessions.Entry, error) {
	return list(ctx, q, func(rows *sql.Rows) (none sessions.Entry, _ error) {
		var (
			data  []byte
			open  bool
			label string
			e     sessions.Event
			text  strings.Builder
		)
		if err := rows.Scan(&data, &open, &label); err != nil {
			return none, err
		}
		if err := json.Unmarshal(data, &e); err != nil {
			return none, err
		}
		if open {
			deltas, err := list(ctx, q, scanEvent, `SELECT data FROM events WHERE session = ? AND seq > ? AND delta_of = ? ORDER BY seq`,
				key, e.Seq, e.Payload.Entry.ID)
			if err != nil {
				return none, err
			}
			for _, delta := range deltas {
				text.WriteString(delta.Payload.Text)
			}
		}
		e.Payload.Entry.Label = label
		return e.Payload.Entry.Extend(text.String()), fits(len(data) + text.Len())
	}, query, args...)
}
