package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"switchboard/internal/database"
)

// purgeCopies removes what has been purged from the copies that were kept before upgrades.
func (e *sqlite) purgeCopies(ctx context.Context, pool *sql.DB) error {
	copies, err := database.EarlierCopies(e.path)
	if err != nil || len(copies) == 0 {
		return err
	}
	gone, err := database.Column(ctx, pool, `SELECT id FROM tombstones WHERE id NOT IN (SELECT id FROM sessions)`)
	if err != nil {
		return err
	}
	slices.Sort(gone)
	for _, path := range copies {
		err := database.Read(database.URI(path, ""), func(db *sql.DB) error { return purgeCopy(ctx, db, gone) })
		if err != nil {
			return fmt.Errorf("purging the copy %s, which you may delete instead: %w", path, err)
		}
	}
	return nil
}

// compact leaves a file with nothing but its rows. The search index keeps deleted terms until it is merged, and the
// first merge may only finish one that had begun before the purge.
const compact = `INSERT INTO search (search) VALUES ('optimize'); INSERT INTO search (search) VALUES ('optimize'); VACUUM`

// purgeCopy removes sessions, whose ids are sorted, from a copy that is in an earlier format and stays in it.
func purgeCopy(ctx context.Context, db *sql.DB, gone []string) error {
	ids, err := database.Column(ctx, db, `SELECT id FROM sessions`)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, found := slices.BinarySearch(gone, id)
		return !found
	})
	// Free pages are left by a scrub that was cut short.
	var freePages int
	if err := db.QueryRowContext(ctx, `PRAGMA freelist_count`).Scan(&freePages); err != nil {
		return err
	}
	if len(ids) == 0 && freePages == 0 {
		return nil
	}
	for _, id := range ids {
		if err := deleteLogs(ctx, db, `SELECT key FROM sessions WHERE id = ?`, id); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, compact)
	return err
}

// dropUnlisted removes from a copy the logs that were being written or removed as it was made.
func dropUnlisted(ctx context.Context, db *sql.DB) error {
	keys, err := database.Column(ctx, db, unlistedKeys)
	if err != nil || len(keys) == 0 {
		return err
	}
	return deleteLogs(ctx, db, unlistedKeys)
}

// deleteLogs removes, from a copy in any format, the sessions whose keys a query gives.
func deleteLogs(ctx context.Context, db *sql.DB, keys string, args ...any) error {
	tables, err := database.Column(ctx, db, `SELECT l.name FROM pragma_table_list l JOIN pragma_table_info(l.name) c
		WHERE l.type = 'table' AND c.name = 'session'`)
	if err != nil {
		return err
	}
	deletes := []string{`DELETE FROM search WHERE rowid IN (SELECT pos FROM events WHERE session IN (` + keys + `))`}
	for _, table := range tables {
		deletes = append(deletes, fmt.Sprintf(`DELETE FROM %q WHERE session IN (%s)`, table, keys))
	}
	t, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = t.Rollback() }()
	for _, statement := range append(deletes, `DELETE FROM sessions WHERE key IN (`+keys+`)`) {
		if _, err := t.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
	}
	return t.Commit()
}

// compactCopy rids a new copy of a database of the search terms of purged sessions, which copying keeps.
func compactCopy(ctx context.Context, db *sql.DB) error {
	var purged bool
	if err := db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tombstones)`).Scan(&purged); err != nil || !purged {
		return err
	}
	_, err := db.ExecContext(ctx, compact)
	return err
}
