package checkouts

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"switchboard/backend/live"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// followCommands lets a turn's quiet time begin again after each command that has left nothing running.
// The caller must call stop before the turn's last snapshot.
func (c *Checkouts) followCommands(ctx context.Context, run *live.Run) (stop func()) {
	quiet := c.quiet.of(run.Session.ID)
	// All that changes in a worktree is its session's.
	if quiet.from.IsZero() || run.Session.Worktree != nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go fault.Guard(c.log, func() {
		defer close(done)
		var due <-chan time.Time
		for {
			select {
			case <-quiet.commandEnded:
				due = time.After(aftermath)
			case <-due:
				c.closeCommands(ctx, run)
			case <-ctx.Done():
				return
			}
		}
	})()
	return func() {
		cancel()
		<-done
	}
}

// closeCommands ends the spans of the commands that are over. If anything cannot be told, they last until the turn ends.
func (c *Checkouts) closeCommands(ctx context.Context, run *live.Run) {
	id := run.Session.ID
	quiet := c.quiet.of(id)
	over := quiet.overCommands()
	jobs, err := proc.Jobs(nil)
	if err != nil || slices.ContainsFunc(jobs, func(job proc.Job) bool { return !job.IsTagged && proc.Owner(job.Marker) == id }) {
		return
	}
	written, err := c.writtenSoFar(ctx, run)
	if err != nil {
		return
	}
	// This fails only if the agent has ended.
	_ = run.Host.Change(func(*live.Session) error {
		c.quiet.close(id, over, written)
		return nil
	})
}

// writtenSoFar returns the files that have changed in a turn outside its quiet times. They stay the agent's, whoever saves them next.
func (c *Checkouts) writtenSoFar(ctx context.Context, run *live.Run) (paths []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), run.Session)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	began, err := pointNamed(t, before(run.Turn.ID))
	if err != nil {
		return nil, err
	}
	now, err := t.Take(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := t.Changes(ctx, snapshots.Span{From: began.Files, To: now.ID})
	quiet := c.quiet.of(run.Session.ID)
	for _, change := range changes {
		for _, name := range []string{change.File.Path, change.File.OldPath} {
			if name != "" && !quiet.holds(changedAt(t.Root, name)) {
				paths = append(paths, filepath.Join(t.Root, name))
			}
		}
	}
	return paths, err
}
