package checkouts

import (
	"context"
	"errors"
	"slices"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// recordTime bounds one snapshot.
const recordTime = time.Minute

// The names of a turn's two points in the journal.
func before(turnID string) string { return turnID + "/before" }
func after(turnID string) string  { return turnID + "/after" }

// recordTurn records the files around a turn. It lets the turn go ahead even if they cannot be recorded.
func (c *Checkouts) recordTurn(ctx context.Context, run *live.Run) (func(context.Context), error) {
	if run.Turn.Shell != nil && run.Turn.Shell.Setup {
		return c.Apart(ctx, run.Session), nil
	}
	if err := c.mark(ctx, run, before(run.Turn.ID), true); err != nil {
		if ctx.Err() == nil {
			run.Host.Notice("The files were not recorded before this turn, so its changes cannot be listed or rewound: " + err.Error())
		}
		return nil, nil
	}
	return func(ctx context.Context) {
		if err := c.mark(ctx, run, after(run.Turn.ID), false); err != nil && ctx.Err() == nil {
			run.Host.Notice("The files were not recorded after this turn, so you cannot rewind to its end: " + err.Error())
		}
	}, nil
}

// mark adds a point to the journal, and names what the snapshots have begun to leave out.
func (c *Checkouts) mark(ctx context.Context, run *live.Run, name string, working bool) error {
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), run.Session)
	if err != nil {
		return err
	}
	defer t.Close()
	now, err := t.Mark(ctx, name, working)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("that took more than a minute")
	}
	if err != nil {
		return err
	}
	if t.Repo != nil && t.Repo.TrackedOnly && now.Previous == "" {
		run.Host.Notice("This folder holds your whole home, so only the files that git tracks are recorded and committed.")
	}
	if skipped := newlySkipped(ctx, t, now); len(skipped) > 0 {
		run.Host.Notice("Snapshots leave out what is too large, unreadable or filled by a package manager, " +
			"so a rewind cannot put these back: " + sessions.Few(git.ShownAll(skipped)) + ".")
	}
	return nil
}

func newlySkipped(ctx context.Context, t tracked, now authorship.State) []string {
	skipped := now.Snapshot.Notes.Skipped()
	if len(skipped) == 0 || now.Previous == now.Files {
		return nil
	}
	// Without those notes, all are named again.
	previous, _ := t.Notes(ctx, now.Previous)
	known := previous.Skipped()
	return slices.DeleteFunc(skipped, func(name string) bool {
		_, found := slices.BinarySearch(known, name)
		return found
	})
}

var errUnrecorded = fault.NotFound.Errorf("the files were not recorded at that point: it is in the middle of a turn, " +
	"or the turn had no snapshot, ran elsewhere, or ran in a session that is gone")

// pointAt returns the point before a user's message, or else at the end of the entry's turn. For an entry that belongs
// to no turn, as the notice of a commit does, it is that of the last entry before it which does.
func (c *Checkouts) pointAt(ctx context.Context, t tracked, entryID string) (snapshots.Point, error) {
	entry, err := c.store.Entry(ctx, t.SessionID, entryID)
	if err != nil {
		return snapshots.Point{}, err
	}
	if entry.Kind == sessions.UserEntry {
		if parent, _ := c.store.Entry(ctx, t.SessionID, entry.ParentID); parent.TurnID == entry.TurnID {
			return snapshots.Point{}, errUnrecorded
		}
		return pointNamed(t, before(entry.TurnID))
	}
	for entry.TurnID == "" && entry.ParentID != "" {
		entry, err = c.store.Entry(ctx, t.SessionID, entry.ParentID)
		if err != nil {
			return snapshots.Point{}, err
		}
	}
	if entry.TurnID == "" {
		return beforeAnyTurn(t)
	}
	if turn, err := c.store.Turn(ctx, t.SessionID, entry.TurnID); err == nil && turn.Shell != nil && turn.Shell.Setup {
		return beforeAnyTurn(t)
	}
	return pointNamed(t, after(entry.TurnID))
}

func pointNamed(t tracked, name string) (snapshots.Point, error) {
	found, err := t.Point(name)
	if err != nil {
		return snapshots.Point{}, err
	}
	if len(found) == 0 {
		return snapshots.Point{}, errUnrecorded
	}
	return found[0], nil
}

// beforeAnyTurn returns a point at which the session had done nothing.
func beforeAnyTurn(t tracked) (snapshots.Point, error) {
	points, err := t.Points(t.SessionID)
	if err != nil {
		return snapshots.Point{}, err
	}
	if len(points) == 0 {
		return snapshots.Point{}, errUnrecorded
	}
	p := points[0]
	p.Files, p.Committed = p.Without, p.Without
	return p, nil
}

// ofTurn returns the span of one turn's changes. A turn that is running, or that a crash ended, has no point at its end.
func ofTurn(ctx context.Context, t tracked, turnID string) (snapshots.Span, error) {
	began, err := t.Point(before(turnID))
	if err != nil {
		return snapshots.Span{}, err
	}
	if len(began) == 0 {
		return snapshots.Span{}, errUnrecorded
	}
	ended, err := t.Point(after(turnID))
	if err != nil {
		return snapshots.Span{}, err
	}
	if ends := slices.Concat(ended, began[1:]); len(ends) > 0 {
		return t.Between(ctx, began[0], ends[0])
	}
	now, err := t.Now(ctx)
	if err != nil {
		return snapshots.Span{}, err
	}
	return t.Between(ctx, began[0], now.Point)
}
