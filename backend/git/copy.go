package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/internal/fault"
)

const (
	maxCopiedFiles = 1000
	maxCopiedBytes = 64 << 20
)

// CopyFiles copies the files and folders that match the globs from this checkout to the same paths below another
// folder, and returns the files that it wrote. Globs begin at Root. It overwrites nothing and stays inside both folders.
func (r Repo) CopyFiles(ctx context.Context, folder string, globs []string) ([]string, error) {
	from, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer to.Close()

	files, err := matchFiles(ctx, from, globs, func(name string) bool {
		_, err := to.Lstat(name)
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	names := slices.AppendSeq([]string{}, maps.Keys(files))
	slices.Sort(names)
	for _, name := range names {
		if err := copyFile(from, to, name, files[name]); err != nil {
			return nil, fmt.Errorf("copying %s: %w", name, err)
		}
	}
	return names, nil
}

// FilesToCopy names the files that some globs match now, in order.
func (r Repo) FilesToCopy(ctx context.Context, globs []string) ([]string, error) {
	from, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	tracked, err := runner{dir: r.Root}.line(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	// A worktree has those already.
	names := strings.Split(tracked, "\x00")
	files, err := matchFiles(ctx, from, globs, func(name string) bool {
		_, isTracked := slices.BinarySearch(names[:len(names)-1], name)
		return isTracked
	})
	return slices.Sorted(maps.Keys(files)), err
}

// matchFiles returns the permissions of each file that the globs name, but for those that are there already.
func matchFiles(ctx context.Context, from *os.Root, globs []string, isThere func(name string) bool) (map[string]fs.FileMode, error) {
	files := map[string]fs.FileMode{}
	var total int64
	take := func(name string, _ fs.DirEntry) error {
		if _, seen := files[name]; seen || inGitFolder(name) {
			return ctx.Err()
		}
		if isThere(name) {
			return ctx.Err()
		}
		info, err := from.Stat(name)
		if err != nil {
			return fault.Invalid.Errorf("%s cannot be copied (%v): only files inside the repository can, so link others in the set-up command", name, err)
		}
		if info.Mode().IsRegular() {
			files[name] = info.Mode().Perm()
			total += info.Size()
		}
		if len(files) > maxCopiedFiles || total > maxCopiedBytes {
			return fault.TooLarge.Errorf("more than %d files or %d MiB are to be copied: narrow the list, and let the set-up command make the rest", maxCopiedFiles, maxCopiedBytes>>20)
		}
		return ctx.Err()
	}
	for _, glob := range globs {
		if err := checkGlob(glob); err != nil {
			return nil, err
		}
		glob = path.Clean(glob)
		// A glob passes over a link that leads outside, but one that is named outright deserves a word.
		if _, err := from.Lstat(glob); err == nil {
			if err := take(glob, nil); err != nil {
				return nil, err
			}
		}
		for _, pattern := range []string{glob, path.Join(glob, "**", "*")} {
			if err := doublestar.GlobWalk(from.FS(), pattern, take, doublestar.WithNoFollow()); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func copyFile(from, to *os.Root, name string, perm fs.FileMode) error {
	original, err := from.Open(name)
	if err != nil {
		return err
	}
	defer original.Close()
	if err := to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return CreateFile(to, name, original, perm)
}

func checkGlob(glob string) error {
	if clean := path.Clean(glob); glob == "" || !fs.ValidPath(clean) || !doublestar.ValidatePattern(clean) {
		return fault.Invalid.Errorf("%q is no pattern inside the repository: write one like .env or config/*.local", glob)
	}
	return nil
}

func inGitFolder(name string) bool { return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") }

// copies are the files that CopyFiles wrote.
type copies struct {
	from, to string
	names    []string
}

// expendable reports whether all at or below a path is a copy that still equals its original.
func (c copies) expendable(name string) bool {
	return filepath.WalkDir(filepath.Join(c.to, name), func(full string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		inner, err := filepath.Rel(c.to, full)
		if err != nil || !slices.Contains(c.names, filepath.ToSlash(inner)) || !isCopy(full, filepath.Join(c.from, inner)) {
			return fs.ErrExist
		}
		return nil
	}) == nil
}

// isCopy reports whether two separate files have the same content.
func isCopy(file, original string) bool {
	a, errA := os.Lstat(file)
	b, errB := os.Stat(original)
	if errors.Join(errA, errB) != nil || os.SameFile(a, b) || !a.Mode().IsRegular() || !b.Mode().IsRegular() || a.Size() != b.Size() || a.Size() > maxCopiedBytes {
		return false
	}
	ours, errA := os.ReadFile(file)
	theirs, errB := os.ReadFile(original)
	return errors.Join(errA, errB) == nil && bytes.Equal(ours, theirs)
}

// CreateFile writes a new file with exactly these permissions.
func CreateFile(root *os.Root, name string, content io.Reader, perm fs.FileMode) error {
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	// A file system without permissions may refuse, and the content matters more.
	_ = f.Chmod(perm)
	return errors.Join(err, f.Close())
}
