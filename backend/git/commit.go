package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Selection is what a commit takes. All else stays as it is, on the disk and in the index.
type Selection struct {
	// All takes everything that is not ignored.
	All bool
	// Whole has the files, and the folders with a slash at the end, to take as they are on the disk.
	Whole []string
	// Staged has the paths to take as the index has them.
	Staged []string
	Parts  []Part
}

// Part is a file of which only some changes are taken. Its contents are as they would be on the disk.
type Part struct {
	Path, Mode string
	Content    []byte
	// StaysStaged, unless it is nil, is what the index is to hold afterwards.
	StaysStaged []byte
}

// Commit commits a selection, with the user's hooks, and returns the new commit. If it fails, the index is as it was,
// and the error carries what the hooks printed.
func (r Repo) Commit(ctx context.Context, message string, chosen Selection) (string, error) {
	if strings.TrimSpace(message) == "" {
		return "", fault.Invalid.Errorf("a commit needs a message: write one")
	}
	inner, err := r.checkCommittable(ctx, chosen)
	if err != nil {
		return "", err
	}
	// As with git commit -a, the index is locked while a copy is staged, and the copy replaces it only on success.
	index := filepath.Join(r.gitDir, "index")
	lock, err := os.OpenFile(index+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fault.Busy.Errorf("another git command is at work here: try again, or delete %s.lock if none is running", index)
	} else if err != nil {
		return "", err
	}
	lock.Close()
	defer os.Remove(lock.Name())
	staged := index + ".switchboard"
	// Whatever a killed commit left is stale, since the lock is ours.
	_, _ = os.Remove(staged), os.Remove(staged+".lock")
	defer os.Remove(staged)
	if err := r.copyIndex(staged); err != nil {
		return "", err
	}
	g := runner{dir: r.Root, fetches: true, env: []string{"GIT_INDEX_FILE=" + staged}}
	setAside, err := r.stage(ctx, g, chosen, inner)
	if err != nil {
		return "", fmt.Errorf("nothing was committed, because the files could not be staged: %w", err)
	}
	commit, err := r.commitIndex(ctx, staged, message)
	if err != nil {
		return "", err
	}
	if err := g.enter(context.WithoutCancel(ctx), setAside); err != nil {
		return commit, fmt.Errorf("the commit was made, but the index could not be brought up to date: %w", err)
	}
	return commit, os.Rename(staged, index)
}

func (r Repo) commitIndex(ctx context.Context, index, message string) (string, error) {
	before, err := r.HeadCommit(ctx)
	if err != nil {
		return "", err
	}
	g, err := r.attended(ctx)
	if err != nil {
		return "", err
	}
	g.env = []string{"GIT_INDEX_FILE=" + index}
	failed := g.stream(ctx, strings.NewReader(message), nil, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	// A commit that was stopped in its post-commit hook has been made.
	after, err := r.HeadCommit(context.WithoutCancel(ctx))
	if err != nil {
		return "", err
	}
	if failed != nil && (after == before || ctx.Err() == nil) {
		return "", explainCommit(failed)
	}
	return after, nil
}

func explainCommit(err error) error {
	f, refused := errors.AsType[*failure](err)
	switch {
	case !refused:
		return err
	case strings.Contains(f.said, "git config --global user.email"):
		return fault.Invalid.Errorf("nothing was committed, because git does not know who you are on this machine: " +
			"set user.name and user.email with `git config --global`")
	}
	return fault.Invalid.Errorf("nothing was committed, because git or one of its hooks refused. It said:\n%s", f.said)
}

// stage makes an index hold the head and a selection. It returns what to enter in it again after the commit.
func (r Repo) stage(ctx context.Context, g runner, chosen Selection, inner []string) (setAside []Entry, _ error) {
	if chosen.All {
		return nil, r.addAll(ctx, g, inner)
	}
	setAside, err := r.unstageOthers(ctx, g, chosen)
	if err != nil {
		return nil, err
	}
	if err := g.addWhole(ctx, chosen.Whole); err != nil {
		return nil, err
	}
	var parts []Entry
	for _, part := range chosen.Parts {
		taken, err := g.store(ctx, part, part.Content)
		if err != nil {
			return nil, err
		}
		parts = append(parts, taken)
		if part.StaysStaged == nil {
			continue
		}
		stays, err := g.store(ctx, part, part.StaysStaged)
		if err != nil {
			return nil, err
		}
		setAside = append(setAside, stays)
	}
	return setAside, g.enter(ctx, parts)
}

// unstageOthers takes out of an index what was staged and is not chosen, and returns that.
func (r Repo) unstageOthers(ctx context.Context, g runner, chosen Selection) (setAside []Entry, _ error) {
	staged, err := r.Staged(ctx)
	if err != nil {
		return nil, err
	}
	taken := setOf(slices.Concat(chosen.Whole, chosen.Staged))
	for _, part := range chosen.Parts {
		taken[part.Path] = true
	}
	var committed []Entry
	for _, row := range staged {
		if taken[row.Path] {
			continue
		}
		// An entry with no mode removes its path, and git wants some id all the same.
		removal := Blob{Mode: modeNone, ID: row.Old.ID + row.New.ID}
		committed = append(committed, Entry{Path: row.Path, Blob: orElse(row.Old, removal)})
		setAside = append(setAside, Entry{Path: row.Path, Blob: orElse(row.New, removal)})
	}
	return setAside, g.enter(ctx, committed)
}

func orElse(blob, other Blob) Blob {
	if blob.Absent() {
		return other
	}
	return blob
}

func (g runner) enter(ctx context.Context, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var input strings.Builder
	for _, e := range entries {
		input.WriteString(e.info())
	}
	_, err := g.feed(ctx, input.String(), "update-index", "-z", "--index-info")
	return err
}

func (g runner) store(ctx context.Context, part Part, content []byte) (Entry, error) {
	var id strings.Builder
	err := g.stream(ctx, bytes.NewReader(content), &id, "hash-object", "-w", "--stdin", "--path="+part.Path)
	return Entry{Path: part.Path, Blob: Blob{Mode: part.Mode, ID: strings.TrimSpace(id.String())}}, err
}

// addWhole stages paths as they are on the disk. Those that are gone go first, since a new one may have taken their place.
func (g runner) addWhole(ctx context.Context, paths []string) error {
	var gone, files, folders strings.Builder
	for _, path := range paths {
		switch {
		case strings.HasSuffix(path, "/"):
			folders.WriteString(path + "\x00")
		case isFileIn(g.dir, path):
			files.WriteString(path + "\x00")
		default:
			gone.WriteString(path + "\x00")
		}
	}
	if _, err := g.feed(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	if _, err := g.feed(ctx, files.String(), "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	if folders.Len() == 0 {
		return nil
	}
	_, err := g.feed(ctx, folders.String(), "add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// isFileIn reports whether git would find a file, a link or a submodule at a path.
func isFileIn(root, path string) bool {
	full := filepath.Join(root, path)
	info, err := os.Lstat(full)
	if err != nil || resolved(filepath.Dir(full)) != filepath.Dir(full) {
		return false
	}
	if info.IsDir() {
		_, err = os.Lstat(filepath.Join(full, ".git"))
	}
	return err == nil
}

// addAll stages all that is not ignored, but for some folders.
func (r Repo) addAll(ctx context.Context, g runner, except []string) error {
	which := "--all"
	if r.TrackedOnly {
		which = "--update"
	}
	args := []string{"add", which, "--sparse", "--", ":(literal)" + r.Scope}
	for _, folder := range except {
		args = append(args, ":(exclude,literal)"+folder)
	}
	g.options = append(slices.Clip(g.options), "--no-literal-pathspecs")
	return g.stream(ctx, nil, nil, args...)
}

// checkCommittable refuses what git add would paper over. It returns the inner worktrees, which a commit leaves out.
func (r Repo) checkCommittable(ctx context.Context, chosen Selection) (inner []string, _ error) {
	differences, inner, err := r.ownDifferences(ctx)
	if err != nil {
		return nil, err
	}
	var conflicted, nested []string
	for _, d := range differences {
		if strings.Contains(d.code, "U") || d.code == "AA" || d.code == "DD" {
			conflicted = append(conflicted, Shown(d.path))
		} else if strings.HasSuffix(d.path, "/") && (chosen.All || slices.Contains(chosen.Whole, d.path)) {
			nested = append(nested, Shown(d.path))
		}
	}
	switch {
	case len(conflicted) > 0:
		return nil, fault.Invalid.Errorf("there are conflicts in %s: resolve them, and mark each with git add", sessions.Few(conflicted))
	case len(nested) > 0:
		return nil, fault.Invalid.Errorf("a commit cannot hold the files of another repository (%s): "+
			"add it to .gitignore, or make it a submodule", sessions.Few(nested))
	case len(differences) == 0 && !r.has("MERGE_HEAD"):
		return nil, fault.Invalid.Errorf("there is nothing to commit")
	}
	return inner, nil
}
