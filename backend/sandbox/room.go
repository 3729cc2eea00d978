package sandbox

import (
	"context"
	"errors"

	"switchboard/internal/proc"
)

// ErrExposed is why a command was ended whose sandbox has come to show a file that it must hide.
var ErrExposed = errors.New("it was ended, because a file that a rule denies came into its sandbox's view")

// MostRenewals is how often in a row work goes on after that. A program that keeps making such files would never let it end.
const MostRenewals = 10

// Room is the place of one command.
type Room struct {
	// Ledger starts programs in it.
	Ledger proc.Ledger
	// Life ends when the command must.
	Life context.Context
	// Close must be called once the command has ended.
	Close func()
}

// NoRoom is the place of a command that runs outside any sandbox.
func NoRoom(ctx context.Context, ledger proc.Ledger) Room {
	return Room{Ledger: ledger, Life: ctx, Close: func() {}}
}

// Explain returns ErrExposed in place of a command's error, if that is why it failed.
func (r Room) Explain(err error) error {
	if err != nil && errors.Is(context.Cause(r.Life), ErrExposed) {
		return ErrExposed
	}
	return err
}
