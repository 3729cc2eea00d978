package database

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"switchboard/internal/durable"
)

// PutBack moves a copy that Migrate has made into the place of its database, which nobody may have open.
func PutBack(ctx context.Context, backup, path string) error {
	// Opening the copy rolls back a write to it that was cut short.
	if err := Read(URI(backup, "mode=rw"), func(db *sql.DB) error { return probe(ctx, db) }); err != nil {
		return err
	}
	if err := RemoveJournals(path); err != nil {
		return err
	}
	if err := os.Rename(backup, path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
}

// RemoveJournals is for a database that is about to be replaced, since SQLite would apply them to the new file.
func RemoveJournals(path string) error {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return durable.SyncDir(filepath.Dir(path))
}
