package store

import "context"

// Inbox returns the pending interactions, the unread reviews, their sessions, and the sessions with news of a pull request.
// The reviews of turns that completed are left out, unless they are asked for.
func (s *Store) Inbox(ctx context.Context, completed bool) (Changes, error) {
	unread := `NOT r.read AND r.failed = true`
	if completed {
		unread = `NOT r.read`
	}
	return view(ctx, s, func(q querier) (Changes, error) {
		c, err := readChanges(ctx, q, `s.trashed = ? AND s.key IN (SELECT session FROM interactions t WHERE t.open
			UNION SELECT key FROM sessions WHERE instr(head, '"news":[') > 0
			UNION SELECT session FROM reviews r WHERE `+unread+`)`, 0, `t.open`)
		if err != nil {
			return c, err
		}
		c.Reviews, err = readReviews(ctx, q, unread+failuresFirst)
		return c, err
	})
}

// WasRead reports whether the turn that ended at an event of a machine's session, or a later one, has been looked at.
func (s *Store) WasRead(ctx context.Context, machineID, sessionID string, seq int64) (bool, error) {
	var where condition
	where.and(`t.session IN (SELECT key FROM sessions WHERE id = ? AND machine_id = ?)`, sessionID, machineID)
	where.and(`t.seq >= ? AND t.read`, seq)
	found, err := count(ctx, s.db, `reviews t`, where)
	return found > 0, err
}
