package budgets

import (
	"time"

	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// noteEvery is how much time may go by before an event also records it. A crash loses what was not recorded.
const noteEvery = 30 * time.Second

// stopwatch times a session's work.
type stopwatch struct {
	// since is where the time begins that its session's Counted lacks.
	since time.Time
	// ends is when its limit will be reached. It is zero once that has been seen to.
	ends time.Time
}

// unnoted returns the seconds that a session has worked and not yet recorded.
func (b *Budgets) unnoted(sessionID string) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	watch, runs := b.watches[sessionID]
	if !runs {
		return 0
	}
	return clock.Now().Sub(watch.since).Seconds()
}

// keepTime starts, records and stops the stopwatch of a session that has a limit of time.
func (b *Budgets) keepTime(s *live.Session) {
	state := s.State()
	session := state.Session
	running, _ := state.Unfinished(state.RunningTurnID)
	var limit float64
	if session.Status == sessions.Working && session.InLineSince.IsZero() && !running.Local {
		limit = b.limitsOf(session, running).Seconds
	}
	if limit > 0 && b.isInRun(session) {
		limit = 0
	}
	now := clock.Now()
	b.mu.Lock()
	watch, ran := b.watches[session.ID]
	b.mu.Unlock()
	if !ran && limit == 0 {
		return
	}
	if !ran {
		watch.since = now
	}
	counted := session.Counted.Seconds
	if worked := now.Sub(watch.since); limit == 0 || worked >= noteEvery {
		counted += worked.Seconds()
		watch.since = now
		s.Update(func(session *sessions.Session) { session.Counted.Seconds = counted })
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit == 0 {
		delete(b.watches, session.ID)
		return
	}
	ends := watch.since.Add(time.Duration((limit-counted)*float64(time.Second)) + time.Millisecond)
	if running.CancelRequested {
		ends = time.Time{}
	}
	b.watches[session.ID] = stopwatch{since: watch.since, ends: ends}
	if !ends.Equal(watch.ends) {
		b.bell.Ring()
	}
}
