package pullcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func showCommand() *cobra.Command {
	var refresh, asJSON bool
	cmd := &cobra.Command{Use: "show SESSION", Short: "Show the state, the checks and the comments of a session's pull request"}
	cmd.Flags().BoolVar(&refresh, "refresh", false, "ask GitHub even if it was asked within the last minute")
	cmdflag.JSON(cmd, &asJSON)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		method := protocol.PullGet
		if refresh {
			method = protocol.PullRefresh
		}
		details, err := client.Call(ctx, hub, method, protocol.SessionParams{SessionID: session.ID})
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(details)
		}
		if err := printState(details.Session); err != nil {
			return err
		}
		if err := printChecks(details); err != nil {
			return err
		}
		for _, comment := range details.Comments {
			printComment(details.Session, comment)
		}
		if details.Omitted > 0 {
			output.Remark("%d more checks and comments are on GitHub.", details.Omitted)
		}
		return nil
	}
	return lookup.OnSession(cmd, body)
}

func printState(s sessions.Session) error {
	rows := output.Table{{"link", s.PullRequest}}
	if pull := s.Pull; pull != nil {
		rows.Field("title", pull.Title)
		rows.Field("state", string(pull.State))
		rows.Field("checks", string(pull.Checks))
		rows.Field("review", render.Verdict(pull.Verdict))
		rows.Field("no push, because", pull.NoPush)
		if pull.WatchedAt.IsZero() && !pull.State.Ended() {
			rows.Add("watched", "not by this session")
		}
	}
	return rows.Print()
}

// inboxMark is what follows a check or a comment that is in the inbox.
func inboxMark(s sessions.Session, id string) string {
	if slices.ContainsFunc(s.PullNews(), func(news sessions.PullNews) bool { return news.ID == id }) {
		return " (new)"
	}
	return ""
}

func printChecks(details protocol.PullDetails) error {
	if len(details.Checks) == 0 {
		return nil
	}
	rows := output.Table{{"ID", "OUTCOME", "CHECK", "LINK"}}
	for _, check := range details.Checks {
		rows.Add(check.ID, string(check.Outcome)+inboxMark(details.Session, check.ID), check.Name, check.Link)
	}
	fmt.Println()
	return rows.Print()
}

func printComment(s sessions.Session, comment protocol.PullComment) {
	heading := comment.ID + "  " + comment.Author
	if comment.Verdict != "" {
		heading += ", " + render.Verdict(comment.Verdict)
	}
	if comment.Path != "" {
		heading += " on " + comment.Path
	}
	if comment.Line > 0 {
		heading += fmt.Sprintf(":%d", comment.Line)
	}
	if comment.Outdated {
		heading += " (outdated)"
	}
	fmt.Printf("\n%s, %s%s\n", terminal.Line(heading), output.Minute(comment.At), inboxMark(s, comment.ID))
	if comment.Text != "" {
		fmt.Print(output.Indent("  > ", terminal.Text(comment.Text)))
	}
}
