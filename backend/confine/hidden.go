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
func (c *cell) withHidden(all []sandbox.Mount) (_ []sandbox.Mount, err error) {
	var named []string
	c.unsealed = slices.Clone(all)
	c.sealed, named, err = c.denied(all)
	if err != nil {
		return nil, err
	}
	for _, path := range named {
		c.mounted[path], _ = os.Lstat(path)
	}
	for _, path := range c.sealed {
		// A pipe must not hold the daemon up. What the daemon cannot open, the sandbox cannot either.
		if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			c.held = append(c.held, file)
		}
		c.mounted[path], _ = os.Lstat(path)
		all = slices.DeleteFunc(all, func(m sandbox.Mount) bool { return sandbox.Within(path, m.Target) })
		all = append(all, c.pins(all, path)...)
		all = append(all, sandbox.Mount{Target: path, Access: sandbox.Sealed})
	}
	return all, nil
}

// denied returns the outermost of the visible files that the rules deny, and the paths that they name with no wildcard.
func (c *cell) denied(mounts []sandbox.Mount) (outermost, named []string, _ error) {
	var all []string
	for _, glob := range c.hidden {
		if base, pattern := doublestar.SplitPattern(glob); !strings.ContainsAny(pattern, `*?[{\`) {
			named = append(named, filepath.Join(base, pattern))
		}
		found, err := matching(sandbox.Spec{Mounts: mounts}, glob)
		if err != nil {
			return nil, nil, fmt.Errorf("looking for %s: %w", glob, err)
		}
		all = append(all, found...)
	}
	slices.Sort(all)
	for _, path := range all {
		if !slices.ContainsFunc(outermost, func(other string) bool { return sandbox.Within(other, path) }) {
			outermost = append(outermost, path)
		}
	}
	return outermost, named, nil
}

// matching returns the real paths of the visible files that a glob names, in any letter case.
func matching(spec sandbox.Spec, glob string) (found []string, _ error) {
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
		matches := doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path))
		if matches {
			if real, err := filepath.EvalSymlinks(path); err == nil && spec.Shows(real) {
				found = append(found, real)
			}
		}
		isDeepEnough := !strings.Contains(pattern, "**") && strings.Count(path, "/") >= depth
		if entry.IsDir() && (matches || isDeepEnough || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	}
	for _, root := range roots {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, err
		}
	}
	return found, nil
}
