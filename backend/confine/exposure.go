package confine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
)

// The mount that hides a denied file ends when the file is replaced outside, as many editors do when they save. No mount can
// be added to a running sandbox, so its agent is ended at once, and its turn goes on in a new one.

const (
	exposedReason = "A file that a rule hides was replaced, so the agent was ended with all that it ran. It goes on in a new sandbox."
	exposedWords  = "Your sandbox was renewed, which ended the commands that you had running. Nobody has refused anything. " +
		"Check how far you got, and continue."
)

// watchSealed reports the cell once a hidden file is replaced or gone, until stop is called.
func (c *cell) watchSealed() (stop func(), _ error) {
	var folders []string
	for _, path := range c.sealed {
		folders = append(folders, filepath.Dir(path))
	}
	if len(folders) == 0 || !sandbox.Mounting {
		return func() {}, nil
	}
	report := sync.OnceFunc(func() {
		select {
		case c.confine.exposed <- c:
		case <-c.life.Done():
		}
	})
	isReplaced := func(path string) bool {
		now, _ := os.Lstat(path)
		return !isSameFile(c.mounted[path], now)
	}
	return watch(slices.Compact(slices.Sorted(slices.Values(folders))), func() {
		if slices.ContainsFunc(c.sealed, isReplaced) {
			report()
		}
	})
}

// RenewExposed ends each agent whose sandbox no longer hides a file, until the context ends.
func (c *Confine) RenewExposed(ctx context.Context, change changeFunc, queue *turns.Turns) {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	for {
		select {
		case exposed := <-c.exposed:
			renewing.Go(func() {
				err := change(exposed.session.ID, func(s *live.Session) error { return exposed.renew(s, queue) })
				if err != nil {
					c.options.Log.Warn("a turn was not continued in a new sandbox", "session", exposed.session.ID, "error", err)
				}
			})
		case <-ctx.Done():
			return
		}
	}
}

func (c *cell) renew(s *live.Session, queue *turns.Turns) error {
	if c.life.Err() != nil || s.StopIdleAgent() {
		return nil
	}
	running, err := s.Turn(s.State().RunningTurnID)
	if err != nil || running.Local {
		s.EndAgent(exposedReason)
		return nil //nolint:nilerr // No turn is running.
	}
	turns.HoldWithWork(s)
	s.EndAgent(exposedReason)
	isUnderWay, err := queue.GotUnderWay(context.Background(), running)
	if err != nil || isUnderWay {
		return queue.GoOn(s, running.ID, exposedWords)
	}
	return queue.GoOn(s, running.ID, "")
}
