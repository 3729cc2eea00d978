package checkouts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/backend/workspace"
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
		if mayChange(*entry.Tool) && (quiet.until.IsZero() || entry.CreatedAt.Before(quiet.until)) {
			quiet.until = entry.CreatedAt
		}
	default:
		return
	}
	all.bySession.Store(s.ID, quiet)
}

// mayChange passes over a call that is announced before its kind is known.
func mayChange(tool sessions.Tool) bool {
	reads := []sessions.ToolKind{sessions.ToolRead, sessions.ToolSearch, sessions.ToolFetch}
	isAnnounced := tool.Kind == sessions.ToolOther && tool.Status == sessions.ToolPending
	return tool.Command != "" || !isAnnounced && !slices.Contains(reads, tool.Kind)
}

// widen adds the files below a root that were last written in a session's quiet time to a test, which may be nil.
func (all *quietTimes) widen(isForeign func(name string) bool, sessionID, root string) func(name string) bool {
	quiet := all.of(sessionID)
	until := cmp.Or(quiet.until, sessions.Now()).Add(-reportDelay)
	if !quiet.reportsCalls || quiet.from.IsZero() || until.Before(quiet.from) {
		return isForeign
	}
	return func(name string) bool {
		changed := workspace.ChangedAt(filepath.Join(root, name))
		isQuiet := changed.After(quiet.from) && changed.Before(until) && !isInMovedFolder(root, name, until)
		return isQuiet || isForeign != nil && isForeign(name)
	}
}

// isInMovedFolder reports whether a folder above a file has changed since some time, other than by what it holds.
func isInMovedFolder(root, name string, since time.Time) bool {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		path := filepath.Join(root, folder)
		info, err := os.Lstat(path)
		if changed := workspace.ChangedAt(path); err != nil || changed.After(since) && changed.After(info.ModTime()) {
			return true
		}
	}
	return false
}
