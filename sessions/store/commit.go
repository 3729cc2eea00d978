package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// These are the least time from a commit of nothing but streamed text to the next such commit. Without it, a fast disk has
// every few words cost a sync and a write to each client, which takes most of a core and lengthens the longest delays.
const (
	viewedPace   = time.Millisecond
	unviewedPace = 10 * time.Millisecond
)

var errClosed = errors.New("the daemon is stopping: try again once it is back")

// A job is one write. Its work may run twice, the first time in a transaction that is rolled back.
type job struct {
	work func(*tx) error
	done func(error)
	// mayWait is set for streamed text.
	mayWait bool
}

// tx is the transaction that a batch of jobs shares.
type tx struct {
	ctx     context.Context
	store   *Store
	pos     int64
	records []Record
	// unwritten holds the values of the deltas that the next statement must find in their table.
	unwritten []any
	// termBytes counts what it has added to the search index.
	termBytes int
	// writers has those that append in it.
	writers []*Writer
}

func (s *Store) enqueue(j job) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		j.done(errClosed)
		return
	}
	s.jobs <- j
	if !j.mayWait || len(s.jobs) > queueLength/2 {
		select {
		case s.hurry <- struct{}{}:
		default:
		}
	}
}

// Viewing says that someone is shown streamed text as it is committed, until end is called.
func (s *Store) Viewing() (end func()) {
	s.viewers.Add(1)
	return func() { s.viewers.Add(-1) }
}

// rest waits until the next commit may begin, or something comes that may not wait.
func (s *Store) rest() {
	if left := time.Until(s.rested); left > 0 {
		select {
		case <-time.After(left):
		case <-s.hurry:
		}
	}
	select {
	case <-s.hurry:
	default:
	}
}

func isNews(r Record) bool { return r.Event.Type != sessions.EntryDelta }

// write runs work in the next commit and waits for it.
func (s *Store) write(work func(*tx) error) error {
	result := make(chan error, 1)
	s.enqueue(job{work: work, done: func(err error) { result <- err }})
	return <-result
}

// exec runs one statement in the next commit and waits for it.
func (s *Store) exec(query string, args ...any) error {
	return s.write(func(t *tx) error { return t.exec(query, args...) })
}

// commitLoop commits whatever has queued up since the last commit, so that all writers share each sync.
func (s *Store) commitLoop(beats <-chan time.Time) {
	defer close(s.done)
	for ctx := s.writable; ; {
		batch := make([]job, 0, 1+len(s.jobs))
		select {
		case first, open := <-s.jobs:
			if !open {
				return
			}
			batch = append(batch, first)
		case <-beats:
			_ = s.engine.scan(ctx, `SELECT true`, nil, new(bool))
			continue
		}
		s.rest()
		for range len(s.jobs) {
			batch = append(batch, <-s.jobs)
		}
		err := s.commit(ctx, batch)
		for i, j := range batch {
			if err != nil && len(batch) > 1 {
				// One bad write must not fail those that happened to share its commit.
				j.done(s.commit(ctx, batch[i:i+1]))
			} else {
				j.done(err)
			}
		}
	}
}

func (s *Store) commit(ctx context.Context, batch []job) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	t := &tx{ctx: ctx, store: s, pos: s.pos, records: make([]Record, 0, len(batch))}
	began := time.Now()
	err := t.run(batch)
	for _, w := range t.writers {
		w.pendingIn = nil
	}
	if s.meter.note(began, len(t.records), err); err != nil {
		s.engine.rollback(ctx)
		if fault.KindOf(err) != fault.Internal {
			return err
		}
		if ctx.Err() != nil {
			return fault.OutcomeUnknown.Errorf("this may or may not have been done: %v", context.Cause(ctx))
		}
		return fmt.Errorf("writing to the database: %w", err)
	}
	s.pos = t.pos
	if len(t.records) > 0 && !slices.ContainsFunc(t.records, isNews) {
		s.rested = began.Add(unviewedPace)
		if s.viewers.Load() > 0 {
			s.rested = began.Add(viewedPace)
		}
	}
	for _, w := range t.writers {
		w.written = w.next
	}
	if len(t.records) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, listener := range s.listeners {
			listener(t.records)
		}
	}
	return nil
}

func (t *tx) run(batch []job) error {
	if err := t.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	for _, j := range batch {
		if err := j.work(t); err != nil {
			return err
		}
	}
	for _, w := range t.writers {
		if err := t.saveHead(&w.next, &w.written); err != nil {
			return err
		}
	}
	if err := cmp.Or(t.flush(), t.store.engine.indexed(t, t.termBytes)); err != nil {
		return err
	}
	return t.store.engine.commit(t.ctx)
}

func (t *tx) exec(query string, args ...any) error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.store.engine.exec(t.ctx, query, args)
}

// scan runs a statement that returns one value.
func (t *tx) scan(into any, query string, args ...any) error {
	return t.scanRow([]any{into}, query, args...)
}

func (t *tx) scanRow(into []any, query string, args ...any) error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.store.engine.scan(t.ctx, query, args, into...)
}
