package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// WorktreesIn lists the repository's worktrees that lie inside one of its checkouts, as those do that an agent makes for
// itself. Their files are no part of that checkout.
func (r Repo) WorktreesIn(ctx context.Context, root string) ([]protocol.InnerWorktree, error) {
	all, err := r.checkouts(ctx)
	if err != nil {
		return nil, err
	}
	var inner []protocol.InnerWorktree
	for _, other := range all[1:] {
		path, err := filepath.Rel(root, resolved(other.path))
		if err == nil && path != "." && filepath.IsLocal(path) && isFolder(other.path) {
			inner = append(inner, protocol.InnerWorktree{Path: filepath.ToSlash(path), Branch: other.Branch})
		}
	}
	return inner, nil
}

// OpenSibling opens another checkout of the repository, and returns the commit at which it parted from this checkout.
func (r Repo) OpenSibling(ctx context.Context, folder string) (_ Repo, base string, _ error) {
	inner, err := Open(ctx, folder)
	if err != nil {
		return Repo{}, "", err
	}
	if inner.Root != folder || inner.commonDir != r.commonDir {
		return Repo{}, "", fault.NotFound.Errorf("%.200q has lost its link to the repository", folder)
	}
	head, err := r.Head(ctx)
	if err != nil {
		return Repo{}, "", err
	}
	base, err = inner.git().line(ctx, "merge-base", "HEAD", head.Commit)
	return inner, base, err
}

// ownDifferences lists what git status would, and apart from that the folders of the inner worktrees among it.
func (r Repo) ownDifferences(ctx context.Context) (own []difference, inner []string, _ error) {
	g, err := r.git().withoutOwnFilters(ctx)
	if err != nil {
		return nil, nil, err
	}
	args := []string{"--", r.Scope}
	if r.TrackedOnly {
		args = []string{"--untracked-files=no", "--", r.Scope}
	}
	all, err := g.differences(ctx, args...)
	isNested := func(d difference) bool { return strings.HasSuffix(d.path, "/") }
	if err != nil || !slices.ContainsFunc(all, isNested) {
		return all, nil, err
	}
	worktrees, err := r.WorktreesIn(ctx, r.Root)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range all {
		if slices.ContainsFunc(worktrees, func(w protocol.InnerWorktree) bool { return w.Path+"/" == d.path }) {
			inner = append(inner, d.path)
		} else {
			own = append(own, d)
		}
	}
	return own, inner, nil
}
