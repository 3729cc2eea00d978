package cli

import (
	"cmp"
	"embed"
	"strings"

	"github.com/spf13/cobra"
)

// details has the formats and limits that end a command's help, in a file that is named after the command, as in rules-add.txt.
//
//go:embed details
var details embed.FS

func detailsFile(cmd *cobra.Command) string {
	return "details/" + strings.Join(strings.Fields(cmd.CommandPath())[1:], "-") + ".txt"
}

func addDetails(cmd *cobra.Command) {
	if text, err := details.ReadFile(detailsFile(cmd)); err == nil {
		cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + "\n\n" + strings.TrimRight(string(text), "\r\n")
	}
	for _, sub := range cmd.Commands() {
		addDetails(sub)
	}
}
