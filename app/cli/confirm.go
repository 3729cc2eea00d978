package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
)

// consent is a question that a flag can answer beforehand.
type consent struct {
	question string
	// otherwise says what a no means, such as "nothing was saved".
	otherwise string
	flag      string
}

// askable refuses if there is nobody to ask.
func (c consent) askable() error {
	if terminal.NewKeyboard(os.Stdin, os.Stderr) == nil {
		return fault.Invalid.Errorf("%s, since there is no terminal to ask on: add %s", c.otherwise, c.flag)
	}
	return nil
}

// get returns nil for a yes, or if one is given already. There is no default answer.
func (c consent) get(ctx context.Context, given bool) error {
	if given {
		return nil
	}
	if err := c.askable(); err != nil {
		return err
	}
	// A signal must not leave the terminal in raw mode.
	ctx, stop := untilSignal(ctx)
	defer stop()
	return terminal.NewKeyboard(os.Stdin, os.Stderr).Ask(ctx, func(dialog terminal.Dialog) error {
		for {
			line, err := dialog.Line(c.question + " [y]es, [n]o: ")
			switch word := strings.ToLower(strings.TrimSpace(line)); {
			case err != nil || word == "y" || word == "yes":
				return err
			case word == "n" || word == "no":
				return errors.New(c.otherwise)
			}
		}
	})
}
