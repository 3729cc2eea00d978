package teamcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func startCommand() *cobra.Command {
	var (
		params                  protocol.StartTeamParams
		detach, asJSON, verbose bool
	)
	cmd := &cobra.Command{
		Use:   "start (--mix A,B | --workflow NAME) TASK",
		Short: "Start a run and follow it",
		Long: `Start a run and follow it. A TASK of - is read from stdin.

Its steps go to stderr as they happen, and its summary to stdout. On a terminal you are asked about
each request of the run and of its members. Ctrl-C cancels it. The exit code is 0 only if it completed.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		params.Workspace, err = hub.NeededFolder(ctx, params.Machine, params.Workspace)
		if err != nil {
			return err
		}
		params.Task, err = input.TextOrStdin(strings.Join(args, " "))
		if err != nil {
			return err
		}
		interrupt, stop := input.UntilSignal(ctx)
		defer stop()
		started, err := startRun(ctx, hub, params)
		output.Warn(started.Warnings)
		if err != nil {
			return err
		}
		if params.DryRun {
			return output.JSON(started.Manifest)
		}
		if detach {
			follow.WarnOfBudget(ctx, hub, *started.Session)
		}
		if detach && asJSON {
			return output.JSON(started)
		}
		if detach {
			_, err := fmt.Println(started.Session.ID)
			return err
		}
		output.Remark("Run %s is session %s, in %s", terminal.Line(started.Manifest.ID),
			output.ShortID(started.Session.ID), terminal.Line(started.Session.Workspace))
		err = follow.NewForRun(hub, *started.Session, verbose).Follow(ctx, interrupt)
		if ctx.Err() != nil {
			return err
		}
		return cmp.Or(err, showRun(ctx, hub, started.Session.ID, asJSON))
	})
	flags := cmd.Flags()
	flags.StringSliceVar(&params.Mix, "mix", nil,
		"give the task to each of these agents, and run these gates on each result: `NAMES` with commas between")
	flags.Var(cmdflag.NonEmpty(&params.Workflow), "workflow", "follow .switchboard/workflows/`NAME`.yaml")
	flags.Var(cmdflag.NonEmpty(&params.ID), "id", "the run's `ID`, which names its folder (default: from the time)")
	flags.BoolVar(&params.DryRun, "dry-run", false, "check everything, print the manifest as JSON, and write nothing")
	flags.BoolVarP(&detach, "detach", "d", false, "print the id of the run's session and leave it running")
	flags.BoolVar(&params.Worktree, "worktree", false, "follow the workflow in a new git worktree, on a branch of its own")
	cmdflag.Budget(cmd, &params.Budget)
	cmdflag.Verbose(cmd, &verbose)
	teamFlags(cmd, &params.Machine, &params.Workspace, &asJSON)
	cmd.MarkFlagsOneRequired("mix", "workflow")
	cmd.MarkFlagsMutuallyExclusive("mix", "workflow")
	return cmd
}

// startRun can repeat its call only if the run has an id, by which the hub knows the repeat.
func startRun(ctx context.Context, hub *connection.Hub, params protocol.StartTeamParams) (protocol.StartTeamResult, error) {
	if params.ID == "" {
		return client.Call(ctx, hub, protocol.TeamStart, params)
	}
	return connection.CallRepeatable(ctx, hub, protocol.TeamStart, params)
}
