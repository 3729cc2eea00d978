package authorship

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// OldPoint is a snapshot that format 1 kept in the user's repository, and what its point is to say.
type OldPoint struct {
	ID, Name string
	// At is a time at which the same commit was checked out.
	At      time.Time
	Working bool
	// Until is when that work ended at the latest.
	Until time.Time
	// Rewind is set if a rewind followed, whose result format 1 did not record.
	Rewind bool
	// Aside is set for a snapshot that is only kept, and that says nothing of whose work the files are.
	Aside bool
}

// Migrate writes a session's journal from its snapshots of format 1, which are given in order. It is written whole or
// not at all.
func (t Tracker) Migrate(ctx context.Context, old []OldPoint) error {
	var (
		aside  []snapshots.Point
		copied snapshots.Copied
		err    error
	)
	journal := oldJournal{Tracker: t}
	for _, one := range old {
		if one.ID != copied.Old {
			copied, err = t.CopyOld(ctx, one.ID, copied)
		}
		if err != nil {
			return err
		}
		p := first(copied.New, t.Repo.HeadAt(ctx, one.At))
		p.Name, p.Alias, p.Working = one.Name, one.ID, one.Working
		if one.Aside {
			aside = append(aside, p)
		} else if err := journal.add(ctx, p, one); err != nil {
			return err
		}
	}
	if journal.last.Rewind {
		now, err := t.Take(ctx)
		if err != nil {
			return err
		}
		if err := journal.endRewind(ctx, now.ID); err != nil {
			return err
		}
	}
	defer t.Abandon(t.SessionID, journal.last.Until)
	return t.Append(t.SessionID, append(aside, journal.points...)...)
}

// oldJournal is one that is being made from old snapshots.
type oldJournal struct {
	Tracker
	points []snapshots.Point
	last   OldPoint
}

func (j *oldJournal) add(ctx context.Context, p snapshots.Point, from OldPoint) error {
	if j.last.Rewind {
		if err := j.endRewind(ctx, p.Files); err != nil {
			return err
		}
	}
	j.last = from
	return j.append(ctx, p)
}

func (j *oldJournal) append(ctx context.Context, p snapshots.Point) error {
	if len(j.points) > 0 {
		next, err := step{Tracker: j.Tracker, from: j.points[len(j.points)-1], files: p.Files, head: p.Head}.take(ctx)
		if err != nil {
			return err
		}
		p.Without, p.Committed, p.Displaced = next.Without, next.Committed, next.Displaced
	}
	j.points = append(j.points, p)
	return nil
}

// endRewind adds the point after a rewind. Of what differs in some later files, the rewind has done only what makes a
// file as an earlier snapshot had it.
func (j *oldJournal) endRewind(ctx context.Context, later string) error {
	before := j.points[len(j.points)-1]
	rows, err := j.Rows(ctx, before.Files, later)
	if err != nil {
		return err
	}
	restored := map[string]git.Blob{}
	for _, p := range j.points {
		then, err := j.At(ctx, p.Files, git.PathsOf(rows))
		if err != nil {
			return err
		}
		for _, row := range rows {
			if then[row.Path] == row.New {
				restored[row.Path] = row.New
			}
		}
	}
	files, err := j.Set(ctx, before.Files, restored)
	if err != nil {
		return err
	}
	return j.append(ctx, snapshots.Point{Name: before.Name + "/done", Files: files, Head: before.Head})
}

// GivenOfOld works out what format 1 did not record of a worktree: which of its uncommitted files are copies, or were
// others' work in the session that it was forked from.
func (t Tracker) GivenOfOld(ctx context.Context, copied []string) (Given, error) {
	now, err := t.Now(ctx)
	if err != nil {
		return nil, err
	}
	dirty, err := t.uncommitted(ctx, now)
	if err != nil {
		return nil, err
	}
	given := Given{}
	for id := range t.line() {
		points, err := t.Points(id)
		if err != nil {
			return nil, err
		}
		points = slices.DeleteFunc(points, func(p snapshots.Point) bool { return strings.HasPrefix(p.Name, "named/") })
		state, names := now.Files, copied
		switch {
		case id == t.SessionID && len(points) > 0:
			state = points[0].Files
		case id == t.SessionID:
		case len(points) > 0 && !t.Owns(points[0]):
			state, names = points[len(points)-1].Without, dirty.files
		default:
			continue
		}
		if err := t.addGiven(ctx, given, state, names); err != nil {
			return nil, err
		}
	}
	return given, nil
}

func (t Tracker) addGiven(ctx context.Context, given Given, state string, names []string) error {
	blobs, err := t.At(ctx, state, names)
	for name, blob := range blobs {
		given[git.Shown(name)] = cmp.Or(given[git.Shown(name)], blob.ID)
	}
	return err
}
