package authorship

import (
	"context"
	"slices"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// closeInterrupted ends a journal that was left at work, as by a crash, and returns its last point. The session's are
// only the files that have not changed since it was last known to work, so that nobody's later edit becomes its own.
func (t Tracker) closeInterrupted(ctx context.Context, sessionID string, now State) (snapshots.Point, error) {
	unlock, err := t.Lock(ctx, sessionID+"/interrupted")
	if err != nil {
		return snapshots.Point{}, err
	}
	defer unlock()
	last, _, err := t.Last(sessionID)
	if err != nil || !last.Working || t.AtWork(sessionID) {
		return last, err
	}
	until, err := t.WorkedUntil(sessionID)
	if err != nil {
		return last, err
	}
	rows, err := t.Rows(ctx, last.Files, now.Files)
	if err != nil {
		return last, err
	}
	rows = slices.DeleteFunc(rows, func(row git.Row) bool { return t.ChangedAfter(row.Path, until) })
	files, err := t.Set(ctx, last.Files, results(rows))
	if err != nil {
		return last, err
	}
	files, err = t.AddNotes(ctx, files, now.Snapshot.Notes)
	if err != nil {
		return last, err
	}
	head := last.Head
	if now.Head != head {
		// The reflog counts whole seconds.
		head = t.Repo.HeadBetween(ctx, last.Head, now.Head, until.Add(-time.Second))
	}
	end, err := step{Tracker: t, from: last, files: files, head: head}.take(ctx)
	if err != nil {
		return last, err
	}
	end.Name = "interrupted"
	return end, t.Append(sessionID, end)
}
