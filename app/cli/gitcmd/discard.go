package gitcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func discardCommand() *cobra.Command {
	var (
		turn string
		hunk int
		undo bool
	)
	cmd := &cobra.Command{
		Use:   "discard SESSION PATH",
		Short: "Take back a session's changes to one file, or put back what was discarded",
		Long: `Take back a session's changes to one file, or one hunk of them. With --undo and no PATH, put back what was
last discarded; repeat that to go further back.`,
	}
	cmd.Flags().Var(cmdflag.NonEmpty(&turn), "turn", "only the changes of one `TURN`, as for changes")
	cmd.Flags().IntVar(&hunk, "hunk", 0, "only the hunk with this `NUMBER` in the file's diff, counted from 1")
	cmd.Flags().BoolVar(&undo, "undo", false, "put back what was last discarded")
	cmd.MarkFlagsMutuallyExclusive("undo", "hunk")
	cmd.MarkFlagsMutuallyExclusive("undo", "turn")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if undo {
			return cobra.ExactArgs(1)(cmd, args)
		}
		return cobra.ExactArgs(2)(cmd, args)
	}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) (err error) {
		if undo {
			if _, err := client.Call(ctx, hub, protocol.ChangesUndoDiscard, protocol.UndoDiscardParams{SessionID: session.ID}); err != nil {
				return err
			}
			fmt.Println("put back")
			return nil
		}
		of := protocol.ChangesParams{SessionID: session.ID}
		if turn != "" {
			of.TurnID, err = turnNamed(ctx, hub, session.ID, turn)
		}
		if err != nil {
			return err
		}
		var only *int
		if cmd.Flags().Changed("hunk") {
			only = &hunk
		}
		return discard(ctx, hub, of, args[0], only)
	}
	return lookup.OnSession(cmd, body)
}

func discard(ctx context.Context, hub *connection.Hub, of protocol.ChangesParams, given string, hunk *int) error {
	changes, err := listChanges(ctx, hub, of)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(changes.Files, func(f protocol.ChangedFile) bool { return f.Path == inCheckout(changes.Root, given) })
	if i < 0 {
		return errUnchanged(changes, given)
	}
	file := changes.Files[i]
	params := protocol.DiscardParams{
		SessionID: of.SessionID, TurnID: of.TurnID, Path: file.Path, OldPath: file.OldPath, Version: file.Version,
	}
	if hunk != nil {
		patch, err := diffOf(ctx, hub, of, file)
		if err != nil {
			return err
		}
		hunks := protocol.Hunks(patch.Text)
		if *hunk < 1 || *hunk > len(hunks) {
			return fault.Invalid.Errorf("there is no hunk %d, since that diff has %d", *hunk, len(hunks))
		}
		params.Hunk = &hunks[*hunk-1]
	}
	if _, err := client.Call(ctx, hub, protocol.ChangesDiscard, params); err != nil {
		return err
	}
	fmt.Println("discarded", terminal.Line(file.Path))
	output.Remark("Undo that with `switchboard discard %s --undo`.", output.ShortID(of.SessionID))
	return nil
}
