package checkouts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/snapshots"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const (
	// recordTime bounds one snapshot.
	recordTime = time.Minute
	// lastTime is how long the end of an agent waits for the snapshot after its turn.
	lastTime = 2 * time.Second
)

// The names of a turn's two points in the journal.
func before(turnID string) string { return turnID + "/before" }
func after(turnID string) string  { return turnID + "/after" }

// recordTurn records the files around a turn. It lets the turn go ahead even if they cannot be recorded.
func (c *Commands) recordTurn(ctx context.Context, run *live.Run) (func(context.Context), error) {
	if run.Turn.Shell != nil && run.Turn.Shell.Setup {
		return c.Apart(ctx, run.Session), nil
	}
	if err := c.mark(ctx, run, before(run.Turn.ID), true); err != nil {
		// A turn whose folder is gone fails, and says that itself.
		if ctx.Err() == nil && workspace.CheckPresent(run.Session) == nil {
			run.Host.Notice("The files were not recorded before this turn, so its changes cannot be listed or rewound: " + fault.Text(err))
		}
		return nil, nil
	}
	stopFollowing := c.followCommands(ctx, run)
	return func(ctx context.Context) {
		defer c.snapshots.Abandon(run.Session.ID)
		stopFollowing()
		// This fails only if the agent has ended.
		_ = run.Host.Change(c.quiet.end)
		ctx, cancel := outlasting(ctx)
		defer cancel()
		if err := c.mark(ctx, run, after(run.Turn.ID), false); err != nil && ctx.Err() == nil {
			run.Host.Notice("The files were not recorded after this turn, so a file that changes from now on " +
				"will not count as its work: " + fault.Text(err))
		}
	}, nil
}

// outlasting returns a context that ends a little later than another.
func outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(lastTime, cancel) })
	return longer, func() {
		unwatch()
		cancel()
	}
}

// mark adds a point to the journal, and names what the snapshots have begun to leave out.
func (c *Commands) mark(ctx context.Context, run *live.Run, name string, working bool) error {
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
	if !working {
		c.recordSummary(ctx, t, now, run.Host.Change)
	}
	if t.Repo != nil && t.Repo.TrackedOnly && now.Previous.Files == "" {
		run.Host.Notice("This folder holds your whole home, so only the files that git tracks are recorded and committed.")
	}
	if skipped := newlySkipped(ctx, t, now); len(skipped) > 0 {
		run.Host.Notice("Snapshots leave out what is too large, unreadable or filled by a package manager, " +
			"so a rewind cannot put these back: " + sessions.Few(git.ShownAll(skipped)) + ".")
	}
	// If that cannot be told, the snapshot still stands.
	if swept, _ := t.Swept(ctx, now); len(swept) > 0 && t.given == nil {
		run.Host.Notice("A commit made during this turn also holds changes that are not this session's, " +
			"and a push would send them: " + sessions.Few(git.ShownAll(swept)) + ".")
	}
	return nil
}

func newlySkipped(ctx context.Context, t tracked, now authorship.State) []string {
	skipped := now.Snapshot.Notes.Skipped()
	if len(skipped) == 0 || now.Previous.Files == now.Files {
		return nil
	}
	// Without those notes, all are named again.
	previous, _ := t.Notes(ctx, now.Previous.Files)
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
	if end, err := pointNamed(t, after(entry.TurnID)); !errors.Is(err, errUnrecorded) {
		return end, err
	}
	// Looking at the files closes a turn that was interrupted.
	if _, err := t.Now(ctx); err != nil {
		return snapshots.Point{}, err
	}
	began, err := t.Point(before(entry.TurnID))
	if err != nil {
		return snapshots.Point{}, err
	}
	if end, ended := endOf(began); ended {
		return end, nil
	}
	return snapshots.Point{}, errUnrecorded
}

// endOf returns the point that ends a turn, given those from its beginning on.
func endOf(points []snapshots.Point) (_ snapshots.Point, ended bool) {
	for _, p := range points[min(1, len(points)):] {
		if !strings.HasPrefix(p.Name, "pause") {
			return p, true
		}
	}
	return snapshots.Point{}, false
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

// ofTurn returns the span of one turn's changes. For one that is running, it ends with the present.
func ofTurn(ctx context.Context, t tracked, turnID string) (snapshots.Span, error) {
	began, err := t.Point(before(turnID))
	if err != nil {
		return snapshots.Span{}, err
	}
	if len(began) == 0 {
		return snapshots.Span{}, errUnrecorded
	}
	if end, ended := endOf(began); ended {
		return t.Between(ctx, began[0], end)
	}
	now, err := t.Now(ctx)
	if err != nil {
		return snapshots.Span{}, err
	}
	return t.Between(ctx, began[0], now.Point)
}

// ChangedInTurn reports whether the snapshots show that a turn changed any file.
func (c *Checkouts) ChangedInTurn(ctx context.Context, s sessions.Session, turnID string) bool {
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return false
	}
	defer t.Close()
	span, err := ofTurn(ctx, t, turnID)
	if err != nil {
		return false
	}
	changes, err := t.Changes(ctx, span)
	return err == nil && len(changes) > 0
}
