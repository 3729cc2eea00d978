// Package hubcmd holds the commands about a hub itself: its status, agents, machines, devices and profiles.
package hubcmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the group's commands. CompleteAgents offers the names of agents to the shell.
// login goes under `agents`. Both read this machine's own files, which this package does not.
func Commands(completeAgents cobra.CompletionFunc, login *cobra.Command) []*cobra.Command {
	return []*cobra.Command{
		statusCommand(),
		restartCommand(),
		agentsCommand(completeAgents, login),
		machinesCommand(),
		inviteCommand(),
		phoneCommand(),
		devicesCommand(),
		revokeCommand(),
		profilesCommand(),
		configCommand(),
		reloadCommand(),
		callCommand(),
	}
}
