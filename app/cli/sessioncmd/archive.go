package sessioncmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func archiveCommand() *cobra.Command {
	mark := func(p *protocol.UpdateParams, on bool) { p.Archived = &on }
	return markCommand("archive", "Close finished sessions and put them out of the list; a new prompt brings one back", mark)
}

func pinCommand() *cobra.Command {
	mark := func(p *protocol.UpdateParams, on bool) { p.Pinned = &on }
	return markCommand("pin", "Keep sessions at the top of the window's list", mark)
}

// markCommand marks each of several sessions, even if some refuse.
func markCommand(name, short string, mark func(p *protocol.UpdateParams, on bool)) *cobra.Command {
	cmd := &cobra.Command{
		Use:               name + " SESSION...",
		Short:             short,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: lookup.Complete(lookup.SessionIDs),
	}
	undo := cmd.Flags().Bool("undo", false, "un"+name+" them")
	markOne := func(ctx context.Context, hub *connection.Hub, wanted string) error {
		session, err := lookup.Session(ctx, hub, wanted)
		if err != nil {
			return err
		}
		params := protocol.UpdateParams{SessionID: session.ID}
		mark(&params, !*undo)
		if _, err := client.Call(ctx, hub, protocol.SessionUpdate, params); err != nil {
			return fmt.Errorf("%s: %w", wanted, err)
		}
		return nil
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
		var failures []error
		for _, wanted := range args {
			failures = append(failures, markOne(ctx, hub, wanted))
		}
		return errors.Join(failures...)
	})
	return cmd
}
