// Package memory keeps what an operator has taught, and picks the part of it that a prompt needs.
// A workspace is a folder's path: the caller maps a worktree to its repository.
package memory

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	_ "modernc.org/sqlite" // The driver.

	"switchboard/internal/database"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is one machine's memories. It is safe for concurrent use, and has no file until a switch is turned on.
type Store struct {
	path string
	now  func() time.Time

	mu     sync.Mutex
	db     *sql.DB
	closed bool
}

// New returns the store in a home folder. now is its clock.
func New(home string, now func() time.Time) *Store {
	return &Store{path: filepath.Join(home, "memory.db"), now: now}
}

// Close waits for the call in progress. Later ones fail.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// Configure sets the switches that are not nil.
func (s *Store) Configure(ctx context.Context, enabled, autoSummary *bool) (set protocol.MemorySwitches, err error) {
	if enabled != nil && *enabled || autoSummary != nil && *autoSummary {
		file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			err = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return set, err
		}
	}
	err = s.transact(ctx, nil, func(t *transaction) error {
		return t.QueryRowContext(ctx, `UPDATE switches SET enabled = coalesce(?, enabled), auto_summary = coalesce(?, auto_summary)
			RETURNING enabled, auto_summary`, enabled, autoSummary).Scan(&set.Enabled, &set.AutoSummary)
	})
	return set, err
}

// Status reports the switches, and counts the memories.
func (s *Store) Status(ctx context.Context) (o protocol.MemoryStatus, err error) {
	err = s.transact(ctx, nil, func(t *transaction) error {
		o.MemorySwitches = t.MemorySwitches
		return t.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE layer = 'core'), count(*) FILTER (WHERE layer = 'soft' AND `+active+`),
			count(*) FILTER (WHERE NOT `+active+`) FROM memories`, t.horizon()).Scan(&o.Core, &o.Soft, &o.Inactive)
	})
	return o, err
}

// A transaction sees one time and one setting of the switches.
type transaction struct {
	*sql.Tx
	protocol.MemorySwitches
	now time.Time
	// scrub asks for the file to be written afresh after the commit.
	scrub bool
}

// transact commits what fn does. While there is no file it returns absent instead.
func (s *Store) transact(ctx context.Context, absent error, fn func(*transaction) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return fault.Busy.Errorf("the daemon is stopping: try again once it has started")
	}
	if s.db == nil {
		if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
			return absent
		}
		db, err := open(ctx, s.path)
		if err != nil {
			return fmt.Errorf("opening %s: %w", s.path, err)
		}
		s.db = db
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	t := &transaction{Tx: tx, now: s.now()}
	if err := tx.QueryRowContext(ctx, `SELECT enabled, auto_summary FROM switches`).Scan(&t.Enabled, &t.AutoSummary); err != nil {
		return err
	}
	if err := fn(t); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil || !t.scrub {
		return err
	}
	_, err = s.db.ExecContext(context.WithoutCancel(ctx), `VACUUM`)
	return err
}

// Check verifies a file of memories, which may be in use unless it is alone, and changes nothing.
func Check(ctx context.Context, path string, alone bool) error {
	return database.Read(database.ReadOnly(path, alone), func(db *sql.DB) error {
		return cmp.Or(database.CheckFormat(ctx, db, migrations), database.Verify(ctx, db))
	})
}

func open(ctx context.Context, path string) (*sql.DB, error) {
	if err := database.Examine(ctx, path, migrations); err != nil {
		return nil, err
	}
	// A write-ahead log would hold old pages after a commit. A rollback journal is gone with it.
	pragmas := url.Values{"_pragma": {
		"busy_timeout(2000)", "journal_mode(DELETE)", "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "temp_store(MEMORY)",
	}}
	db, err := sql.Open("sqlite", database.URI(path, pragmas.Encode()))
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, path); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// migrate keeps the backup only if it fails, since a memory that is forgotten must be nowhere.
func migrate(ctx context.Context, db *sql.DB, path string) error {
	backup, err := database.Migrate(ctx, db, path, migrations)
	if err == nil && backup != "" {
		err = os.Remove(backup)
	}
	return err
}
