package snapshots

import (
	"os"
	"path"
	"sync"
	"time"
)

// beat is how often the journal of a session at work gets the present time.
const beat = 500 * time.Millisecond

// working has the journals whose last point this run has written as Working. It keeps the time of each file up to
// date, so that after a crash that time says until when the session was at work.
type working struct {
	mu sync.Mutex
	// journals has the path of each session's.
	journals map[string]string
	timer    *time.Timer
}

func (w *working) begin(sessionID, journal string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.journals[sessionID] = journal
	if w.timer == nil {
		w.timer = time.AfterFunc(beat, w.touchAll)
	}
}

func (w *working) touchAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = nil
	for _, journal := range w.journals {
		setTime(journal, time.Now())
	}
	if len(w.journals) > 0 {
		w.timer = time.AfterFunc(beat, w.touchAll)
	}
}

func (w *working) end(sessionID string, at time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if journal, found := w.journals[sessionID]; found {
		setTime(journal, at)
		delete(w.journals, sessionID)
	}
}

func (w *working) endAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.journals)
}

// setTime may fail, which only makes less count as the session's.
func setTime(journal string, at time.Time) { _ = os.Chtimes(journal, at, at) }

// StillWorking notes that a session which is at work has been so until now.
func (s *Stores) StillWorking(sessionID string) {
	s.working.mu.Lock()
	defer s.working.mu.Unlock()
	if journal, found := s.working.journals[sessionID]; found {
		setTime(journal, time.Now())
	}
}

// Abandon ends a session's work, if it is at work, without a point that says so.
func (s *Stores) Abandon(sessionID string) { s.working.end(sessionID, time.Now()) }

// Abandon is that of Stores, for work that ended at some time.
func (f *Folder) Abandon(sessionID string, at time.Time) { f.stores.working.end(sessionID, at) }

// AtWork reports whether the Working point that ends a session's journal still holds.
func (f *Folder) AtWork(sessionID string) bool {
	f.stores.working.mu.Lock()
	defer f.stores.working.mu.Unlock()
	_, found := f.stores.working.journals[sessionID]
	return found
}

// WorkedUntil returns the last time at which a session is known to have been at work.
func (f *Folder) WorkedUntil(sessionID string) (time.Time, error) {
	info, err := os.Stat(f.store.journal(sessionID))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// ChangedAfter reports whether a file may have changed after a time. For one that is gone, it goes by the nearest folder.
func (f *Folder) ChangedAfter(name string, at time.Time) bool {
	found, err := lstat(f.Root, name)
	if err != nil && name != "." {
		return f.ChangedAfter(path.Dir(name), at)
	}
	return err != nil || found.changed > at.UnixNano()
}
