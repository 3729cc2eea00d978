// Package gitcmd holds the commands for a session's checkout: its changes, its branch, its worktree and its shell.
package gitcmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the group's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		changesCommand(),
		filesCommand(),
		commentCommand(),
		discardCommand(),
		rewindCommand(),
		commitCommand(),
		pushCommand(),
		prCommand(),
		mergeCommand(),
		worktreesCommand(),
		shellCommand(),
	}
}
