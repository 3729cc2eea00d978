package authorship

import (
	"context"
	"slices"

	"switchboard/backend/git"
)

// Swept returns the files in which the commits made since the last point have taken others' uncommitted work along,
// as git add -A does.
func (t Tracker) Swept(ctx context.Context, now State) ([]string, error) {
	from := now.Previous
	if !from.Working || now.Head == from.Head || len(t.Repo.Arrivals(ctx, from.Head, now.Head)) > 0 {
		return nil, nil
	}
	committed, err := t.Repo.Objects().Rows(ctx, from.Head, now.Head)
	if err != nil {
		return nil, err
	}
	dirty, err := t.Repo.Uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	_, whole := setOf(dirty).split(slices.DeleteFunc(committed, isRemoval))
	names := git.PathsOf(whole)
	atHead, err := t.inCommit(ctx, from.Head, names)
	if err != nil {
		return nil, err
	}
	began, err := t.At(ctx, from.Committed, names)
	if err != nil {
		return nil, err
	}
	var swept []string
	for _, name := range names {
		same, err := t.isAsCommitted(ctx, from.Head, git.Row{Path: name, Old: atHead[name], New: began[name]})
		if err != nil {
			return nil, err
		}
		if !same && !began[name].Absent() {
			swept = append(swept, name)
		}
	}
	return swept, nil
}
