package hubcmd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say how the daemon is; exit 1 if it is not running",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := connection.DaemonStatus(cmd)
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(status)
			}
			var rows output.Table
			rows.Add("daemon", "running for "+output.Age(status.StartedAt.Add(status.Skew)))
			rows.Add("machine", status.Machine)
			rows.Add("version", status.Version+status.VersionAdvice)
			rows.Add("pid", strconv.Itoa(status.PID))
			rows.Add("home", status.Home)
			rows.Field("database", status.Database)
			rows.Add("sessions",
				fmt.Sprintf("%d, of which %d working and %d waiting", status.Sessions, status.Working, status.Waiting))
			rows.Field("your profile", strings.Join(status.CallerProfiles, ", "))
			rows.Add("network", render.ListeningText(status.Network))
			rows.Field("phones", status.PhoneURL)
			for _, joined := range status.Hubs {
				rows.Add("joined", render.JoinedText(joined))
			}
			return rows.Print()
		},
	}
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}
