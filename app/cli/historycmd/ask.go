package historycmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask SESSION QUESTION",
		Short: "Ask a session's agent a side question, which leaves no trace in the conversation",
		Long: `Ask a session's agent a side question about the active branch, also during a turn. It gets no tools,
and neither the transcript nor its context changes. A QUESTION of - is read from stdin.`,
		Args: cobra.MinimumNArgs(2),
	}
	var params protocol.AskParams
	cmd.Flags().BoolVar(&params.AllowLarge, input.LargeSummaryFlag, false, input.LargeSummaryUsage)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		question, err := input.TextOrStdin(strings.Join(args, " "))
		if err != nil {
			return err
		}
		params.SessionID = session.ID
		params.Question = question
		result, err := input.WithLargeSummary(ctx, &params.AllowLarge, func() (protocol.AskResult, error) {
			return client.Call(ctx, hub, protocol.SessionAsk, params)
		})
		if err != nil {
			return err
		}
		fmt.Println(terminal.Prose(result.Answer))
		return nil
	}
	return lookup.OnSession(cmd, body)
}
