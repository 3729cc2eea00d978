package launch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"switchboard/app/homedir"
)

// ErrStopped says that a daemon has ended in good order, and so is not started again unasked.
var ErrStopped = errors.New("the daemon has been stopped")

// Keeper finds a home's daemon for a window. It starts one at first and after a crash, but never undoes `switchboard stop`,
// after which the home may be moved or restored. It is safe for concurrent use.
type Keeper struct {
	Home        homedir.Home
	Environment Environment
	wasReached  atomic.Bool
}

// Find returns the daemon's address.
func (k *Keeper) Find(ctx context.Context) (homedir.Address, error) {
	// Only a crash leaves the address behind.
	_, err := os.Stat(k.Home.AddressFile())
	if !k.wasReached.Load() || !errors.Is(err, fs.ErrNotExist) {
		address, err := Daemon(ctx, k.Home, k.Environment)
		k.wasReached.Store(err == nil)
		return address, err
	}
	if k.Home.Running() || claimed(k.Home) {
		return homedir.Address{}, errors.New("the daemon is stopping or restarting")
	}
	return homedir.Address{}, ErrStopped
}

// Allow lets the next Find start a daemon.
func (k *Keeper) Allow() { k.wasReached.Store(false) }
