package checkouts

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/sessions"
)

// Edits remembers which files the tools of each live session have edited since the daemon started. It is safe for concurrent use.
type Edits struct {
	mu        sync.Mutex
	bySession map[string]*edited
}

type edited struct {
	name string
	last time.Time
	// paths has each file as the session left it. One that it removed is there as nil.
	paths map[string]fs.FileInfo
}

// Note records an edit of a file, given by its real path. The first time, it returns the names of the other sessions that have edited it.
func (e *Edits) Note(sessionID, name, path string) []string {
	left, _ := os.Lstat(path)
	e.mu.Lock()
	maps.DeleteFunc(e.bySession, func(_ string, own *edited) bool { return time.Since(own.last) > liveTime })
	if e.bySession == nil {
		e.bySession = map[string]*edited{}
	}
	if e.bySession[sessionID] == nil {
		e.bySession[sessionID] = &edited{paths: map[string]fs.FileInfo{}}
	}
	own := e.bySession[sessionID]
	_, known := own.paths[path]
	own.name, own.last, own.paths[path] = name, time.Now(), left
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
		if _, has := other.paths[path]; has && id != sessionID {
			names = append(names, other.name)
		}
	}
	slices.Sort(names)
	return names
}

// foreignTo returns a test for whether a file below a root is just as another session's tool has left it, and was never
// edited by this one's. It is nil if no other session has edited anything there.
func (e *Edits) foreignTo(sessionID, root string) func(name string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	own := cmp.Or(e.bySession[sessionID], &edited{})
	theirs := map[string][]fs.FileInfo{}
	for _, other := range e.bySession {
		for path, left := range other.paths {
			if _, shared := own.paths[path]; !shared && left != nil && sessions.Within(root, path) {
				theirs[path] = append(theirs[path], left)
			}
		}
	}
	if len(theirs) == 0 {
		return nil
	}
	return func(name string) bool {
		path := filepath.Join(root, name)
		now, err := os.Lstat(path)
		return err == nil && slices.ContainsFunc(theirs[path], func(left fs.FileInfo) bool {
			return left.ModTime().Equal(now.ModTime()) && left.Size() == now.Size()
		})
	}
}

// Drop forgets a session that is no longer live.
func (e *Edits) Drop(sessionID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.bySession, sessionID)
}
