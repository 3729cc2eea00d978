package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/database"
	"switchboard/internal/durable"
)

// replayPage is how many events share a commit while a log is replayed.
const replayPage = 5000

// readTables names the tables that appending fills, apart from the log and the search index.
func readTables() []string {
	return []string{"sessions", "entries", "turns", "interactions", "latest", "agent_refs", "spending", "rule_uses", "reviews", "blob_refs"}
}

// Rebuild makes the read tables and the search index anew from the log, in a new file that then takes the place of the
// database. Nobody may have that open. If it fails, nothing has changed but that an earlier format may have been upgraded.
func Rebuild(ctx context.Context, path string) error {
	if err := upgradeAtRest(ctx, path); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), durable.PartialPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	fresh := filepath.Join(dir, "rebuilt.db")
	if err := replay(ctx, path, fresh, func(*sql.DB) error { return nil }); err != nil {
		return err
	}
	// A write-ahead log that was left beside the new file would be taken for its own.
	if err := database.Read(database.URI(path, ""), func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
		return err
	}); err != nil {
		return err
	}
	if err := os.Rename(fresh, path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
}

// RemoveCutRebuilds removes what rebuilds that were killed have left beside a database, where no purge would reach it.
// None may be running.
func RemoveCutRebuilds(dir string) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		// A plain file with such a name may be one that a command is writing now.
		if file.IsDir() && strings.HasPrefix(file.Name(), durable.PartialPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
		}
	}
	return err
}

// replay makes a database from the log of another, which is at rest, and from all in it that no log tells. It calls
// then with the new one, to which the other is attached as "old".
func replay(ctx context.Context, from, to string, then func(*sql.DB) error) error {
	s, err := Open(ctx, to)
	if err != nil {
		return err
	}
	err = database.Read(database.ReadOnly(from, true), func(old *sql.DB) error {
		if err := database.CheckFormat(ctx, old, migrations); err != nil {
			return err
		}
		return s.appendLog(ctx, old)
	})
	if err = errors.Join(err, s.Close()); err != nil {
		return err
	}
	return database.Read(database.URI(to, "_pragma=synchronous(FULL)&_pragma=fullfsync(ON)"), func(db *sql.DB) error {
		// Only one connection has the attachment.
		db.SetMaxOpenConns(1)
		if _, err := db.ExecContext(ctx, `ATTACH ? AS old`, database.ReadOnly(from, true)); err != nil {
			return err
		}
		if err := carryOver(ctx, db); err != nil {
			return err
		}
		return then(db)
	})
}

// appendLog keeps each event's position and each session's key, since clients hold both.
func (s *Store) appendLog(ctx context.Context, old *sql.DB) error {
	type keyed struct {
		Record
		key int64
	}
	writers := map[int64]*Writer{}
	for after := int64(0); ; {
		p := page{limit: replayPage}
		rows, err := list(ctx, old, func(rows *sql.Rows) (r keyed, _ error) {
			if err := cmp.Or(rows.Scan(&r.Pos, &r.key, (*[]byte)(&r.Data)), p.add(len(r.Data))); err != nil {
				return r, err
			}
			if err := json.Unmarshal(r.Data, &r.Event); err != nil {
				return r, fmt.Errorf("%w: event %d of its log cannot be read: %w", database.ErrDamaged, r.Pos, err)
			}
			return r, nil
		}, `SELECT pos, session, data FROM log WHERE pos > ? AND session NOT IN (`+unlistedKeys+`) ORDER BY pos`, after)
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1].Pos
		if err := s.write(func(t *tx) error {
			for _, r := range rows {
				if writers[r.key] == nil {
					writers[r.key] = &Writer{store: s, id: r.Event.SessionID}
					if err := cmp.Or(t.exec(`DELETE FROM sqlite_sequence WHERE name = 'sessions'`), t.exec(`INSERT INTO sqlite_sequence VALUES ('sessions', ?)`, r.key-1)); err != nil {
						return err
					}
				}
				t.pos = r.Pos - 1
				if err := t.append(writers[r.key], []Record{r.Record}); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
}

func carryOver(ctx context.Context, db *sql.DB) error {
	tables, err := database.Column(ctx, db, `SELECT name FROM pragma_table_list WHERE schema = 'old' AND type = 'table'
		AND name IN (SELECT name FROM main.sqlite_schema)
		AND name NOT IN ('events', 'deltas', 'goose_db_version', 'sqlite_schema')`)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if !slices.Contains(readTables(), table) {
			if _, err := db.ExecContext(ctx, fmt.Sprintf(`DELETE FROM main.%[1]s; INSERT INTO main.%[1]s SELECT * FROM old.%[1]s`, table)); err != nil {
				return fmt.Errorf("copying the table %s, which no log can bring back: %w", table, err)
			}
		}
	}
	const mirrors = `(SELECT key FROM main.sessions WHERE machine_id IS NOT (SELECT value FROM main.meta WHERE key = 'machine id'))`
	// The read tables hold a little that only this hub knows: what was read, what erased sessions cost, and the
	// times of mirrors by its own clock. Where they are too damaged to tell, the rebuilding matters more.
	for _, statement := range []string{
		`UPDATE main.reviews AS t SET read = true, changed = o.changed FROM old.reviews o WHERE o.session = t.session AND o.pos = t.pos AND o.read`,
		`INSERT INTO main.spending SELECT * FROM old.spending WHERE session <= 0`,
		`UPDATE main.sessions AS t SET created = o.created FROM old.sessions o WHERE o.key = t.key AND t.key IN ` + mirrors,
		`UPDATE main.interactions AS t SET created = o.created FROM old.interactions o WHERE o.session = t.session AND o.id = t.id AND t.session IN ` + mirrors,
		`UPDATE main.rule_uses AS t SET last = o.last FROM old.rule_uses o WHERE o.session = t.session AND o.rule = t.rule AND t.session IN ` + mirrors,
	} {
		if _, err := db.ExecContext(ctx, statement); err != nil && !database.Corrupt(err) {
			return err
		}
	}
	return nil
}
