package hub

import (
	"sync"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

// queueBytes bounds what waits for one subscriber. Past it, the subscriber is served from the log.
const queueBytes = 1 << 20

// feed hands each commit to those who follow it. It never waits for any of them.
type feed struct {
	mu sync.Mutex
	// queues are by session id; those under "" get every session.
	queues map[string]map[*queue]bool
	// changed is closed and replaced when something other than streamed text has happened.
	changed chan struct{}
	// committed is nil while nobody waits for it.
	committed chan struct{}
}

// queue is what one subscriber has not yet been sent. The feed's mutex guards it.
type queue struct {
	wake chan struct{}
	// runs are parts of commits, which all subscribers share.
	runs  [][]store.Record
	bytes int
	// behind is set when the queue does not hold all that the subscriber lacks.
	behind bool
	// purged is closed when the log that it follows is gone.
	purged chan struct{}
}

func newFeed() *feed {
	return &feed{queues: map[string]map[*queue]bool{}, changed: make(chan struct{})}
}

func (f *feed) publish(records []store.Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	start, runBytes, allBytes, changed := 0, 0, 0, false
	for i, r := range records {
		runBytes += len(r.Data)
		changed = changed || r.Event.Type != sessions.EntryDelta
		if i+1 == len(records) || records[i+1].Event.SessionID != r.Event.SessionID {
			f.push(r.Event.SessionID, records[start:i+1], runBytes)
			start, runBytes, allBytes = i+1, 0, allBytes+runBytes
		}
	}
	f.push("", records, allBytes)
	f.committedLocked()
	if changed {
		f.signalLocked()
	}
}

func (f *feed) push(key string, run []store.Record, bytes int) {
	for q := range f.queues[key] {
		if q.bytes += bytes; q.behind || q.bytes > queueBytes {
			q.runs, q.behind = nil, true
		} else {
			q.runs = append(q.runs, run)
		}
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}
}

func (f *feed) committedLocked() {
	if f.committed != nil {
		close(f.committed)
		f.committed = nil
	}
}

func (f *feed) signalLocked() {
	close(f.changed)
	f.changed = make(chan struct{})
}

// purge ends the subscriptions to sessions whose logs are gone, and tells the watchers.
func (f *feed) purge(sessionIDs []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range sessionIDs {
		for q := range f.queues[id] {
			close(q.purged)
		}
		delete(f.queues, id)
	}
	f.committedLocked()
	f.signalLocked()
}

// nextCommit returns a channel that is closed at the next commit of any event.
func (f *feed) nextCommit() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.committed == nil {
		f.committed = make(chan struct{})
	}
	return f.committed
}

// nextChange returns a channel that is closed at the next change that a watcher has to hear of.
func (f *feed) nextChange() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changed
}

// follow returns a queue that starts out behind.
func (f *feed) follow(key string) (q *queue, leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	q = &queue{wake: make(chan struct{}, 1), behind: true, purged: make(chan struct{})}
	if f.queues[key] == nil {
		f.queues[key] = map[*queue]bool{}
	}
	f.queues[key][q] = true
	return q, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.queues[key], q); len(f.queues[key]) == 0 {
			delete(f.queues, key)
		}
	}
}

// take empties a queue. If it was behind, all that it lacked is in the log by now.
func (f *feed) take(q *queue) (runs [][]store.Record, behind bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	runs, behind = q.runs, q.behind
	q.runs, q.bytes, q.behind = nil, 0, false
	return runs, behind
}
