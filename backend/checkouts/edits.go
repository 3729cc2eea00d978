package checkouts

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// Edits remembers which files the tools of each live session have edited since the daemon started. It is safe for concurrent use.
type Edits struct {
	mu        sync.Mutex
	bySession map[string]*edited
}

type edited struct {
	name  string
	last  time.Time
	paths map[string]bool
}

// Note records an edit of a file, given by its real path. The first time, it returns the names of the other sessions that have edited it.
func (e *Edits) Note(sessionID, name, path string) []string {
	e.mu.Lock()
	maps.DeleteFunc(e.bySession, func(_ string, own *edited) bool { return time.Since(own.last) > liveTime })
	if e.bySession == nil {
		e.bySession = map[string]*edited{}
	}
	if e.bySession[sessionID] == nil {
		e.bySession[sessionID] = &edited{paths: map[string]bool{}}
	}
	own := e.bySession[sessionID]
	known := own.paths[path]
	own.name, own.last, own.paths[path] = name, time.Now(), true
	e.mu.Unlock()
	if known {
		return nil
	}
	return e.Others(sessionID, path)
}

// Others returns the names of the other sessions that have edited a file.
func (e *Edits) Others(sessionID, path string) (names []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for id, other := range e.bySession {
		if id != sessionID && other.paths[path] {
			names = append(names, other.name)
		}
	}
	slices.Sort(names)
	return names
}

// Drop forgets a session that is no longer live.
func (e *Edits) Drop(sessionID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.bySession, sessionID)
}
