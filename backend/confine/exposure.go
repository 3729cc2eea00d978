package confine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// No mount can be added to a running sandbox. So once it shows a denied file, its agent is ended, and the turn goes on in a
// new one.

const exposedWords = "Your sandbox was renewed, which ended the commands that you had running. That was no refusal. " +
	"Check how far you got, and continue. If you were waiting for an answer, ask again."

// askRenewal does not wait, since the agent's own goroutine may call it.
func (c *cell) askRenewal(path string) {
	c.exposedFile = path
	go func() {
		select {
		case c.confine.exposed <- c:
		case <-c.life.Done():
		}
	}()
}

func (c *Confine) countRenewal(sessionID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.renewals[sessionID]++
}

// checkRenewals fails a turn that would go on after too many renewals.
func (c *Confine) checkRenewals(sessionID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.renewals[sessionID] <= sandbox.MostRenewals {
		return nil
	}
	delete(c.renewals, sessionID)
	return fault.Invalid.Errorf("the work has gone on in a new sandbox %d times in a row: find what keeps making files that a rule denies, "+
		"or change the rule", sandbox.MostRenewals)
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
	name := strings.TrimPrefix(c.exposedFile, c.top+"/")
	reason := fmt.Sprintf("A rule denies %.200q, which came into the sandbox's view, so the agent was ended with all that it ran.", name)
	isCovered := slices.Contains(c.covered, c.exposedFile)
	if isCovered {
		reason = fmt.Sprintf("%.200q has credentials and was written anew, so the agent was ended with all that it ran.", name)
	}
	// Nobody would follow the sequel of work that the agent began by itself.
	if !isRunning || running.ByAgent {
		s.EndAgent(reason)
		if !isRunning {
			s.Add(sessions.Notice(reason))
		}
		return nil
	}
	turns.HoldWithWork(s)
	c.isRenewed.Store(true)
	// Only a new file can be the agent's own doing.
	if !slices.Contains(c.sealed, c.exposedFile) && !isCovered {
		c.confine.countRenewal(c.session.ID)
	}
	s.EndAgent(reason + " It goes on in a new sandbox.")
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
