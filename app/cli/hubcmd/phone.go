package hubcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func phoneCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "phone",
		Short: "Show or set up how phones reach the hub, and get pushes from it",
		Long: `A phone installs the app and gets pushes only from an address whose certificate it trusts.
"phone tailscale" and "phone domain" each give the hub one, and end with a code to scan.`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		state, err := client.Call(ctx, hub, protocol.PhoneGet, protocol.None{})
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(state)
		}
		return printPhone(state)
	})
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(tailscaleCommand(), domainCommand(), phoneLinkCommand(), testPhoneCommand(), &cobra.Command{
		Use:   "off",
		Short: "Stop offering the hub to phones, which keep their credentials",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			state, err := client.Call(ctx, hub, protocol.PhoneTurnOff, protocol.None{})
			if err != nil {
				return err
			}
			return printPhone(state)
		}),
	})
	return cmd
}

func printPhone(state protocol.Phone) error {
	if state.URL == "" {
		output.Remark("The hub has no address for phones. Give it one with `switchboard phone tailscale` or `switchboard phone domain`.")
	}
	var rows output.Table
	rows.Field("address", state.URL)
	rows.Field("by", string(state.Way))
	if !state.ExpiresAt.IsZero() {
		rows.Field("certificate", "until "+state.ExpiresAt.Local().Format(time.DateOnly)+", and renewed before that")
	}
	rows.Field("problem", state.Problem)
	for _, device := range state.Devices {
		rows.Field("pushes to", device.Name+", through "+device.Host)
		rows.Field("problem", device.Problem)
	}
	return rows.Print()
}

func tailscaleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tailscale",
		Short: "Offer the hub to your tailnet with `tailscale serve`, and show a code to scan",
		Args:  cobra.NoArgs,
	}
	return endingInLink(cmd, func(ctx context.Context, hub *connection.Hub, _ []string) error {
		state, err := client.Call(ctx, hub, protocol.PhoneUseTailscale, protocol.None{})
		if err == nil {
			output.Remark("Your tailnet reaches the hub at %s. The phone needs Tailscale too.", terminal.Line(state.URL))
		}
		return err
	})
}

func domainCommand() *cobra.Command {
	var params protocol.DomainParams
	cmd := &cobra.Command{
		Use:   "domain DOMAIN --accept-terms",
		Short: "Serve the hub under your domain with a certificate from Let's Encrypt, and show a code to scan",
		Long: `Serve the hub under your domain, with a certificate that it gets and renews by itself.
The domain's port 443 must lead to the hub's machine from the internet.`,
		Example:           "  switchboard phone domain hub.example.com --accept-terms",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.BoolVar(&params.AcceptTerms, "accept-terms", false, "accept the authority's terms of service")
	flags.StringVar(&params.Listen, "listen", "", "the `HOST:PORT` that the domain's port 443 leads to (default: :443)")
	flags.StringVar(&params.Email, "email", "", "the `ADDRESS` at which the authority may write to you")
	flags.StringVar(&params.Directory, "directory", "", "the `URL` of another authority's ACME directory")
	return endingInLink(cmd, func(ctx context.Context, hub *connection.Hub, args []string) error {
		params.Domain = args[0]
		state, err := client.Call(ctx, hub, protocol.PhoneUseDomain, params)
		if err == nil {
			output.Remark("The hub has its certificate, and answers at %s.", terminal.Line(state.URL))
		}
		return err
	})
}

func phoneLinkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "link", Short: "Show a code that lets one more phone in", Args: cobra.NoArgs}
	return endingInLink(cmd, func(context.Context, *connection.Hub, []string) error { return nil })
}

// endingInLink has a command take a step, and then print a phone's invite: the link on stdout, and its code on stderr.
func endingInLink(cmd *cobra.Command, step func(context.Context, *connection.Hub, []string) error) *cobra.Command {
	params := protocol.InviteParams{Phone: true}
	cmd.Flags().StringVar((*string)(&params.Role), "role", string(sessions.Operator), "the `ROLE` that the phone gets")
	cmd.Flags().StringVar(&params.Name, "name", "", "the `NAME` that the phone's decisions carry (default: its own)")
	cmdflag.Profile(cmd, &params.Profile, "restrict the phone by the execution profile with this `NAME`")
	cmdflag.OfferRoles(cmd, "role")
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
		if err := step(ctx, hub, args); err != nil {
			return err
		}
		invite, err := client.Call(ctx, hub, protocol.InviteCreate, params)
		if err != nil {
			return err
		}
		fmt.Println(terminal.Line(invite.Link))
		output.Remark("Scan this with the phone, and turn pushes on there. It works once, within 15 minutes, for whoever has it.")
		return printQR(invite.Link)
	})
	return cmd
}

func testPhoneCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "test ID|NAME",
		Short:             "Send a push to a device now",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(deviceIDs),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			device, err := findDevice(ctx, hub, args[0])
			if err != nil {
				return err
			}
			if _, err := client.Call(ctx, hub, protocol.PhoneTest, protocol.DeviceParams{DeviceID: device.ID}); err != nil {
				return err
			}
			fmt.Println("its push service has taken the message")
			return nil
		}),
	}
}
