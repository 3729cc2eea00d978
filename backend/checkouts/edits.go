package checkouts

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/backend/git"
	"switchboard/sessions"
)

// edits remembers which files the tools of each live session have edited. It is safe for concurrent use.
type edits struct {
	// folder has a file for each session, named after its id.
	folder string
	log    *slog.Logger

	mu        sync.Mutex
	bySession map[string]*edited
}

type edited struct {
	Name string    `json:"name"`
	Last time.Time `json:"last"`
	// Paths has each file as the session left it. One that it removed is there as nil.
	Paths map[string]*version `json:"paths"`
}

type version struct {
	ModifiedAt int64 `json:"modifiedAt"`
	Size       int64 `json:"size"`
}

func versionOf(path string) *version {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return &version{ModifiedAt: info.ModTime().UnixNano(), Size: info.Size()}
}

func openEdits(folder string, log *slog.Logger) *edits {
	e := &edits{folder: folder, log: log, bySession: map[string]*edited{}}
	// There is no such folder before the first edit.
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		kept := &edited{Paths: map[string]*version{}}
		// One that a power cut has torn stays empty, and so counts as old.
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		_ = json.Unmarshal(text, kept)
		e.bySession[entry.Name()] = kept
	}
	e.dropOld()
	return e
}

// nobody stands in for a session where an edit is known to be none's.
const nobody = "nobody"

// SavedOutside records that a file, as it is now, is no session's work.
func (c *Checkouts) SavedOutside(path string) { c.edits.note(nobody, "", path) }

// note records an edit of a file, given by its real path. The first time, it returns the names of the other sessions that have edited it.
func (e *edits) note(sessionID, name, path string) []string {
	left := versionOf(path)
	e.mu.Lock()
	e.dropOld()
	if e.bySession[sessionID] == nil {
		e.bySession[sessionID] = &edited{Paths: map[string]*version{}}
	}
	own := e.bySession[sessionID]
	_, known := own.Paths[path]
	own.Name = name
	own.Last = time.Now()
	own.Paths[path] = left
	e.save(sessionID)
	e.mu.Unlock()
	if known {
		return nil
	}
	return e.others(sessionID, path)
}

// save does not wait for the disk, since it is called on a session's goroutine.
func (e *edits) save(sessionID string) {
	text, _ := json.Marshal(e.bySession[sessionID])
	err := errors.Join(os.MkdirAll(e.folder, 0o700), os.WriteFile(filepath.Join(e.folder, sessionID), text, 0o600))
	if err != nil {
		e.log.Warn("a session's edits will be forgotten at a restart", "session", sessionID, "error", err)
	}
}

// others returns the names of the other sessions that have edited a file.
func (e *edits) others(sessionID, path string) (names []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for id, other := range e.bySession {
		if _, has := other.Paths[path]; has && id != sessionID && id != nobody {
			names = append(names, other.Name)
		}
	}
	slices.Sort(names)
	return names
}

// foreignTo returns a test for whether a file below a root is just as another session's tool has left it, and was never
// edited by this one's. It is nil if no other session has edited anything there.
func (e *edits) foreignTo(sessionID, root string) func(git.Row) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	own := cmp.Or(e.bySession[sessionID], &edited{})
	theirs := map[string][]version{}
	for _, other := range e.bySession {
		for path, left := range other.Paths {
			if _, shared := own.Paths[path]; !shared && left != nil && sessions.Within(root, path) {
				theirs[path] = append(theirs[path], *left)
			}
		}
	}
	if len(theirs) == 0 {
		return nil
	}
	return func(row git.Row) bool {
		path := filepath.Join(root, row.Path)
		now := versionOf(path)
		return now != nil && slices.Contains(theirs[path], *now)
	}
}

// drop forgets a session that is no longer live.
func (e *edits) drop(sessionID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.remove(sessionID)
}

func (e *edits) dropOld() {
	for sessionID, own := range e.bySession {
		if time.Since(own.Last) > liveTime {
			e.remove(sessionID)
		}
	}
}

func (e *edits) remove(sessionID string) {
	delete(e.bySession, sessionID)
	// Most sessions have none.
	_ = os.Remove(filepath.Join(e.folder, sessionID))
}
