// Package store keeps sessions' logs in SQLite, with the tables that make reading them fast.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"sync"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The driver.

	"switchboard/internal/database"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// queueLength bounds the writes that wait for a commit. Past it, writers block.
	queueLength = 4096
	readers     = 4
)

// Store is a database of logs. It is safe for concurrent use: one goroutine makes every write,
// and reads see only what has been committed and synced.
type Store struct {
	db    *sql.DB
	meter meter

	// closing is held to send to jobs, and exclusively to close it.
	closing sync.RWMutex
	closed  bool
	jobs    chan job
	done    chan struct{}

	mu        sync.Mutex
	listeners []func([]Record)
	mourners  []func(sessionIDs []string)

	// Owned by the commit goroutine.
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	pos        int64
}

// Open opens or creates the database at path and brings its schema up to date.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := database.Examine(ctx, path, migrations); err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	pragmas := url.Values{"_pragma": {
		"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "journal_size_limit(16777216)", "temp_store(MEMORY)",
	}}
	db, err := sql.Open("sqlite", database.URI(path, pragmas.Encode()))
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db.SetMaxOpenConns(readers + 1)
	db.SetMaxIdleConns(readers + 1)
	s := &Store{db: db, jobs: make(chan job, queueLength), done: make(chan struct{}), statements: map[string]*sql.Stmt{}}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), db.Close())
	}
	go s.commitLoop(context.WithoutCancel(ctx))
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	if s.pos, err = position(ctx, s.db); err != nil {
		return err
	}
	s.conn, err = s.db.Conn(ctx)
	return err
}

// Listen calls fn with the events of every later commit, in order, before their writers hear of it.
// Every write waits for fn, so it must not block.
func (s *Store) Listen(fn func([]Record)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, fn)
}

// Close commits what is queued and closes the database.
func (s *Store) Close() error {
	s.closing.Lock()
	s.closed = true
	close(s.jobs)
	s.closing.Unlock()
	<-s.done
	var err error
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, s.conn.Close(), s.db.Close())
}
