package localcmd

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/app/daemon"
	"switchboard/app/homedir"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR|FILE.tar.gz",
		Short: "Copy the home folder consistently, even while the daemon runs",
		Long: `Copy the home folder consistently, even while the daemon runs: sessions, memories, blobs,
snapshots, configuration and credentials. Installed agents and worktrees are left out.

To restore it, run ` + "`switchboard stop`" + `, move the home folder aside, and copy or unpack the
backup in its place.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := homedir.Find()
			if err != nil {
				return err
			}
			target, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			ctx, stop := input.UntilSignal(cmd.Context())
			defer stop()
			lost, err := daemon.Backup(ctx, home, target)
			if err != nil {
				return fmt.Errorf("no backup was made: %w", err)
			}
			fmt.Println(terminal.Line(target))
			output.Remark("It holds this machine's tokens and keys, so keep it private. " +
				"Installed agents and worktrees are not in it.")
			if len(lost) > 0 {
				output.Remark("Blobs that were missing from the home folder are missing from it too: %d. "+
					"See `switchboard doctor`.",
					len(lost))
			}
			return nil
		},
	}
}
