package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Record is an event together with its encoding, which is made once and shared by all readers.
type Record struct {
	// Event is whole in a record that is being written or was just committed.
	// In one read back from the log, only SessionID and Seq are set.
	Event sessions.Event
	Data  json.RawMessage
	// Epoch names the run of the home daemon that wrote it.
	Epoch string
	// Own is set in a record that is being written or was just committed, if this machine is its home.
	Own bool
	// Lists is set in a record that was just committed, if the staged events before it can be seen only now.
	Lists bool
	// Pos orders the events of all sessions in this store. It is set by the commit.
	Pos int64
}

// Writer appends to one session's log. A session has one at a time, used by one goroutine.
// After a write fails it makes no more, so that the log never has a hole.
type Writer struct {
	// Skew is how far this machine's clock is ahead of the home's. Set before the first Append, it
	// puts the session in its true place among those of other machines.
	Skew time.Duration

	store   *Store
	id      string
	pending sync.WaitGroup

	fail   sync.Once
	failed chan struct{}
	err    error

	// staged is set from the first Stage until the Append that lists the session.
	staged bool

	// Owned by the commit goroutine. next is what will have been written once pendingIn commits.
	written, next written
	pendingIn     *tx
}

// written is what a writer has put in the database.
type written struct {
	key   int64
	head  sessions.Head
	epoch string
	// changed is the position of its last event that was no streamed text.
	changed int64
	// unlisted is set while its session has no row, and so cannot be seen.
	unlisted bool
}

// Writer returns a writer for a session, which need not exist yet.
func (s *Store) Writer(ctx context.Context, sessionID string) (*Writer, error) {
	key, head, err := readHead(ctx, s.db, sessionID)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return nil, err
	}
	return &Writer{store: s, id: sessionID, failed: make(chan struct{}), written: written{key: key, head: head}}, nil
}

// Session returns the session as it has been written. It may not be called between an Append and a Sync.
func (w *Writer) Session() sessions.Session { return w.written.head.Session }

// LogID returns the number that Tip gives for its log. It may not be called between an Append and a Sync.
func (w *Writer) LogID() int64 { return w.written.key }

// Cursor returns the end of what this writer has written. It may not be called between an Append and a Sync.
func (w *Writer) Cursor() protocol.Cursor {
	return protocol.Cursor{SessionID: w.id, Seq: w.Session().Seq, Epoch: w.written.epoch}
}

// Append queues records, which commit together or not at all. It blocks only while the queue is full.
func (w *Writer) Append(records ...Record) {
	if !w.staged {
		w.enqueue(!slices.ContainsFunc(records, isNews), func(t *tx) error { return t.append(w, records) })
		return
	}
	w.staged = false
	records[0].Lists = true
	w.enqueue(false, func(t *tx) error { return cmp.Or(t.list(w), t.append(w, records)) })
}

func (w *Writer) enqueue(mayWait bool, work func(*tx) error) {
	w.pending.Add(1)
	w.store.enqueue(job{
		mayWait: mayWait,
		work: func(t *tx) error {
			if w.Err() != nil {
				return nil
			}
			return work(t)
		},
		done: func(err error) {
			if err != nil {
				w.fail.Do(func() {
					w.err = err
					close(w.failed)
				})
			}
			w.pending.Done()
		},
	})
}

// Sync waits until all that was appended is on disk, or has failed.
func (w *Writer) Sync() error {
	w.pending.Wait()
	return w.Err()
}

// Failed is closed when a write has failed.
func (w *Writer) Failed() <-chan struct{} { return w.failed }

// Err returns the error of the write that failed, if one has.
func (w *Writer) Err() error {
	select {
	case <-w.failed:
		return w.err
	default:
		return nil
	}
}
