package confine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
)

// The mount that hides a denied file ends when the file is replaced outside, as many editors do when they save. No mount can
// be added to a running sandbox, so its agent is ended at once, and its turn goes on in a new one.

const (
	exposedReason = "A file that a rule hides was replaced, so the agent was ended with all that it ran."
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
			renewing.Go(func() { exposed.renewSoon(ctx, change, queue) })
		case <-ctx.Done():
			return
		}
	}
}

// renewSoon tries until the sandbox has ended.
func (c *cell) renewSoon(ctx context.Context, change changeFunc, queue *turns.Turns) {
	for c.life.Err() == nil && ctx.Err() == nil {
		if err := change(c.session.ID, func(s *live.Session) error { return c.renew(s, queue) }); err != nil {
			c.confine.options.Log.Warn("a turn was not continued in a new sandbox", "session", c.session.ID, "error", err)
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// renew does nothing yet if that would cut off work outside the sandbox, or a turn that is ending anyway.
func (c *cell) renew(s *live.Session, queue *turns.Turns) error {
	if c.life.Err() != nil || c.runningOutside.Load() > 0 || s.StopIdleAgent() {
		return nil
	}
	running, missing := s.Turn(s.State().RunningTurnID)
	isRunning := missing == nil
	if isRunning && (running.Local || running.CancelRequested || c.hasAnswered.Load()) {
		return nil
	}
	// Nobody would follow the sequel of work that the agent began by itself.
	if !isRunning || running.ByAgent {
		s.EndAgent(exposedReason)
		return nil
	}
	turns.HoldWithWork(s)
	s.EndAgent(exposedReason + " It goes on in a new sandbox.")
	isUnderWay, err := queue.GotUnderWay(context.Background(), running)
	if err != nil || isUnderWay {
		return queue.GoOn(s, running.ID, exposedWords)
	}
	return queue.GoOn(s, running.ID, "")
}
