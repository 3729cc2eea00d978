package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
)

// ErrNothingToMerge is what Merge returns if the base has all the branch's commits already.
var ErrNothingToMerge = errors.New("there is nothing to merge")

// Merge merges the commits of one local branch into another, by a fast-forward where it can, and runs no hook. If they
// conflict, it changes nothing and returns the paths. A checkout of the base moves along and keeps its uncommitted
// work; if any of that is in the way, ignored files included, Merge fails and changes nothing.
func (r Repo) Merge(ctx context.Context, branch, base string) (conflicts []string, err error) {
	g := runner{dir: r.Root, fetches: true}
	if branch == base {
		return nil, fault.Invalid.Errorf("%s cannot be merged into itself: choose another base", branch)
	}
	var tips []string
	for _, name := range []string{base, branch} {
		tip, err := g.tip(ctx, name)
		if err != nil {
			return nil, err
		}
		if tip == "" {
			return nil, fault.NotFound.Errorf("there is no local branch %q: name a local one as the base, or push and merge on the remote", name)
		}
		tips = append(tips, tip)
	}
	ours, result := tips[0], tips[1]
	done, err := g.contains(ctx, ours, result)
	if err != nil {
		return nil, err
	}
	if done {
		return []string{}, ErrNothingToMerge
	}
	forward, err := g.contains(ctx, result, ours)
	if err != nil {
		return nil, err
	}
	if !forward {
		result, conflicts, err = g.mergeCommit(ctx, ours, result, fmt.Sprintf("Merge branch '%s' into %s", branch, base))
		if err != nil {
			return nil, fmt.Errorf("nothing was merged: %w", err)
		}
		if len(conflicts) > 0 {
			return conflicts, nil
		}
	}
	return []string{}, r.advance(ctx, base, ours, result)
}

// mergeCommit merges in the object store alone.
func (g runner) mergeCommit(ctx context.Context, ours, theirs, message string) (commit string, conflicts []string, err error) {
	out, err := g.line(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	// The tree comes first, and then the conflicting paths.
	fields := records(out)
	switch {
	case saidNo(err) && len(fields) > 1:
		return "", ShownAll(fields[1:]), nil
	case saidNo(err):
		return "", nil, fault.Invalid.Errorf("the branches conflict, though in no single file: merge them with git merge")
	case err != nil:
		return "", nil, err
	}
	args := []string{"commit-tree", "-p", ours, "-p", theirs, "-m", message}
	if sign, err := g.setting(ctx, "--type=bool", "--get", "commit.gpgSign"); err != nil {
		return "", nil, err
	} else if sign == "true" {
		args = append(args, "-S")
	}
	commit, err = g.line(ctx, append(args, fields[0])...)
	return commit, nil, err
}

// advance moves a branch forward only, so a commit that it gained in the meantime makes this fail.
func (r Repo) advance(ctx context.Context, branch, from, commit string) error {
	all, err := r.checkouts(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(c checkout) bool { return c.Branch == branch })
	if i < 0 {
		// Unlike update-ref, fetch also refuses a branch that is being rebased or bisected.
		_, err := runner{dir: r.Root, fetches: true}.line(ctx, "fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", ".", commit+":refs/heads/"+branch)
		if err != nil {
			return fmt.Errorf("nothing was merged, because %s could not be moved: %w", branch, err)
		}
		return nil
	}
	there := runner{dir: all[i].path, fetches: true, options: []string{"-c", "submodule.recurse=false"}}
	// Without its link, git would act on a repository further up.
	if _, err := os.Lstat(filepath.Join(there.dir, ".git")); err != nil && i > 0 {
		return fault.Invalid.Errorf("%s is checked out in %s, which is gone or broken: run git worktree prune or git worktree repair", branch, there.dir)
	}
	_, err = there.line(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
	if f, ok := errors.AsType[*failure](err); ok {
		return there.afterFailedMerge(ctx, branch, from, commit, f.said)
	}
	return err
}

// afterFailedMerge says why a checkout did not move to a commit, and puts back its files if those have moved alone.
func (g runner) afterFailedMerge(ctx context.Context, branch, from, commit, said string) error {
	haveFilesMoved := strings.Contains(said, "update_ref failed")
	if haveFilesMoved {
		if _, err := g.line(ctx, "read-tree", "-m", "-u", commit, "HEAD"); err != nil {
			return fmt.Errorf("nothing was merged, but the checkout in %s has the merge's changes staged: look at git status there: %w", g.dir, err)
		}
	}
	tip, err := g.tip(ctx, branch)
	if err != nil {
		return err
	}
	if haveFilesMoved || tip != from || strings.Contains(said, "index.lock") {
		return fault.Busy.Errorf("nothing was merged, because another git was at work on %s in %s: "+
			"merge again, or if no git is running, remove its lock\n%s", branch, g.dir, said)
	}
	return fault.Invalid.Errorf("nothing was merged, because the checkout of %s in %s is in the way: "+
		"commit or move its changes first\n%s", branch, g.dir, said)
}
