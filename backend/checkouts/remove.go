package checkouts

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var errScheduled = fault.Forbidden.Errorf("a schedule runs in this worktree: remove that first, or force the removal")

// RemoveWorktree removes a worktree in which no turn is running, and closes its sessions. None can start one meanwhile.
func (c *Commands) RemoveWorktree(ctx context.Context, actor sessions.Actor, p protocol.RemoveWorktreeParams) (protocol.RemoveWorktreeResult, error) {
	var result protocol.RemoveWorktreeResult
	if _, err := c.find(actor, p.Path); err != nil {
		return result, err
	}
	// This comes before the teardown command.
	if !p.Force && c.IsScheduled(p.Path) {
		return result, errScheduled
	}
	users, err := c.store.InWorktree(ctx, c.machineID, p.Path)
	if err != nil {
		return result, err
	}
	// Two removals that took them in different orders could each wait for the other.
	slices.SortFunc(users, func(a, b sessions.Session) int { return strings.Compare(a.ID, b.ID) })
	err = c.Sessions.Occupy(ctx, func(ctx context.Context) error {
		return c.closeAfter(ctx, users, func() (err error) {
			if p.IfFinished {
				if err := c.checkFinished(ctx, actor, p.Path); err != nil {
					return err
				}
			}
			if err := c.tearDown(ctx, actor, p, users); err != nil {
				return err
			}
			if err := c.passOnBase(ctx, p.Path); err != nil {
				return err
			}
			// Half a removal would leave a folder that is neither there nor gone.
			result.BranchDeleted, err = c.remove(context.WithoutCancel(ctx), actor, p.Path, p.Force, users)
			return err
		})
	})
	return result, err
}

// checkNoNewUser refuses a worktree that has gained a session while its removal waited.
func (c *Checkouts) checkNoNewUser(ctx context.Context, path string, known []sessions.Session) error {
	users, err := c.store.InWorktree(ctx, c.machineID, path)
	if err != nil {
		return err
	}
	for _, user := range users {
		if !slices.ContainsFunc(known, func(other sessions.Session) bool { return other.ID == user.ID }) {
			return fault.Busy.Errorf("a session has just been started in this worktree, so it was not removed")
		}
	}
	return nil
}

// refuseIfRemoving is for a session that was made after its worktree's removal had begun.
func (c *Checkouts) refuseIfRemoving(s *live.Session, _ *live.Run) error {
	worktree := s.State().Session.Worktree
	if worktree == nil {
		return nil
	}
	if _, removing := c.removing.Load(worktree.Path); removing {
		return fault.Busy.Errorf("this session's worktree is being removed")
	}
	return nil
}

// closeAfter does work while some sessions are all reserved, and closes them if it succeeds.
func (c *Commands) closeAfter(ctx context.Context, users []sessions.Session, work func() error) error {
	if len(users) == 0 {
		return work()
	}
	first := users[0]
	err := c.Sessions.Reserve(ctx, first.ID, func(_ context.Context, change live.Change) error {
		err := change(func(s *live.Session) error {
			if s.State().Pending > 0 {
				return errInUse(s.State().Session)
			}
			return c.CheckIdle(first.ID)
		})
		if err != nil {
			return err
		}
		if err := c.closeAfter(ctx, users[1:], work); err != nil {
			return err
		}
		return change(func(s *live.Session) error {
			s.Close()
			return nil
		})
	})
	if errors.Is(err, live.ErrTurnRunning) {
		return errInUse(first)
	}
	return err
}

func errInUse(s sessions.Session) error {
	if s.Status == sessions.Waiting {
		return fault.Busy.Errorf("%q is waiting for an answer in this worktree: answer it or stop it first", s.Name)
	}
	return fault.Busy.Errorf("%q is working in this worktree: stop it first", s.Name)
}
