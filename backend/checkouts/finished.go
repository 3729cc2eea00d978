package checkouts

import (
	"context"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// makingTime is how long a new worktree may be without the session for which it is made.
const makingTime = 15 * time.Minute

// isFinished reports whether a worktree can be removed with nothing lost, run or ended.
func (c *Commands) isFinished(w made, state protocol.WorktreeState, users []sessions.Session) bool {
	if len(state.Losses()) > 0 || state.Locked || c.IsScheduled(w.Path) || len(users) == 0 && time.Since(w.CreatedAt) < makingTime {
		return false
	}
	if teardown, err := teardownOf(w, users); err != nil || teardown.Command != "" {
		return false
	}
	return !slices.ContainsFunc(users, func(s sessions.Session) bool {
		return isInUse(s) || c.CheckIdle(s.ID) != nil
	})
}

// checkFinished is called while a worktree's sessions are reserved.
func (c *Commands) checkFinished(ctx context.Context, actor sessions.Actor, path string) error {
	w, err := c.find(actor, path)
	if err != nil {
		return err
	}
	users, err := c.store.InWorktree(ctx, c.machineID, path)
	if err != nil {
		return err
	}
	state, err := stateOf(ctx, w)
	if err != nil {
		return err
	}
	if !c.isFinished(w, state, users) {
		return fault.Busy.Errorf("it is not finished any more")
	}
	return nil
}
