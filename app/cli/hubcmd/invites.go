package hubcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func listInvitesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "list", Short: "List the links that can still be used", Args: cobra.NoArgs}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		list, err := client.Call(ctx, hub, protocol.InviteList, protocol.None{})
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(list)
		}
		if len(list.Invites) == 0 {
			output.Remark("No link is waiting to be used.")
			return nil
		}
		rows := output.Table{{"ID", "ROLE", "NAME", "EXPIRES"}}
		for _, invite := range list.Invites {
			role := render.UnderProfile(string(invite.Role), "", invite.Profile)
			if invite.Join {
				role += ", and may join"
			}
			rows.Add(invite.ID, role, invite.Name, invite.ExpiresAt.Local().Format(time.TimeOnly))
		}
		return rows.Print()
	})
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func cancelInviteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel ID",
		Short: "Make a link that has not been used stop working",
		Args:  cobra.ExactArgs(1),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			if _, err := client.Call(ctx, hub, protocol.InviteCancel, protocol.CancelInviteParams{InviteID: args[0]}); err != nil {
				return err
			}
			fmt.Println("cancelled", terminal.Line(args[0]))
			return nil
		}),
	}
}
