package store

import (
	"context"
	"database/sql"
	"slices"
)

// Events returns a page of a session's log, and whether more follows. A turnID keeps only that turn's events.
func (s *Store) Events(ctx context.Context, sessionID string, afterSeq int64, turnID string, limit int) ([]Record, bool, error) {
	records, more, err := s.records(ctx, limit, `e.session = (SELECT key FROM sessions WHERE id = ?) AND e.seq > ? AND (?3 = '' OR e.turn_id = ?3) ORDER BY e.seq`, sessionID, afterSeq, turnID)
	if err == nil && len(records) == 0 {
		_, err = s.Head(ctx, sessionID)
	}
	return records, more, err
}

// EventsAfter returns a page of all sessions' events in the order of their commits, and whether more follows.
func (s *Store) EventsAfter(ctx context.Context, pos int64, limit int) ([]Record, bool, error) {
	for {
		records, more, err := s.records(ctx, limit, `e.pos > ? ORDER BY e.pos`, pos)
		if len(records) > 0 {
			pos = records[len(records)-1].Pos
		}
		records = slices.DeleteFunc(records, func(r Record) bool { return r.Pos < s.ListedAt(r.Event.SessionID) })
		if len(records) > 0 || !more {
			return records, more, err
		}
	}
}

// Position returns the position of the last committed event.
func (s *Store) Position(ctx context.Context) (int64, error) { return position(ctx, s.db) }

func (s *Store) records(ctx context.Context, limit int, where string, args ...any) ([]Record, bool, error) {
	p := page{limit: limit}
	records, err := list(ctx, s.db, func(rows *sql.Rows) (r Record, err error) {
		if err := rows.Scan(&r.Pos, &r.Event.SessionID, &r.Event.Seq, (*[]byte)(&r.Data), &r.Epoch); err != nil {
			return r, err
		}
		return r, p.add(len(r.Data))
	}, `SELECT e.pos, s.id, e.seq, e.data,
			(SELECT epoch FROM epochs WHERE session = e.session AND seq <= e.seq ORDER BY seq DESC LIMIT 1)
		FROM log e CROSS JOIN sessions s ON s.key = e.session WHERE `+where+` LIMIT ?`, append(args, limit+1)...)
	return records, p.more, err
}
