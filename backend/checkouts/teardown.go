package checkouts

import (
	"context"
	"os"
	"path/filepath"

	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Teardown is what is to be done before a worktree is removed.
type Teardown struct {
	// Command is empty if there is none.
	Command string
	// StandIn has only the folders of the session that the worktree was made for.
	StandIn sessions.Session
	Users   []sessions.Session
}

// teardownOf finds no command for a worktree that is gone, or for a stranger's, which was not set up either.
func teardownOf(w made, users []sessions.Session) (Teardown, error) {
	folder := filepath.Join(w.Path, w.Subfolder)
	t := Teardown{StandIn: sessions.Session{Workspace: folder, Worktree: w.forSession(folder)}, Users: users}
	if _, missing := os.Stat(folder); missing != nil || w.Foreign {
		return t, nil //nolint:nilerr // There is nowhere to run it.
	}
	config, err := git.ReadWorktreeConfig(t.StandIn.Origin())
	t.Command = config.Teardown
	return t, err
}

// TeardownOf returns that of a worktree.
func (c *Checkouts) TeardownOf(ctx context.Context, path string) (Teardown, error) {
	w, err := c.find(sessions.System(), path)
	if err != nil {
		return Teardown{}, err
	}
	users, err := c.store.InWorktree(ctx, c.machineID, path)
	if err != nil {
		return Teardown{}, err
	}
	return teardownOf(w, users)
}

// tearDown ends nothing in a worktree that would then stay for what it holds.
func (c *Commands) tearDown(ctx context.Context, actor sessions.Actor, p protocol.RemoveWorktreeParams, users []sessions.Session) error {
	w, err := c.find(actor, p.Path)
	if err != nil {
		return err
	}
	if state, err := stateOf(ctx, w); err == nil && !p.Force {
		if err := git.CheckLossless(w.Path, state); err != nil {
			return err
		}
	}
	t, err := teardownOf(w, users)
	if p.SkipTeardown {
		t.Command = ""
	} else if err != nil {
		return fault.Invalid.Errorf("its teardown command is not known (%v): mend the file, or remove the worktree without its teardown", err)
	}
	return c.TearDown(ctx, actor, t, p.Approve)
}
