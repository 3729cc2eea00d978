// Package database looks at SQLite files without changing them.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// wholeLimit is the size up to which Examine reads every page. Past it, a start must not slow down as history grows.
const wholeLimit = 4 << 20

// ErrDamaged is wrapped by the errors about a file that is no sound database.
var ErrDamaged = errors.New("it is damaged")

// URI names a file to SQLite.
func URI(path, query string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query
}

// ReadOnly returns the URI by which a database is only read. If nobody else has it open, say that it is alone: the
// files beside it then stay as they are too.
func ReadOnly(path string, alone bool) string {
	query := "mode=ro&_pragma=busy_timeout(10000)"
	switch {
	case !alone:
	case size(path+"-wal") == 0:
		query += "&immutable=1"
	case size(path+"-shm") > 0:
		query += "&readonly_shm=1"
	}
	return URI(path, query)
}

func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Examine refuses a database that is read-only, damaged, or newer than its folder of migrations, before anything
// is written to it. This process must not have it open. One that does not exist is fine.
func Examine(ctx context.Context, path string, migrations fs.FS) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		err = file.Close()
	}
	switch {
	case err != nil:
		return fmt.Errorf("it cannot be written to: give this user that right (%w)", err)
	case size(path) == 0 && size(path+"-wal") > 0:
		err = fmt.Errorf("%w: the file is gone or empty, though its write-ahead log is not", ErrDamaged)
	case size(path) == 0, size(path+"-journal") > 0:
		// Only a writer can roll back what a crash cut short.
		return nil
	default:
		err = Read(ReadOnly(path, true), func(db *sql.DB) error {
			if err := CheckFormat(ctx, db, migrations); err != nil {
				return err
			}
			if size(path)+size(path+"-wal") <= wholeLimit {
				return verify(ctx, db, "quick_check")
			}
			return probe(ctx, db)
		})
	}
	if errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w. Nothing was changed: run `switchboard doctor`, or restore a backup", err)
	}
	return err
}

// Read calls read with a database that it opens and closes.
func Read(uri string, read func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	if err = read(db); Corrupt(err) {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return errors.Join(err, db.Close())
}

// Corrupt reports whether an error is SQLite's for a damaged file.
func Corrupt(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == codes.SQLITE_CORRUPT || e.Code() == codes.SQLITE_NOTADB)
}

// Column returns the one column of a query.
func Column(ctx context.Context, db *sql.DB, query string) (values []string, _ error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// CheckFormat refuses a database that another program wrote, or that has had more migrations than those in the folder "migrations".
func CheckFormat(ctx context.Context, db *sql.DB, migrations fs.FS) error {
	var tables, ours, format int
	err := db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'goose_db_version') FROM sqlite_schema`).Scan(&tables, &ours)
	if err != nil || tables == 0 {
		return err
	}
	if ours == 0 {
		return errors.New("another program wrote it, and nothing was changed: move it aside")
	}
	if err := db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&format); err != nil {
		return err
	}
	known, err := fs.ReadDir(migrations, "migrations")
	if err == nil && format > len(known) {
		err = fmt.Errorf("a newer Switchboard wrote it (format %d; this one reads up to %d), and nothing was changed: upgrade this one", format, len(known))
	}
	return err
}

// Verify reads every page, and checks each index against its table.
func Verify(ctx context.Context, db *sql.DB) error { return verify(ctx, db, "integrity_check") }

func verify(ctx context.Context, db *sql.DB, pragma string) error {
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA `+pragma+`(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %.200q", ErrDamaged, verdict)
}

// probe reads the first row of each table, and the last of those that grow at their end.
func probe(ctx context.Context, db *sql.DB) error {
	queries, err := Column(ctx, db, `SELECT format('SELECT 1 FROM "%w" NOT INDEXED %s LIMIT 1', name, way)
		FROM pragma_table_list, (SELECT '' AS way UNION SELECT 'ORDER BY rowid DESC')
		WHERE schema = 'main' AND type NOT IN ('virtual', 'view') AND (way = '' OR NOT wr)`)
	for _, query := range queries {
		if err == nil {
			_, err = Column(ctx, db, query)
		}
	}
	return err
}

// Copy writes one consistent state of a database, which may be in use, to a new file that only its owner can read.
func Copy(ctx context.Context, db *sql.DB, to string) error {
	if err := os.WriteFile(to, nil, 0o600); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, `VACUUM INTO ?`, to)
	return err
}
