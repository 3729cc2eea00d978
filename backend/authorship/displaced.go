package authorship

import (
	"context"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// followDisplaced keeps track of work that leaves the disk and comes back, as with a stash or a switch of branch.
func (s step) followDisplaced(ctx context.Context, next snapshots.Point) (snapshots.Point, error) {
	without, err := s.At(ctx, next.Without, git.PathsOf(s.edited))
	if err != nil {
		return next, err
	}
	workless := slices.DeleteFunc(slices.Clone(s.edited), func(row git.Row) bool { return without[row.Path] != row.New })
	next, err = s.takeBack(ctx, next, workless)
	if err != nil {
		return next, err
	}
	before, err := s.At(ctx, s.from.Without, git.PathsOf(workless))
	if slices.ContainsFunc(workless, func(row git.Row) bool { return before[row.Path] != row.Old }) {
		next.Displaced = snapshots.States{Files: s.from.Files, Without: s.from.Without, Committed: s.from.Committed}
	}
	return next, err
}

// takeBack makes the session's again those of some files that are now exactly as its displaced work had them.
func (s step) takeBack(ctx context.Context, next snapshots.Point, rows []git.Row) (snapshots.Point, error) {
	was := s.from.Displaced
	if was.Files == "" {
		return next, nil
	}
	work, err := s.Rows(ctx, was.Files, was.Without)
	if err != nil {
		return next, err
	}
	present := results(rows)
	work = slices.DeleteFunc(work, func(row git.Row) bool {
		blob, changed := present[row.Path]
		return !changed || blob != row.Old
	})
	next.Without, err = s.Set(ctx, next.Without, results(work))
	if err != nil {
		return next, err
	}
	_, uncommitted := s.committed.split(work)
	committed, err := s.At(ctx, was.Committed, git.PathsOf(uncommitted))
	if err != nil {
		return next, err
	}
	blobs := map[string]git.Blob{}
	for _, row := range uncommitted {
		blobs[row.Path] = committed[row.Path]
	}
	next.Committed, err = s.Set(ctx, next.Committed, blobs)
	return next, err
}
