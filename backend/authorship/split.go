package authorship

import (
	"context"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/sessions/protocol"
)

// Split is a checkout's uncommitted changes, as the session's and the others.
type Split struct {
	// Own leads from the head to what a commit of the session's changes gives, and Others from there to the disk.
	Own, Others Half

	tracker Tracker
	now     State
	// untracked has the files that were taken out of the index and are ignored, and so stay on the disk.
	untracked paths
	staged    []git.Row
}

// Half is a span and its files.
type Half struct {
	Span    snapshots.Span
	Changes []snapshots.Change
}

// Split divides what is uncommitted. In a worktree all is the session's that was not given. Elsewhere, given is nil.
func (t Tracker) Split(ctx context.Context, now State, given Given) (Split, error) {
	s := Split{tracker: t, now: now}
	dirty, err := t.uncommitted(ctx, now)
	if err != nil {
		return s, err
	}
	s.staged, err = t.Repo.Staged(ctx)
	if err != nil {
		return s, err
	}
	disk, err := s.withoutUntracked(ctx)
	if err != nil {
		return s, err
	}
	head, err := t.AsInCommit(ctx, disk, now.Head, dirty.files)
	if err != nil {
		return s, err
	}
	all, err := t.Rows(ctx, head, disk)
	if err != nil {
		return s, err
	}
	own, err := s.ownRows(ctx, all, given)
	if err != nil {
		return s, err
	}
	next, err := t.Set(ctx, head, results(own.renamed))
	if err != nil {
		return s, err
	}
	next, entangled, err := t.Carry(ctx, next, own.partial, snapshots.Ours)
	if err != nil {
		return s, err
	}
	inseparable, _ := setOf(entangled).split(all)
	next, err = t.Set(ctx, next, results(slices.Concat(own.whole, inseparable)))
	if err != nil {
		return s, err
	}
	s.Own.Span = snapshots.Span{From: head, To: next}
	s.Others.Span = snapshots.Span{From: next, To: disk}
	return s, s.describe(ctx, setOf(entangled), dirty.folders)
}

// withoutUntracked returns the files as git add would find them.
func (s *Split) withoutUntracked(ctx context.Context) (string, error) {
	s.untracked = paths{}
	removals := map[string]git.Blob{}
	for _, row := range s.staged {
		if row.New.Absent() && s.now.Snapshot.Notes.Ignores(row.Path) {
			s.untracked[row.Path] = true
			removals[row.Path] = git.Blob{}
		}
	}
	return s.tracker.Set(ctx, s.now.Files, removals)
}

// required returns the paths that the merge which is under way has staged.
func (s *Split) required() paths {
	if operation := s.tracker.Repo.Unfinished(); operation == "" || operation == "rebase" {
		return nil
	}
	return setOf(git.PathsOf(s.staged))
}

// share is the session's part in the rows from the head to the disk.
type share struct {
	// whole has those that are its alone, and partial its own rows for the files that others have changed too.
	whole, partial []git.Row
	// renamed has what the head holds, under another name, of those among the latter that it has renamed.
	renamed []git.Row
}

func (s *Split) ownRows(ctx context.Context, all []git.Row, given Given) (share, error) {
	t := s.tracker
	var found share
	found.whole, all = s.required().split(all)
	if t.Denied != nil {
		all = slices.DeleteFunc(all, func(row git.Row) bool { return t.Denied(row.Path) })
	}
	if given != nil {
		loose, err := t.without(ctx, s.now, given, git.PathsOf(all))
		own, _ := setOf(loose).split(all)
		found.whole = append(found.whole, own...)
		return found, err
	}
	before, err := t.At(ctx, s.now.Committed, git.PathsOf(all))
	if err != nil {
		return found, err
	}
	notes, err := t.Notes(ctx, s.now.Committed)
	if err != nil {
		return found, err
	}
	origins, err := s.origins(ctx, all)
	if err != nil {
		return found, err
	}
	staged := setOf(git.PathsOf(s.staged))
	for _, row := range all {
		if from, renamed := origins[row.Path]; renamed {
			found.addRenamed(row, from)
			continue
		}
		own := git.Row{Path: row.Path, Old: before[row.Path], New: row.New}
		if own.Old == own.New || s.untracked[row.Path] && notes.Ignores(row.Path) {
			continue
		}
		// It may have been there all along, unrecorded, as in a folder that was ignored.
		if own.Old.Absent() && notes.LeftOut(row.Path) != "" && !staged[row.Path] {
			continue
		}
		alone, err := s.isAlone(ctx, row, own.Old)
		if err != nil {
			return found, err
		}
		if alone {
			found.whole = append(found.whole, row)
		} else {
			found.partial = append(found.partial, own)
		}
	}
	return found, nil
}

func (s *share) addRenamed(row git.Row, from origin) {
	s.renamed = append(s.renamed, git.Row{Path: row.Path, New: from.atHead})
	if from.began != row.New {
		s.partial = append(s.partial, git.Row{Path: row.Path, Old: from.began, New: row.New})
	}
}

// isAlone reports whether taking all of a row would take nothing but the session's work, which began from a blob.
func (s *Split) isAlone(ctx context.Context, row git.Row, began git.Blob) (bool, error) {
	if began.Absent() || row.New.Absent() {
		return true, nil
	}
	return s.tracker.isAsCommitted(ctx, s.now.Head, git.Row{Path: row.Path, Old: row.Old, New: began})
}

// isAsCommitted reports whether a row, whose old side is from a commit, changes nothing that git would store.
func (t Tracker) isAsCommitted(ctx context.Context, commit string, row git.Row) (bool, error) {
	switch {
	case row.Old == row.New:
		return true, nil
	case row.Old.Mode != row.New.Mode || row.New.Mode == git.ModeSubmodule:
		return false, nil
	}
	// The two may differ only in what git converts.
	stored, err := t.Repo.Objects().At(ctx, commit, []string{row.Path})
	if err != nil {
		return false, err
	}
	content, err := t.Content(ctx, row.New)
	if err != nil {
		return false, err
	}
	return t.Repo.WouldStore(ctx, row.Path, content, stored[row.Path])
}

func (s *Split) describe(ctx context.Context, entangled paths, folders []string) (err error) {
	s.Own.Changes, err = s.tracker.Changes(ctx, s.Own.Span)
	if err != nil {
		return err
	}
	s.Others.Changes, err = s.tracker.Changes(ctx, s.Others.Span)
	if err != nil {
		return err
	}
	own, others, required := s.Own.paths(), s.Others.paths(), s.required()
	for i := range s.Own.Changes {
		c := &s.Own.Changes[i]
		c.File.Ignored = false
		c.File.Mixed = others.hasAny(c.Paths())
		c.File.Entangled = entangled.hasAny(c.Paths())
		c.File.Required = required.hasAny(c.Paths())
	}
	for i := range s.Others.Changes {
		c := &s.Others.Changes[i]
		c.File.Ignored = false
		c.File.Mixed = own.hasAny(c.Paths())
		c.File.Denied = s.tracker.Denied != nil && slices.ContainsFunc(c.Paths(), s.tracker.Denied)
	}
	for _, folder := range folders {
		file := protocol.ChangedFile{
			Path: git.Shown(folder), Status: protocol.FileAdded, Binary: true, Unrecorded: true, Version: snapshots.Version(folder),
		}
		s.Others.Changes = append(s.Others.Changes, snapshots.Change{Row: git.Row{Path: folder}, File: file})
	}
	return nil
}

func (h Half) paths() paths {
	set := paths{}
	for _, c := range h.Changes {
		for _, name := range c.Paths() {
			set[name] = true
		}
	}
	return set
}

func (set paths) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return set[name] })
}
