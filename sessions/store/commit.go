package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"switchboard/internal/fault"
)

var errClosed = errors.New("the daemon is stopping")

// A job is one write. Its work may run twice, the first time in a transaction that is rolled back.
type job struct {
	work func(*tx) error
	done func(error)
}

// tx is the transaction that a batch of jobs shares.
type tx struct {
	ctx     context.Context
	store   *Store
	pos     int64
	records []Record
	// unwritten holds the values of the events that the next statement must find in their table.
	unwritten []any
	// staged holds each writer's state as it will be once this commits.
	staged map[*Writer]*written
}

func (s *Store) enqueue(j job) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		j.done(errClosed)
		return
	}
	s.jobs <- j
}

// write runs work in the next commit and waits for it.
func (s *Store) write(work func(*tx) error) error {
	result := make(chan error, 1)
	s.enqueue(job{work, func(err error) { result <- err }})
	return <-result
}

// exec runs one statement in the next commit and waits for it.
func (s *Store) exec(query string, args ...any) error {
	return s.write(func(t *tx) error { return t.exec(query, args...) })
}

// commitLoop commits whatever has queued up since the last commit, so that all writers share each sync.
func (s *Store) commitLoop(ctx context.Context) {
	defer close(s.done)
	for first := range s.jobs {
		batch := []job{first}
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
	t := &tx{ctx: ctx, store: s, pos: s.pos, records: make([]Record, 0, len(batch)), staged: map[*Writer]*written{}}
	began := time.Now()
	err := t.run(batch)
	if s.meter.note(began, len(t.records), err); err != nil {
		// SQLite has rolled back by itself after some errors, and then says so.
		t.unwritten = nil
		_ = t.exec("ROLLBACK")
		if fault.KindOf(err) != fault.Internal {
			return err
		}
		return fmt.Errorf("writing to the database: %w", err)
	}
	s.pos = t.pos
	for w, state := range t.staged {
		w.written = *state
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
	for _, state := range t.staged {
		if err := t.saveHead(state); err != nil {
			return err
		}
	}
	return t.exec("COMMIT")
}

func (t *tx) statement(query string) (*sql.Stmt, error) {
	if t.unwritten != nil {
		if err := t.flush(); err != nil {
			return nil, err
		}
	}
	if statement, ok := t.store.statements[query]; ok {
		return statement, nil
	}
	statement, err := t.store.conn.PrepareContext(t.ctx, query)
	if err == nil {
		t.store.statements[query] = statement
	}
	return statement, err
}

func (t *tx) exec(query string, args ...any) error {
	statement, err := t.statement(query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// scan runs a statement that returns one value.
func (t *tx) scan(into any, query string, args ...any) error {
	statement, err := t.statement(query)
	if err != nil {
		return err
	}
	return statement.QueryRowContext(t.ctx, args...).Scan(into)
}
