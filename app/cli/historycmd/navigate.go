package historycmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/gitcmd"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func navigateCommand() *cobra.Command {
	var (
		params      protocol.NavigateParams
		asJSON, yes bool
	)
	cmd := &cobra.Command{
		Use:   "navigate SESSION ENTRY",
		Short: "Move a session's active branch to an entry that tree lists",
		Long: `Move a session's active branch to an entry that tree lists. For a prompt, the branch ends just before
it, and its text is printed for you to edit and send. The other branches stay.

With --files, the files go back too: to before a prompt, or to the end of any other entry's turn. What that
changes is shown first, and you are asked.`,
		Args: cobra.ExactArgs(2),
	}
	cmd.Flags().BoolVar(&params.Summarize, "summarize", false,
		"have the agent summarise what is left behind, and add that to the branch")
	cmd.Flags().StringVar(&params.Instructions, "instructions", "", "summarise, dwelling on what this `TEXT` says")
	cmd.Flags().BoolVar(&params.Files, "files", false, "rewind the files too")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --files, change them without asking")
	cmd.Flags().BoolVar(&params.AllowLarge, input.LargeSummaryFlag, false, input.LargeSummaryUsage)
	cmdflag.JSON(cmd, &asJSON)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) (err error) {
		params.SessionID = session.ID
		params.Summarize = params.Summarize || params.Instructions != ""
		params.EntryID, err = lookup.Entry(ctx, hub, session.ID, args[0])
		if err != nil {
			return err
		}
		if params.Files {
			to := protocol.RewindParams{SessionID: session.ID, EntryID: params.EntryID}
			if err := gitcmd.ConfirmRewind(ctx, hub, to, yes); err != nil {
				return err
			}
		}
		result, err := input.WithLargeSummary(ctx, &params.AllowLarge, func() (protocol.BranchResult, error) {
			return client.Call(ctx, hub, protocol.SessionNavigate, params)
		})
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(result)
		}
		moved := render.MoveText(result.Session.LeafID)
		if params.Files {
			output.Remark("%s", moved)
			gitcmd.RemarkOnRewind(session.ID, result.Kept)
		} else {
			output.Remark("%s The files stay as they are.", moved)
		}
		if len(result.Attachments) > 0 {
			output.Remark("The prompt had images or files: attach them again with --image or --attach.")
		}
		if result.Text != nil {
			fmt.Println(terminal.Prose(*result.Text))
		}
		return nil
	}
	return lookup.OnSession(cmd, body)
}
