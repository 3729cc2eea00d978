package hubcmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the devices and machines that hold a credential for the hub",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			list, err := client.Call(ctx, hub, protocol.DeviceList, protocol.None{})
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(list)
			}
			if len(list.Devices) == 0 {
				output.Remark("No device holds a credential. Let one in with `switchboard invite`.")
				return nil
			}
			fleet, err := hub.Fleet(ctx)
			if err != nil {
				return err
			}
			rows := output.Table{{"ID", "NAME", "ROLE", "AGE", "CONNECTED"}}
			for _, d := range list.Devices {
				connected := "no"
				if d.Connected {
					connected = "yes"
				}
				rows.Add(output.ShortID(d.ID), d.Name, render.UnderProfile(string(d.Role), "", d.Profile),
					output.Age(d.CreatedAt.Add(fleet.Skew)), connected)
			}
			return rows.Print()
		}),
	}
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func revokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke ID|NAME",
		Short:             "Take away a device's or a machine's credential, and cut its connections",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(deviceIDs),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			device, err := findDevice(ctx, hub, args[0])
			if err != nil {
				return err
			}
			_, err = client.Call(ctx, hub, protocol.DeviceRevoke, protocol.DeviceParams{DeviceID: device.ID})
			// A device that revokes itself is cut off before the answer.
			if fault.KindOf(err) == fault.OutcomeUnknown && isLockedOut(ctx, hub) {
				err = nil
			}
			if err != nil {
				return err
			}
			fmt.Println("revoked", describeDevice(device))
			return nil
		}),
	}
}

// findDevice wants as much of an id as listings show, or a mistyped name such as "db" could match one.
func findDevice(ctx context.Context, hub *connection.Hub, given string) (protocol.Device, error) {
	list, err := client.Call(ctx, hub, protocol.DeviceList, protocol.None{})
	if err != nil {
		return protocol.Device{}, err
	}
	var (
		match   protocol.Device
		matches []string
	)
	for _, d := range list.Devices {
		hasID := len(given) >= len(output.ShortID(d.ID)) && strings.Contains(d.ID, strings.ToLower(given))
		if hasID || strings.EqualFold(d.Name, given) {
			match = d
			matches = append(matches, describeDevice(d))
		}
	}
	switch len(matches) {
	case 0:
		return match, fault.NotFound.Errorf("no device has the name or id %q: see `switchboard devices`", given)
	case 1:
		return match, nil
	}
	return match, fault.Invalid.Errorf("%q could be more than one device; give its id:\n  %s", given,
		strings.Join(matches, "\n  "))
}

func describeDevice(d protocol.Device) string {
	return terminal.Line(fmt.Sprintf("%s %s (%s)", output.ShortID(d.ID), d.Name, d.Role))
}

func deviceIDs(ctx context.Context, hub *connection.Hub) ([]cobra.Completion, error) {
	list, err := client.Call(ctx, hub, protocol.DeviceList, protocol.None{})
	var candidates []lookup.Candidate[protocol.Device]
	for _, d := range list.Devices {
		candidates = append(candidates, lookup.Candidate[protocol.Device]{
			ID:    d.ID,
			Title: d.Name + ", " + string(d.Role),
			Value: d,
		})
	}
	return lookup.Completions(candidates), err
}

func isLockedOut(ctx context.Context, hub *connection.Hub) bool {
	_, err := client.Call(ctx, hub, protocol.HubPing, protocol.None{})
	return fault.KindOf(err) == fault.Unauthorized
}
