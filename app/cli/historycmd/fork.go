package historycmd

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func forkCommand(completeAgents cobra.CompletionFunc) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fork SESSION ENTRY",
		Short: "Make a session from all that led to a prompt, and print its id",
		Args:  cobra.ExactArgs(2),
	}
	return copyCommand(cmd, completeAgents)
}

func cloneCommand(completeAgents cobra.CompletionFunc) *cobra.Command {
	cmd := &cobra.Command{Use: "clone SESSION", Short: "Make a session from the active branch, and print its id"}
	return copyCommand(cmd, completeAgents)
}

// copyCommand finishes fork or clone, which differ in whether they name an entry.
func copyCommand(cmd *cobra.Command, completeAgents cobra.CompletionFunc) *cobra.Command {
	var (
		to     protocol.CloneParams
		asJSON bool
	)
	cmd.Long = cmd.Short +
		".\nName another agent, machine or workspace to hand the conversation off. No files are copied without --files." +
		"\nIf the session's worktree is gone, the new session gets another, from the same branch if that still exists." +
		"\n--files then brings its uncommitted work back from its snapshots."
	placeFlags(cmd, &to.Agent, &to.Machine, &to.Workspace, "the session's own")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents)
	cmdflag.Worktree(cmd, &to.WorktreeParams)
	cmd.Flags().BoolVar(&to.Files, "files", false, "give it a worktree with the session's files as they were at that point")
	cmdflag.JSON(cmd, &asJSON)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) (err error) {
		to.SessionID = session.ID
		to.NewSessionID = connection.NewID()
		to.Workspace, err = hub.GivenFolder(ctx, cmp.Or(to.Machine, session.Machine), to.Workspace)
		if err != nil {
			return err
		}
		result, err := copySession(ctx, hub, to, args)
		if err != nil {
			return err
		}
		switch {
		case asJSON:
			return output.JSON(result)
		case result.Text != nil:
			fmt.Fprint(os.Stderr, "It ends before this prompt:\n", output.Indent("> ", terminal.Prose(*result.Text)))
		}
		if session.Worktree != nil && to.Workspace == "" && !to.Worktree {
			remarkOnPlace(*session.Worktree, result.Session)
		}
		follow.RemarkOnSetUp(ctx, hub, result.Session)
		fmt.Println(terminal.Line(result.Session.ID))
		return nil
	}
	return lookup.OnSession(cmd, body)
}

// remarkOnPlace says where a copy works, if that is not the worktree which it was expected to share.
func remarkOnPlace(parents sessions.SessionWorktree, made sessions.Session) {
	folder := terminal.Line(made.Workspace)
	switch {
	case made.Worktree == nil:
		output.Remark("It has no worktree, and works in %s itself. For a new one, use --worktree.", folder)
	case made.Worktree.Path != parents.Path:
		output.Remark("The session's worktree is gone, so this one works in a new worktree, %s. Only --files brings uncommitted work along.",
			folder)
	}
}

// placeFlags adds the flags that say who is to carry on a conversation, and where.
func placeFlags(cmd *cobra.Command, agent, machine, workspace *string, otherwise string) {
	cmd.Flags().StringVar(agent, "agent", "", "the `NAME` of the agent that carries on (default: "+otherwise+")")
	cmd.Flags().StringVarP(workspace, "workspace", "w", "", "the `FOLDER` to work in (default: "+otherwise+")")
	cmdflag.Machine(cmd, machine, "the `NAME` of the machine that gets the session")
	_ = cmd.MarkFlagDirname("workspace")
}

// copySession forks a session at the entry that args name, or clones it if they name none.
func copySession(
	ctx context.Context, hub *connection.Hub, to protocol.CloneParams, args []string,
) (protocol.BranchResult, error) {
	if len(args) == 0 {
		clone, err := connection.CallRepeatable(ctx, hub, protocol.SessionClone, to)
		return protocol.BranchResult{Session: clone.Session}, err
	}
	entryID, err := lookup.Entry(ctx, hub, to.SessionID, args[0])
	if err != nil {
		return protocol.BranchResult{}, err
	}
	return connection.CallRepeatable(ctx, hub, protocol.SessionFork, protocol.ForkParams{CloneParams: to, EntryID: entryID})
}
