package budgets

import (
	"context"
	"time"

	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// Run checks sessions as they come due, until ctx ends. The caller must call Close once the sessions have stopped.
func (b *Budgets) Run(ctx context.Context) {
	var (
		checked  *config.Config
		midnight time.Time
	)
	for ctx.Err() == nil {
		settings, now := b.options.Config.Get(), clock.Now()
		due := b.takeDue(now)
		if due.all || settings != checked {
			b.options.Sessions.ChangeAll(b.check)
		}
		for _, id := range due.sessionIDs {
			// A session that is gone, or cannot write, has no turn to stop.
			_ = b.options.Sessions.Change(id, func(s *live.Session) error {
				b.check(s)
				return nil
			})
		}
		if due.raisedBy != nil {
			b.continueAll(ctx, *due.raisedBy)
		} else if settings != checked || !now.Before(midnight) {
			b.continueAll(ctx, sessions.SystemDecider("the budget has room again"))
		}
		checked = settings
		midnight = time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
		saveAt, err := b.day.saveSoon()
		if err != nil {
			b.options.Log.Warn("the day's spending was not saved", "error", err)
		}
		// Where the clocks skip midnight, the time that stands for it may come just before the new day.
		if !midnight.After(now) {
			midnight = now.Add(time.Minute)
		}
		clock.Wait(ctx, clock.Earlier(clock.Earlier(saveAt, midnight), b.nextDue()), b.bell, settings.Outdated())
	}
}

// Close saves the day's spending.
func (b *Budgets) Close() {
	if err := b.day.save(); err != nil {
		b.options.Log.Warn("the day's spending was not saved", "error", err)
	}
}

func (b *Budgets) check(s *live.Session) {
	b.keepTime(s, false)
	b.enforce(s)
}

// checks is what Run has to do now.
type checks struct {
	sessionIDs []string
	all        bool
	raisedBy   *sessions.Decider
}

func (b *Budgets) takeDue(now time.Time) checks {
	hasCome := func(at time.Time) bool { return !at.IsZero() && !now.Before(at) }
	b.mu.Lock()
	defer b.mu.Unlock()
	due := checks{all: hasCome(b.allDue), raisedBy: b.raisedBy}
	b.raisedBy = nil
	if due.all {
		b.allDue = time.Time{}
	}
	for id, watch := range b.watches {
		if hasCome(watch.ends) {
			b.due[id] = now
			watch.ends = time.Time{}
			b.watches[id] = watch
		}
	}
	for id, at := range b.due {
		if hasCome(at) {
			due.sessionIDs = append(due.sessionIDs, id)
			delete(b.due, id)
		}
	}
	return due
}

func (b *Budgets) nextDue() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	next := b.allDue
	for _, watch := range b.watches {
		next = clock.Earlier(next, watch.ends)
	}
	for _, at := range b.due {
		next = clock.Earlier(next, at)
	}
	return next
}
