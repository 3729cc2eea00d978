package checkouts

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/workspace"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// Until an agent makes the first call of a turn that does more than read, a file that changes is somebody else's work.
// After that nothing can be told, since a command may have left something running.

// reportDelay is how much earlier than its report a call may have begun.
const reportDelay = 2 * time.Second

// quietTime is that part of a session's latest turn.
type quietTime struct {
	// from is zero if the turn had none, and until while it lasts.
	from, until time.Time
	// announced has when each call began whose kind is not yet known, by its entry. It is replaced, and never changed.
	announced map[string]time.Time
	// reportsCalls is set once the agent has reported one. The protocol lets an agent work without a word.
	reportsCalls bool
}

// quietTimes has one for each session that has had a turn. It is safe for concurrent use.
type quietTimes struct{ bySession sync.Map }

func (all *quietTimes) of(sessionID string) quietTime {
	found, _ := all.bySession.Load(sessionID)
	quiet, _ := found.(quietTime)
	return quiet
}

// observe is called on the session's goroutine.
func (all *quietTimes) observe(s sessions.Session, e sessions.Event) {
	quiet := all.of(s.ID)
	switch entry, turn := e.Payload.Entry, e.Payload.Turn; {
	case s.Status == sessions.Closed || s.Agent == sessions.TeamAgent:
		all.bySession.Delete(s.ID)
		return
	case e.Type == sessions.TurnStarted:
		quiet = quietTime{reportsCalls: quiet.reportsCalls}
		if !turn.Local && !turn.ByAgent && len(s.Background) == 0 {
			quiet.from = sessions.Now()
		}
	case entry != nil && entry.Tool != nil && !entry.Local:
		quiet.reportsCalls = true
		quiet.note(*entry)
	default:
		return
	}
	all.bySession.Store(s.ID, quiet)
}

func (q *quietTime) note(call sessions.Entry) {
	tool := call.Tool
	reads := []sessions.ToolKind{sessions.ToolRead, sessions.ToolSearch, sessions.ToolFetch}
	announced := map[string]time.Time{}
	maps.Copy(announced, q.announced)
	delete(announced, call.ID)
	if tool.Kind == sessions.ToolOther && tool.Status == sessions.ToolPending {
		announced[call.ID] = call.CreatedAt
	} else if tool.Command != "" || !slices.Contains(reads, tool.Kind) {
		q.until = clock.Earlier(q.until, call.CreatedAt)
	}
	q.announced = announced
}

// end is called on the session's goroutine once the agent has done, when no report can be late any more.
func (all *quietTimes) end(s *live.Session) error {
	id := s.State().Session.ID
	if quiet := all.of(id); !quiet.from.IsZero() {
		quiet.until = cmp.Or(quiet.until, sessions.Now().Add(reportDelay))
		all.bySession.Store(id, quiet)
	}
	return nil
}

// widen adds the files below a root that were last written in a session's quiet time to a test, which may be nil.
func (all *quietTimes) widen(isForeign func(git.Row) bool, sessionID, root string) func(git.Row) bool {
	quiet := all.of(sessionID)
	until := cmp.Or(quiet.until, sessions.Now())
	for _, began := range quiet.announced {
		until = clock.Earlier(until, began)
	}
	until = until.Add(-reportDelay)
	if !quiet.reportsCalls || quiet.from.IsZero() || until.Before(quiet.from) {
		return isForeign
	}
	return func(row git.Row) bool {
		changed := workspace.ChangedAt(filepath.Join(root, row.Path))
		// A file that is moved with its folder keeps its times.
		mayBeMoved := row.Old.Absent() && isInChangedFolder(root, row.Path, until)
		isQuiet := changed.After(quiet.from) && changed.Before(until) && !mayBeMoved
		return isQuiet || isForeign != nil && isForeign(row)
	}
}

// isInChangedFolder reports whether a folder between a root and a file has changed since some time.
func isInChangedFolder(root, name string, since time.Time) bool {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		if workspace.ChangedAt(filepath.Join(root, folder)).After(since) {
			return true
		}
	}
	return false
}
