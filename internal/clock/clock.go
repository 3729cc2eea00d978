// Package clock tells the time by which logs are stamped, and by which budgets, usage limits and schedules go.
package clock

import (
	"context"
	"os"
	"time"
)

// aheadVariable is empty in every released program. For tests the linker sets it to the name of an environment
// variable, which may name a file that says how far the clock is ahead.
var aheadVariable string

func aheadFile() string {
	if aheadVariable == "" {
		return ""
	}
	return os.Getenv(aheadVariable)
}

// Now returns the present time.
func Now() time.Time {
	file := aheadFile()
	if file == "" {
		return time.Now()
	}
	// A file that says nothing leaves the clock as it is.
	text, _ := os.ReadFile(file)
	ahead, _ := time.ParseDuration(string(text))
	return time.Now().Add(ahead)
}

// Wait returns when a time has come, when either channel gives something, or when ctx ends.
// The zero time never comes, and a channel may be nil.
func Wait(ctx context.Context, until time.Time, wake, also <-chan struct{}) {
	// A timer stands still while the machine sleeps, and does not notice that the clock was set.
	longest := 10 * time.Second
	if aheadFile() != "" {
		longest = 20 * time.Millisecond
	}
	for until.IsZero() || Now().Before(until) {
		var look <-chan time.Time
		if !until.IsZero() {
			look = time.After(min(until.Sub(Now()), longest))
		}
		select {
		case <-look:
		case <-wake:
			return
		case <-also:
			return
		case <-ctx.Done():
			return
		}
	}
}

// Earlier returns the first of two times, of which a zero one never comes.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Bell wakes one goroutine from Wait. Rings that come while it is busy count as one.
type Bell chan struct{}

// NewBell returns one that has not been rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
