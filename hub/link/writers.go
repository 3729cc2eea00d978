package link

import (
	"context"
	"errors"
	"sync"

	"switchboard/sessions/store"
)

// keptWriters bounds the writers that one link keeps between its calls.
const keptWriters = 1000

var errTaken = errors.New("one part of each log may be on the way at a time")

// writers lends the writers of a link's mirrors, each to one call at a time. Keeping them spares reading each session again
// for every few words. Its zero value is ready, and it is safe for concurrent use.
type writers struct {
	mu    sync.Mutex
	kept  map[string]*store.Writer
	taken map[string]bool
}

// take must be followed by giveBack, unless it fails.
func (all *writers) take(ctx context.Context, logs *store.Store, sessionID string) (*store.Writer, error) {
	all.mu.Lock()
	if all.taken == nil {
		all.taken = map[string]bool{}
	}
	isTaken, w := all.taken[sessionID], all.kept[sessionID]
	all.taken[sessionID] = true
	delete(all.kept, sessionID)
	all.mu.Unlock()
	if isTaken {
		return nil, errTaken
	}
	if w != nil {
		return w, nil
	}
	w, err := logs.Writer(ctx, sessionID)
	if err != nil {
		all.giveBack(sessionID, nil, "")
	}
	return w, err
}

// giveBack keeps a writer that is at rest, if it is sound and has a mirror of the machine's.
func (all *writers) giveBack(sessionID string, w *store.Writer, machineID string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.taken, sessionID)
	if all.kept == nil || len(all.kept) >= keptWriters {
		all.kept = map[string]*store.Writer{}
	}
	if w != nil && w.Err() == nil && w.Session().MachineID == machineID {
		all.kept[sessionID] = w
	}
}

// clear forgets them, before mirrors are removed.
func (all *writers) clear() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.kept = nil
}
