package authorship

import (
	"context"
	"maps"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// Given has the uncommitted files of a worktree that are nobody's work: copies, and what its set-up command or a gate
// left. Each is there by its shown path, with the id of its blob, and counts as work again once it changes.
type Given map[string]string

// uncommitted is what git status has to say of the present files.
type uncommitted struct {
	files []string
	// folders has, each with a slash at the end, those whose files no snapshot holds.
	folders []string
}

func (t Tracker) uncommitted(ctx context.Context, now State) (uncommitted, error) {
	all, err := t.Repo.Uncommitted(ctx)
	if err != nil {
		return uncommitted{}, err
	}
	skipped := setOf(now.Snapshot.Notes.Skipped())
	var found uncommitted
	var doubtful []string
	for _, name := range all {
		if strings.HasSuffix(name, "/") {
			found.folders = append(found.folders, name)
		} else if folder := now.Snapshot.Notes.LeftOut(name); folder != name && skipped[folder] {
			doubtful = append(doubtful, name)
		} else {
			found.files = append(found.files, name)
		}
	}
	for _, name := range doubtful {
		found.folders = append(found.folders, now.Snapshot.Notes.LeftOut(name)+"/")
	}
	found.folders = slices.Compact(slices.Sorted(slices.Values(found.folders)))
	return found, nil
}

// without returns those of some files that are neither as they were given, nor ignored when the session found them.
func (t Tracker) without(ctx context.Context, now State, given Given, files []string) ([]string, error) {
	var known []string
	for _, name := range files {
		if _, found := given[git.Shown(name)]; found {
			known = append(known, name)
		}
	}
	present, err := t.At(ctx, now.Files, known)
	if err != nil {
		return nil, err
	}
	exposed, err := t.exposed(ctx, now, files)
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		id, found := given[git.Shown(name)]
		return found && id == present[name].ID || exposed[name]
	}), err
}

// exposed returns those of some uncommitted files that git has only ceased to ignore, such as a copy of .env.
// One that no snapshot had, as in an ignored folder, is work once it is staged.
func (t Tracker) exposed(ctx context.Context, now State, files []string) (paths, error) {
	notes, err := t.Notes(ctx, now.Committed)
	ignored := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !notes.Ignores(name) })
	if err != nil || len(ignored) == 0 {
		return nil, err
	}
	tracked, err := t.Repo.Objects().At(ctx, now.Head, ignored)
	if err != nil {
		return nil, err
	}
	recorded, err := t.At(ctx, now.Committed, ignored)
	if err != nil {
		return nil, err
	}
	rows, err := t.Repo.Staged(ctx)
	staged := setOf(git.PathsOf(rows))
	found := paths{}
	for _, name := range ignored {
		isAdded := staged[name] && recorded[name].Absent()
		found[name] = tracked[name].Absent() && !isAdded
	}
	return found, err
}

// Loose returns the uncommitted files that count as work in a worktree.
func (t Tracker) Loose(ctx context.Context, now State, given Given) ([]string, error) {
	dirty, err := t.uncommitted(ctx, now)
	if err != nil {
		return nil, err
	}
	return t.without(ctx, now, given, dirty.files)
}

// GivenBut returns all the uncommitted files as given, but for some.
func (t Tracker) GivenBut(ctx context.Context, now State, work []string) (Given, error) {
	dirty, err := t.uncommitted(ctx, now)
	if err != nil {
		return nil, err
	}
	isWork := setOf(work)
	files := slices.DeleteFunc(dirty.files, func(name string) bool { return isWork[name] })
	present, err := t.At(ctx, now.Files, files)
	given := Given{}
	for _, name := range files {
		given[git.Shown(name)] = present[name].ID
	}
	return given, err
}

// Since returns the span from one of the head's ancestors to what a commit of the worktree's work would give.
// The ignored files that the session has changed are in it too.
func (t Tracker) Since(ctx context.Context, now State, commit string, given Given) (snapshots.Span, error) {
	var span snapshots.Span
	committed, err := t.Repo.Objects().Rows(ctx, commit, now.Head)
	if err != nil {
		return span, err
	}
	loose, err := t.Loose(ctx, now, given)
	if err != nil {
		return span, err
	}
	_, settled := setOf(loose).split(committed)
	span.To, err = t.AsStored(ctx, now.Files, results(settled))
	if err != nil {
		return span, err
	}
	changed := slices.Concat(loose, git.PathsOf(settled))
	span.From, err = t.AsInCommit(ctx, span.To, commit, changed)
	if err != nil {
		return span, err
	}
	span.From, err = t.withIgnoredBefore(ctx, now, span.From, setOf(changed))
	return span, err
}

// withIgnoredBefore gives a state the ignored files as they would be without the session, but for those at some paths.
func (t Tracker) withIgnoredBefore(ctx context.Context, now State, state string, except paths) (string, error) {
	work, err := t.Visible(ctx, Work(now.Point))
	if err != nil {
		return "", err
	}
	rows, err := t.Rows(ctx, work.To, work.From)
	if err != nil || len(rows) == 0 {
		return state, err
	}
	notes, err := t.Notes(ctx, work.From)
	if err != nil {
		return "", err
	}
	before := results(rows)
	maps.DeleteFunc(before, func(name string, _ git.Blob) bool { return except[name] || !notes.Ignores(name) })
	if len(before) == 0 {
		return state, nil
	}
	state, err = t.Set(ctx, state, before)
	if err != nil {
		return "", err
	}
	return t.AddNotes(ctx, state, notes)
}
