package store

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// recentSessions is how many sessions an overview has, beside those that are working or waiting.
const recentSessions = 200

// Changes is a set of whole sessions and interactions, as of one position in the store.
type Changes struct {
	Pos          int64
	Sessions     []sessions.Session
	Interactions []sessions.Interaction
	Reviews      []protocol.Review
	// Unread counts all unread reviews. It is nil if that has not changed.
	Unread *int
	// Removed holds the ids of purged sessions. One that has come back since is among Sessions too.
	Removed []string
}

// overviewReviews picks every unread failure, and the latest of the other unread reviews.
const overviewReviews = `SELECT session FROM reviews WHERE NOT read AND failed = true
	UNION SELECT session FROM (SELECT session FROM reviews WHERE NOT read AND failed = false ORDER BY pos DESC LIMIT ?1) latest`

// alwaysListed picks the sessions that are pinned or have something in the inbox about their pull request, however old they are.
const alwaysListed = `SELECT key FROM sessions WHERE instr(head, '"news":[') > 0 OR instr(head, '"pinned":true') > 0`

// Overview returns the live, the pinned and the recent sessions, those with news, all pending interactions, and the reviews that matter most.
func (s *Store) Overview(ctx context.Context) (Changes, error) {
	return view(ctx, s, func(q querier) (Changes, error) {
		c, err := readChanges(ctx, q, `s.trashed = 0 AND s.key IN (SELECT key FROM sessions WHERE status IN ('working', 'waiting')
		UNION SELECT key FROM (SELECT key FROM sessions WHERE trashed = 0 ORDER BY changed DESC LIMIT ?1) recent
		UNION `+alwaysListed+` UNION `+overviewReviews+`)`, recentSessions, `t.open`)
		if err != nil {
			return c, err
		}
		if c.Reviews, err = readReviews(ctx, q, `r.session IN (`+overviewReviews+`)`+failuresFirst, recentSessions); err != nil {
			return c, err
		}
		unread, err := countUnread(ctx, q)
		c.Unread = &unread
		return c, err
	})
}

// ChangesAfter returns the sessions and interactions that have changed after a position.
func (s *Store) ChangesAfter(ctx context.Context, pos int64) (Changes, error) {
	return view(ctx, s, func(q querier) (Changes, error) {
		c, err := readChanges(ctx, q, `s.changed > ?`, pos, `t.pos > ?`, pos)
		if err == nil {
			c.Reviews, err = readReviews(ctx, q, `r.changed > ? ORDER BY r.pos`, pos)
		}
		if err == nil {
			c.Removed, err = list(ctx, q, scanValue[string], `SELECT id FROM tombstones WHERE pos > ?`, pos)
		}
		if err == nil && len(c.Reviews)+len(c.Removed) > 0 {
			c.Unread = new(int)
			*c.Unread, err = countUnread(ctx, q)
		}
		return c, err
	})
}

func readChanges(ctx context.Context, q querier, whichSessions string, arg int64, whichInteractions string, args ...any) (c Changes, err error) {
	if c.Pos, err = position(ctx, q); err != nil {
		return c, err
	}
	if c.Sessions, err = list(ctx, q, scanSession, selectHeads+`WHERE `+whichSessions+` ORDER BY s.changed DESC`, arg); err != nil {
		return c, err
	}
	c.Interactions, err = readInteractions(ctx, q, whichInteractions, args...)
	return c, err
}
