package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// Worktree is a checkout of its own, on a branch of its own.
type Worktree struct {
	// Path is its top folder.
	Path string `json:"path"`
	// Branch is the branch that was made for it.
	Branch string `json:"branch"`
	// Base is the branch that it began from or is to be merged into, or else the commit.
	Base string `json:"base"`
	// Copied lists the files that were copied into it. Removal gives up those that still equal their originals.
	Copied []string `json:"copied"`
}

// AddWorktree checks base out at an absolute path, on a new branch. An empty base means this checkout's head.
// It runs no hook and leaves submodules empty.
// Unless start is empty, the branch begins at that commit, and the base is only what it is compared with and merged into.
func (r Repo) AddWorktree(ctx context.Context, path, branch, base, start string) (Worktree, error) {
	g := runner{dir: r.Root, fetches: true}
	if inside, err := os.ReadDir(path); !filepath.IsAbs(path) || len(inside) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Worktree{}, fault.Invalid.Errorf("a worktree cannot go in %s: give the full path of a new or empty folder", path)
	}
	if taken, err := g.tip(ctx, branch); err != nil {
		return Worktree{}, err
	} else if taken != "" {
		return Worktree{}, fault.Invalid.Errorf("the branch %s already exists: choose another name", branch)
	}
	base, commit, err := r.startingPoint(ctx, base)
	if err != nil {
		return Worktree{}, err
	}
	commit = cmp.Or(start, commit)
	ref := "refs/heads/" + branch
	if _, err := g.line(ctx, "update-ref", "-m", "branch: Created from "+cmp.Or(start, base), ref, commit, ""); err != nil {
		return Worktree{}, fmt.Errorf("the branch %s could not be made: %w", branch, err)
	}
	if err := r.checkOut(ctx, path, branch); err != nil {
		undo := context.WithoutCancel(ctx)
		_, _ = g.line(undo, "worktree", "remove", "--force", "--", path)
		_, _ = g.line(undo, "update-ref", "-d", ref, commit)
		return Worktree{}, fmt.Errorf("no worktree was made, because its files could not be checked out: %w", err)
	}
	return Worktree{Path: resolved(path), Branch: branch, Base: base, Copied: []string{}}, nil
}

func (r Repo) checkOut(ctx context.Context, path, branch string) error {
	g := runner{dir: r.Root, fetches: true}
	if _, err := g.line(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", path, branch); err != nil {
		return err
	}
	g.dir = path
	// git-crypt looks for its keys in each checkout's own folder of state. A link leaves no copy behind when it is locked.
	if keys := filepath.Join(r.commonDir, "git-crypt"); isFolder(keys) {
		gitDir, err := g.line(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join("..", "..", "git-crypt"), filepath.Join(gitDir, "git-crypt")); err != nil {
			return err
		}
	}
	_, err := g.line(ctx, "reset", "--quiet", "--hard", "--no-recurse-submodules")
	return err
}

// BranchBelow returns the name for a new branch in a folder of branches. If a branch here or on a remote has that
// folder's name, git cannot have both, and so the two are joined by a dash.
func (r Repo) BranchBelow(ctx context.Context, folder, name string) (string, error) {
	refs, err := r.git().line(ctx, "for-each-ref", "--format=%(refname)", "refs/heads/"+folder, "refs/remotes/*/"+folder)
	if slices.ContainsFunc(lines(refs), func(ref string) bool { return strings.HasSuffix(ref, "/"+folder) }) {
		return folder + "-" + name, err
	}
	return folder + "/" + name, err
}

// startingPoint returns the commit of a base, and a name for it that means the same in every checkout.
func (r Repo) startingPoint(ctx context.Context, base string) (name, commit string, err error) {
	g := r.git()
	if base == "" || base == "HEAD" {
		head, err := r.Head(ctx)
		if err == nil && head.Commit == "" {
			err = fault.Invalid.Errorf("%s has no commit yet: make a first commit, or work without a worktree", r.Root)
		}
		return cmp.Or(head.Branch, head.Commit), head.Commit, err
	}
	if commit, err = g.commitOf(ctx, base); err != nil {
		return "", "", err
	} else if commit == "" {
		return "", "", fault.NotFound.Errorf("there is no branch or commit %q: choose another base", base)
	}
	for _, prefix := range []string{"refs/heads/", "refs/remotes/"} {
		if _, err := g.line(ctx, "show-ref", "--verify", "--quiet", prefix+base); err == nil {
			return base, commit, nil
		}
	}
	return commit, commit, ctx.Err()
}

// Removal says how a worktree is removed.
type Removal struct {
	Force, KeepBranch bool
}

// RemoveWorktree removes a worktree. Without force it refuses, with a fault of the kind Forbidden, if that would lose
// anything. With or without, it deletes the branch only if the base has all its commits, and reports whether it did.
// Call it on the checkout that the files were copied from.
func (r Repo) RemoveWorktree(ctx context.Context, w Worktree, how Removal) (branchDeleted bool, err error) {
	state, registered, err := r.inspect(ctx, w)
	if err != nil {
		return false, err
	}
	if err := CheckLossless(w.Path, state); err != nil && !how.Force {
		return false, err
	}
	g := runner{dir: r.Main}
	if registered {
		// Git's own check would take the copied files for work.
		if _, err := g.line(ctx, "worktree", "remove", "--force", "--", resolved(w.Path)); err != nil {
			return false, fmt.Errorf("the worktree was not removed: %w", err)
		}
	}
	if how.KeepBranch {
		return false, nil
	}
	return g.deleteIfMerged(ctx, w)
}

// CheckLossless refuses a worktree whose removal would lose something.
func CheckLossless(path string, state protocol.WorktreeState) error {
	if losses := state.Losses(); len(losses) > 0 {
		return fault.Forbidden.Errorf("%s has %s: save what you need, or remove it by force", path, strings.Join(losses, "; "))
	}
	return nil
}

// IsMerged reports whether a worktree's base is known to have all the commits of its branch.
func (r Repo) IsMerged(ctx context.Context, w Worktree) bool {
	tip, _ := runner{dir: r.Main}.mergedTip(ctx, w)
	return tip != ""
}

// mergedTip returns the last commit of a worktree's branch, if the base has that.
func (g runner) mergedTip(ctx context.Context, w Worktree) (string, error) {
	tip, err := g.tip(ctx, w.Branch)
	if tip == "" {
		return "", err
	}
	base, err := g.commitOf(ctx, w.Base)
	if base == "" {
		return "", err
	}
	if merged, err := g.contains(ctx, base, tip); !merged {
		return "", err
	}
	return tip, nil
}

func (g runner) deleteIfMerged(ctx context.Context, w Worktree) (bool, error) {
	tip, err := g.mergedTip(ctx, w)
	if tip == "" {
		return false, err
	}
	// A base that is a bare commit keeps nothing alive.
	if only, err := g.line(ctx, "rev-list", "-1", tip, "--not", "--exclude="+w.Branch, "--branches", "--remotes", "--tags", "--"); only != "" || err != nil {
		return false, err
	}
	// Git refuses if the branch is checked out elsewhere, and then it should stay.
	_, err = g.line(ctx, "branch", "-D", "--", w.Branch)
	return err == nil, ctx.Err()
}

// resolved follows the symlinks in as much of a path as exists.
func resolved(path string) string {
	if full, err := filepath.EvalSymlinks(path); err == nil {
		return full
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}
