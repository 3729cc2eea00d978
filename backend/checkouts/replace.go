package checkouts

import (
	"context"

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
