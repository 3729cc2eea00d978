package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// replyBytes is how much of a reply or an error a review carries.
const replyBytes = 2000

// sessionBytes is about the size of a session's JSON, without its system prompt.
const sessionBytes = 2000

const failuresFirst = ` ORDER BY r.failed DESC, r.pos DESC`

// review keeps a session's review up to date, given the session as it was before an event.
// What a run asks of a team's member has none, since the run has, and does not count as a look at the member's own work.
// A set-up that succeeds has none either, since the work has yet to begin.
func (t *tx) review(key int64, r Record, before sessions.Head) error {
	event := r.Event
	turn := event.Payload.Turn
	isMember := before.Session.Member != nil
	ended := event.Type == sessions.TurnFinished && turn.ID == before.RunningTurnID && turn.Status != sessions.Canceled
	onlySetUp := ended && turn.Shell != nil && turn.Shell.Setup && turn.Status == sessions.Completed
	if ended && !onlySetUp && (!isMember || turn.ByAgent || turn.OutsideRun) {
		return t.exec(`INSERT INTO reviews VALUES (?1, ?2, ?3, ?4, false, ?2, ?5)
			ON CONFLICT (session) DO UPDATE SET pos = ?2, seq = ?3, reply_id = ?4, read = false, changed = ?2, failed = ?5`,
			key, r.Pos, event.Seq, before.ReplyID, turn.Status != sessions.Completed)
	}
	prompted := event.Type == sessions.TurnQueued && !turn.Held && (!isMember || turn.OutsideRun)
	trashed := event.Payload.Session != nil && !event.Payload.Session.TrashedAt.IsZero()
	archived := event.Payload.Session != nil && !event.Payload.Session.ArchivedAt.IsZero()
	if prompted || trashed || archived || event.Type == sessions.LeafMoved {
		return t.exec(`UPDATE reviews SET read = true, changed = ? WHERE session = ? AND NOT read`, r.Pos, key)
	}
	return nil
}

// MarkRead marks reviews as read.
func (s *Store) MarkRead(marks []protocol.ReadMark) error {
	return s.write(func(t *tx) (err error) {
		t.pos++
		for _, mark := range marks {
			err = cmp.Or(err, t.exec(`UPDATE reviews AS t SET read = true, changed = ? WHERE `+inSession+` AND seq <= ? AND NOT read`, t.pos, mark.SessionID, mark.Seq))
		}
		return err
	})
}

// Unread returns a page of the reviews that nobody has read, and their sessions. Failures come first, then the newest.
func (s *Store) Unread(ctx context.Context, cursor string, limit int) (UnreadPage, error) {
	var where condition
	where.and(`NOT r.read`)
	if cursor != "" {
		failed, pos, err := parseCursor(cursor)
		if err != nil {
			return UnreadPage{}, err
		}
		where.and(`(r.failed, r.pos) < (?, ?)`, failed != 0, pos)
	}
	return view(ctx, s, func(q querier) (found UnreadPage, err error) {
		if found.Total, err = countUnread(ctx, q); err != nil {
			return found, err
		}
		found.Reviews, err = readReviews(ctx, q, where.text()+failuresFirst+` LIMIT ?`, append(where.args, limit+1)...)
		if err != nil {
			return found, err
		}
		return found, found.addSessions(ctx, q, limit)
	})
}

// UnreadPage is a page of unread reviews.
type UnreadPage struct {
	paging.Page
	Reviews  []protocol.Review
	Sessions []sessions.Session
}

// addSessions reads the session of each review, and ends the page where it is full.
func (u *UnreadPage) addSessions(ctx context.Context, q querier, limit int) error {
	u.Sessions = []sessions.Session{}
	room := page{limit: limit}
	for i, review := range u.Reviews {
		_, head, err := readHead(ctx, q, review.SessionID)
		if err != nil {
			return err
		}
		if room.add(len(review.Reply)+len(review.Error)+len(head.Session.SystemPrompt)+sessionBytes) != nil {
			u.Reviews = u.Reviews[:i]
			u.NextCursor, err = cursorAfter(ctx, q, u.Reviews[i-1])
			return err
		}
		u.Sessions = append(u.Sessions, head.Session)
	}
	return nil
}

func cursorAfter(ctx context.Context, q querier, r protocol.Review) (string, error) {
	var pos int64
	err := q.QueryRowContext(ctx, `SELECT pos FROM reviews t WHERE `+inSession, r.SessionID).Scan(&pos)
	if r.Status == sessions.Completed {
		return formatCursor(0, pos), err
	}
	return formatCursor(1, pos), err
}

func countUnread(ctx context.Context, q querier) (int, error) {
	return count(ctx, q, `reviews`, condition{clauses: []string{`NOT read`}})
}

func readReviews(ctx context.Context, q querier, where string, args ...any) ([]protocol.Review, error) {
	return list(ctx, q, func(rows *sql.Rows) (r protocol.Review, _ error) {
		var (
			turnData, replyData sql.RawBytes
			ended, reply        sessions.Event
		)
		if err := cmp.Or(rows.Scan(&turnData, &replyData, &r.Read), json.Unmarshal(turnData, &ended), json.Unmarshal(replyData, &reply)); err != nil {
			return r, err
		}
		turn := ended.Payload.Turn
		return protocol.Review{
			SessionID: ended.SessionID, TurnID: turn.ID, Seq: ended.Seq, Status: turn.Status,
			Reply: sessions.Cut(cmp.Or(reply.Payload.Entry, &sessions.Entry{}).Text, replyBytes),
			Error: sessions.Cut(turn.Error, replyBytes), FinishedAt: turn.FinishedAt, Read: r.Read,
		}, nil
	}, `SELECT e.data, coalesce((SELECT data FROM entries t CROSS JOIN events USING (pos) WHERE t.session = r.session AND t.id = r.reply_id), '{}'), r.read
		FROM reviews r CROSS JOIN events e ON e.pos = r.pos WHERE `+where, args...)
}
