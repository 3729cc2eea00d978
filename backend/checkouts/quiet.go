package checkouts

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/agents/presets"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/policy"
	"switchboard/backend/workspace"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// While an agent makes no call that does more than read, or edit files that it names, any other file that changes is
// somebody else's work. Those are its turn's quiet times.

// aftermath is how long what changes after an edit or a command counts as set off by it, as through a watcher that generates code.
const aftermath = time.Second

// fileClockLag is how far the times of files may be behind.
const fileClockLag = 20 * time.Millisecond

// mostEdited is how many files, edits and calls a quiet time keeps track of.
const mostEdited = 1000

// reportDelay is how much earlier than its report a call may have begun.
const reportDelay = 2 * time.Second

// busySpan is when a call may have written any file.
type busySpan struct {
	// to is zero until it is known that nothing of the call is left.
	from, to time.Time
	// isOver is set once a command has been reported as ended.
	isOver bool
}

// quietTime is those parts of a session's latest turn.
type quietTime struct {
	// from is zero if the turn had none, and until while there can be more.
	from, until time.Time
	// busy has the calls' spans by their entries. It is replaced, and never changed.
	busy map[string]busySpan
	// commandEnded holds one signal.
	commandEnded chan struct{}
	// edited has the real paths that its edits name and its commands have written, in lower case. It is replaced too.
	edited []string
	// editing has the beginning and the end of each edit, during which a hook may write other files.
	editing [][2]time.Time
	// reportsCalls is set if the agent is known to, or has reported one. The protocol lets an agent work without a word.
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
		quiet = quietTime{reportsCalls: quiet.reportsCalls || isKnownAgent(s.Agent), commandEnded: make(chan struct{}, 1)}
		if !turn.Local && !turn.ByAgent && len(s.Background) == 0 {
			quiet.from = sessions.Now()
		}
	case entry != nil && entry.Tool != nil && !entry.Local:
		quiet.reportsCalls = true
		quiet.note(s, *entry)
	default:
		return
	}
	all.bySession.Store(s.ID, quiet)
}

func isKnownAgent(name string) bool {
	return name == sessions.BuiltinAgent || slices.ContainsFunc(presets.All(), func(p presets.Preset) bool { return p.Name == name })
}

func (q *quietTime) note(s sessions.Session, call sessions.Entry) {
	tool := call.Tool
	isEdit := tool.Kind == sessions.ToolEdit && tool.Command == ""
	// Its kind, its files or its command may be reported later.
	isVague := tool.Kind == sessions.ToolOther || isEdit || tool.Kind == sessions.ToolExecute
	busy := map[string]busySpan{}
	maps.Copy(busy, q.busy)
	delete(busy, call.ID)
	switch {
	case wasRefused(call, s.Mode):
	case len(busy) >= mostEdited:
		q.until = clock.Earlier(q.until, call.CreatedAt)
	case isVague && (tool.Status == sessions.ToolPending || isEdit && !tool.Finished()):
		busy[call.ID] = busySpan{from: call.CreatedAt}
	case isEdit && len(tool.Paths) > 0 && q.addEdited(s.Workspace, tool.Paths):
		q.editing = append(slices.Clip(q.editing), [2]time.Time{call.CreatedAt, sessions.Now().Add(aftermath)})
	case onlyReads(tool):
	default:
		isOver := tool.Kind == sessions.ToolExecute && tool.Command != "" && tool.Finished()
		busy[call.ID] = busySpan{from: call.CreatedAt, isOver: isOver}
		if isOver {
			q.signalCommandEnd()
		}
	}
	q.busy = busy
}

func (q *quietTime) signalCommandEnd() {
	select {
	case q.commandEnded <- struct{}{}:
	default:
	}
}

// overCommands returns the entries of the commands that have ended, and whose spans are still open.
func (q *quietTime) overCommands() (ids []string) {
	for id, span := range q.busy {
		if span.isOver && span.to.IsZero() {
			ids = append(ids, id)
		}
	}
	return ids
}

// close is called on the session's goroutine. It ends the spans of some commands, which have written some files.
func (all *quietTimes) close(sessionID string, entryIDs, written []string) {
	quiet := all.of(sessionID)
	if quiet.from.IsZero() || !quiet.addEdited("", written) {
		return
	}
	quiet.busy = maps.Clone(quiet.busy)
	for _, id := range entryIDs {
		if span, found := quiet.busy[id]; found {
			span.to = sessions.Now()
			quiet.busy[id] = span
		}
	}
	all.bySession.Store(sessionID, quiet)
}

// wasRefused reports whether a call was never made. In a sandbox, a command that is running can be refused its way out.
func wasRefused(call sessions.Entry, mode sessions.Mode) bool {
	if call.Decision == nil || call.Decision.Status == sessions.Approved || call.Tool.Status == sessions.ToolCompleted {
		return false
	}
	return mode != sessions.ModeSandbox || call.Tool.Kind == sessions.ToolEdit
}

func onlyReads(tool *sessions.Tool) bool {
	if tool.Command != "" {
		return policy.OnlyReads(tool.Command)
	}
	return slices.Contains([]sessions.ToolKind{sessions.ToolRead, sessions.ToolSearch, sessions.ToolFetch}, tool.Kind)
}

// addEdited reports whether it can account for all that a call has changed.
func (q *quietTime) addEdited(dir string, paths []string) bool {
	for _, path := range paths {
		real, ok := workspace.RealPath(dir, path)
		if !ok || len(q.edited)+len(q.editing) >= mostEdited {
			return false
		}
		if real = strings.ToLower(real); !slices.Contains(q.edited, real) {
			q.edited = append(slices.Clip(q.edited), real)
		}
	}
	return true
}

// isOfEdit reports whether an edit may have changed a file at some time.
func (q *quietTime) isOfEdit(path string, changed time.Time) bool {
	isWithin := func(span [2]time.Time) bool {
		return changed.After(span[0].Add(-fileClockLag)) && changed.Before(span[1])
	}
	return slices.ContainsFunc(q.editing, isWithin) ||
		slices.ContainsFunc(q.edited, func(edited string) bool { return sessions.Within(edited, strings.ToLower(path)) })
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
	if !quiet.reportsCalls || quiet.from.IsZero() {
		return isForeign
	}
	return func(row git.Row) bool { return quiet.wasChangedIn(root, row) || isForeign != nil && isForeign(row) }
}

// holds reports whether a moment lies in a quiet time.
func (q *quietTime) holds(moment time.Time) bool {
	for _, span := range q.busy {
		if moment.After(span.from.Add(-reportDelay)) && (span.to.IsZero() || moment.Before(span.to)) {
			return false
		}
	}
	return moment.After(q.from) && moment.Before(cmp.Or(q.until, sessions.Now()).Add(-reportDelay))
}

func (q *quietTime) wasChangedIn(root string, row git.Row) bool {
	changed := changedAt(root, row.Path)
	if !q.holds(changed) || q.isOfEdit(filepath.Join(root, row.Path), changed) {
		return false
	}
	// A file that is moved with its folder keeps its times.
	mayBeMoved := (row.Old.Absent() || row.New.Absent()) && q.isInChangedFolder(root, row.Path, changed)
	return !mayBeMoved
}

// changedAt goes by the nearest folder that is left, for a file that is gone.
func changedAt(root, name string) time.Time {
	for {
		changed := workspace.ChangedAt(filepath.Join(root, name))
		if !changed.IsZero() || name == "." {
			return changed
		}
		name = filepath.Dir(name)
	}
}

// isInChangedFolder reports whether a folder between a root and a file has changed since some time, outside a quiet one.
func (q *quietTime) isInChangedFolder(root, name string, since time.Time) bool {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		if changed := workspace.ChangedAt(filepath.Join(root, folder)); changed.After(since) && !q.holds(changed) {
			return true
		}
	}
	return false
}
