package hub

import (
	"sync"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

// queueBytes bounds what waits for a subscriber to one session, and allQueueBytes for one to all of them.
// Past it, the subscriber is served from the log. Subscribers to the same events share what waits.
const queueBytes, allQueueBytes = 4 << 20, 16 << 20

func queueLimit(key string) int {
	if key == "" {
		return allQueueBytes
	}
	return queueBytes
}

// A notification of events is these, with the events between them.
const appendedStart, appendedEnd = `{"jsonrpc":"2.0","method":"session/appended","params":{"events":[`, `]}}`

// parcel is a notification of events. One in a queue holds all that a commit has for it, so a subscriber lacks all of that or none.
type parcel struct {
	message []byte
	// last is the place of its last event: a seq or, among all sessions' events, a position.
	last int64
}

// add takes one encoded event, or several with commas between them.
func (p *parcel) add(events []byte, last int64) {
	if len(p.message) == 0 {
		p.message = append(p.message, appendedStart...)
	} else {
		p.message = append(p.message[:len(p.message)-len(appendedEnd)], ',')
	}
	p.message, p.last = append(append(p.message, events...), appendedEnd...), last
}

func (p *parcel) events() []byte {
	return p.message[len(appendedStart) : len(p.message)-len(appendedEnd)]
}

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
	wake    chan struct{}
	parcels []*parcel
	bytes   int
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
	parcels, changed := map[string]*parcel{}, false
	pack := func(key string, data []byte, place int64) {
		if parcels[key] == nil && f.queues[key] != nil {
			parcels[key] = &parcel{}
		}
		// Past the bound, no queue will take it.
		if p := parcels[key]; p != nil && len(p.message) <= queueLimit(key) {
			p.add(data, place)
		}
	}
	for i := range records {
		r := &records[i]
		changed = changed || r.Event.Type != sessions.EntryDelta
		if r.Lists {
			f.fallBehind()
		}
		pack(r.Event.SessionID, r.Data, r.Event.Seq)
		pack("", r.Data, r.Pos)
	}
	for key, p := range parcels {
		f.push(key, p)
	}
	f.committedLocked()
	if changed {
		f.signalLocked()
	}
}

// fallBehind has the subscribers to every session served from the log.
func (f *feed) fallBehind() {
	for q := range f.queues[""] {
		q.behind = true
	}
}

func (f *feed) push(key string, p *parcel) {
	for q := range f.queues[key] {
		q.bytes += len(p.message)
		if q.behind || q.bytes > queueLimit(key) {
			q.parcels, q.behind = nil, true
		} else {
			q.parcels = append(q.parcels, p)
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

// signal wakes the watchers.
func (f *feed) signal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.signalLocked()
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
		delete(f.queues[key], q)
		if len(f.queues[key]) == 0 {
			delete(f.queues, key)
		}
	}
}

// take empties a queue. If it was behind, all that it lacked is in the log by now.
func (f *feed) take(q *queue) (parcels []*parcel, behind bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	parcels, behind = q.parcels, q.behind
	q.parcels, q.bytes, q.behind = nil, 0, false
	return parcels, behind
}
