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
	"strconv"
	"strings"

	"switchboard/internal/fault"
)

// Worktree is a checkout of its own, on a branch of its own.
type Worktree struct {
	// Path is its top folder.
	Path string `json:"path"`
	// Branch is the branch that was made for it.
	Branch string `json:"branch"`
	// Base is the branch that it began from, or else the commit.
	Base string `json:"base"`
	// Copied lists the files that were copied into it. Removal gives up those that still equal their originals.
	Copied []string `json:"copied"`
}

// WorktreeState is a worktree's size, and all that its removal would lose.
type WorktreeState struct {
	// Branch is the one checked out now. It is empty when the head is detached.
	Branch string `json:"branch"`
	// Missing is set when the folder is gone.
	Missing bool `json:"missing"`
	// Dirty counts the files with uncommitted changes, new ones included.
	Dirty int `json:"dirty"`
	// Unmerged counts the commits that are neither in the base nor on a remote.
	Unmerged int `json:"unmerged"`
	// Ignored lists the ignored files, and folders with a slash at the end, that removal would erase.
	Ignored []string `json:"ignored"`
	// Submodules is set when it has checked out submodules, whose own commits would go with it.
	Submodules bool `json:"submodules"`
	// Bytes is the size of its files.
	Bytes int64 `json:"bytes"`
}

// AddWorktree checks base out at an absolute path, on a new branch. An empty base means this checkout's head.
// It runs no hook and leaves submodules empty.
func (r Repo) AddWorktree(ctx context.Context, path, branch, base string) (Worktree, error) {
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
	ref := "refs/heads/" + branch
	if _, err := g.line(ctx, "update-ref", "-m", "branch: Created from "+base, ref, commit, ""); err != nil {
		return Worktree{}, err
	}
	if _, err := g.line(ctx, "worktree", "add", "--quiet", "--", path, branch); err != nil {
		_, _ = g.line(context.WithoutCancel(ctx), "update-ref", "-d", ref, commit)
		return Worktree{}, err
	}
	return Worktree{Path: resolved(path), Branch: branch, Base: base, Copied: []string{}}, nil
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

// WorktreeState inspects a worktree. Call it on the checkout that its files were copied from.
func (r Repo) WorktreeState(ctx context.Context, w Worktree) (WorktreeState, error) {
	state, _, err := r.inspect(ctx, w)
	if err != nil {
		return state, err
	}
	err = filepath.WalkDir(resolved(w.Path), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			if info, err := d.Info(); err == nil {
				state.Bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	return state, err
}

// RemoveWorktree removes a worktree. Without force it refuses, with a fault of the kind Forbidden, if that would lose
// anything. With or without, it deletes the branch only if the base has all its commits, and reports whether it did.
// Call it on the checkout that the files were copied from.
func (r Repo) RemoveWorktree(ctx context.Context, w Worktree, force bool) (branchDeleted bool, err error) {
	state, registered, err := r.inspect(ctx, w)
	if err != nil {
		return false, err
	}
	if losses := state.Losses(); !force && len(losses) > 0 {
		return false, fault.Forbidden.Errorf("%s has %s: save what you need, or remove it by force", w.Path, strings.Join(losses, "; "))
	}
	g := runner{dir: r.Main}
	if registered {
		// Git's own check would take the copied files for work.
		if _, err := g.line(ctx, "worktree", "remove", "--force", "--", resolved(w.Path)); err != nil {
			return false, err
		}
	}
	return g.deleteIfMerged(ctx, w)
}

// Losses says in words what removing the worktree would lose.
func (s WorktreeState) Losses() (all []string) {
	if s.Dirty > 0 {
		all = append(all, "uncommitted changes in "+counted(s.Dirty, "file"))
	}
	if s.Unmerged > 0 {
		all = append(all, counted(s.Unmerged, "commit")+" neither merged nor pushed")
	}
	if len(s.Ignored) > 0 {
		all = append(all, "ignored files ("+few(s.Ignored)+")")
	}
	if s.Submodules {
		all = append(all, "submodules, which may hold commits of their own")
	}
	return all
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func (g runner) deleteIfMerged(ctx context.Context, w Worktree) (bool, error) {
	tip, err := g.tip(ctx, w.Branch)
	if tip == "" {
		return false, err
	}
	base, err := g.commitOf(ctx, w.Base)
	if base == "" {
		return false, err
	}
	if merged, err := g.contains(ctx, base, tip); !merged {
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

func (r Repo) inspect(ctx context.Context, w Worktree) (state WorktreeState, registered bool, err error) {
	state.Ignored = []string{}
	all, err := r.checkouts(ctx)
	if err != nil {
		return state, false, err
	}
	path := resolved(w.Path)
	var head GitHead
	for _, linked := range all[1:] {
		if resolved(linked.path) == path {
			head, registered = linked.GitHead, true
		}
	}
	_, err = os.Lstat(path)
	state.Branch, state.Missing = head.Branch, errors.Is(err, fs.ErrNotExist)
	if !registered && !state.Missing {
		return state, false, fault.Invalid.Errorf("%s is not a linked worktree of %s: if it was moved, run git worktree repair in it", w.Path, r.Main)
	}
	state.Submodules = r.storesSubmodules(path)
	if state.Unmerged, err = (runner{dir: r.Main}).unmerged(ctx, w, head.Commit); err != nil || state.Missing {
		return state, registered, err
	}
	inner, err := Open(ctx, path)
	if fault.KindOf(err) == fault.NotFound || err == nil && inner.Root != path {
		err = fault.Invalid.Errorf("%s has lost its link to the repository: run git worktree repair in %s", w.Path, r.Main)
	}
	if err == nil {
		err = inner.inspectFiles(ctx, &state, copies{from: r.Root, to: path, names: w.Copied})
	}
	return state, registered, err
}

// storesSubmodules reports whether git holds repositories for a worktree's submodules. They outlive its folder.
func (r Repo) storesSubmodules(path string) bool {
	all, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees"))
	return slices.ContainsFunc(all, func(d fs.DirEntry) bool {
		dir := filepath.Join(r.commonDir, "worktrees", d.Name())
		link, _ := os.ReadFile(filepath.Join(dir, "gitdir"))
		owner := filepath.Dir(string(link))
		if !filepath.IsAbs(owner) {
			owner = filepath.Join(dir, owner)
		}
		return resolved(owner) == path && isFolder(filepath.Join(dir, "modules"))
	})
}

// unmerged counts from both the worktree's branch and its head, which may have left the branch.
func (g runner) unmerged(ctx context.Context, w Worktree, head string) (int, error) {
	tip, err := g.tip(ctx, w.Branch)
	if err != nil {
		return 0, err
	}
	base, err := g.commitOf(ctx, w.Base)
	if err != nil || tip == "" && head == "" {
		return 0, err
	}
	args := slices.DeleteFunc([]string{"rev-list", "--count", tip, head, "--not", base, "--remotes", "--"}, func(arg string) bool { return arg == "" })
	count, err := g.line(ctx, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

func (r Repo) inspectFiles(ctx context.Context, state *WorktreeState, copied copies) error {
	g, remove, err := r.onScratchIndex()
	if err != nil {
		return err
	}
	defer remove()
	if g, err = g.withoutOwnFilters(ctx); err != nil {
		return err
	}
	entries, err := g.entries(ctx)
	if err != nil {
		return err
	}
	// Entering a file afresh clears the flags that hide its edits.
	var afresh strings.Builder
	for _, e := range entries {
		full := filepath.Join(r.Root, e.path)
		if e.mode == modeSubmodule {
			inside, _ := os.ReadDir(full)
			state.Submodules = state.Submodules || len(inside) > 0
		} else if e.unwatched && !e.conflicted {
			if _, err := os.Lstat(full); err == nil {
				afresh.WriteString(e.info())
			}
		}
	}
	if afresh.Len() > 0 {
		if _, err := g.feed(ctx, afresh.String(), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	differences, err := g.differences(ctx, "--ignored=matching")
	for _, d := range differences {
		switch {
		case (d.code == ignored || d.code == untracked) && copied.expendable(d.path):
		case d.code == ignored:
			state.Ignored = append(state.Ignored, d.path)
		default:
			state.Dirty++
		}
	}
	return err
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
