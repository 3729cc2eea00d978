package gitcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func pruneCommand() *cobra.Command {
	var machine string
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the worktrees of archived and deleted sessions, where that loses nothing",
		Long: `Remove each worktree whose sessions are all archived or deleted, and whose work is all merged or pushed.
One that has ignored files, submodules, a lock or a teardown command stays, and is removed with "worktrees remove".
The sessions keep their history. To go on with one, clone it, which gives it a new worktree.`,
		Args: cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			return prune(ctx, hub, machine)
		}),
	}
	cmdflag.Machine(cmd, &machine, "the `NAME` of the machine that has them (default: the hub's)")
	return cmd
}

func prune(ctx context.Context, hub *connection.Hub, machine string) error {
	list, err := client.Call(ctx, hub, protocol.WorktreeList, protocol.MachineParams{Machine: machine})
	if err != nil {
		return err
	}
	finished := slices.DeleteFunc(list.Worktrees, func(w protocol.ListedWorktree) bool { return !w.Finished })
	if len(finished) == 0 {
		output.Remark("No worktree is finished. Each has a session that is in use, something to lose, a lock or a teardown command.")
		return nil
	}
	var failures []error
	for _, w := range finished {
		params := protocol.RemoveWorktreeParams{Machine: machine, Path: w.Path, IfFinished: true}
		if _, err := client.Call(ctx, hub, protocol.WorktreeRemove, params); err != nil {
			failures = append(failures, fmt.Errorf("%s was not removed: %w", w.Path, err))
			continue
		}
		fmt.Println("removed", terminal.Line(w.Path))
	}
	return errors.Join(failures...)
}
