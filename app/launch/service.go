package launch

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"switchboard/app/homedir"
	"switchboard/app/service"
	"switchboard/internal/fault"
)

// AsService is what a service runs. It waits until the home has no daemon, and becomes one with the login shell's environment.
func AsService(ctx context.Context, home homedir.Home) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	for home.Running() || reserved(home) {
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return nil
		}
	}
	if err := os.MkdirAll(string(home), 0o700); err != nil {
		return fmt.Errorf("making the home folder: %w", err)
	}
	log, err := openLog(home.LogFile())
	if err != nil {
		return err
	}
	defer log.Close()
	if err := writeTo(log); err != nil {
		return err
	}
	// Of two variables with one name, it is the first that a program sees.
	environment := slices.DeleteFunc(Login(ctx, log), func(variable string) bool {
		return strings.HasPrefix(variable, "SWITCHBOARD_HOME=")
	})
	if ctx.Err() != nil {
		return nil
	}
	return become(program, []string{"serve"}, append(environment, "SWITCHBOARD_HOME="+string(home), service.Mark()))
}

// startService has the home's service start the daemon, so that this one too outlives a logout. It returns nil if there is no
// service that starts. Until ctx ends, the channel gets what a daemon that failed has said.
func startService(ctx context.Context, home homedir.Home) <-chan error {
	var offset int64
	if info, err := os.Stat(home.LogFile()); err == nil && info.Size() <= logLimit {
		offset = info.Size()
	}
	s, err := service.For(home)
	if err != nil || !s.Installed() || s.Start(ctx) != nil {
		return nil
	}
	failed := make(chan error, 1)
	go func() {
		for started := time.Now(); ctx.Err() == nil; time.Sleep(pollInterval) {
			// A start does nothing if it comes while the last daemon's process is still ending.
			if time.Since(started) > 2*time.Second && !home.Running() {
				_ = s.Start(ctx)
				started = time.Now()
			}
			if _, said, found := strings.Cut("\n"+readFrom(home.LogFile(), offset), "\nswitchboard: "); found {
				// The service keeps the exit code to itself, but every fault in the configuration names its file.
				kind := fault.Internal
				if strings.Contains(said, home.ConfigFile()) {
					kind = fault.Invalid
				}
				failed <- kind.Errorf("the service's daemon did not start: %s", said)
				return
			}
		}
	}()
	return failed
}
