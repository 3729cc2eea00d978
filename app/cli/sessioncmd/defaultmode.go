package sessioncmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func defaultModeCommand() *cobra.Command {
	var machine string
	cmd := &cobra.Command{
		Use:       "default-mode [MODE]",
		Short:     "Show the mode of new sessions, or save another in config.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"sandbox", "ask", "auto", "plan", "yolo"},
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			if len(args) > 0 {
				if err := saveDefaultMode(ctx, hub, machine, args[0]); err != nil {
					return err
				}
			}
			list, err := hub.Agents(ctx, machine)
			if err == nil {
				fmt.Println(list.DefaultMode)
			}
			return err
		}),
	}
	cmdflag.Machine(cmd, &machine, "the `NAME` of the machine whose default is meant (default: the hub's)")
	return cmd
}

func saveDefaultMode(ctx context.Context, hub *connection.Hub, machine, mode string) error {
	params := protocol.DefaultModeParams{MachineParams: protocol.MachineParams{Machine: machine}, Mode: mode}
	_, err := client.Call(ctx, hub, protocol.ConfigSetDefaultMode, params)
	return err
}

// chooseDefaultMode asks a person who can save one for a machine's default mode, if that has none.
func chooseDefaultMode(ctx context.Context, hub *connection.Hub, machine string) error {
	keyboard := terminal.NewKeyboard(os.Stdin, os.Stderr)
	if keyboard == nil {
		return nil
	}
	list, err := hub.Agents(ctx, machine)
	if err != nil || !list.ModeUnchosen {
		return err
	}
	where := protocol.MachineParams{Machine: machine}
	access, err := client.Call(ctx, hub, protocol.AccessGet, protocol.AccessParams{Machine: machine})
	if err != nil || !access.Configure {
		return err
	}
	state, err := client.Call(ctx, hub, protocol.SandboxStatus, where)
	if err != nil {
		return err
	}
	mode, err := askForMode(ctx, keyboard, state)
	if err != nil {
		return err
	}
	if err := saveDefaultMode(ctx, hub, machine, string(mode)); err != nil {
		return err
	}
	output.Remark("Saved as default_mode. `switchboard default-mode` changes it.")
	return nil
}

func askForMode(ctx context.Context, keyboard *terminal.Keyboard, state protocol.SandboxState) (chosen sessions.Mode, _ error) {
	offered := []sessions.Mode{sessions.ModeSandbox, sessions.ModeAsk, sessions.ModeAuto}
	prompt := "Mode: [s]andbox, [a]sk, a[u]to (Enter for sandbox): "
	output.Remark("How should agents work on this machine? You are asked once, and each session can differ.")
	if state.Ready {
		output.Remark("  sandbox  Runs and edits freely inside a sandbox, and asks about new hosts and pushes. Recommended.")
		output.Remark("           An agent on a subscription then needs `switchboard agents login NAME --sandbox`, once.")
	} else {
		offered = offered[1:]
		prompt = "Mode: [a]sk, a[u]to (Enter for ask): "
		output.Remark("  sandbox  Not available: %s", terminal.Line(state.Problem))
	}
	output.Remark("  ask      Reads the workspace freely, and asks before anything else.")
	output.Remark("  auto     Also edits the workspace freely. Commands still ask.")

	// A signal must not leave the terminal in raw mode.
	ctx, stop := input.UntilSignal(ctx)
	defer stop()
	keys := map[string]sessions.Mode{"": offered[0], "s": sessions.ModeSandbox, "a": sessions.ModeAsk, "u": sessions.ModeAuto}
	err := keyboard.Ask(ctx, func(dialog terminal.Dialog) error {
		for !slices.Contains(offered, chosen) {
			line, err := dialog.Line(prompt)
			if err != nil {
				return err
			}
			word := strings.ToLower(strings.TrimSpace(line))
			chosen = cmp.Or(keys[word], sessions.Mode(word))
		}
		return nil
	})
	return chosen, err
}
