package checkouts

import (
	"context"
	"sync"

	"switchboard/sessions"
)

// pause is a time in which what changes in a session's files is not its work. Pauses of one session may overlap.
type pause struct {
	mu    sync.Mutex
	depth int
	// working is whether the session was at work before, and loose which files of its worktree were work.
	working bool
	loose   []string
	failed  bool
}

// Apart keeps what a set-up command or a gate does to a session's files out of its changes, until done is called.
// If the files cannot be recorded, the turn around it says so.
func (c *Checkouts) Apart(ctx context.Context, s sessions.Session) (done func(context.Context)) {
	found, _ := c.pauses.LoadOrStore(s.ID, &pause{})
	p := found.(*pause)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.depth++
	if p.depth == 1 {
		p.failed = c.beginPause(ctx, s, p) != nil
	}
	return func(ctx context.Context) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.depth--
		if p.depth > 0 || p.failed {
			return
		}
		if err := c.endPause(ctx, s, p); err != nil && ctx.Err() == nil {
			c.log.Warn("the files were not recorded after a command", "session", s.ID, "error", err)
		}
	}
}

func (c *Checkouts) beginPause(ctx context.Context, s sessions.Session, p *pause) error {
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return err
	}
	defer t.Close()
	last, _, err := t.Last(s.ID)
	if err != nil {
		return err
	}
	p.working = last.Working && t.AtWork(s.ID)
	now, err := t.Mark(ctx, "pause", false)
	if err != nil || t.given == nil {
		return err
	}
	p.loose, err = t.Loose(ctx, now, t.given)
	return err
}

func (c *Checkouts) endPause(ctx context.Context, s sessions.Session, p *pause) error {
	ctx, stop := outlasting(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return err
	}
	defer t.Close()
	last, _, err := t.Last(s.ID)
	if err != nil {
		return err
	}
	// A turn may have ended, or begun, in the meantime.
	working := last.Working || p.working && last.Name == "pause"
	now, err := t.Mark(ctx, "pause/done", working)
	if err != nil || t.given == nil {
		return err
	}
	given, err := t.GivenBut(ctx, now, p.loose)
	if err != nil {
		return err
	}
	return c.setGiven(t.Root, given)
}
