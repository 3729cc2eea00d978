package scripts

import (
	"context"
	"strings"
	"time"

	"switchboard/backend/builtin/tools"
	"switchboard/backend/checkouts"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	teardownTime = 10 * time.Minute
	// shownOutput is how much of a failed command's output goes in the error.
	shownOutput = 2000
)

// teardownOf goes by a session that is in a sandbox, if the worktree has one, since the command runs files that its agent wrote.
func (sc *Scripts) teardownOf(t checkouts.Teardown) run {
	command := protocol.ConfiguredCommand{Name: "teardown", Command: t.Command}
	chosen := sc.newRun(t.StandIn, command, teardownKey)
	for _, user := range t.Users {
		// A later session may have begun in another folder of the worktree.
		user.Workspace = t.StandIn.Workspace
		user.Worktree = t.StandIn.Worktree
		if !chosen.inside {
			chosen = sc.newRun(user, command, teardownKey)
		}
	}
	return chosen
}

// DescribeTeardown says how a worktree's teardown command would run.
func (sc *Scripts) DescribeTeardown(t checkouts.Teardown) protocol.Script {
	return sc.teardownOf(t).describe()
}

// TearDown stops the run commands of a worktree that is about to be removed, and then runs its teardown command, if it has one.
func (sc *Scripts) TearDown(ctx context.Context, actor sessions.Actor, t checkouts.Teardown, seen string) error {
	r := sc.teardownOf(t)
	if t.Command != "" {
		if err := r.approve(actor, seen); err != nil {
			return err
		}
	}
	for _, user := range t.Users {
		sc.options.Terminals.StopScripts(user.ID)
	}
	if t.Command == "" {
		return nil
	}
	room, err := r.room(ctx, sc.options.Sandboxes.Enclose)
	if err != nil {
		return err
	}
	defer room.Close()
	box := tools.Box{Workspace: r.session.Workspace, Env: sc.options.Env(), Ledger: room.Ledger}
	output, err := box.Run(room.Life, t.Command, teardownTime.Seconds(), func(string) {})
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	end := proc.Tail{Limit: shownOutput}
	_, _ = end.Write([]byte(output))
	said := strings.TrimSpace("Mend it, or remove the worktree without its teardown.\n" + end.String())
	return fault.Invalid.Errorf("the teardown command failed (%v), so the worktree stays. %s", room.Explain(err), said)
}
