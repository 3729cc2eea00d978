package git

import (
	"context"
	"os"
	"path/filepath"

	"switchboard/sessions"
)

// OpenWorkspace is Open for the folder that a session works in. A folder that merely lies inside a checkout is in no
// repository: one that the checkout ignores, or one with no tracked file in a repository around the user's home.
func OpenWorkspace(ctx context.Context, dir string) (Repo, error) {
	if !isBelowGit(dir) {
		return Repo{}, errNoRepository(dir)
	}
	r, err := Open(ctx, dir)
	if err != nil {
		return r, err
	}
	aroundHome := HoldsUserHome(r.Root)
	if aroundHome {
		r.Scope = filepath.ToSlash(r.Subfolder)
		r.TrackedOnly = HoldsUserHome(dir)
	}
	if r.Subfolder == "." {
		return r, nil
	}
	subfolder := filepath.ToSlash(r.Subfolder)
	tracked, err := r.git().line(ctx, "ls-files", "-z", "--", subfolder)
	if err != nil || tracked != "" {
		return r, err
	}
	ignored, err := r.ignoredAmong(ctx, []string{subfolder})
	if err != nil {
		return r, err
	}
	if aroundHome || len(ignored) > 0 {
		return Repo{}, errNoRepository(dir)
	}
	return r, nil
}

// isBelowGit spares a folder outside any repository the start of git.
func isBelowGit(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		return true
	}
	parent := filepath.Dir(dir)
	return parent != dir && isBelowGit(parent)
}

// HoldsUserHome reports whether a real path is the user's home folder, or lies above it.
func HoldsUserHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && sessions.Within(dir, resolved(home))
}
