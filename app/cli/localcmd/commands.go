// Package localcmd holds the commands that run the daemon or the window, or work on this machine's own files.
// It is the only group that may import the server.
package localcmd

import (
	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
)

// Commands returns the group's commands, each of which refuses --hub.
func Commands() []*cobra.Command {
	return connection.OnlyHere(
		demoCommand(),
		serveCommand(),
		stopCommand(),
		serviceCommand(),
		doctorCommand(),
		backupCommand(),
		storeCommand(),
		openCommand(),
		listenCommand(),
		joinCommand(),
		terminalsCommand(),
		leaveCommand(),
		connectCommand(),
		hubsCommand(),
		disconnectCommand(),
	)
}

// HiddenCommands returns the commands that only this program and its agents run.
func HiddenCommands() []*cobra.Command {
	return []*cobra.Command{
		memberToolsCommand(),
		screenCallCommand(),
		demoDaemonCommand(),
	}
}
