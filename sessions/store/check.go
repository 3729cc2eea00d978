package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"switchboard/internal/database"
)

// Report is what a check of a sound database has found.
type Report struct {
	Events, Sessions int
	// Stale names the read tables that differ from what the log gives.
	Stale []string
	// Own and Mirrored are the blobs that this machine's sessions and the others refer to.
	Own, Mirrored []string
}

// Check verifies a database, which may be in use unless it is alone, and compares it with a replay of its log.
// It changes nothing, and needs room for two copies in the folder for temporary files, or three if its format is an earlier one.
func Check(ctx context.Context, path string, alone bool) (r Report, _ error) {
	dir, err := os.MkdirTemp("", "switchboard-check-")
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	snapshot := filepath.Join(dir, "snapshot.db")
	if err := database.Read(database.ReadOnly(path, alone), func(db *sql.DB) error {
		if err := database.CheckFormat(ctx, db, migrations); err != nil {
			return err
		}
		if err := database.Verify(ctx, db); err != nil {
			return err
		}
		return database.Copy(ctx, db, snapshot)
	}); err != nil {
		return r, err
	}
	if err := database.Read(database.URI(snapshot, ""), func(db *sql.DB) error { return dropUnlisted(ctx, db) }); err != nil {
		return r, err
	}
	if err := upgradeAtRest(ctx, snapshot); err != nil {
		return r, fmt.Errorf("upgrading a copy of it: %w", err)
	}
	err = replay(ctx, snapshot, filepath.Join(dir, "replayed.db"), func(db *sql.DB) (err error) {
		if r.Stale, err = differing(ctx, db); err != nil {
			return err
		}
		if r.Own, r.Mirrored, err = referred(ctx, db); err != nil {
			return err
		}
		return db.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM log), (SELECT count(*) FROM sessions)`).Scan(&r.Events, &r.Sessions)
	})
	return r, err
}

func differing(ctx context.Context, db *sql.DB) (tables []string, _ error) {
	// The search index keeps no text, so it is compared by where each term is.
	if _, err := db.ExecContext(ctx, `CREATE VIRTUAL TABLE temp.new_terms USING fts5vocab (main, search, instance);
		CREATE VIRTUAL TABLE temp.old_terms USING fts5vocab (old, search, instance)`); err != nil {
		return nil, err
	}
	for _, table := range append(readTables(), "search") {
		ours, theirs := "main."+table, "old."+table
		if table == "search" {
			ours, theirs = "new_terms", "old_terms"
		}
		if table == "sessions" {
			// Whether a row counts the text that is streaming depends on which events shared a commit.
			const settled = ` WHERE key NOT IN (SELECT session FROM main.deltas))`
			ours, theirs = `(SELECT * FROM `+ours+settled, `(SELECT * FROM `+theirs+settled
		}
		var differs bool
		if err := db.QueryRowContext(ctx, fmt.Sprintf(`SELECT (SELECT count(*) FROM %[1]s) != (SELECT count(*) FROM %[2]s)
			OR EXISTS (SELECT * FROM %[1]s EXCEPT SELECT * FROM %[2]s)`,
			ours, theirs)).Scan(&differs); err != nil {
			return nil, err
		}
		if differs {
			tables = append(tables, table)
		}
	}
	return tables, nil
}

func referred(ctx context.Context, db *sql.DB) (own, mirrored []string, err error) {
	const query = `SELECT blob FROM blob_refs JOIN sessions s ON s.key = session GROUP BY blob
		HAVING max(s.machine_id IS (SELECT value FROM meta WHERE key = 'machine id')) = `
	if own, err = database.Column(ctx, db, query+`true`); err == nil {
		mirrored, err = database.Column(ctx, db, query+`false`)
	}
	return own, mirrored, err
}

// Backup copies a database, which may be in use unless it is alone, and returns the blobs that this machine's sessions in the copy refer to.
func Backup(ctx context.Context, path, to string, alone bool) (own []string, _ error) {
	if err := database.Read(database.ReadOnly(path, alone), func(db *sql.DB) error { return database.Copy(ctx, db, to) }); err != nil {
		return nil, err
	}
	err := database.Read(database.URI(to, ""), func(db *sql.DB) (err error) {
		// A daemon that is started on the copy would take the original's agents for its own leftovers, and end them.
		if _, err := db.ExecContext(ctx, `DELETE FROM processes`); err != nil {
			return err
		}
		if err := cmp.Or(dropUnlisted(ctx, db), compactCopy(ctx, db)); err != nil {
			return err
		}
		own, _, err = referred(ctx, db)
		return err
	})
	return own, err
}
