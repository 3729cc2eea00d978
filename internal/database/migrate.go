package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"

	"switchboard/internal/durable"
)

// Migrate brings the database at path up to date with the folder "migrations". One that holds an earlier format
// is first copied to a file beside it, whose path is returned; if that fails, it stays as it is.
func Migrate(ctx context.Context, db *sql.DB, path string, migrations fs.FS) (backup string, _ error) {
	files, err := fs.Sub(migrations, "migrations")
	// Examine cannot look at a file that has a crash to roll back.
	if err = cmp.Or(err, CheckFormat(ctx, db, migrations)); err != nil {
		return "", err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return "", err
	}
	format, latest, err := provider.GetVersions(ctx)
	if err != nil || format == latest {
		return "", err
	}
	if format > 0 {
		backup = CopyPath(path, format)
		if err := backUp(ctx, db, backup); err != nil {
			return "", fmt.Errorf("it has to be upgraded, and could not be backed up first, so nothing was changed: %w", err)
		}
	}
	_, err = provider.Up(ctx)
	return backup, err
}

// CopyPath names the copy that Migrate makes of a database in some format. A daemon whose successor fails to start
// looks for it there, so it may not change.
func CopyPath(path string, format int64) string { return fmt.Sprintf("%s.format-%d", path, format) }

// EarlierCopies returns the paths of the copies that Migrate has made of a database.
func EarlierCopies(path string) ([]string, error) {
	files, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var copies []string
	for _, file := range files {
		format, found := strings.CutPrefix(file.Name(), filepath.Base(path)+".format-")
		if found && strings.Trim(format, "0123456789") == "" {
			copies = append(copies, filepath.Join(filepath.Dir(path), file.Name()))
		}
	}
	return copies, nil
}

func backUp(ctx context.Context, db *sql.DB, to string) error {
	partial := filepath.Join(filepath.Dir(to), ".partial-"+filepath.Base(to))
	defer func() { _ = os.Remove(partial) }()
	if err := Copy(ctx, db, partial); err != nil {
		return err
	}
	file, err := os.OpenFile(partial, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return cmp.Or(os.Rename(partial, to), durable.SyncDir(filepath.Dir(to)))
}
