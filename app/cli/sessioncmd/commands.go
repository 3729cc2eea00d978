// Package sessioncmd holds the commands that start, list, show and prompt sessions.
package sessioncmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the group's commands. CompleteAgents offers the names of agents to the shell.
func Commands(completeAgents cobra.CompletionFunc) []*cobra.Command {
	return []*cobra.Command{
		runCommand(completeAgents),
		lsCommand(),
		showCommand(),
		attachCommand(),
		sendCommand(),
		cancelCommand(),
		editCommand(),
		requeueCommand(),
		releaseCommand(),
		setCommand(),
		budgetCommand(),
		defaultModeCommand(),
		compactCommand(),
		contextCommand(),
		closeCommand(),
		pinCommand(),
		archiveCommand(),
	}
}
