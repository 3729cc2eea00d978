package turns

import (
	"context"
	"errors"
	"time"

	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

const (
	// resetMargin allows for a time that was given to the minute, and for a provider's clock that is behind.
	resetMargin = time.Minute
	// longestBackoff bounds the wait that doubles while a limit outlasts the time that was named for it.
	longestBackoff = time.Hour
)

// resetTime returns when work that a usage limit holds should be tried again, or the zero time if nothing says so.
func (t *Turns) resetTime(s sessions.Session, hold sessions.Hold) time.Time {
	now := clock.Now()
	reset := readReset(hold.Resets, now)
	if reset.IsZero() {
		reset = t.reportedReset(s.Agent)
	}
	if reset.IsZero() {
		return reset
	}
	before, _ := t.limitsMet.LoadOrStore(s.ID, 0)
	t.limitsMet.Store(s.ID, before.(int)+1)
	backoff := min(resetMargin<<min(before.(int), 10), longestBackoff)
	reset = reset.Add(resetMargin)
	if soonest := now.Add(backoff); reset.Before(soonest) {
		reset = soonest
	}
	return reset.UTC().Truncate(time.Second)
}

// reportedReset returns when the last of the limits ends that an agent has reported as used up.
func (t *Turns) reportedReset(name string) (last time.Time) {
	found, err := t.options.Agents.Agent(name)
	if err != nil {
		return last
	}
	for _, quota := range found.Info().Quota {
		if quota.UsedPercent >= 100 && quota.ResetsAt.After(last) {
			last = quota.ResetsAt
		}
	}
	return last
}

func (t *Turns) resumes(hold sessions.Hold) bool {
	return !hold.ResetsAt.IsZero() && t.options.Config.Get().ResumeAfterLimit
}

// ResumeAtResets continues the work that usage limits hold, each at its time, until ctx ends.
func (t *Turns) ResumeAtResets(ctx context.Context) {
	for ctx.Err() == nil {
		outdated := t.options.Config.Get().Outdated()
		next, err := t.resumeDue(ctx)
		if err != nil && ctx.Err() == nil {
			t.options.Log.Warn("work that a usage limit holds was not continued", "error", err)
			next = clock.Earlier(next, clock.Now().Add(resetMargin))
		}
		clock.Wait(ctx, next, t.holdsChanged, outdated)
	}
}

// resumeDue returns the time at which the next is due.
func (t *Turns) resumeDue(ctx context.Context) (next time.Time, _ error) {
	held, err := t.options.Store.Held(ctx, t.options.MachineID)
	for _, session := range held {
		hold := *session.Hold
		resumes := t.resumes(hold)
		isDue := resumes && !clock.Now().Before(hold.ResetsAt)
		if isDue || resumes != hold.Resumes {
			err = errors.Join(err, t.options.Sessions.Change(session.ID, t.resumeIfDue))
		}
		if resumes && !isDue {
			next = clock.Earlier(next, hold.ResetsAt)
		}
	}
	return next, err
}

func (t *Turns) resumeIfDue(s *live.Session) error {
	was := s.State().Session.Hold
	if was == nil {
		return nil
	}
	hold := *was
	hold.Resumes = t.resumes(hold)
	if !hold.Resumes || clock.Now().Before(hold.ResetsAt) {
		s.Update(func(session *sessions.Session) { session.Hold = &hold })
		return nil
	}
	s.Add(sessions.Notice("The usage limit should be over, so the work goes on."))
	return t.GoOn(s, hold.TurnID, "")
}
