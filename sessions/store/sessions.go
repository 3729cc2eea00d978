package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Streamed text does not rewrite its session's row, so a reader adds the last delta if that came later.
const (
	laterDeltas = ` FROM deltas d WHERE d.session = s.key AND d.seq > s.seq ORDER BY d.seq DESC LIMIT 1)`
	lastSeq     = `coalesce((SELECT d.seq` + laterDeltas + `, s.seq)`
	// A session shows its machine's present name, not the one that its log recorded.
	selectHeads = `SELECT s.key, s.head, m.name, (SELECT d.data` + laterDeltas + ` FROM sessions s LEFT JOIN machines m ON m.id = s.machine_id `
)

type headRow struct {
	key  int64
	head sessions.Head
}

func scanHead(rows *sql.Rows) (row headRow, err error) {
	var (
		data, delta sql.RawBytes
		machine     sql.NullString
	)
	if err = rows.Scan(&row.key, &data, &machine, &delta); err == nil {
		err = json.Unmarshal(data, &row.head)
	}
	if err == nil && delta != nil {
		var last sessions.Event
		err = json.Unmarshal(delta, &last)
		row.head.Apply(last)
	}
	if machine.Valid {
		row.head.Session.Machine = machine.String
	}
	return row, err
}

func scanSession(rows *sql.Rows) (sessions.Session, error) {
	row, err := scanHead(rows)
	return row.head.Session, err
}

func readHead(ctx context.Context, q querier, id string) (int64, sessions.Head, error) {
	found, err := list(ctx, q, scanHead, selectHeads+`WHERE s.id = ?`, id)
	if err != nil {
		return 0, sessions.Head{}, err
	}
	if len(found) == 0 {
		return 0, sessions.Head{}, fault.NotFound.Errorf("there is no session %.64q", id)
	}
	return found[0].key, found[0].head, nil
}

// Head returns a session and its running turn's id.
func (s *Store) Head(ctx context.Context, id string) (sessions.Head, error) {
	_, head, err := readHead(ctx, s.db, id)
	return head, err
}

// Tip returns the last seq of a session's log, and a number that is new whenever the log is replaced by another.
func (s *Store) Tip(ctx context.Context, id string) (seq, logID int64, err error) {
	key, head, err := readHead(ctx, s.db, id)
	return head.Session.Seq, key, err
}

// Filter picks sessions. An empty field matches all.
type Filter struct {
	MachineID string
	Workspace string
	Status    sessions.Status
	// Trashed picks those in the trash in place of the others.
	Trashed  bool
	Archived *bool
}

func (f Filter) condition() (where condition) {
	if f.Trashed {
		where.and(`s.trashed > 0`)
	} else {
		where.and(`s.trashed = 0`)
	}
	if f.Archived != nil {
		where.and(`(instr(s.head, '"archivedAt":') > 0) = ?`, *f.Archived)
	}
	for _, c := range [][2]string{{"machine_id", f.MachineID}, {"workspace", f.Workspace}, {"status", string(f.Status)}} {
		if c[1] != "" {
			where.and(`s.`+c[0]+` = ?`, c[1])
		}
	}
	return where
}

// CountSessions counts those that match.
func (s *Store) CountSessions(ctx context.Context, filter Filter) (int, error) {
	return count(ctx, s.db, `sessions s`, filter.condition())
}

// Sessions returns a page of sessions, newest first, and the cursor of the next page, or "" at the end.
func (s *Store) Sessions(ctx context.Context, filter Filter, cursor string, limit int) ([]sessions.Session, string, error) {
	where := filter.condition()
	if cursor != "" {
		if _, err := s.Head(ctx, cursor); fault.KindOf(err) == fault.NotFound {
			return nil, "", fault.Invalid.Errorf("the cursor is not one that this list gave, or is out of date: list from the start")
		}
		where.and(`(s.created, s.id) < (SELECT created, id FROM sessions WHERE id = ?)`, cursor)
	}
	room := page{limit: limit}
	scan := func(rows *sql.Rows) (sessions.Session, error) {
		session, err := scanSession(rows)
		if err != nil {
			return session, err
		}
		return session, room.add(len(session.SystemPrompt) + sessionBytes)
	}
	found, err := list(ctx, s.db, scan, selectHeads+`WHERE `+where.text()+` ORDER BY s.created DESC, s.id DESC LIMIT ?`, append(where.args, limit+1)...)
	if err != nil || !room.more {
		return found, "", err
	}
	return found, found[len(found)-1].ID, nil
}

// Last returns the session of a machine's workspace that changed last, among those outside the trash that fit, or "".
func (s *Store) Last(ctx context.Context, machineID, workspace string, fits func(sessions.Session) bool) (id string, err error) {
	found, err := list(ctx, s.db, scanSession, selectHeads+`WHERE s.machine_id = ? AND s.workspace = ? AND s.trashed = 0 ORDER BY s.changed DESC`, machineID, workspace)
	if i := slices.IndexFunc(found, fits); i >= 0 {
		id = found[i].ID
	}
	return id, err
}

// sessionsWith returns those of a machine's sessions that fit. The database passes only those whose JSON holds a clue.
func (s *Store) sessionsWith(ctx context.Context, machineID, where, clue string, fits func(sessions.Session) bool) ([]sessions.Session, error) {
	found, err := list(ctx, s.db, scanSession, selectHeads+`WHERE s.machine_id = ? AND instr(s.head, ?) > 0 AND `+where, machineID, []byte(clue))
	return slices.DeleteFunc(found, func(s sessions.Session) bool { return !fits(s) }), err
}

// Held returns a machine's sessions that have a hold.
func (s *Store) Held(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `true`, `"hold":`, func(s sessions.Session) bool { return s.Hold != nil })
}

// WithBackground returns a machine's sessions whose agent is recorded as keeping something going.
func (s *Store) WithBackground(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `true`, `"background":`, func(s sessions.Session) bool { return len(s.Background) > 0 })
}

// WithPullRequest returns a machine's sessions that have the link of one, trashed ones too.
func (s *Store) WithPullRequest(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `true`, `"pullRequest":`, func(s sessions.Session) bool { return s.PullRequest != "" })
}

// Unclosed returns a machine's sessions that are not closed.
func (s *Store) Unclosed(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return list(ctx, s.db, scanSession, selectHeads+`WHERE s.status != 'closed' AND s.machine_id = ?`, machineID)
}

// InterruptedRuns returns a machine's team runs whose last turn was interrupted, unless they are closed.
func (s *Store) InterruptedRuns(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `s.key IN (SELECT session FROM latest WHERE type = 'team.updated') AND s.status != 'closed'`, `"lastTurn":`,
		func(s sessions.Session) bool { return s.LastTurn == sessions.Interrupted })
}

// UnfinishedInWorktrees returns a machine's open sessions in worktrees whose last turn was interrupted, or that have had none.
func (s *Store) UnfinishedInWorktrees(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `s.status != 'closed'`, `"worktree":`, func(s sessions.Session) bool {
		return s.Worktree != nil && (s.LastTurn == sessions.Interrupted || s.LastTurn == "")
	})
}

// InWorktree returns a machine's sessions that work in a worktree, trashed ones too.
func (s *Store) InWorktree(ctx context.Context, machineID, path string) ([]sessions.Session, error) {
	return s.sessionsWith(ctx, machineID, `true`, `"worktree":`, func(s sessions.Session) bool { return s.Worktree != nil && s.Worktree.Path == path })
}

// Holding returns the session of a machine that has had a conversation of an outside agent's, or "".
func (s *Store) Holding(ctx context.Context, machineID, ref string) (id string, err error) {
	found, err := list(ctx, s.db, scanValue[string], `SELECT s.id FROM agent_refs r JOIN sessions s ON s.key = r.session WHERE r.ref = ? AND s.machine_id = ?`, short(ref), machineID)
	return cmp.Or(found...), err
}

// Counts returns how many sessions have each status.
func (s *Store) Counts(ctx context.Context) (map[sessions.Status]int, error) {
	counts := map[sessions.Status]int{}
	_, err := list(ctx, s.db, func(rows *sql.Rows) (n int, err error) {
		var status sessions.Status
		err = rows.Scan(&status, &n)
		counts[status] = n
		return n, err
	}, `SELECT status, count(*) FROM sessions WHERE trashed = 0 GROUP BY status`)
	return counts, err
}

// Unsettled returns the ids of a machine's sessions that have an unfinished turn, entry or interaction.
func (s *Store) Unsettled(ctx context.Context, machineID string) ([]string, error) {
	return list(ctx, s.db, scanValue[string], `SELECT id FROM sessions WHERE machine_id = ? AND key IN (
		SELECT session FROM turns WHERE open UNION SELECT session FROM entries WHERE open
		UNION SELECT session FROM interactions WHERE open)`, machineID)
}

// Waiting returns the ids of a machine's sessions that have a pending interaction.
func (s *Store) Waiting(ctx context.Context, machineID string) ([]string, error) {
	return list(ctx, s.db, scanValue[string], `SELECT id FROM sessions WHERE status = 'waiting' AND machine_id = ?`, machineID)
}
