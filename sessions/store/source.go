package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// sourceBatch is how many events a source reads at a time.
const sourceBatch = 64

var errPurgedMeanwhile = fault.NotFound.Errorf("the session was purged meanwhile")

// Source returns a session as of one read, but for the content of its blobs. It keeps only where each item lies, and
// reads those as they are needed, since an event never changes.
func (s *Store) Source(ctx context.Context, sessionID string) (sessions.Source, error) {
	return view(ctx, s, func(q querier) (sessions.Source, error) {
		key, source, err := beginSource(ctx, q, sessionID)
		if err != nil {
			return source, err
		}
		entries, unread := placesOf(ctx, q, `SELECT first_seq, pos FROM entries WHERE session = ?`, key)
		turns, unreadTurns := placesOf(ctx, q, `SELECT first_pos, pos FROM turns WHERE session = ?`, key)
		requests, unreadRequests := placesOf(ctx, q, `SELECT first_pos, pos FROM interactions WHERE session = ?`, key)
		source.EachTurn = itemsAt(ctx, s, turns, wholeTurn)
		source.EachInteraction = itemsAt(ctx, s, requests, func(p sessions.Payload) sessions.Interaction { return *p.Interaction })
		source.EachEntry, err = s.entriesAt(ctx, q, key, entries)
		return source, cmp.Or(unread, unreadTurns, unreadRequests, err)
	})
}

// BranchSource is Source for only the entries that lead to one, or with leafID nil, those of the active branch.
func (s *Store) BranchSource(ctx context.Context, sessionID string, leafID *string) (sessions.Source, error) {
	return view(ctx, s, func(q querier) (sessions.Source, error) {
		key, source, err := beginSource(ctx, q, sessionID)
		if err != nil {
			return source, err
		}
		source.Session.LeafID = *cmp.Or(leafID, &source.Session.LeafID)
		entries, err := placesOf(ctx, q, `WITH RECURSIVE branch (parent_id, first_seq, pos) AS (
				SELECT parent_id, first_seq, pos FROM entries WHERE session = ?1 AND id = ?2
				UNION ALL
				SELECT t.parent_id, t.first_seq, t.pos FROM branch b
				JOIN entries t ON t.session = ?1 AND t.id = b.parent_id WHERE t.first_seq < b.first_seq)
			SELECT first_seq, pos FROM branch`, key, source.Session.LeafID)
		if err != nil {
			return source, err
		}
		source.EachEntry, err = s.entriesAt(ctx, q, key, entries)
		return source, err
	})
}

func beginSource(ctx context.Context, q querier, sessionID string) (key int64, _ sessions.Source, _ error) {
	key, state, err := readState(ctx, q, sessionID, wholeTurn)
	a := sessions.Archive{
		Format: sessions.ArchiveFormat, Session: state.Session, Todos: append([]sessions.Todo{}, state.Todos...),
		Usage: state.Usage, Team: state.Team,
	}
	if err == nil {
		a.Session.Model, err = modelOf(ctx, q, state.Session)
	}
	source := a.Source()
	source.Blob = nil
	return key, source, err
}

// placesOf takes a query for a rank and a position, and returns the positions in their order. The database would sort in memory too,
// and take more.
func placesOf(ctx context.Context, q querier, query string, args ...any) ([]int64, error) {
	ranked, err := list(ctx, q, func(rows *sql.Rows) (row [2]int64, err error) {
		err = rows.Scan(&row[0], &row[1])
		return row, err
	}, query, args...)
	slices.SortFunc(ranked, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	places := make([]int64, len(ranked))
	for i, row := range ranked {
		places[i] = row[1]
	}
	return places, err
}

// entriesAt reads at once the few entries that their event does not hold as they are: those that are open, or have a label.
func (s *Store) entriesAt(ctx context.Context, q querier, key int64, places []int64) (iter.Seq2[sessions.Entry, error], error) {
	open, err := readEntries(ctx, q, key, &page{unbounded: true}, selectEntries+`AND t.open`, key)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	_, err = list(ctx, q, func(rows *sql.Rows) (id string, _ error) {
		var label string
		err := rows.Scan(&id, &label)
		labels[id] = label
		return id, err
	}, `SELECT id, label FROM entries WHERE session = ? AND length(label) > 0`, key)
	return itemsAt(ctx, s, places, func(p sessions.Payload) sessions.Entry {
		if i := slices.IndexFunc(open, func(e sessions.Entry) bool { return e.ID == p.Entry.ID }); i >= 0 {
			return open[i]
		}
		p.Entry.Label = labels[p.Entry.ID]
		return *p.Entry
	}), err
}

func itemsAt[T any](ctx context.Context, s *Store, places []int64, pick func(sessions.Payload) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var batch map[int64]sessions.Payload
		for i, pos := range places {
			var err error
			if _, isRead := batch[pos]; !isRead {
				batch, err = s.payloadsAt(ctx, places[i:min(len(places), i+sourceBatch)])
			}
			if _, isRead := batch[pos]; !isRead && err == nil {
				batch, err = s.payloadsAt(ctx, places[i:i+1])
			}
			payload, isRead := batch[pos]
			if err != nil || !isRead {
				yield(*new(T), cmp.Or(err, errPurgedMeanwhile))
				return
			}
			if !yield(pick(payload), nil) {
				return
			}
		}
	}
}

var selectAtPlaces = `SELECT pos, data FROM events WHERE pos IN (?` + strings.Repeat(`, ?`, sourceBatch-1) + `) ORDER BY pos`

// payloadsAt reads as many of some events as fit a page.
func (s *Store) payloadsAt(ctx context.Context, places []int64) (map[int64]sessions.Payload, error) {
	args := make([]any, sourceBatch)
	for i := range args {
		args[i] = places[min(i, len(places)-1)]
	}
	found := map[int64]sessions.Payload{}
	room := page{limit: sourceBatch}
	_, err := list(ctx, s.db, func(rows *sql.Rows) (pos int64, _ error) {
		var (
			data sql.RawBytes
			e    sessions.Event
		)
		if err := rows.Scan(&pos, &data); err != nil {
			return pos, err
		}
		if err := room.add(len(data)); err != nil {
			return pos, err
		}
		err := json.Unmarshal(data, &e)
		found[pos] = e.Payload
		return pos, err
	}, selectAtPlaces, args...)
	return found, err
}
