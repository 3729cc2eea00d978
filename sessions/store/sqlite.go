package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // The driver.

	"switchboard/internal/database"
	"switchboard/sessions/search"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	sqliteReaders = 4
	busyTimeout   = "busy_timeout(10000)"
)

type sqlite struct {
	path       string
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// owed is how many pages of the search index are due to be merged.
	owed atomic.Int64
	// settled counts the slices of long work.
	settled atomic.Int64
}

// Open opens or creates the SQLite database at path and brings its schema up to date.
func Open(ctx context.Context, path string) (_ *Store, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("opening %s: %w", path, err)
		}
	}()
	if err := database.Examine(ctx, path, migrations); err != nil {
		return nil, err
	}
	pragmas := url.Values{"_pragma": {
		busyTimeout, "secure_delete(ON)", "synchronous(FULL)", "fullfsync(ON)", "temp_store(MEMORY)",
		// Commits wait for a checkpoint. They rewrite the same pages again and again, so a later one takes hardly longer.
		"wal_autocheckpoint(4000)", "journal_size_limit(40000000)",
	}}
	db, err := sql.Open("sqlite", database.URI(path, pragmas.Encode()))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(sqliteReaders + 1)
	db.SetMaxIdleConns(sqliteReaders + 1)
	e := &sqlite{path: path, statements: map[string]*sql.Stmt{}}
	// The size counts only for a new file, and only before the mode. Smaller pages leave a fifth of the log empty.
	if _, err = db.ExecContext(ctx, `PRAGMA page_size = 8192; PRAGMA journal_mode = WAL`); err == nil {
		err = migrate(ctx, db, path)
	}
	if err == nil {
		e.conn, err = db.Conn(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return start(context.Background(), e, db, &preparing{db: db}, nil)
}

func migrate(ctx context.Context, db *sql.DB, path string) error {
	backup, err := database.Migrate(ctx, db, path, migrations)
	if err != nil || backup == "" {
		return err
	}
	// Format 1 left deleted text in its free pages, where no scrub looks.
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(vacuum(ctx, conn), conn.Close()); err != nil {
		return err
	}
	return database.Read(database.URI(backup, ""), func(old *sql.DB) error { return compactCopy(ctx, old) })
}

// preparing reads through statements that it keeps, since parsing one costs more than most take to run.
type preparing struct {
	db         *sql.DB
	statements sync.Map
}

func (p *preparing) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if kept, ok := p.statements.Load(query); ok {
		return kept.(*sql.Stmt), nil
	}
	statement, err := p.db.PrepareContext(ctx, query)
	if err == nil {
		p.statements.Store(query, statement)
	}
	return statement, err
}

func (p *preparing) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *preparing) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return p.db.QueryRowContext(ctx, query, args...)
}

func (*sqlite) translate(query string, args []any) (string, []any) { return query, args }

func (*sqlite) match(phrases []search.Phrase) (string, []any) {
	var all []string
	for _, p := range phrases {
		// A term holds nothing but letters and digits.
		quoted := `"` + strings.Join(p.Terms, " ") + `"`
		if p.Open {
			quoted += "*"
		}
		all = append(all, quoted)
	}
	return `search MATCH ?`, []any{strings.Join(all, " ")}
}

func (e *sqlite) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, ok := e.statements[query]; ok {
		return statement, nil
	}
	statement, err := e.conn.PrepareContext(ctx, query)
	if err == nil {
		e.statements[query] = statement
	}
	return statement, err
}

func (e *sqlite) exec(ctx context.Context, query string, args []any) error {
	statement, err := e.statement(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(ctx, args...)
	}
	return err
}

func (e *sqlite) scan(ctx context.Context, query string, args []any, into ...any) error {
	statement, err := e.statement(ctx, query)
	if err != nil {
		return err
	}
	return statement.QueryRowContext(ctx, args...).Scan(into...)
}

func (e *sqlite) commit(ctx context.Context) error { return e.exec(ctx, "COMMIT", nil) }

// SQLite has rolled back by itself after some errors, and then says so.
func (e *sqlite) rollback(ctx context.Context) { _ = e.exec(ctx, "ROLLBACK", nil) }

func (e *sqlite) close() (err error) {
	for _, statement := range e.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, e.conn.Close())
}
