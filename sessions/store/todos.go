package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"switchboard/sessions"
)

// A branch's to-do list is looked for in the last todoTurns turns among its last todoEntries entries.
// A fork has its parent's turns without their lists, so those are looked for in up to todoLogs sessions.
const (
	todoTurns   = 20
	todoEntries = 1000
	todoLogs    = 10
)

// TodosAt returns the to-do list as it was at an entry, or nil if none is found.
func (s *Store) TodosAt(ctx context.Context, sessionID, entryID string) ([]sessions.Todo, error) {
	if entryID == "" {
		return nil, nil
	}
	branch, err := s.Branch(ctx, sessionID, entryID, "", todoEntries)
	if err != nil {
		return nil, err
	}
	var turnIDs []string
	for _, entry := range slices.Backward(branch.Entries) {
		if entry.TurnID != "" && len(turnIDs) < todoTurns && !slices.Contains(turnIDs, entry.TurnID) {
			turnIDs = append(turnIDs, entry.TurnID)
		}
	}
	lineage := s.lineage(ctx, sessionID)
	for _, turnID := range turnIDs {
		for _, id := range lineage {
			if todos, err := s.todosOfTurn(ctx, id, turnID, entryID); todos != nil || err != nil {
				return todos, err
			}
		}
	}
	return nil, nil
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
		records, more, err := s.records(ctx, todoEntries, `e.session = (SELECT key FROM sessions WHERE id = ?)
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
