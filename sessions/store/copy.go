package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Cargo is what goes along with the logs and the credentials when a store is copied.
type Cargo struct {
	Settings []string
	// Paths are files and folders among From.
	Paths []string
	From  durable.Folder
}

// CopyFrom fills an unused store in PostgreSQL from one in SQLite, to which nobody writes, in one transaction.
func (s *Store) CopyFrom(ctx context.Context, from *Store, cargo Cargo) error {
	return s.write(func(t *tx) (err error) {
		var used bool
		if err := t.scan(&used, `SELECT EXISTS (SELECT FROM machines)`); err != nil {
			return err
		} else if used {
			return fault.Invalid.Errorf("a hub has used this database already, and nothing was changed: copy into a new one")
		}
		for _, table := range append(readTables(), "events", "deltas", "epochs", "tombstones", "purges", "machines", "invites", "devices") {
			if err := t.copyRows(ctx, from, table, `true`); err != nil {
				return err
			}
		}
		if err := t.copyRows(ctx, from, "meta", `key LIKE ?`, unlistedPrefix+"%"); err != nil {
			return err
		}
		for _, key := range cargo.Settings {
			if err := t.copyRows(ctx, from, "meta", `key = ?`, key); err != nil {
				return err
			}
		}
		for _, name := range cargo.Paths {
			if err := t.copyFiles(ctx, cargo.From, name); err != nil {
				return err
			}
		}
		// A client tells by its key whether a session's log has been replaced, so none is used twice.
		var lastKey int64
		if err := from.db.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'sessions'`).Scan(&lastKey); err != nil {
			return err
		}
		t.pos, err = position(ctx, from.db)
		return cmp.Or(err, t.copyTerms(ctx, from), t.exec(`SELECT setval(pg_get_serial_sequence('sessions', 'key'), ?, false)`, lastKey+1), t.exec(`ANALYZE`), ctx.Err())
	})
}

func (t *tx) copyRows(ctx context.Context, from *Store, table, where string, args ...any) error {
	_, err := list(ctx, from.db, func(rows *sql.Rows) (none struct{}, _ error) {
		columns, err := rows.Columns()
		values, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		if err = cmp.Or(err, rows.Scan(into...)); err != nil {
			return none, err
		}
		for i, value := range values {
			// As text, it is also taken for a boolean.
			if number, ok := value.(int64); ok {
				values[i] = strconv.FormatInt(number, 10)
			}
		}
		return none, t.exec(`INSERT INTO `+table+` (`+strings.Join(columns, ", ")+`) VALUES (?`+strings.Repeat(", ?", len(columns)-1)+`)`, values...)
	}, `SELECT * FROM `+table+` WHERE `+where, args...)
	return err
}

func (t *tx) copyTerms(ctx context.Context, from *Store) error {
	_, err := list(ctx, from.db, func(rows *sql.Rows) (none struct{}, _ error) {
		var (
			pos  int64
			data sql.RawBytes
			e    sessions.Event
		)
		if err := cmp.Or(rows.Scan(&pos, &data), json.Unmarshal(data, &e)); err != nil {
			return none, err
		}
		return none, t.indexTerms(pos, e.Payload.Entry)
	}, `SELECT e.pos, e.data FROM entries t CROSS JOIN events e ON e.pos = t.pos WHERE NOT t.open`)
	return err
}

func (t *tx) copyFiles(ctx context.Context, from durable.Folder, name string) error {
	return fs.WalkDir(os.DirFS(string(from)), name, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || strings.HasPrefix(path.Base(name), ".")) {
			return nil
		}
		data, unread := durable.ReadFile(from, name)
		modified, gone := from.Stat(name)
		if err = cmp.Or(err, unread, gone, ctx.Err()); err != nil {
			return err
		}
		return t.writeFile(name, data, modified)
	})
}
