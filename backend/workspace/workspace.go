// Package workspace finds the folders that sessions work in, and the files in them.
package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/internal/userpath"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const folderLimit = 2000

// Resolve returns the real path of an existing folder. It may start with "~".
func Resolve(path string) (string, error) {
	full, err := userpath.Expand(path)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(full) {
		return "", fault.Invalid.Errorf("the folder %.200q must be an absolute path, or start with ~", path)
	}
	var info fs.FileInfo
	if full, err = filepath.EvalSymlinks(full); err == nil {
		info, err = os.Stat(full)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.Invalid.Errorf("the folder %.200q does not exist: create it, or choose another", path)
	case err != nil:
		return "", fault.Invalid.Errorf("the folder %.200q cannot be used: %.200v", path, err)
	case !info.IsDir():
		return "", fault.Invalid.Errorf("%.200q is a file: choose a folder", path)
	}
	return full, nil
}

// ResolveFor is Resolve within the folders that are open to an actor. Of any other it tells nothing.
func ResolveFor(actor sessions.Actor, path string) (string, error) {
	dir, err := Resolve(path)
	if actor.Confined() && (err != nil || !actor.Sees(dir)) {
		return "", fault.Forbidden.Errorf("this machine lets the hub work only in folders that exist under %s, and %.200q is not one",
			strings.Join(actor.Dirs, ", "), path)
	}
	return dir, err
}

// CheckPresent refuses a session whose folder is gone, or leads elsewhere now.
func CheckPresent(s sessions.Session) error {
	real, err := filepath.EvalSymlinks(s.Workspace)
	switch {
	case err != nil && s.Agent == sessions.TeamAgent:
		return fault.NotFound.Errorf("the run's folder is gone from %s: start a new run, or clone one of its members", s.Workspace)
	case err != nil && s.Worktree != nil:
		return fault.NotFound.Errorf("the session's folder is gone, because its worktree was removed: " +
			"clone the session to go on in a new worktree, and bring its files along to get its uncommitted work back")
	case err != nil:
		return fault.NotFound.Errorf("the session's folder is gone from %s: move it back, or clone the session into another", s.Workspace)
	case real != s.Workspace:
		return fault.NotFound.Errorf("the session's folder has moved to %s: clone the session to go on there", real)
	}
	return nil
}

// Browse lists the folders in a folder.
func Browse(actor sessions.Actor, path, cursor string) (protocol.Listing, error) {
	if path == "" && len(actor.Dirs) > 0 {
		path = actor.Dirs[0]
	}
	dir, err := ResolveFor(actor, cmp.Or(path, "~"))
	if err != nil {
		return protocol.Listing{}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return protocol.Listing{}, fault.Invalid.Errorf("the folder cannot be read: %v", err)
	}
	var shown, hidden []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !isFolder(dir, entry):
		case strings.HasPrefix(name, "."):
			hidden = append(hidden, name)
		default:
			shown = append(shown, name)
		}
	}
	listing := protocol.Listing{Path: dir, Roots: actor.Dirs}
	if listing.Folders, listing.Page, err = paging.Of(slices.Concat(shown, hidden), cursor, folderLimit); err != nil {
		return protocol.Listing{}, err
	}
	listing.More = listing.NextCursor != ""
	if parent := filepath.Dir(dir); parent != dir && actor.Sees(parent) {
		listing.Parent = parent
	}
	return listing, nil
}

func isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && info.IsDir()
}
