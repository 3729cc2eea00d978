package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"switchboard/internal/fault"
)

// readText reads a small file, or with "-" stdin.
func readText(path string) (string, error) { return readUpTo(path, 1) }

// readUpTo refuses what is not text, which JSON would silently mangle.
func readUpTo(path string, mebibytes int) (string, error) {
	limit := mebibytes << 20
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", fault.Invalid.Errorf("%v", err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return "", fault.Invalid.Errorf("%v", err)
	case len(data) > limit:
		return "", fault.TooLarge.Errorf("%s holds more than %d MiB: shorten it", file.Name(), mebibytes)
	case !utf8.Valid(data):
		return "", fault.Invalid.Errorf("%s is not text: save it as UTF-8", file.Name())
	}
	return string(data), nil
}

// filledValue is a flag that refuses to be empty, as from a script's unset variable, because leaving it out means more.
type filledValue struct{ text *string }

func (v filledValue) String() string { return *v.text }
func (v filledValue) Type() string   { return "string" }

func (v filledValue) Set(text string) error {
	if *v.text = text; strings.TrimSpace(text) == "" {
		return errors.New("it cannot be empty")
	}
	return nil
}

// neededFolder is folder for a command that must not guess one on another machine.
func (c *connection) neededFolder(ctx context.Context, machine, given string) (string, error) {
	if given == "" && !c.isHere(machine) {
		return "", fault.Invalid.Errorf("name the folder, since this one means nothing on another machine")
	}
	return c.folder(ctx, machine, given)
}
