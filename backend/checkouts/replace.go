package checkouts

import (
	"context"

	"switchboard/backend/authorship"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// InPlaceOf returns the base and the files of a new session's worktree that takes the place of one that is gone.
// It begins from that one's branch, or else from its base, or else from what the origin has checked out.
func (c *Checkouts) InPlaceOf(
	ctx context.Context, actor sessions.Actor, created sessions.Session, gone sessions.SessionWorktree,
) (base string, files Files) {
	source, err := c.Of(ctx, actor, sessions.Session{Workspace: created.Origin()})
	if err != nil {
		// Make says why there can be no worktree.
		return "", Files{}
	}
	if source.CommitOf(ctx, gone.Base) != "" {
		base = gone.Base
	}
	files.Commit = source.CommitOf(ctx, "refs/heads/"+gone.Branch)
	if files.Commit != "" {
		files.Foreign, _ = c.trustIn(gone.Branch, Files{})
	}
	return base, files
}

// filesOfGone returns the files of a session whose worktree is gone, as its snapshots have them. The origin has the same store.
func (c *Checkouts) filesOfGone(ctx context.Context, actor sessions.Actor, source sessions.Session, entryID string) (Files, error) {
	origin, err := c.Of(ctx, actor, sessions.Session{Workspace: source.Origin()})
	if err != nil {
		return Files{}, err
	}
	folder, err := c.snapshots.OpenCheckout(origin)
	if err != nil {
		return Files{}, err
	}
	defer folder.Close()
	t := tracked{Tracker: authorship.Tracker{Folder: folder, SessionID: source.ID, Ancestors: c.ancestors(ctx, source)}, session: source}
	point, err := c.recordedPoint(ctx, t, entryID)
	if err != nil {
		return Files{}, err
	}
	files := Files{point: &point, given: authorship.Given{}}
	w, _ := c.holding(source.Workspace)
	if w.Given != nil {
		files.given = w.Given
	}
	files.Foreign, _ = c.trustIn(source.Worktree.Branch, Files{Foreign: w.Foreign})
	if origin.Has(ctx, point.Head) {
		files.Commit = point.Head
	}
	return files, nil
}

// recordedPoint returns the files at an entry, or else the last that were recorded.
func (c *Checkouts) recordedPoint(ctx context.Context, t tracked, entryID string) (snapshots.Point, error) {
	if entryID != "" {
		return c.pointAt(ctx, t, entryID)
	}
	point, found, err := t.Last(t.SessionID)
	if err == nil && !found {
		err = fault.NotFound.Errorf("the session's worktree is gone, and no snapshot has its files: go on without them")
	}
	return point, err
}
