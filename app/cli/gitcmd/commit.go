package gitcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func commitCommand() *cobra.Command {
	var (
		paragraphs []string
		file       string
		edit, yes  bool
		picked     picks
	)
	cmd := &cobra.Command{
		Use:   "commit SESSION [PATH...]",
		Short: "Commit a session's changes",
		Long: `Commit a session's changes, with your hooks. The checkout's other changes are named, and left alone unless you
choose them. Each PATH is a file or a folder, from the checkout's top folder, and with any, only those are committed.
Unless you give a message, the session's agent drafts one, which is shown for you to confirm.`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&paragraphs, "message", "m", nil, "the message's `TEXT`; repeat it for more paragraphs")
	flags.VarP(cmdflag.NonEmpty(&file), "file", "F", "take the message from this `FILE`, or with - from stdin")
	flags.BoolVarP(&edit, "edit", "e", false, "change the draft in $VISUAL or $EDITOR; empty it to commit nothing")
	flags.BoolVarP(&yes, "yes", "y", false, "take the draft without asking")
	flags.StringArrayVar(&picked.except, "except", nil, "leave out the file or folder at `PATH`; can be repeated")
	flags.StringArrayVar(&picked.whole, "whole", nil,
		"also take the file or folder at `PATH` with all its changes, whoever made them; can be repeated")
	flags.BoolVarP(&picked.all, "all", "a", false, "take all that is not ignored, whoever changed it")
	cmd.MarkFlagsMutuallyExclusive("message", "file", "edit")
	cmd.MarkFlagsMutuallyExclusive("all", "except")
	cmd.MarkFlagsMutuallyExclusive("all", "whole")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, paths []string) error {
		picked.paths = paths
		params, err := picked.show(ctx, hub, session.ID)
		if err != nil {
			return err
		}
		commit := func(message string) error {
			params.Message = message
			status, err := client.Call(ctx, hub, protocol.GitCommit, params)
			if err != nil {
				return err
			}
			branch := cmp.Or(status.Branch, "a detached head")
			fmt.Println(terminal.Line(fmt.Sprintf("committed %.8s on %s", status.Commit, branch)))
			return nil
		}
		commitFrom := func(path string) error {
			message, err := input.ReadText(path)
			if err != nil {
				return err
			}
			return commit(message)
		}
		if paragraphs != nil {
			return commit(strings.Join(paragraphs, "\n\n"))
		}
		if file != "" {
			return commitFrom(file)
		}
		asking := input.Consent{
			Question:  "Commit with this message?",
			Otherwise: "nothing was committed",
			Flag:      "--message, or --yes to take a draft unseen",
		}
		if !edit && !yes {
			// No draft is made if nobody could confirm it.
			if err := asking.Askable(); err != nil {
				return err
			}
		}
		draft, err := client.Call(ctx, hub, protocol.GitDraft, protocol.DraftParams{SessionID: session.ID, CommitChoice: params.CommitChoice})
		if fault.KindOf(err) == fault.Invalid {
			return err
		}
		if err != nil {
			return fmt.Errorf("no message could be drafted, so give one with --message: %w", err)
		}
		if edit {
			return input.EditText(draft.Message+"\n", "commit-*.txt", "commit SESSION --file FILE", commitFrom)
		}
		fmt.Fprint(os.Stderr, output.Indent("│ ", terminal.Text(draft.Message)))
		asking.Otherwise += ": to change the draft first, add --edit"
		if err := asking.Get(ctx, yes); err != nil {
			return err
		}
		return commit(draft.Message)
	}
	return lookup.OnSession(cmd, body)
}
