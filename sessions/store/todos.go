package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"

	"switchboard/sessions"
)

const (
	// todoEvents is how many events are read at once.
	todoEvents = 1000
	// A fork has its parent's turns without their lists, so those are looked for in up to todoLogs sessions.
	todoLogs = 100
)

// TodosAt returns the to-do list as it was at an entry, or nil if none is found.
func (s *Store) TodosAt(ctx context.Context, sessionID, entryID string) ([]sessions.Todo, error) {
	listers, err := s.todoListers(ctx, sessionID)
	if err != nil || len(listers) == 0 {
		return nil, err
	}
	turnIDs, err := list(ctx, s.db, scanValue[string], `WITH RECURSIVE branch (parent_id, first_seq, pos) AS (
			SELECT parent_id, first_seq, pos FROM entries WHERE session = (SELECT key FROM sessions WHERE id = ?1) AND id = ?2
			UNION ALL
			SELECT t.parent_id, t.first_seq, t.pos FROM branch b
			JOIN entries t ON t.session = (SELECT key FROM sessions WHERE id = ?1) AND t.id = b.parent_id WHERE t.first_seq < b.first_seq)
		SELECT e.turn_id FROM branch b CROSS JOIN events e ON e.pos = b.pos WHERE e.turn_id IS NOT NULL
		GROUP BY e.turn_id ORDER BY max(b.first_seq) DESC`, sessionID, entryID)
	if err != nil {
		return nil, err
	}
	for _, turnID := range turnIDs {
		for _, id := range listers[turnID] {
			if todos, err := s.todosOfTurn(ctx, id, turnID, entryID); todos != nil || err != nil {
				return todos, err
			}
		}
	}
	return nil, nil
}

// todoListers returns, for each turn that has set a list, the sessions of a lineage in whose logs it has.
func (s *Store) todoListers(ctx context.Context, sessionID string) (map[string][]string, error) {
	listers := map[string][]string{}
	for _, id := range s.lineage(ctx, sessionID) {
		turnIDs, err := list(ctx, s.db, scanValue[string], `SELECT DISTINCT turn_id FROM events
			WHERE session = (SELECT key FROM sessions WHERE id = ?) AND turn_id IS NOT NULL AND instr(data, ?) > 0`,
			id, []byte(`"type":"`+sessions.TodosUpdated+`"`))
		if err != nil {
			return nil, err
		}
		for _, turnID := range turnIDs {
			listers[turnID] = append(listers[turnID], id)
		}
	}
	return listers, nil
}

// lineage returns a session and those that it was forked from, as far as the store has them.
func (s *Store) lineage(ctx context.Context, sessionID string) (ids []string) {
	for id := sessionID; id != "" && len(ids) < todoLogs; {
		head, err := s.Head(ctx, id)
		if err != nil {
			break
		}
		ids = append(ids, id)
		id = head.Session.ParentID
	}
	return ids
}

// todosOfTurn returns the last list that a turn has set, leaving out what came with the entries after one.
func (s *Store) todosOfTurn(ctx context.Context, sessionID, turnID, lastEntryID string) (todos []sessions.Todo, _ error) {
	// Without these bounds, each turn would cost a pass over the whole log.
	var after, last int64
	var isOpen bool
	err := s.db.QueryRowContext(ctx, `SELECT f.seq, l.seq, t.open FROM turns t JOIN events f ON f.pos = t.first_pos JOIN events l ON l.pos = t.pos
		WHERE t.session = (SELECT key FROM sessions WHERE id = ?) AND t.id = ?`, sessionID, turnID).Scan(&after, &last, &isOpen)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if isOpen {
		last = math.MaxInt64
	}
	for {
		records, more, err := s.records(ctx, todoEvents, `e.session = (SELECT key FROM sessions WHERE id = ?)
			AND e.seq > ? AND e.seq <= ? AND e.turn_id = ? ORDER BY e.seq`, sessionID, after, last, turnID)
		for _, record := range records {
			var e sessions.Event
			if err := json.Unmarshal(record.Data, &e); err != nil {
				return nil, err
			}
			if e.Payload.Entry != nil && e.Payload.Entry.ParentID == lastEntryID {
				return todos, nil
			}
			if e.Type == sessions.TodosUpdated {
				todos = e.Payload.Todos
			}
			after = e.Seq
		}
		if err != nil || !more {
			return todos, err
		}
	}
}
