package localcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/daemon"
	"switchboard/app/homedir"
)

func storeCommand() *cobra.Command {
	var asJSON bool
	copyCommand := &cobra.Command{
		Use:   "copy URL",
		Short: "Copy this hub from SQLite to an unused PostgreSQL database",
		Long: "Copy this hub's sessions, credentials, rules, " +
			"blobs and certificate to an unused PostgreSQL database, all or nothing.\n" +
			"The daemon must be stopped. It keeps its sessions, and no longer listens for machines and phones.",
		Example: "  switchboard store copy postgres://switchboard@db.example/switchboard",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := homedir.Find()
			if err != nil {
				return err
			}
			ctx, stop := input.UntilSignal(cmd.Context())
			defer stop()
			copied, err := daemon.CopyStore(ctx, home, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(copied)
			}
			_, err = fmt.Printf(copyReport, copied.Database, copied.Machines, copied.Mirrored, copied.Machine, copied.Own)
			return err
		},
	}
	cmdflag.JSON(copyCommand, &asJSON)
	cmd := &cobra.Command{Use: "store", Short: "Move a hub to PostgreSQL"}
	cmd.AddCommand(copyCommand)
	return cmd
}

const copyReport = `Copied to %s, with the credentials, the rules, the blobs and the certificate.
  joined machines: %d, with sessions: %d
  sessions whose home is %s: %d

Start "switchboard serve --store URL" with a home folder of its own, where this hub was reached. Machines
and devices then reconnect with no new invite.

A team hub runs no agents, so the sessions of %[4]s stay here, and the team hub has read-only mirrors of them.
To go on with them there, "switchboard join" the team hub. This daemon keeps its own copy of the rules, which hold
until you remove them here. Its listeners are now off. If its config.yaml has "listen", remove that line.
`
