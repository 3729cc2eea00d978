// Package output writes what commands print: results to stdout, as text, tables or JSON, and remarks to stderr.
package output

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"switchboard/app/cli/terminal"
)

// Remark prints a line that is for a person and no part of the result.
func Remark(format string, args ...any) {
	text := fmt.Sprintf(format+"\n", args...)
	// A remark on the connection can come while the terminal is in raw mode. Otherwise the return does no harm.
	if terminal.IsTerminal(os.Stderr) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	fmt.Fprint(os.Stderr, text)
}

// Warn prints each warning as a marked remark.
func Warn(warnings []string) {
	for _, warning := range warnings {
		Remark("! %s", terminal.Line(warning))
	}
}

// JSON prints a value as indented JSON, escaped for a terminal.
func JSON(value any) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := fmt.Print(terminal.JSON([]byte(out.String())))
	return err
}
