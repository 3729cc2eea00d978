package daemon

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/app/homedir"
	"switchboard/internal/database"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// leftOut reports whether a path in the home is not to be copied as a file.
func leftOut(name string) bool {
	return strings.HasPrefix(path.Base(name), ".partial-") || slices.ContainsFunc([]string{
		"agents", "worktrees", "snapshots/*/scratch", "snapshots/*/checkouts", "sandbox", "blobs/brief", "hub.json", "*.lock", "daemon.log*",
		logsFile, logsFile + "-*", logsFile + ".format-*", memoryFile, memoryFile + "-*",
	}, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// Backup copies the home, whether or not its daemon runs, to a new folder, or to a new file if its name ends in .tar.gz
// or .tgz. The copy is whole and on disk once it has that name. It returns the blobs that the home has lost.
func Backup(ctx context.Context, h homedir.Home, target string) (lost []string, _ error) {
	parent, err := checkTarget(h, target)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(parent, ".partial-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	made := filepath.Join(scratch, "home")
	lost, err = copyTo(ctx, h, made)
	if err != nil {
		return nil, err
	}
	if name := strings.ToLower(target); strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz") {
		err, made = pack(made, made+".tgz"), made+".tgz"
	}
	err = cmp.Or(err, syncAll(made), ctx.Err())
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(target); err == nil && info.IsDir() {
		// This fails unless it is empty.
		_ = os.Remove(target)
	}
	if err := os.Rename(made, target); err != nil {
		return nil, err
	}
	return lost, durable.SyncDir(parent)
}

// checkTarget returns the folder that is to hold a backup.
func checkTarget(h homedir.Home, target string) (string, error) {
	// The home may still have the file from before its hub moved, which must not pass for a backup.
	if name := TeamDatabase(h); name != "" {
		return "", fault.Invalid.Errorf("a team hub keeps all that it has in PostgreSQL, at %s: use pg_dump", name)
	}
	if _, err := os.Stat(h.Path(logsFile)); err != nil {
		return "", fmt.Errorf("there is nothing to back up: %w", err)
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(target))
	if err != nil {
		return "", fault.Invalid.Errorf("make the folder %s first, or choose another", filepath.Dir(target))
	}
	if home, err := filepath.EvalSymlinks(string(h)); err == nil && sessions.Within(home, parent) {
		return "", fault.Invalid.Errorf("%s is inside the home folder: choose a place outside it", target)
	}
	if info, err := os.Lstat(target); err == nil {
		if inside, err := os.ReadDir(target); !info.IsDir() || err != nil || len(inside) > 0 {
			return "", fault.Invalid.Errorf("%s exists, and a backup replaces nothing: choose a new name", target)
		}
	}
	return parent, nil
}

func copyTo(ctx context.Context, h homedir.Home, dir string) (lost []string, _ error) {
	if err := copyTree(ctx, h, ".", dir); err != nil {
		return nil, err
	}
	// Sharing a database with a daemon takes files beside it. Where none can be made, no daemon can start either.
	alone := h.Writable() != nil && !h.Running()
	if _, err := os.Stat(h.Path(memoryFile)); err == nil {
		if err := database.Read(database.ReadOnly(h.Path(memoryFile), alone), func(db *sql.DB) error {
			return database.Copy(ctx, db, filepath.Join(dir, memoryFile))
		}); err != nil {
			return nil, fmt.Errorf("copying %s: %w", h.Path(memoryFile), err)
		}
	}
	referred, err := store.Backup(ctx, h.Path(logsFile), filepath.Join(dir, logsFile), alone)
	if err != nil {
		return nil, fmt.Errorf("copying %s: %w", h.Path(logsFile), err)
	}
	// The first pass has the blobs that were purged since the log was copied, and this one those that were added before.
	if err := copyTree(ctx, h, "blobs", dir); err != nil {
		return nil, err
	}
	if err := copySnapshotObjects(ctx, h, dir); err != nil {
		return nil, err
	}
	return lacking(homedir.Home(dir), referred), nil
}

// copySnapshotObjects adds what the copied journals name and the first pass has missed, since that came to the journals last.
// It looks twice, because packing may replace a file between its listing and its copy.
func copySnapshotObjects(ctx context.Context, h homedir.Home, dir string) error {
	// The pattern is well formed.
	folders, _ := fs.Glob(os.DirFS(dir), "snapshots/*/objects")
	for _, folder := range slices.Repeat(folders, 2) {
		if err := copyTree(ctx, h, folder, dir); err != nil {
			return err
		}
	}
	return nil
}

// copyTree copies what dir lacks of a path in the home. A link at the top is followed, and a deeper one stays a link.
func copyTree(ctx context.Context, h homedir.Home, name, dir string) error {
	from, to, stat := h.Path(name), filepath.Join(dir, name), os.Stat
	if strings.Contains(name, "/") {
		stat = os.Lstat
	}
	info, err := stat(from)
	_, absent := os.Lstat(to)
	switch {
	case err != nil, leftOut(name):
	case info.IsDir():
		var entries []fs.DirEntry
		err = os.MkdirAll(to, 0o700)
		if err == nil {
			entries, err = os.ReadDir(from)
		}
		for _, entry := range entries {
			if err == nil {
				err = copyTree(ctx, h, path.Join(name, entry.Name()), dir)
			}
		}
	case absent == nil:
	case info.Mode().IsRegular():
		err = copyFile(from, to, 0o600|info.Mode()&0o100)
	case info.Mode()&fs.ModeSymlink != 0:
		var link string
		link, err = os.Readlink(from)
		if err == nil {
			err = os.Symlink(link, to)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		// The daemon removed it meanwhile.
		err = nil
	}
	return cmp.Or(err, ctx.Err())
}

func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func pack(dir, to string) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), zipped.Close(), file.Close())
}

func syncAll(root string) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.Type()&fs.ModeSymlink != 0:
			return err
		case entry.IsDir():
			return durable.SyncDir(name)
		}
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}
