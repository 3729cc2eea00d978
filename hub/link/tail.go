package link

import (
	"sync"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

// recentBytes bounds the events of one session that are kept for a hub. Past it, they are read from the log.
const recentBytes = 64 << 10

// recent is the latest events of a session, with no gap. The first is the one after the seq after.
type recent struct {
	records []store.Record
	after   int64
	bytes   int
}

func (r *recent) add(record store.Record) {
	if record.Event.Seq != r.after+int64(len(r.records))+1 {
		*r = recent{after: record.Event.Seq - 1}
	}
	r.records = append(r.records, record)
	r.bytes += len(record.Data)
	if r.bytes > recentBytes {
		*r = recent{after: record.Event.Seq}
	}
}

// dropThrough forgets the events up to a seq.
func (r *recent) dropThrough(seq int64) {
	for len(r.records) > 0 && r.after < seq {
		r.bytes -= len(r.records[0].Data)
		r.records = r.records[1:]
		r.after++
	}
	if len(r.records) == 0 {
		r.records = nil
	}
}

// heard is what has been committed of one session.
type heard struct {
	recent
	// seq and pos are those of its last event, and news the seq of the last that was no streamed text.
	seq, pos, news int64
}

// tail gathers commits for one pusher, which thus reads no log while it keeps up. It is safe for concurrent use.
type tail struct {
	wake chan struct{}

	mu       sync.Mutex
	sessions map[string]*heard
	// changed is set by anything but streamed text.
	changed bool
}

func newTail() *tail { return &tail{wake: make(chan struct{}, 1), sessions: map[string]*heard{}} }

func (t *tail) add(records []store.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	wasEmpty := len(t.sessions) == 0
	for i := range records {
		r := &records[i]
		if !r.Own {
			continue
		}
		h := t.sessions[r.Event.SessionID]
		if h == nil {
			h = &heard{}
			t.sessions[r.Event.SessionID] = h
		}
		h.add(store.Record{Event: sessions.Event{Seq: r.Event.Seq}, Data: r.Data, Epoch: r.Epoch, Pos: r.Pos})
		h.seq = r.Event.Seq
		h.pos = r.Pos
		if r.Event.Type != sessions.EntryDelta {
			h.news = h.seq
			t.changed = true
		}
	}
	// More streamed text is picked up with what waits already.
	if t.changed || wasEmpty && len(t.sessions) > 0 {
		t.signal()
	}
}

func (t *tail) notePurge() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = true
	t.signal()
}

func (t *tail) signal() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *tail) take() (_ map[string]*heard, changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken, changed := t.sessions, t.changed
	t.sessions = map[string]*heard{}
	t.changed = false
	return taken, changed
}

// tails hands a store's commits to those that are open. It is safe for concurrent use.
type tails struct{ open sync.Map }

func listenTo(logs *store.Store) *tails {
	all := &tails{}
	logs.Listen(func(records []store.Record) { all.each(func(t *tail) { t.add(records) }) })
	logs.OnPurge(func([]string) { all.each((*tail).notePurge) })
	return all
}

func (all *tails) each(do func(*tail)) {
	for t := range all.open.Range {
		do(t.(*tail))
	}
}

func (all *tails) follow() (_ *tail, leave func()) {
	t := newTail()
	all.open.Store(t, true)
	return t, func() { all.open.Delete(t) }
}
