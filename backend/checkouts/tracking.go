package checkouts

import (
	"context"
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"switchboard/backend/authorship"
	"switchboard/backend/snapshots"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// mostAncestors bounds the search for a turn that a fork took along.
const mostAncestors = 100

// tracked is a session's files. Whoever gets one closes it.
type tracked struct {
	authorship.Tracker
	session sessions.Session
	// given is nil unless the checkout is a worktree that Switchboard made.
	given authorship.Given
}

// track returns a session's files, if all of them are open to the actor.
func (c *Checkouts) track(ctx context.Context, actor sessions.Actor, s sessions.Session) (tracked, error) {
	if err := workspace.CheckPresent(s); err != nil {
		return tracked{}, err
	}
	folder, err := c.snapshots.Open(ctx, s.Workspace)
	if err != nil {
		return tracked{}, err
	}
	t := tracked{Tracker: authorship.Tracker{Folder: folder, SessionID: s.ID, Ancestors: c.ancestors(ctx, s)}, session: s}
	t.Foreign = c.quiet.widen(c.edits.foreignTo(s.ID, folder.Root), s.ID, folder.Root)
	denied := c.denied(s)
	t.Denied = func(path string) bool { return denied(filepath.Join(folder.Root, path)) }
	err = c.checkSees(actor, folder.Root)
	if err == nil {
		err = c.migrateLine(ctx, t)
	}
	if err == nil {
		t.given, err = c.givenIn(ctx, t)
	}
	if err != nil {
		folder.Close()
	}
	return t, err
}

func (c *Checkouts) givenIn(ctx context.Context, t tracked) (authorship.Given, error) {
	w, found := c.holding(t.Root)
	if !found || w.Path != t.Root || t.Repo == nil {
		return nil, nil
	}
	if w.Given != nil {
		return maps.Clone(w.Given), nil
	}
	given, err := t.GivenOfOld(ctx, w.Copied)
	if err != nil {
		return nil, err
	}
	return given, c.setGiven(w.Path, given)
}

// Inherit begins the journal of a new session that shares its parent's checkout, so that it has the parent's work as
// that is now, whatever becomes of the parent.
func (c *Checkouts) Inherit(ctx context.Context, s sessions.Session) {
	if s.ParentID == "" || s.Member != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), s)
	if err == nil {
		defer t.Close()
		_, err = t.MarkIf(ctx, "start", false, t.Owns)
	}
	if err != nil {
		c.log.Warn("the files were not recorded for a fork", "session", s.ID, "error", err)
	}
}

// trackID is track for a session's id.
func (c *Checkouts) trackID(ctx context.Context, actor sessions.Actor, sessionID string) (tracked, error) {
	head, err := c.store.Head(ctx, sessionID)
	if err != nil {
		return tracked{}, err
	}
	return c.track(ctx, actor, head.Session)
}

// ancestors gives the sessions of this machine that one is a fork of. A team's member is no fork of its run.
func (c *Checkouts) ancestors(ctx context.Context, s sessions.Session) iter.Seq[string] {
	return func(yield func(string) bool) {
		child := s
		for range mostAncestors {
			if child.ParentID == "" || child.Member != nil {
				return
			}
			parent, err := c.store.Head(ctx, child.ParentID)
			if err != nil || parent.Session.MachineID != c.machineID || !yield(child.ParentID) {
				return
			}
			child = parent.Session
		}
	}
}

func (t tracked) checkRepository() error {
	if t.Repo == nil {
		return fault.NotFound.Errorf("%s is not in a git repository: run git init there, or choose another folder", t.Root)
	}
	return nil
}

// split divides the checkout's uncommitted changes into the session's and the others.
func (t tracked) split(ctx context.Context) (authorship.Split, authorship.State, error) {
	if err := t.checkRepository(); err != nil {
		return authorship.Split{}, authorship.State{}, err
	}
	now, err := t.Now(ctx)
	if err != nil {
		return authorship.Split{}, now, err
	}
	split, err := t.Split(ctx, now, t.given)
	return split, now, err
}

// work returns the span of all the session's work and, if that is against a worktree's merge base, the base.
func (t tracked) work(ctx context.Context, now authorship.State) (_ snapshots.Span, base string, _ error) {
	if t.given != nil && t.session.Worktree != nil {
		base = t.session.Worktree.Base
		shared, err := t.Repo.MergeBase(ctx, base)
		if err != nil {
			return snapshots.Span{}, "", err
		}
		if shared != "" {
			span, err := t.Since(ctx, now, shared, t.given)
			return span, base, err
		}
	}
	span, err := t.Visible(ctx, authorship.Work(now.Point))
	return span, "", err
}

// setGiven records which of a worktree's uncommitted files are nobody's work.
func (c *Checkouts) setGiven(path string, given authorship.Given) error {
	if w, _ := c.holding(path); w.Given != nil && maps.Equal(w.Given, given) {
		return nil
	}
	return c.change(func(k *kept) {
		if i := slices.IndexFunc(k.Worktrees, func(w made) bool { return w.Path == path }); i >= 0 {
			k.Worktrees[i].Given = given
		}
	})
}
