package authorship

import (
	"context"
	"maps"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// A file that is renamed takes along whatever others have in it, which stays theirs.

// renames returns the old path of each file that a span renames, by its new one.
func (t Tracker) renames(ctx context.Context, span snapshots.Span) (map[string]string, error) {
	changes, err := t.Changes(ctx, span)
	found := map[string]string{}
	for _, c := range changes {
		if c.OldPath != "" {
			found[c.Path] = c.OldPath
		}
	}
	return found, err
}

func isAddition(row git.Row) bool { return row.Old.Absent() }
func isRemoval(row git.Row) bool  { return row.New.Absent() }

func mayRename(rows []git.Row) bool {
	return slices.ContainsFunc(rows, isAddition) && slices.ContainsFunc(rows, isRemoval)
}

// followRenames fits others' edits to a state that lacks the session's work, whichever of the two has renamed a file.
func (s step) followRenames(ctx context.Context, onto string, edits []git.Row) (string, []git.Row, error) {
	if len(edits) == 0 {
		return onto, nil, nil
	}
	own, err := s.renames(ctx, snapshots.Span{From: onto, To: s.from.Files})
	if err != nil {
		return "", nil, err
	}
	var theirs map[string]string
	if mayRename(edits) {
		theirs, err = s.renames(ctx, snapshots.Span{From: s.from.Files, To: s.files})
	}
	if err != nil {
		return "", nil, err
	}
	byPath := map[string]git.Row{}
	for _, row := range edits {
		byPath[row.Path] = row
	}
	lacking, err := s.At(ctx, onto, slices.Collect(maps.Values(theirs)))
	if err != nil {
		return "", nil, err
	}
	moves := map[string]git.Blob{}
	fitted := slices.Clone(edits)
	for i, row := range fitted {
		source, renamedByThem := byPath[theirs[row.Path]]
		switch {
		case renamedByThem && own[source.Path] != "":
			fitted[i] = git.Row{Path: own[source.Path], Old: source.Old, New: row.New}
		case renamedByThem:
			moves[source.Path] = git.Blob{}
			moves[row.Path] = lacking[source.Path]
			fitted[i].Old = source.Old
		case own[row.Path] != "" && !isRemoval(row) && byPath[own[row.Path]].Path == "":
			fitted[i].Path = own[row.Path]
		}
	}
	onto, err = s.Set(ctx, onto, moves)
	return onto, fitted, err
}

// takenAlong returns, for each renamed file whose old path a commit has settled, and which still holds others'
// uncommitted work, what the committed state is to have at its new path.
func (s step) takenAlong(ctx context.Context, committed string, pending []git.Row) ([]git.Row, error) {
	if !mayRename(pending) {
		return nil, nil
	}
	renames, err := s.renames(ctx, snapshots.Span{From: committed, To: s.files})
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(renames, func(name, old string) bool { return !s.dirty[name] || s.dirty[old] })
	sources := slices.Collect(maps.Values(renames))
	began, err := s.At(ctx, committed, sources)
	if err != nil {
		return nil, err
	}
	stored, err := s.inCommit(ctx, s.from.Head, sources)
	if err != nil {
		return nil, err
	}
	var rows []git.Row
	for name, old := range renames {
		if began[old] != stored[old] {
			rows = append(rows, git.Row{Path: name, New: began[old]})
		}
	}
	return rows, nil
}

// inCommit returns some files as a checkout of one of the user's commits would have them.
func (t Tracker) inCommit(ctx context.Context, commit string, names []string) (map[string]git.Blob, error) {
	stored, err := t.Repo.Objects().At(ctx, commit, names)
	if err != nil {
		return nil, err
	}
	return t.exported(ctx, stored)
}

// origin is where a file that the session has renamed came from.
type origin struct {
	// atHead is what the head has there, and began what was there before the session's work.
	atHead, began git.Blob
}

// origins returns those of the renamed files among some rows that held others' uncommitted work, by their new paths.
func (s *Split) origins(ctx context.Context, all []git.Row) (map[string]origin, error) {
	if !slices.ContainsFunc(all, isAddition) {
		return nil, nil
	}
	t := s.tracker
	renames, err := t.renames(ctx, snapshots.Span{From: s.now.Committed, To: s.now.Files})
	if err != nil {
		return nil, err
	}
	sources := slices.Collect(maps.Values(renames))
	began, err := t.At(ctx, s.now.Committed, sources)
	if err != nil {
		return nil, err
	}
	atHead, err := t.inCommit(ctx, s.now.Head, sources)
	if err != nil {
		return nil, err
	}
	found := map[string]origin{}
	for name, old := range renames {
		same, err := t.isAsCommitted(ctx, s.now.Head, git.Row{Path: old, Old: atHead[old], New: began[old]})
		if err != nil {
			return nil, err
		}
		if !same {
			found[name] = origin{atHead: atHead[old], began: began[old]}
		}
	}
	return found, nil
}
