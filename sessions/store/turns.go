package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strconv"

	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/sessions"
)

const inSession = `t.session = (SELECT key FROM sessions WHERE id = ?)`

// readObjects returns the latest form of each matching row of a read table, oldest first.
func readObjects[T any](ctx context.Context, q querier, table string, pick func(sessions.Payload) T, where string, args ...any) ([]T, error) {
	return list(ctx, q, func(rows *sql.Rows) (item T, err error) {
		e, err := scanEvent(rows)
		if err == nil {
			item = pick(e.Payload)
		}
		return item, err
	}, `SELECT e.data FROM `+table+` t CROSS JOIN events e ON e.pos = t.pos WHERE `+where+` AND `+listed+` ORDER BY t.first_pos`, args...)
}

func wholeTurn(p sessions.Payload) sessions.Turn { return *p.Turn }

func listedTurns() func(sessions.Payload) sessions.Turn {
	listed := sessions.TurnLister()
	return func(p sessions.Payload) sessions.Turn { return listed(*p.Turn) }
}

func readInteractions(ctx context.Context, q querier, where string, args ...any) ([]sessions.Interaction, error) {
	return readObjects(ctx, q, "interactions", func(p sessions.Payload) sessions.Interaction { return *p.Interaction }, where, args...)
}

// scope narrows a condition to a session, which must exist, unless sessionID is empty.
func (s *Store) scope(ctx context.Context, where, sessionID string) (string, []any, error) {
	if sessionID == "" {
		return where, nil, nil
	}
	key, _, err := readHead(ctx, s.db, sessionID)
	return where + ` AND t.session = ?`, []any{key}, err
}

// Turn returns one turn of a session.
func (s *Store) Turn(ctx context.Context, sessionID, id string) (sessions.Turn, error) {
	found, err := readObjects(ctx, s.db, "turns", wholeTurn, inSession+` AND t.id = ?`, sessionID, id)
	return only(found, err, "turn", id)
}

// Turns returns the turns of a session, or of all if sessionID is empty, oldest first.
func (s *Store) Turns(ctx context.Context, sessionID string, unfinishedOnly bool) ([]sessions.Turn, error) {
	where, args, err := s.scope(ctx, whichTurns(unfinishedOnly), sessionID)
	if err != nil {
		return nil, err
	}
	return readObjects(ctx, s.db, "turns", listedTurns(), where, args...)
}

// Interaction returns one interaction of a session.
func (s *Store) Interaction(ctx context.Context, sessionID, id string) (sessions.Interaction, error) {
	found, err := readInteractions(ctx, s.db, inSession+` AND t.id = ?`, sessionID, id)
	return only(found, err, "interaction", id)
}

// Pending returns a page of the pending interactions of a session, or of all if sessionID is empty, oldest first.
func (s *Store) Pending(ctx context.Context, sessionID, cursor string, limit int) ([]sessions.Interaction, paging.Page, error) {
	payloads, at, err := s.objectPage(ctx, objectQuery{"interactions", `t.open`, sessionID, cursor, limit, sessions.EventLimit})
	found := []sessions.Interaction{}
	for _, p := range payloads {
		found = append(found, *p.Interaction)
	}
	return found, at, err
}

// TurnPage is a page of Turns.
func (s *Store) TurnPage(ctx context.Context, sessionID string, unfinishedOnly bool, cursor string, limit int) ([]sessions.Turn, paging.Page, error) {
	// The lister cuts a long text short.
	const listedBytes = 1 << 10
	payloads, at, err := s.objectPage(ctx, objectQuery{"turns", whichTurns(unfinishedOnly), sessionID, cursor, limit, listedBytes})
	found := []sessions.Turn{}
	listed := listedTurns()
	for _, p := range payloads {
		found = append(found, listed(p))
	}
	return found, at, err
}

func whichTurns(unfinishedOnly bool) string {
	if unfinishedOnly {
		return `t.open`
	}
	return `true`
}

// objectQuery picks a page of a read table.
type objectQuery struct {
	table, where      string
	sessionID, cursor string
	limit             int
	// mostBytes is the most that one row counts for in the size of the page.
	mostBytes int
}

// objectPage has the position of a row as its cursor, so that rows which leave the list make it skip no others.
func (s *Store) objectPage(ctx context.Context, o objectQuery) (found []sessions.Payload, at paging.Page, _ error) {
	after, err := paging.Start(o.cursor)
	if err != nil {
		return nil, at, err
	}
	where, args, err := s.scope(ctx, o.where, o.sessionID)
	if err != nil {
		return nil, at, err
	}
	where += ` AND ` + listed
	if at.Total, err = count(ctx, s.db, o.table+` t`, condition{[]string{where}, args}); err != nil {
		return nil, at, err
	}
	room := page{limit: o.limit}
	last := after
	scan := func(rows *sql.Rows) (sessions.Payload, error) {
		var (
			data sql.RawBytes
			pos  int
			e    sessions.Event
		)
		if err := rows.Scan(&data, &pos); err != nil {
			return e.Payload, err
		}
		if err := room.add(min(len(data), o.mostBytes)); err != nil {
			return e.Payload, err
		}
		last = pos
		err := json.Unmarshal(data, &e)
		return e.Payload, err
	}
	found, err = list(ctx, s.db, scan, `SELECT e.data, t.first_pos FROM `+o.table+` t CROSS JOIN events e ON e.pos = t.pos
		WHERE `+where+` AND t.first_pos > ? ORDER BY t.first_pos LIMIT ?`, append(args, after, o.limit+1)...)
	if room.more {
		at.NextCursor = strconv.Itoa(last)
	}
	return found, at, err
}

func only[T any](found []T, err error, what, id string) (item T, _ error) {
	if err != nil {
		return item, err
	}
	if len(found) == 0 {
		return item, fault.NotFound.Errorf("this session has no %s %.64q", what, id)
	}
	return found[0], nil
}
