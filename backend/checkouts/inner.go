package checkouts

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"switchboard/backend/authorship"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// innerWorktrees lists the worktrees that a session's agent may have made for itself. From a linked worktree Claude Code
// makes them in the main checkout, so those that have appeared there since the session began count too.
func (c *Checkouts) innerWorktrees(ctx context.Context, t tracked) ([]protocol.InnerWorktree, error) {
	if t.Repo == nil {
		return nil, nil
	}
	repo, s := t.Repo, t.session
	all, err := repo.WorktreesIn(ctx, repo.Root)
	if err != nil {
		return nil, err
	}
	if s.Worktree != nil && sessions.Within(repo.Main, s.Origin()) {
		inMain, err := repo.WorktreesIn(ctx, repo.Main)
		if err != nil {
			return nil, err
		}
		for _, w := range inMain {
			w.Path = filepath.Join(repo.Main, w.Path)
			if link, err := os.Stat(filepath.Join(w.Path, ".git")); err == nil && link.ModTime().After(s.CreatedAt) {
				all = append(all, w)
			}
		}
	}
	// Switchboard's own are inside a checkout of the user's whole home.
	return slices.DeleteFunc(all, func(w protocol.InnerWorktree) bool {
		folder := folderOf(repo.Root, w.Path)
		return filepath.Dir(folder) == c.dir
	}), nil
}

func folderOf(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// ofInner returns the span from where an inner worktree parted from the checkout until now.
func (c *Checkouts) ofInner(ctx context.Context, t tracked, inner string) (snapshots.Span, error) {
	all, err := c.innerWorktrees(ctx, t)
	if err != nil {
		return snapshots.Span{}, err
	}
	if !slices.ContainsFunc(all, func(w protocol.InnerWorktree) bool { return w.Path == inner }) {
		return snapshots.Span{}, fault.NotFound.Errorf("there is no worktree %.200q inside this checkout", inner)
	}
	worktree, parted, err := t.Repo.OpenSibling(ctx, folderOf(t.Root, inner))
	if err != nil {
		return snapshots.Span{}, err
	}
	folder, err := t.Sibling(worktree)
	if err != nil {
		return snapshots.Span{}, err
	}
	defer folder.Close()
	// No session has a journal there.
	theirs := authorship.Tracker{Folder: folder, SessionID: "inner"}
	now, err := theirs.Now(ctx)
	if err != nil {
		return snapshots.Span{}, err
	}
	return theirs.Since(ctx, now, parted, nil)
}
