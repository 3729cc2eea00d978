package sandbox

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// OutsideCommand is the command of Switchboard's program with which an agent asks to run another outside.
	OutsideCommand = "outside"
	// The gate takes the line at this path, and answers with its output, and with its exit status in this header.
	outsidePath  = "/outside"
	statusHeader = "Exit-Status"
	// outsideLimit bounds the line.
	outsideLimit = 64 << 10
)

// OutsideLine returns the shell line that the arguments of that command stand for. One argument is a whole line.
func OutsideLine(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 1 {
		return strings.TrimSpace(args[0])
	}
	var words []string
	for _, arg := range args {
		// Only a zero byte cannot be quoted, and no argument has one.
		word, _ := syntax.Quote(arg, syntax.LangBash)
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
