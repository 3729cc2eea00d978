package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"switchboard/app/homedir"
	"switchboard/internal/proc"
)

// A daemon passes TrialFlag to the `serve` of a later version, which prints TrialPassed. So neither may change.
const (
	TrialFlag   = "trial"
	TrialPassed = "It would start."
)

// Try has a program start on the home as this process did, and end before it takes any work. The error says why it did not.
func Try(ctx context.Context, program string, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, complaints := &proc.Tail{Limit: 100}, &firstWords{}
	cmd := exec.CommandContext(ctx, program, slices.Concat(os.Args[1:], []string{"--" + TrialFlag})...)
	cmd.Stdout, cmd.Stderr = out, complaints
	// A program that is killed must leave no child that could still write to the home.
	process, err := proc.StartHelper(cmd, proc.NoLedger{})
	if err != nil {
		return err
	}
	err = process.Wait()
	process.Stop(0)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it was not ready after %s", limit.Round(time.Second))
	case err != nil && complaints.String() != "":
		return fmt.Errorf("%s (%w)", complaints, err)
	case err != nil:
		return err
	case !strings.HasSuffix(out.String(), TrialPassed):
		return errors.New("it ended without starting a daemon")
	}
	return nil
}

// firstWords keeps the start of what a program writes, which is where a crash names its cause.
type firstWords struct{ kept []byte }

func (f *firstWords) Write(p []byte) (int, error) {
	const limit = 1000
	f.kept = append(f.kept, p[:min(len(p), limit-len(f.kept))]...)
	return len(p), nil
}

func (f *firstWords) String() string {
	text := strings.TrimPrefix(strings.ToValidUTF8(string(f.kept), ""), "switchboard: ")
	// A blank line comes before the stacks of a panic.
	cause, _, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	return cause
}

func trialLock(home homedir.Home) string { return home.Path("trial.lock") }

// Reserve keeps windows, commands and the service from starting a daemon until release is called, which may be repeated.
// It is for a trial, which may take longer than a claim lasts. Without it a trial only risks losing that race.
func Reserve(home homedir.Home) (release func()) {
	// Whoever only looks holds the lock for an instant.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(trialLock(home))
	_, _ = lock.TryLockContext(ctx, pollInterval)
	return func() { _ = lock.Close() }
}

func reserved(home homedir.Home) bool {
	lock := flock.New(trialLock(home), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}
