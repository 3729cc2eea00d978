// Package store keeps sessions' logs, with the tables that make reading them fast, in SQLite or PostgreSQL.
// Its SQL is what both take, with SQLite's parameters and hints to the planner. An engine holds the rest.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/sessions/search"
)

// queueLength bounds the writes that wait for a commit. Past it, writers block.
const queueLength = 4096

// engine is a kind of database, with the one connection that writes to it. Only the commit goroutine uses that.
type engine interface {
	// translate rewrites a statement and its arguments for this database. Any goroutine may call it, and match.
	translate(query string, args []any) (string, []any)
	// match returns a condition on the table search, for the entries that hold every phrase.
	match(phrases []search.Phrase) (condition string, args []any)

	// scrub rids a store's files of deleted rows. Any goroutine may call it, and the next two.
	scrub(ctx context.Context, s *Store) error
	// settle does, between two slices of long work, the upkeep that would otherwise pile up and fall to a commit.
	settle(ctx context.Context, s *Store)
	// thin deletes as many of some rows of the search index as need more care than a slice, and returns the rest.
	thin(ctx context.Context, s *Store, places []int64) ([]int64, error)
	// indexed is called at the end of each commit, with the size of the terms that it has added.
	indexed(t *tx, termBytes int) error

	// exec runs a statement, now or with the next call of scan or commit, which then has its error.
	exec(ctx context.Context, query string, args []any) error
	// scan runs a statement that returns one row.
	scan(ctx context.Context, query string, args []any, into ...any) error
	commit(ctx context.Context) error
	rollback(ctx context.Context)
	close() error
}

// Store is a database of logs. It is safe for concurrent use: one goroutine makes every write,
// and reads see only what has been committed and synced.
type Store struct {
	engine engine
	pool   *sql.DB
	// db reads from the pool.
	db    querier
	meter meter
	// writable ends, with the cause, when the store can write no more.
	writable context.Context

	// closing is held to send to jobs, and exclusively to close it.
	closing sync.RWMutex
	closed  bool
	jobs    chan job
	// hurry holds one signal, which ends the rest before a commit.
	hurry   chan struct{}
	viewers atomic.Int32
	done    chan struct{}

	// committing is held during a commit, and scrubbing during a scrub.
	committing, scrubbing sync.Mutex
	// purged wakes the scrub loop, and endScrubs ends it and waits.
	purged    chan struct{}
	endScrubs func()

	// listedAt has a position by session id.
	listedAt sync.Map
	// purging has a channel for each purge that is under way, which is closed at its end.
	purging sync.Map

	mu             sync.Mutex
	listeners      []func([]Record)
	purgeListeners []func(sessionIDs []string)

	// Owned by the commit goroutine.
	pos int64
	// rested is when the next commit may begin.
	rested time.Time
}

// start returns a store, which owns the engine and the pool from then on. At each beat, it shows the database that it is alive.
func start(writable context.Context, e engine, pool *sql.DB, reads querier, beats <-chan time.Time) (_ *Store, err error) {
	s := &Store{engine: e, pool: pool, db: translator{reads, e}, writable: writable, jobs: make(chan job, queueLength), done: make(chan struct{})}
	s.hurry = make(chan struct{}, 1)
	if s.pos, err = position(writable, s.db); err != nil {
		return nil, errors.Join(err, e.close(), pool.Close())
	}
	left, err := list(writable, s.db, scanValue[int64], unlistedKeys)
	if err != nil {
		return nil, errors.Join(err, e.close(), pool.Close())
	}
	go s.commitLoop(beats)
	s.startScrubs(left)
	return s, nil
}

// Writable returns a context that ends, with the cause, when the store has lost its database for good. One in SQLite never does.
func (s *Store) Writable() context.Context { return s.writable }

// Ping returns an error unless a commit works.
func (s *Store) Ping() error { return s.write(func(*tx) error { return nil }) }

// Listen calls fn with the events of every later commit, in order, before their writers hear of it.
// Every write waits for fn, so it must not block.
func (s *Store) Listen(fn func([]Record)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, fn)
}

// Close commits what is queued and closes the database.
func (s *Store) Close() error {
	s.endScrubs()
	s.closing.Lock()
	s.closed = true
	close(s.jobs)
	s.closing.Unlock()
	<-s.done
	return errors.Join(s.engine.close(), s.pool.Close())
}
