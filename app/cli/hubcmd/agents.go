package hubcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func agentsCommand(completeAgents cobra.CompletionFunc, login *cobra.Command) *cobra.Command {
	var (
		machine string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "List the agents, or install, check or log in to one",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			list, err := hub.Agents(ctx, machine)
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(list)
			}
			rows := output.Table{{"NAME", "VERSION", "STATUS"}}
			for _, info := range list.Agents {
				rows.Add(info.Name, cmp.Or(info.Version, "-"), render.AgentStatus(info)+render.Quota(info.Quota))
				defer warn(info)
			}
			if !hub.IsHere(machine) {
				defer output.Remark("These are the agents of %s: "+
					"to install one there, give `agents install` the same --machine and --hub.",
					terminal.Line(cmp.Or(machine, hub.Hello().Machine)))
			}
			return rows.Print()
		}),
	}
	cmdflag.JSON(cmd, &asJSON)
	install := &cobra.Command{
		Use:               "install NAME[@VERSION]",
		Short:             "Install an agent's npm package under the home folder",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeAgents,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			return installAgent(ctx, hub, machine, args[0])
		}),
	}
	check := &cobra.Command{
		Use:               "check NAME",
		Short:             "Start an agent to learn whether it is logged in; exit 1 if it is not",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeAgents,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			return checkAgent(ctx, hub, machine, args[0])
		}),
	}
	add := &cobra.Command{
		Use:   "add-account PRESET NAME",
		Short: "Add an agent that is a preset with a login of its own, such as claude claude-work",
		Args:  cobra.ExactArgs(2),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			return addAccount(ctx, hub, protocol.AccountParams{Machine: machine, Preset: args[0], Name: args[1]})
		}),
	}
	for _, each := range []*cobra.Command{cmd, install, check, add} {
		cmdflag.Machine(each, &machine, "the `NAME` of the machine whose agents are meant (default: the hub's)")
	}
	cmd.AddCommand(install, check, add, login)
	return cmd
}

func addAccount(ctx context.Context, hub *connection.Hub, params protocol.AccountParams) error {
	if _, err := client.Call(ctx, hub, protocol.AgentAddAccount, params); err != nil {
		return err
	}
	fmt.Println(terminal.Line("added " + params.Name))
	output.Remark("To log in to it, %s.", terminal.Line(loginAdvice(hub, params.Machine, params.Name)))
	return nil
}

func warn(info protocol.AgentInfo) {
	if info.Warning != "" {
		output.Remark("! %s", terminal.Line(info.Warning))
	}
}

func checkAgent(ctx context.Context, hub *connection.Hub, machine, name string) error {
	result, err := client.Call(ctx, hub, protocol.AgentCheck, protocol.AgentParams{Machine: machine, Name: name})
	if err != nil {
		return err
	}
	info := result.Agent
	if !info.Available {
		return fmt.Errorf("%s cannot be used: %s", name, info.Problem)
	}
	if info.LoggedIn != nil && !*info.LoggedIn {
		return fmt.Errorf("%s is not logged in: %s", name, loginAdvice(hub, machine, name))
	}
	fmt.Println(terminal.Line(name + ": " + render.AgentStatus(info)))
	return nil
}

func loginAdvice(hub *connection.Hub, machine, name string) string {
	command := "switchboard agents login " + name
	if !hub.IsHere(machine) {
		command += " --machine " + cmp.Or(machine, hub.Hello().Machine)
	}
	if hub.Remote {
		return "run `" + command + "` with the same --hub"
	}
	return "run `" + command + "`"
}

// installAgent has the daemon install, so that the window shows it too and Ctrl-C leaves nothing half done.
func installAgent(ctx context.Context, hub *connection.Hub, machine, wanted string) error {
	name, version, _ := strings.Cut(wanted, "@")
	if name == sessions.BuiltinAgent {
		return fault.Invalid.Errorf("the built-in agent needs no installing: " +
			"give it a model with `switchboard providers add`")
	}
	params := protocol.InstallParams{Machine: machine, Name: name, Version: version}
	if _, err := client.Call(ctx, hub, protocol.AgentInstall, params); err != nil {
		return err
	}
	return awaitInstall(ctx, hub, machine, name)
}

// awaitInstall shows an installation's progress until it ends.
func awaitInstall(ctx context.Context, hub *connection.Hub, machine, name string) error {
	for shown := ""; ; time.Sleep(250 * time.Millisecond) {
		list, err := hub.Agents(ctx, machine)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(list.Agents, func(info protocol.AgentInfo) bool { return info.Name == name })
		if i < 0 {
			return fmt.Errorf("the daemon no longer has an agent named %s", name)
		}
		switch info := list.Agents[i]; {
		case info.Install != nil && info.Install.Running:
			if info.Install.Progress != shown {
				shown = info.Install.Progress
				output.Remark("%s", terminal.Line(shown))
			}
		case info.Install != nil && info.Install.Error != "":
			return fmt.Errorf("installing %s: %s", name, info.Install.Error)
		case !info.Available:
			return fmt.Errorf("%s cannot be used yet: %s", name, info.Problem)
		default:
			fmt.Println(terminal.Line("installed " + name + " " + info.Version))
			warn(info)
			output.Remark("If you are not logged in to it yet, %s.", terminal.Line(loginAdvice(hub, machine, name)))
			return nil
		}
	}
}
