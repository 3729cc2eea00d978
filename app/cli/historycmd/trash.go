package historycmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/sessioncmd"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete SESSION", Short: "Close a session and put it in the trash"}
	return lookup.OnSession(cmd, lookup.JustCall(protocol.SessionDelete, func(result protocol.SessionResult) error {
		output.Remark("It is in the trash. Undo that with `switchboard restore %s`.", output.ShortID(result.Session.ID))
		return nil
	}))
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "restore SESSION",
		Short:             "Take a session out of the trash",
		ValidArgsFunction: lookup.Complete(lookup.TrashedIDs),
	}
	return lookup.OnSession(cmd, lookup.JustCall(protocol.SessionRestore, lookup.SayNothing))
}

const beyondPurge = `A purge cannot reach an outside agent's own transcript, what a model's provider keeps, forks and clones,
core memories, exports and backups made earlier, or the files and commits in your own checkout. It removes a
session's snapshots, and its worktree unless that holds work. A hub that is offline purges its mirror when it is back.`

func trashCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "trash",
		Short: "List the sessions in the trash, or empty it",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			return sessioncmd.PrintSessions(ctx, hub, protocol.ListSessionsParams{Trashed: true}, 0, asJSON)
		}),
	}
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(&cobra.Command{
		Use:               "empty [SESSION...]",
		Short:             "Remove the sessions in the trash for good, or only those that you name",
		Long:              "Remove the sessions in the trash for good, or only those that you name.\n\n" + beyondPurge,
		ValidArgsFunction: lookup.Complete(lookup.TrashedIDs),
		RunE:              connection.Run(emptyTrash),
	})
	return cmd
}

func emptyTrash(ctx context.Context, hub *connection.Hub, args []string) error {
	var params protocol.EmptyTrashParams
	for _, part := range args {
		session, err := lookup.Trashed(ctx, hub, "session in the trash", part)
		if err != nil {
			return err
		}
		params.SessionIDs = append(params.SessionIDs, session.ID)
	}
	result, err := client.Call(ctx, hub, protocol.TrashEmpty, params)
	if err != nil {
		return err
	}
	fmt.Println("removed", result.Count)
	if result.Count > 0 {
		output.Remark("%s", beyondPurge)
	}
	if len(result.Problems) > 0 {
		return fmt.Errorf("not all is gone: %s", strings.Join(result.Problems, "; "))
	}
	return nil
}
