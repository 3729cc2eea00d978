package confine

import (
	"sync"
	"time"

	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// activity is when a sandbox was last at work: through a turn, and then for as long as commands ran in the background.
// A command's sandbox has one turn.
type activity struct {
	TurnBegan               time.Time
	IsInTurn, HasBackground bool
	// Ended is when it was last at work, if it is not now.
	Ended time.Time
}

func (a activity) isAtWork() bool { return a.IsInTurn || a.HasBackground }

// covers reports whether a file was last written during that time.
func (a activity) covers(path string) bool {
	return changedSince(path, a.TurnBegan) && (a.isAtWork() || !changedSince(path, a.Ended))
}

// changedSince reports whether a file exists, and was written, made or moved at or after a time.
func changedSince(path string, since time.Time) bool {
	// A file's times come from a coarser clock.
	const tick = 20 * time.Millisecond
	changed := workspace.ChangedAt(path)
	return !changed.IsZero() && changed.After(since.Add(-tick))
}

// sharedActivity is safe for concurrent use.
type sharedActivity struct {
	mu  sync.Mutex
	now activity
}

func (s *sharedActivity) get() activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

func (s *sharedActivity) change(edit func(*activity)) (hasChanged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.now
	edit(&s.now)
	if before.isAtWork() && !s.now.isAtWork() {
		s.now.Ended = time.Now()
	}
	return s.now != before
}

// setActivity does nothing once the sandbox is ending, since its programs may write until they are gone.
func (c *cell) setActivity(edit func(*activity)) {
	if c.life.Err() == nil && c.guard.activity.change(edit) && len(c.guard.mounted) > 0 {
		c.keepRecord()
	}
}

func isCommand(work sessions.Background) bool { return work.Kind == sessions.BackgroundCommand }
