package localcmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func terminalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "terminals",
		Short: "Show or set which joined hubs may open terminals here",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			list, err := client.Call(ctx, hub, protocol.LinkList, protocol.None{})
			for _, joined := range list.Hubs {
				printTerminals(joined)
			}
			if err == nil && len(list.Hubs) == 0 {
				output.Remark("This machine has joined no hub.")
			}
			return err
		}),
	}
	cmd.AddCommand(
		setTerminalsCommand("allow", "Let the hub's operators open shells here, as you", true),
		setTerminalsCommand("refuse", "Give the hub no terminals, and cut it off from those that are open", false),
	)
	return cmd
}

func setTerminalsCommand(name, short string, allowed bool) *cobra.Command {
	return &cobra.Command{
		Use:               name + " [HUB]",
		Short:             short,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: lookup.Complete(joinedHubNames),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			joined, err := client.Call(ctx, hub, protocol.LinkSetTerminals, protocol.SetTerminalsParams{Hub: strings.Join(args, ""), Allowed: allowed})
			if err == nil {
				printTerminals(joined)
			}
			return err
		}),
	}
}

func printTerminals(joined protocol.JoinedHub) {
	state := "has no terminals here"
	if joined.Terminals {
		state = "may open terminals here"
	}
	fmt.Println(terminal.Line(joined.Name), state)
}
