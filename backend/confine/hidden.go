package confine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/sandbox"
)

// withHidden hides the files that the rules deny, wherever a mount shows them.
func (c *cell) withHidden(all []sandbox.Mount) ([]sandbox.Mount, error) {
	c.unsealed = slices.Clone(all)
	found, err := findDenied(all, c.hidden)
	if err != nil {
		return nil, err
	}
	c.sealed = found.outermost
	c.searched = found.folders
	for _, path := range found.named {
		c.mounted[path], _ = os.Lstat(path)
	}
	for _, path := range c.sealed {
		c.hold(path)
		all = slices.DeleteFunc(all, func(m sandbox.Mount) bool { return sandbox.Within(path, m.Target) })
		all = append(all, c.pins(all, path)...)
		all = append(all, sandbox.Mount{Target: path, Access: sandbox.Sealed})
	}
	return all, nil
}

// hold notes which file a mount is put over, and keeps that open so that no new one gets its inode.
func (c *cell) hold(path string) {
	// A pipe must not hold the daemon up. What the daemon cannot open, the sandbox cannot either.
	if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		c.held = append(c.held, file)
	}
	c.mounted[path], _ = os.Lstat(path)
}

// denied is what a search for some globs has found.
type denied struct {
	// outermost has the visible files that they name, without those in a folder that they name.
	outermost []string
	// named has the paths that they name with no wildcard, and folders those in which such a file could appear.
	named, folders []string
}

func findDenied(mounts []sandbox.Mount, globs []string) (found denied, _ error) {
	var all []string
	for _, glob := range globs {
		if base, pattern := doublestar.SplitPattern(glob); !strings.ContainsAny(pattern, `*?[{\`) {
			found.named = append(found.named, filepath.Join(base, pattern))
		}
		files, folders, err := matching(sandbox.Spec{Mounts: mounts}, glob)
		if err != nil {
			return denied{}, fmt.Errorf("looking for %s: %w", glob, err)
		}
		all = append(all, files...)
		found.folders = append(found.folders, folders...)
	}
	slices.Sort(all)
	for _, path := range all {
		if !slices.ContainsFunc(found.outermost, func(other string) bool { return sandbox.Within(other, path) }) {
			found.outermost = append(found.outermost, path)
		}
	}
	slices.Sort(found.folders)
	found.folders = slices.Compact(found.folders)
	return found, nil
}

func isNamedBy(glob, path string) bool {
	return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path))
}

// matching returns the real paths of the visible files that a glob names, in any letter case, and the folders that it has read.
func matching(spec sandbox.Spec, glob string) (found, folders []string, _ error) {
	base, pattern := doublestar.SplitPattern(glob)
	roots := []string{base}
	if !spec.Shows(base) {
		roots = nil
		for _, m := range spec.Mounts {
			if m.Source == m.Target && sandbox.Within(base, m.Target) {
				roots = append(roots, m.Target)
			}
		}
	}
	depth := strings.Count(glob, "/")
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What the daemon cannot list, the sandbox cannot either.
		}
		matches := isNamedBy(glob, path)
		if matches {
			if real, err := filepath.EvalSymlinks(path); err == nil && spec.Shows(real) {
				found = append(found, real)
			}
		}
		isDeepEnough := !strings.Contains(pattern, "**") && strings.Count(path, "/") >= depth
		if entry.IsDir() && (matches || isDeepEnough || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	}
	for _, root := range roots {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, nil, err
		}
	}
	// The glob's first folders may be made later too.
	for above := filepath.Dir(base); above != base && spec.Shows(above); above = filepath.Dir(above) {
		folders = append(folders, above)
		base = above
	}
	return found, folders, nil
}
