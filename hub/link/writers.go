package link

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// keptWriters bounds the writers of listed mirrors that are kept for one machine between its calls.
const keptWriters = 1000

var errTaken = errors.New("one part of each log may be on the way at a time")

// writers lends the writers of a machine's mirrors, each to one call at a time. Keeping them spares reading each session again
// for every few words. It is safe for concurrent use.
type writers struct {
	mu    sync.Mutex
	kept  map[string]*store.Writer
	taken map[string]bool
	// arriving has the logs of which too little has come for their sessions to be listed. Only its writer can continue
	// one, so these outlive a link. The store drops them when the hub next starts.
	arriving map[string]arrivingLog
}

type arrivingLog struct {
	writer *store.Writer
	end    protocol.Cursor
}

func newWriters() *writers {
	return &writers{kept: map[string]*store.Writer{}, taken: map[string]bool{}, arriving: map[string]arrivingLog{}}
}

// take must be followed by giveBack, unless it fails.
func (all *writers) take(ctx context.Context, logs *store.Store, sessionID string) (*store.Writer, error) {
	all.mu.Lock()
	isTaken, w := all.taken[sessionID], all.kept[sessionID]
	if log, isArriving := all.arriving[sessionID]; isArriving {
		w = log.writer
	}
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

// giveBack keeps a writer that is at rest, if it is sound and has a log of the machine's.
func (all *writers) giveBack(sessionID string, w *store.Writer, machineID string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.taken, sessionID)
	delete(all.arriving, sessionID)
	if len(all.kept) >= keptWriters {
		clear(all.kept)
	}
	switch {
	case w == nil || w.Err() != nil || w.Session().MachineID != machineID:
	case w.Unlisted():
		all.arriving[sessionID] = arrivingLog{writer: w, end: w.Cursor()}
	default:
		all.kept[sessionID] = w
	}
}

// clear forgets those of listed mirrors, as it must before some are removed.
func (all *writers) clear() {
	all.mu.Lock()
	defer all.mu.Unlock()
	clear(all.kept)
}

// arrivingEnds returns how far each arriving log goes.
func (all *writers) arrivingEnds() (ends []protocol.Cursor) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, log := range all.arriving {
		ends = append(ends, log.end)
	}
	return ends
}

func (all *writers) arrivingIDs() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Keys(all.arriving))
}

// arrived returns the seq at which an arriving log ends, or 0 if there is none.
func (all *writers) arrived(sessionID string) int64 {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.arriving[sessionID].end.Seq
}

// drop gives up those of some logs that are arriving, which no call may have. The caller must abandon their writers.
func (all *writers) drop(sessionIDs []string) (dropped []*store.Writer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, id := range sessionIDs {
		if log, isArriving := all.arriving[id]; isArriving {
			dropped = append(dropped, log.writer)
			delete(all.arriving, id)
		}
	}
	return dropped
}
