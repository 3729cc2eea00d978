// Package pullcmd is the commands on a pull request that exists: its checks, its comments and their way to the agent.
package pullcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// AddTo puts them below the one of some commands that opens a pull request, and returns those.
func AddTo(commands []*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		if cmd.Name() == "pr" {
			cmd.AddCommand(showCommand(), logCommand(), handCommand(), dismissCommand(), watchCommand())
		}
	}
	return commands
}

func logCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log SESSION CHECK", Short: "Print the end of a failed check's log", Args: cobra.ExactArgs(2)}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		ids, err := pickFromAll(ctx, hub, session, args)
		if err != nil {
			return err
		}
		log, err := client.Call(ctx, hub, protocol.PullLog, protocol.CheckLogParams{SessionID: session.ID, CheckID: ids[0]})
		if err != nil {
			return err
		}
		if log.Cut {
			output.Remark("The start of the log is left out.")
		}
		fmt.Println(terminal.Text(log.Text))
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func handCommand() *cobra.Command {
	var again, wait, verbose bool
	cmd := &cobra.Command{
		Use:   "hand SESSION [ID...]",
		Short: "Send failed checks, with their logs, and comments to the agent: these, or all that are in the inbox",
		Args:  cobra.MinimumNArgs(1),
	}
	cmd.Flags().BoolVar(&again, "again", false, "send the IDs even if they are not in the inbox")
	cmd.Flags().BoolVar(&wait, "wait", false, "stream the turn and exit by its status, as run does")
	cmdflag.Verbose(cmd, &verbose)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) (err error) {
		params := protocol.HandParams{SessionID: session.ID, TurnID: connection.NewID(), Again: again}
		if again {
			params.IDs, err = pickFromAll(ctx, hub, session, args)
		} else {
			params.IDs, err = pickNews(session, args)
		}
		if err != nil {
			return err
		}
		send := func() (protocol.HandedTurn, error) {
			result, err := connection.CallRepeatable(ctx, hub, protocol.PullHand, params)
			turn := protocol.StartTurnResult{TurnID: result.TurnID}
			return protocol.HandedTurn{StartTurnResult: turn, MemberID: result.MemberID}, err
		}
		if wait {
			return follow.HandOver(ctx, hub, session.ID, verbose, send)
		}
		result, err := send()
		if err != nil {
			return err
		}
		fmt.Println("handed", terminal.Line(result.TurnID))
		follow.RemarkOnMember(result.MemberID)
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func dismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dismiss SESSION [ID...]",
		Short: "Take failed checks and comments out of the inbox: these, or all",
		Args:  cobra.MinimumNArgs(1),
	}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		ids, err := pickNews(session, args)
		if err != nil {
			return err
		}
		result, err := client.Call(ctx, hub, protocol.PullDismiss, protocol.DismissParams{SessionID: session.ID, IDs: ids})
		if err != nil {
			return err
		}
		fmt.Println("dismissed", result.Count)
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func watchCommand() *cobra.Command {
	var params protocol.WatchPullParams
	cmd := &cobra.Command{
		Use:   "watch SESSION [NUMBER | LINK]",
		Short: "Have a session watch a pull request that exists: this one, its own, or that of its branch",
		Args:  cobra.RangeArgs(1, 2),
	}
	cmd.Flags().BoolVar(&params.Stop, "stop", false, "stop watching, and take its news out of the inbox")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		params.SessionID = session.ID
		if len(args) > 0 {
			params.PullRequest = args[0]
		}
		result, err := client.Call(ctx, hub, protocol.PullWatch, params)
		if err != nil || params.Stop {
			return err
		}
		fmt.Println(terminal.Line(result.Session.PullRequest))
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func pickNews(session sessions.Session, parts []string) ([]string, error) {
	var candidates []lookup.Candidate[string]
	for _, news := range session.PullNews() {
		candidates = append(candidates, lookup.Candidate[string]{ID: news.ID, Title: news.Gist, Value: news.ID})
	}
	return pick("check or comment in the inbox", parts, candidates)
}

func pickFromAll(ctx context.Context, hub *connection.Hub, session sessions.Session, parts []string) ([]string, error) {
	details, err := client.Call(ctx, hub, protocol.PullGet, protocol.SessionParams{SessionID: session.ID})
	if err != nil {
		return nil, err
	}
	var candidates []lookup.Candidate[string]
	for _, check := range details.Checks {
		candidates = append(candidates, lookup.Candidate[string]{ID: check.ID, Title: check.Name, Value: check.ID})
	}
	for _, comment := range details.Comments {
		candidates = append(candidates, lookup.Candidate[string]{ID: comment.ID, Title: comment.Text, Value: comment.ID})
	}
	return pick("check or comment", parts, candidates)
}

func pick(what string, parts []string, candidates []lookup.Candidate[string]) ([]string, error) {
	find := func(part string) (string, error) { return lookup.Pick(what, part, candidates) }
	return lookup.PickEach(parts, find, func(id string) string { return id })
}
