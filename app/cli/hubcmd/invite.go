package hubcmd

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func inviteCommand() *cobra.Command {
	var (
		params protocol.InviteParams
		withQR bool
	)
	cmd := &cobra.Command{
		Use:   "invite --role machine|viewer|operator|admin",
		Short: "Print a one-time link that lets a machine join the hub, or a device operate it",
		Long: `Print a link that works once, within 15 minutes. It alone goes to stdout.

  machine   offers its own sessions to the hub, and reads nothing of the others
  viewer    reads
  operator  also starts sessions, prompts and answers
  admin     also invites, revokes and changes settings`,
		Args: cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			result, err := client.Call(ctx, hub, protocol.InviteCreate, params)
			if err != nil {
				return err
			}
			link, err := invite.Parse(result.Link)
			if err != nil {
				return err
			}
			fmt.Println(terminal.Line(result.Link))
			adviseOn(link)
			output.Remark("To take it back, run `switchboard invite cancel %s`.", terminal.Line(result.ID))
			if withQR {
				return printQR(result.Link)
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&params.Role), "role", "", "the `ROLE` that the link gives")
	flags.BoolVar(&params.Join, "join", false, "let the device's machine join too")
	flags.StringVar(&params.Name, "name", "",
		"the `NAME` that the device's decisions carry (default: its own; a machine always names itself)")
	cmdflag.Profile(cmd, &params.Profile, "restrict the device by the execution profile with this `NAME`")
	flags.BoolVar(&withQR, "qr", false, "also show the link as a QR code, for a phone's browser")
	_ = cmd.MarkFlagRequired("role")
	cmdflag.OfferRoles(cmd, "role", sessions.Machine)
	cmd.AddCommand(listInvitesCommand(), cancelInviteCommand())
	return cmd
}

func adviseOn(link invite.Link) {
	switch {
	case link.Code == "":
		output.Remark("On the machine that is to join, run `switchboard join LINK`.")
	case link.JoinCode != "":
		output.Remark("On the other machine, run `switchboard connect --join LINK`, or paste the link into its window.")
	default:
		output.Remark("On the other device, run `switchboard connect LINK`, paste the link into its window, " +
			"or open it in a browser.")
	}
	output.Remark("It works once, within 15 minutes, for whoever has it.")
	if address, err := url.Parse(link.Origin); err == nil && invite.IsLoopback(address.Hostname()) {
		output.Remark("Its address is loopback, which another machine reaches only through a tunnel: " +
			"see `switchboard listen --help`.")
	}
}

func printQR(link string) error {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return fmt.Errorf("drawing the QR code: %w", err)
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		line = strings.TrimSuffix(line, "\n")
		if terminal.IsTerminal(os.Stderr) {
			// The blocks are the code's light parts, whatever the terminal's own colours are.
			line = "\x1b[97;40m" + line + "\x1b[0m"
		}
		output.Remark("%s", line)
	}
	return nil
}
