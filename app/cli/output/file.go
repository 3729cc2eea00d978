package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"switchboard/app/cli/terminal"
	"switchboard/internal/durable"
)

// WriteFile writes data to a file that only this user can read, or with "-" to stdout.
func WriteFile(path string, content io.Reader) error {
	if path == "-" && terminal.IsTerminal(os.Stdout) {
		data, err := io.ReadAll(content)
		if err == nil {
			_, err = os.Stdout.WriteString(terminal.Text(string(data)))
		}
		return err
	}
	if path == "-" {
		_, err := io.Copy(os.Stdout, content)
		return err
	}
	if err := durable.CopyTo(path, content); err != nil {
		// The error itself names a temporary file.
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// IsSpecialFile reports whether a path holds something that must not be replaced, such as a link or a device.
func IsSpecialFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}
