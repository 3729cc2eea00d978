package checkouts

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// rewound names the point before each rewind that changed a file.
const rewound = "rewind"

// beforeRewind returns the point before a session's last rewind, or before an earlier one.
func beforeRewind(t tracked, skip int) (snapshots.Point, error) {
	points, err := t.Points(t.SessionID)
	if err != nil {
		return snapshots.Point{}, err
	}
	points = slices.DeleteFunc(points, func(p snapshots.Point) bool { return p.Name != rewound })
	if len(points) == 0 {
		return snapshots.Point{}, fault.NotFound.Errorf("this session's files have not been rewound")
	}
	if skip < 0 || skip >= len(points) {
		return snapshots.Point{}, fault.NotFound.Errorf("there is no such rewind: skip at most %d", len(points)-1)
	}
	return points[len(points)-1-skip], nil
}

// planRewind works out a rewind to an entry or, with none, an undo.
func (c *Checkouts) planRewind(ctx context.Context, t tracked, p protocol.RewindParams) (authorship.Move, error) {
	target, err := c.rewindTarget(ctx, t, p)
	if err != nil {
		return authorship.Move{}, err
	}
	if t.Repo != nil && t.Repo.Unfinished() != "" {
		return authorship.Move{}, fault.Busy.Errorf("a %[1]s is under way here, and its files are not the session's to take back: "+
			"finish it, or run `git %[1]s --abort`", t.Repo.Unfinished())
	}
	now, err := t.Now(ctx)
	if err != nil {
		return authorship.Move{}, err
	}
	return t.PlanRewind(ctx, now, target)
}

func (c *Checkouts) rewindTarget(ctx context.Context, t tracked, p protocol.RewindParams) (snapshots.Point, error) {
	if p.EntryID == "" {
		return beforeRewind(t, p.Skip)
	}
	return c.pointAt(ctx, t, p.EntryID)
}

// PreviewRewind lists what a rewind would do to the files as they are now.
func (c *Checkouts) PreviewRewind(ctx context.Context, actor sessions.Actor, p protocol.RewindParams) (protocol.ChangesResult, error) {
	t, err := c.trackID(ctx, actor, p.SessionID)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	defer t.Close()
	move, err := c.planRewind(ctx, t, p)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	span, err := onlyAt(ctx, t, move.Span, move.Touched())
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	changes, err := t.Changes(ctx, span)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	result, err := c.listChanges(ctx, t, t.Root, p.Cursor, changes)
	left := move.Left()
	result.LeftOut = git.ShownAll(left[:min(len(left), mostLeftOut)])
	return result, err
}

// onlyAt narrows a span to its changes at some paths.
func onlyAt(ctx context.Context, t tracked, span snapshots.Span, paths []string) (snapshots.Span, error) {
	found, err := t.At(ctx, span.To, paths)
	if err != nil {
		return span, err
	}
	blobs := map[string]git.Blob{}
	for _, path := range paths {
		blobs[path] = found[path]
	}
	notes, err := t.Notes(ctx, span.To)
	if err != nil {
		return span, err
	}
	narrowed, err := t.Set(ctx, span.From, blobs)
	if err != nil {
		return span, err
	}
	span.To, err = t.AddNotes(ctx, narrowed, notes)
	return span, err
}

// Rewind puts a session's work back as it was at an entry, and returns the paths that it left alone.
// The caller has reserved the session.
func (c *Commands) Rewind(ctx context.Context, actor sessions.Actor, p protocol.RewindParams) ([]string, error) {
	t, err := c.trackByHand(ctx, actor, p.SessionID)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	sharers, err := c.sharers(ctx, t.Root, p.SessionID)
	if err != nil {
		return nil, err
	}
	if len(sharers) > 0 {
		return nil, fault.Busy.Errorf("the files were not rewound, because other sessions work in this checkout: "+
			"close %.300q, or fork into a worktree", strings.Join(sharers, ", "))
	}
	move, err := c.planRewind(ctx, t, p)
	if err != nil {
		return nil, err
	}
	if err := t.Make(context.WithoutCancel(ctx), move, rewound); err != nil {
		return nil, err
	}
	return git.ShownAll(move.Left()), nil
}

// UndoRewind puts the files back as they were before a rewind, which is a rewind too.
func (c *Commands) UndoRewind(ctx context.Context, actor sessions.Actor, p protocol.UndoParams) (protocol.RewindResult, error) {
	var result protocol.RewindResult
	err := c.reserve(ctx, p.SessionID, func(ctx context.Context, change live.Change) (err error) {
		result.Kept, err = c.Rewind(ctx, actor, protocol.RewindParams{SessionID: p.SessionID, Skip: p.Skip})
		if err != nil {
			return err
		}
		if p.Skip > 0 {
			return tell(change, actor, "put the files back as they were before an earlier rewind.")
		}
		return tell(change, actor, "put the files back as they were before the last rewind.")
	})
	return result, err
}
