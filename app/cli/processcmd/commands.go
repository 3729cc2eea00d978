// Package processcmd holds the commands about what sessions have running: their processes, run commands and ports.
package processcmd

import "github.com/spf13/cobra"

// Commands returns them.
func Commands() []*cobra.Command {
	return []*cobra.Command{psCommand(), scriptCommand(), forwardCommand()}
}
