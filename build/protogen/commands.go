package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli"
)

//go:embed commands.md
var commandsIntroduction string

// commandReference writes what each command's --help says.
func commandReference() []byte {
	root := cli.Root()
	out := bytes.NewBufferString(commandsIntroduction)
	for _, group := range root.Groups() {
		fmt.Fprintf(out, "\n## %s\n", group.ID)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				writeCommand(out, cmd)
			}
		}
	}
	return out.Bytes()
}

func writeCommand(out *bytes.Buffer, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	cmd.DisableFlagsInUseLine = true
	fmt.Fprintf(out, "\n### `%s`\n\n", strings.TrimPrefix(cmd.CommandPath(), "switchboard "))
	parts := []string{cmd.UseLine(), cmd.Long, cmd.Example, cmd.LocalFlags().FlagUsages()}
	if cmd.Long == "" {
		parts[1] = cmd.Short + "."
	}
	var text []string
	for _, part := range parts {
		if part != "" {
			text = append(text, strings.TrimRight(part, "\n"))
		}
	}
	fmt.Fprintf(out, "```text\n%s\n```\n", strings.Join(text, "\n\n"))
	for _, sub := range cmd.Commands() {
		writeCommand(out, sub)
	}
}
