package confine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
	"switchboard/sessions"
)

// No mount can be added to a running sandbox. So once it shows a denied file, its agent is ended, and the turn goes on in a
// new one.

const (
	exposedReason = "A file that a rule denies came into the sandbox's view, so the agent was ended with all that it ran."
	exposedWords  = "Your sandbox was renewed, which ended the commands that you had running. That was no refusal. " +
		"Check how far you got, and continue."
)

// askRenewal does not wait, since the agent's own goroutine may call it.
func (c *cell) askRenewal() {
	go func() {
		select {
		case c.confine.exposed <- c:
		case <-c.life.Done():
		}
	}()
}

// countRenewal reports whether a session's turn may go on once more.
func (c *Confine) countRenewal(sessionID string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.renewals[sessionID]++
	if c.renewals[sessionID] > sandbox.MostRenewals {
		delete(c.renewals, sessionID)
		return false
	}
	return true
}

func (c *Confine) forgetRenewals(sessionID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.renewals, sessionID)
}

// RenewExposed ends each agent whose sandbox shows a denied file, until the context ends.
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
	if c.life.Err() != nil || c.worksOutside() || s.StopIdleAgent() {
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
		if !isRunning {
			s.Add(sessions.Notice(exposedReason))
		}
		return nil
	}
	turns.HoldWithWork(s)
	if !c.confine.countRenewal(c.session.ID) {
		const advice = "%s It has gone on %d times in a row, so find what keeps making such files."
		s.EndAgent(fmt.Sprintf(advice, exposedReason, sandbox.MostRenewals))
		return nil
	}
	s.EndAgent(exposedReason + " It goes on in a new sandbox.")
	isUnderWay, err := queue.GotUnderWay(context.Background(), running)
	if err != nil || isUnderWay {
		return queue.GoOn(s, running.ID, exposedWords)
	}
	return queue.GoOn(s, running.ID, "")
}

// worksOutside is also true until the agent has heard how a command out there has ended, since it must not run that again.
func (c *cell) worksOutside() bool {
	if c.runningOutside.Load() > 0 {
		return true
	}
	due := c.resultDue.Load()
	return due != nil && time.Now().Before(*due)
}
