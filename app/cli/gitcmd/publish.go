package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func pushCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "push SESSION", Short: "Push a session's branch, never by force"}
	return lookup.OnSession(cmd, lookup.JustCall(protocol.GitPush, func(status protocol.BranchStatus) error {
		if status.Dirty > 0 {
			output.Remark("! Not committed, and so not pushed: changes in %s.", english.Plural(status.Dirty, "file", ""))
		}
		_, err := fmt.Println(terminal.Line(status.Pushed()))
		return err
	}))
}

func prCommand() *cobra.Command {
	var params protocol.PullRequestParams
	cmd := &cobra.Command{
		Use:   "pr SESSION",
		Short: "Open a pull request for a session's pushed branch through gh, and print its link",
	}
	cmd.Flags().StringVar(&params.Title, "title", "", "its title, as `TEXT` (default: the session's name)")
	cmd.Flags().StringVar(&params.Body, "body", "", "its description, as `TEXT`, or with - from stdin")
	cmd.Flags().Var(cmdflag.NonEmpty(&params.Base), "base",
		"the `BRANCH` to merge into (default: the worktree's base, or else the repository's default)")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) (err error) {
		params.SessionID = session.ID
		params.Body, err = input.TextOrStdin(params.Body)
		if err != nil {
			return err
		}
		result, err := client.Call(ctx, hub, protocol.GitPullRequest, params)
		if err != nil {
			return err
		}
		fmt.Println(terminal.Line(result.Session.PullRequest))
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func mergeCommand() *cobra.Command {
	var (
		params  protocol.MergeParams
		toAgent bool
	)
	cmd := &cobra.Command{
		Use:   "merge SESSION",
		Short: "Merge a session's branch into its base, unless they conflict",
		Long: "Merge a session's branch into its base. " +
			"A conflict changes nothing: its files are listed, and the exit code is 1.",
	}
	cmd.Flags().Var(cmdflag.NonEmpty(&params.Base), "base",
		"the local `BRANCH` to merge into (default: the worktree's base)")
	cmd.Flags().BoolVar(&toAgent, "hand-over", false, "if there are conflicts, send the agent a prompt to resolve them")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		params.SessionID = session.ID
		result, err := client.Call(ctx, hub, protocol.GitMerge, params)
		if err != nil {
			return err
		}
		if result.UpToDate {
			fmt.Println("nothing to merge: the base has all of this branch's commits")
			return nil
		}
		if len(result.Conflicts) == 0 {
			fmt.Println("merged")
			output.Remark("The work is on %s.", terminal.Line(cmp.Or(result.Base, "the base")))
			return nil
		}
		for _, name := range result.Conflicts {
			fmt.Println("conflict", terminal.Line(name))
		}
		if result.NoRecipient != "" {
			return fmt.Errorf("nothing was merged, and no agent can take the conflicts: %s", terminal.Line(result.NoRecipient))
		}
		if !toAgent {
			return errors.New("nothing was merged, because of these conflicts: " +
				"add --hand-over to give them to the agent")
		}
		turn := protocol.StartTurnParams{
			SessionID: cmp.Or(result.MemberID, session.ID),
			TurnID:    connection.NewID(),
			Text:      result.Prompt,
			Behavior:  sessions.NewTurn,
		}
		if _, err := hub.StartTurn(ctx, turn); err != nil {
			return fmt.Errorf("nothing was merged, and handing the conflicts over failed: %w", err)
		}
		return fmt.Errorf("nothing was merged yet, and the agent has the conflicts: "+
			"follow it with `switchboard attach %s`, then merge again",
			output.ShortID(turn.SessionID))
	}
	return lookup.OnSession(cmd, body)
}
