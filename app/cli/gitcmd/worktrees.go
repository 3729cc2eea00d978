package gitcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func worktreesCommand() *cobra.Command {
	var (
		machine string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "worktrees",
		Short: "List the worktrees that were made for sessions, or remove one",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			list, err := client.Call(ctx, hub, protocol.WorktreeList, protocol.MachineParams{Machine: machine})
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(list)
			}
			if len(list.Worktrees) == 0 {
				output.Remark("No worktrees. Make one with `switchboard run --worktree PROMPT`.")
				return nil
			}
			rows := output.Table{{"ID", "BRANCH", "BASE", "SIZE", "STATE", "PATH"}}
			for _, w := range list.Worktrees {
				size := "-"
				state := atStake(w)
				if w.State != nil && w.State.Missing {
					state = append(state, "its folder is gone")
				} else if w.State != nil {
					size = humanize.IBytes(uint64(w.State.Bytes))
				}
				summary := terminal.Summary(cmp.Or(strings.Join(state, "; "), "clean"), output.SummaryWidth)
				rows.Add(output.ShortID(w.Path), w.Branch, w.Base, size, summary, w.Path)
			}
			return rows.Print()
		}),
	}
	cmdflag.Machine(cmd, &machine, "the `NAME` of the machine that has them (default: the hub's)")
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(removeWorktreeCommand(), pruneCommand(), worktreeConfigCommand())
	return cmd
}

// atStake lists what a worktree's removal would lose, or else why that is not known.
func atStake(w protocol.ListedWorktree) []string {
	if w.State == nil {
		return []string{"files that could not be checked (" + w.Problem + ")"}
	}
	return w.State.Losses()
}

func removeWorktreeCommand() *cobra.Command {
	var params protocol.RemoveWorktreeParams
	var yes bool
	cmd := &cobra.Command{
		Use:   "remove WORKTREE",
		Short: "Remove a worktree, by its id, branch or path, and close its sessions",
		Long: `Remove a worktree, by its id, branch or path, and close its sessions. If that would lose anything,
it is shown and you are asked. So is a teardown command that is new or has changed.
The branch is deleted only if its base has all of its commits.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			w, err := findWorktree(ctx, hub, params.Machine, args[0])
			if err != nil {
				return err
			}
			if lost := atStake(w); len(lost) > 0 {
				output.Remark("%s has:", terminal.Line(w.Path))
				for _, loss := range lost {
					output.Remark("  %s", terminal.Line(loss))
				}
				asking := input.Consent{Question: "Remove it anyway?", Otherwise: "nothing was removed", Flag: "--force"}
				if err := asking.Get(ctx, params.Force); err != nil {
					return err
				}
				params.Force = true
			}
			if w.Teardown != nil && !params.SkipTeardown {
				if params.Approve, err = input.ApproveScript(ctx, *w.Teardown, yes); err != nil {
					return err
				}
			}
			params.Path = w.Path
			result, err := client.Call(ctx, hub, protocol.WorktreeRemove, params)
			if err != nil {
				return err
			}
			fmt.Println("removed", terminal.Line(w.Path))
			if !result.BranchDeleted {
				output.Remark("The branch %s was not deleted.", terminal.Line(w.Branch))
			}
			return nil
		}),
	}
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine that has it (default: the hub's)")
	cmd.Flags().BoolVar(&params.Force, "force", false, "remove it without asking, whatever that loses")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve its teardown command without being asked")
	cmd.Flags().BoolVar(&params.SkipTeardown, "no-teardown", false, "do not run its teardown command")
	return cmd
}

func findWorktree(ctx context.Context, hub *connection.Hub, machine, name string) (protocol.ListedWorktree, error) {
	list, err := client.Call(ctx, hub, protocol.WorktreeList, protocol.MachineParams{Machine: machine})
	if err != nil {
		return protocol.ListedWorktree{}, err
	}
	var candidates []lookup.Candidate[protocol.ListedWorktree]
	for _, w := range list.Worktrees {
		if name == w.Branch || strings.TrimRight(name, `/\`) == w.Path {
			return w, nil
		}
		candidates = append(candidates, lookup.Candidate[protocol.ListedWorktree]{
			ID:    output.ShortID(w.Path),
			Title: w.Branch,
			Value: w,
		})
	}
	return lookup.Pick("worktree", name, candidates)
}
