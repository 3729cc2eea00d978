package acp

import (
	"regexp"
	"strings"

	"switchboard/internal/proc"
)

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

func newTail() *proc.Tail { return &proc.Tail{Limit: 2000} }

// quoted returns a paragraph to put after an error message, or "" if the program wrote nothing.
func quoted(output *proc.Tail) string {
	text := strings.TrimSpace(colours.ReplaceAllString(output.String(), ""))
	if text == "" {
		return ""
	}
	return "\n\nThe end of its error output:\n" + text
}
