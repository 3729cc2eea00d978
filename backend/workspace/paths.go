package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"switchboard/internal/userpath"
)

// RealPath returns where a path leads, whether or not a file is there yet. It fails where that is in
// doubt: a link to nothing, or a ".." that the system and a program's own tidying would read differently.
func RealPath(base, path string) (string, bool) {
	path, err := userpath.Expand(path)
	if err != nil || path == "" || strings.HasPrefix(path, "~") || strings.Contains(path, "://") {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = base + string(filepath.Separator) + path
	}
	literal, ok := follow(path)
	tidied, _ := follow(filepath.Clean(path))
	return literal, ok && literal == tidied
}

// follow resolves the links in the longest start of path that exists.
func follow(path string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err == nil
	}
	dir, name := filepath.Split(strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator }))
	if _, err := os.Lstat(dir + name); err == nil || name == ".." || dir == "" {
		return "", false
	}
	resolved, ok := follow(dir)
	return filepath.Join(resolved, name), ok
}

// Attached returns the folder in Switchboard's home that has the files attached to a session's prompts.
func Attached(home, sessionID string) string { return filepath.Join(home, "attachments", sessionID) }
