package store

import (
	"context"
	"database/sql"

	"switchboard/sessions"
)

const selectEntries = `SELECT e.data, t.open, t.label FROM entries t CROSS JOIN events e ON e.pos = t.pos WHERE t.session = ? `

// Nodes returns a session's whole tree, in the order in which it grew.
func (s *Store) Nodes(ctx context.Context, sessionID string) ([]sessions.Node, error) {
	return view(ctx, s, func(q querier) ([]sessions.Node, error) {
		key, head, err := readHead(ctx, q, sessionID)
		if err != nil {
			return nil, err
		}
		nodes, err := list(ctx, q, func(rows *sql.Rows) (n sessions.Node, err error) {
			err = rows.Scan(&n.EntryID, &n.ParentID, &n.Kind, &n.Text, &n.Label)
			return n, err
		}, `SELECT id, parent_id, kind, gist, label FROM entries WHERE session = ? ORDER BY first_seq`, key)
		sessions.MarkActive(nodes, head.Session.LeafID)
		return nodes, err
	})
}

// Entry returns one entry of a session, on whichever branch.
func (s *Store) Entry(ctx context.Context, sessionID, id string) (sessions.Entry, error) {
	return view(ctx, s, func(q querier) (sessions.Entry, error) {
		key, _, err := readHead(ctx, q, sessionID)
		if err != nil {
			return sessions.Entry{}, err
		}
		found, err := readEntries(ctx, q, key, &page{unbounded: true}, selectEntries+`AND t.id = ?`, key, id)
		return only(found, err, "entry", id)
	})
}

// Archive returns all of a session but the content of its blobs, from one read.
func (s *Store) Archive(ctx context.Context, sessionID string) (sessions.Archive, error) {
	return view(ctx, s, func(q querier) (a sessions.Archive, _ error) {
		key, state, err := readState(ctx, q, sessionID, wholeTurn)
		if err != nil {
			return a, err
		}
		a = sessions.Archive{Format: sessions.ArchiveFormat, Session: state.Session, Todos: append([]sessions.Todo{}, state.Todos...), Usage: state.Usage, Team: state.Team, Blobs: map[string][]byte{}}
		if a.Session.Model, err = modelOf(ctx, q, state.Session); err != nil {
			return a, err
		}
		if a.Entries, err = readEntries(ctx, q, key, &page{unbounded: true}, selectEntries+`ORDER BY t.first_seq`, key); err != nil {
			return a, err
		}
		if a.Turns, err = readObjects(ctx, q, "turns", wholeTurn, `t.session = ?`, key); err != nil {
			return a, err
		}
		a.Interactions, err = readInteractions(ctx, q, `t.session = ?`, key)
		return a, err
	})
}
