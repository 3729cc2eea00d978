package checkouts

import (
	"context"
	"slices"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Record keeps the files of one session's checkout for as long as another, which may be the same, and returns their id.
func (c *Checkouts) Record(ctx context.Context, of sessions.Session, keeperID string) (string, error) {
	t, err := c.track(ctx, sessions.System(), of)
	if err != nil {
		return "", err
	}
	defer t.Close()
	now, err := t.Take(ctx)
	if err != nil {
		return "", err
	}
	return now.ID, t.Keep(keeperID, now.ID)
}

// RecordIfOnlyGrown is Record if files have been added since an earlier id, and none has changed. Otherwise it returns "".
func (c *Checkouts) RecordIfOnlyGrown(ctx context.Context, of sessions.Session, keeperID, earlier string) string {
	t, err := c.track(ctx, sessions.System(), of)
	if err != nil {
		return ""
	}
	defer t.Close()
	now, err := t.Take(ctx)
	if err != nil {
		return ""
	}
	rows, err := t.Rows(ctx, earlier, now.ID)
	isEdit := func(row git.Row) bool { return !row.Old.Absent() && !now.Notes.Ignores(row.Path) }
	if err != nil || len(rows) == 0 || slices.ContainsFunc(rows, isEdit) || t.Keep(keeperID, now.ID) != nil {
		return ""
	}
	return now.ID
}

// Unchanged returns those of some ids from Record whose files equal a session's now, but for ignored files.
func (c *Checkouts) Unchanged(ctx context.Context, actor sessions.Actor, of sessions.Session, keeperID string, ids []string) []string {
	t, err := c.track(ctx, actor, of)
	if err != nil {
		return nil
	}
	defer t.Close()
	now, err := t.Take(ctx)
	if err != nil {
		return nil
	}
	// An id of format 1 stands for its copy.
	points, _ := t.Points(keeperID)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		if i := slices.IndexFunc(points, func(p snapshots.Point) bool { return p.Alias == id }); i >= 0 {
			id = points[i].Files
		}
		if !snapshots.IsID(id) {
			return true
		}
		changes, err := t.Changes(ctx, snapshots.Span{From: id, To: now.ID})
		return err != nil || slices.ContainsFunc(changes, func(c snapshots.Change) bool { return !c.File.Ignored })
	})
}

// Apply makes the changes of one session's worktree in another's files, all or none, as that one's work.
// The caller has reserved the second.
func (c *Checkouts) Apply(ctx context.Context, actor sessions.Actor, from, to sessions.Session) error {
	theirs, err := c.track(ctx, actor, from)
	if err != nil {
		return err
	}
	defer theirs.Close()
	ours, err := c.track(ctx, actor, to)
	if err != nil {
		return err
	}
	defer ours.Close()
	span, err := unignoredWork(ctx, theirs)
	if err != nil {
		return err
	}
	now, err := ours.Now(ctx)
	if err != nil {
		return err
	}
	move, err := ours.PlanCarry(ctx, now, span)
	if err != nil {
		return err
	}
	if left := move.Left(); len(left) > 0 {
		return fault.Invalid.Errorf("nothing was changed, because the files here differ where the changes go, or those were not "+
			"recorded (%s): commit that result and merge it instead", sessions.Few(git.ShownAll(left)))
	}
	if move.Empty() {
		return fault.Invalid.Errorf("nothing was changed, because the files here have those changes already")
	}
	if err := checkNoRival(ctx, ours, now, move.Touched()); err != nil {
		return err
	}
	return ours.Make(ctx, move, "apply")
}

// checkNoRival refuses to touch a file that holds an earlier result. Two answers to one task may merge, and make no sense together.
func checkNoRival(ctx context.Context, t tracked, now authorship.State, touched []string) error {
	applied, err := t.Rows(ctx, now.Without, now.Files)
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(git.PathsOf(applied), func(path string) bool { return !slices.Contains(touched, path) })
	if len(shared) > 0 {
		return fault.Invalid.Errorf("nothing was changed, because another result has been applied to %s: undo that first, "+
			"or commit this one and merge it", sessions.Few(git.ShownAll(shared)))
	}
	return nil
}

func unignoredWork(ctx context.Context, t tracked) (snapshots.Span, error) {
	now, err := t.Now(ctx)
	if err != nil {
		return snapshots.Span{}, err
	}
	span, _, err := t.work(ctx, now)
	if err != nil {
		return span, err
	}
	span, err = withoutIgnored(ctx, t.Tracker, span)
	if err != nil {
		return span, err
	}
	rows, err := t.Rows(ctx, span.From, span.To)
	if err == nil && len(rows) == 0 {
		err = fault.Invalid.Errorf("no file was changed, so there is nothing to apply")
	}
	return span, err
}

// Uncommitted counts the files of a session's checkout that a new worktree would lack.
func (c *Checkouts) Uncommitted(ctx context.Context, s sessions.Session) (int, error) {
	repo, err := c.Of(ctx, sessions.System(), s)
	if err != nil {
		return 0, err
	}
	status, err := repo.Status(ctx)
	return status.Dirty, err
}
