package localcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/terminalcmd"
	"switchboard/app/daemon"
	"switchboard/app/homedir"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// LoginCommand returns `agents login`.
func LoginCommand() *cobra.Command {
	var forSandbox bool
	cmd := &cobra.Command{
		Use:               "login NAME",
		Short:             "Run an agent's own login on this terminal",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: CompleteAgents,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		machine := cmd.Flag("machine").Value.String()
		if machine == "" && !cmd.Flag(connection.HubFlag).Changed {
			return logIn(args[0], forSandbox)
		}
		return connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			return terminalcmd.LogIn(ctx, hub, protocol.LoginParams{Machine: machine, Name: args[0], Sandbox: forSandbox})
		})(cmd, args)
	}
	cmdflag.Machine(cmd, new(string), "log in on the machine with this `NAME`")
	cmd.Flags().BoolVar(&forSandbox, "sandbox", false, "log in for the sandbox, which has a login of its own")
	return cmd
}

// logIn hands the terminal to the vendor's program. It needs no daemon and no display, so it works over SSH.
func logIn(name string, forSandbox bool) error {
	if name == sessions.BuiltinAgent {
		return fault.Invalid.Errorf("the built-in agent has no login: give it a key with `switchboard providers add`")
	}
	home, config, err := localConfig()
	if err != nil {
		return err
	}
	if forSandbox {
		return daemon.LogInToSandbox(home, config, name, input.HandOver)
	}
	login, err := daemon.LoginCommand(home, config, name)
	if err != nil {
		return err
	}
	if err := input.HandOver(login); err != nil {
		return fmt.Errorf("logging in to %s: %w", name, err)
	}
	return nil
}

func localConfig() (homedir.Home, daemon.Config, error) {
	home, err := homedir.Find()
	if err != nil {
		return home, daemon.Config{}, err
	}
	config, err := daemon.LoadConfig(home)
	return home, config, err
}

// CompleteAgents offers the shell the agents that this machine's configuration has. It needs no daemon.
func CompleteAgents(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	if home, config, err := localConfig(); err == nil {
		for _, info := range daemon.ListAgents(home, config) {
			names = append(names, info.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
