package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"switchboard/app/homedir"
	"switchboard/app/service"
)

// claimTime is how long a restart keeps others from starting a daemon. It runs out only if the restart fails.
const claimTime = 30 * time.Second

func claimFile(home homedir.Home) string { return filepath.Join(string(home), "restart.lock") }

// claim keeps a window from starting a daemon, perhaps an older one, in the gap between this one and its successor.
// Without it a restart only risks losing that race.
func claim(home homedir.Home) { _ = os.WriteFile(claimFile(home), []byte("restarting\n"), 0o600) }

// Unclaim is for a daemon that is ready.
func Unclaim(home homedir.Home) { _ = os.Remove(claimFile(home)) }

func claimed(home homedir.Home) bool {
	// A reservation ends only after the claim is made.
	if reserved(home) {
		return true
	}
	info, err := os.Stat(claimFile(home))
	return err == nil && time.Since(info.ModTime()).Abs() < claimTime
}

// Succeed puts program in the place of this process, whose daemon has stopped, with the same flags and
// environment. Where the home has a service, it is that which runs program, from now on.
// If it fails, the service is left with this program.
func Succeed(ctx context.Context, home homedir.Home, program string) error {
	claim(home)
	s, err := service.For(home)
	hasService := err == nil && s.Installed()
	if hasService {
		err := s.Use(ctx, program)
		if err == nil && !service.Inside() {
			if err = s.Start(ctx); err == nil {
				return nil
			}
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "The service could not be given %s: %v\n", program, err)
		}
	}
	err = become(program, os.Args[1:], os.Environ())
	if err == nil {
		return nil
	}
	Unclaim(home)
	if own, unknown := os.Executable(); hasService && unknown == nil {
		err = errors.Join(err, s.Use(ctx, own))
	}
	return err
}
