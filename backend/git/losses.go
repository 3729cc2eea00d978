package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// WorktreeState inspects a worktree. Call it on the checkout that its files were copied from.
func (r Repo) WorktreeState(ctx context.Context, w Worktree) (protocol.WorktreeState, error) {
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

func (r Repo) inspect(ctx context.Context, w Worktree) (state protocol.WorktreeState, registered bool, err error) {
	state.Ignored = []string{}
	all, err := r.checkouts(ctx)
	if err != nil {
		return state, false, err
	}
	path := resolved(w.Path)
	var head protocol.GitHead
	for _, linked := range all[1:] {
		if resolved(linked.path) == path {
			head, registered = linked.GitHead, true
			state.Locked = linked.locked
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
	if err == nil && base == "" {
		// The base has been renamed or deleted, and the main checkout is most likely on what took its place.
		base, err = g.commitOf(ctx, "HEAD")
	}
	if err != nil || tip == "" && head == "" {
		return 0, err
	}
	args := []string{"rev-list", "--count", tip, head, "--not", base, g.otherTip(ctx, w.Branch), "--remotes", "--"}
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "" })
	count, err := g.line(ctx, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// otherTip returns the last commit of the branch that is checked out, or "" if there is none but one.
func (g runner) otherTip(ctx context.Context, but string) string {
	branch, _ := g.line(ctx, "branch", "--show-current")
	if branch == "" || branch == but {
		return ""
	}
	tip, _ := g.tip(ctx, branch)
	return tip
}

func (r Repo) inspectFiles(ctx context.Context, state *protocol.WorktreeState, copied copies) error {
	g, remove, err := r.onScratchIndex()
	if err != nil {
		return err
	}
	defer remove()
	if g, err = g.withoutOwnFilters(ctx); err != nil {
		return err
	}
	entries, err := g.entries(ctx, ".")
	if err != nil {
		return err
	}
	// Entering a file afresh clears the flags that hide its edits.
	var afresh strings.Builder
	for _, e := range entries {
		full := filepath.Join(r.Root, e.Path)
		if e.Mode == ModeSubmodule {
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
	if err != nil {
		return err
	}
	var work []difference
	for _, d := range differences {
		switch {
		case (d.code == ignored || d.code == untracked) && copied.expendable(d.path):
		case d.code == ignored && (r.isFilledByTools(d.path) || r.isOwnIgnores(d.path)):
		case d.code == ignored:
			state.Ignored = append(state.Ignored, Shown(d.path))
		default:
			work = append(work, d)
			if len(state.SomeDirty) < namedDirty {
				state.SomeDirty = append(state.SomeDirty, Shown(d.path))
			}
		}
	}
	state.Dirty, err = r.countFiles(ctx, work)
	return err
}

// namedDirty is how many of a worktree's uncommitted files are named.
const namedDirty = 3

// OwnIgnores is a .gitignore that hides only itself, which stands in a checkout while a sandbox is open there.
const OwnIgnores = "# Switchboard's sandbox removes this file.\n.gitignore\n"

func (r Repo) isOwnIgnores(name string) bool {
	path := filepath.Join(r.Root, name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(OwnIgnores)) {
		return false
	}
	content, _ := os.ReadFile(path)
	return string(content) == OwnIgnores
}

var cacheFolder = regexp.MustCompile(`^(__pycache__|\.(mypy|pytest|ruff)_cache|\.(next|nuxt|turbo|svelte-kit|tox|gradle))$`)

// isFilledByTools reports whether a name is that of a folder which a package manager or a build fills, and nobody works in.
func (r Repo) isFilledByTools(name string) bool {
	folder, isFolder := strings.CutSuffix(name, "/")
	if base := filepath.Base(folder); base == "venv" || base == ".venv" {
		// People give that name to folders of their own too.
		_, err := os.Lstat(filepath.Join(r.Root, folder, "pyvenv.cfg"))
		return err == nil
	}
	return isFolder && (IsDependencyFolder(filepath.Base(folder)) || cacheFolder.MatchString(filepath.Base(folder)))
}
