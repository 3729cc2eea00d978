package budgets

import (
	"time"

	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// noteEvery is how much time may go by before an event also records it. A crash loses what was not recorded.
const noteEvery = 30 * time.Second

// stopwatch times a session's running turn.
type stopwatch struct {
	// since is where the time begins that its session's Counted lacks.
	since time.Time
	// paused is set while the turn waits for a person or for a place.
	paused bool
	// ends is when its limit will be reached. It is zero while it is paused.
	ends time.Time
}

// unnoted returns the seconds that a session has worked and not yet recorded.
func (b *Budgets) unnoted(sessionID string) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	watch, runs := b.watches[sessionID]
	if !runs || watch.paused {
		return 0
	}
	return clock.Now().Sub(watch.since).Seconds()
}

func (b *Budgets) isTimed(sessionID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, runs := b.watches[sessionID]
	return runs
}

// timeLimit returns that of a session's running turn, or zero.
func (b *Budgets) timeLimit(state sessions.State) float64 {
	running, found := state.Unfinished(state.RunningTurnID)
	if !found || running.Local || running.CancelRequested {
		return 0
	}
	limit := b.limitsOf(state.Session, running).Seconds
	if limit == 0 || b.isInRun(state.Session) {
		return 0
	}
	return limit
}

// keepTime starts, records and stops the stopwatch of a session that has a limit of time.
// wrote is set if the agent has just added to the transcript.
func (b *Budgets) keepTime(s *live.Session, wrote bool) {
	state := s.State()
	id, limit, now := state.Session.ID, b.timeLimit(state), clock.Now()
	b.mu.Lock()
	was, ran := b.watches[id]
	b.mu.Unlock()
	if !ran && limit == 0 {
		return
	}
	next := stopwatch{since: now, paused: state.Asks() || !state.Session.InLineSince.IsZero()}
	var worked time.Duration
	switch passed := now.Sub(was.since); {
	case !ran:
	case was.paused && next.paused && wrote:
		// One of its subagents goes on while another waits.
		worked = min(passed, noteEvery)
	case was.paused && next.paused, !was.paused && !next.paused && limit > 0 && passed < noteEvery:
		next.since = was.since
	case !was.paused:
		worked = passed
	}
	counted := state.Session.Counted.Seconds + worked.Seconds()
	s.Update(func(session *sessions.Session) { session.Counted.Seconds = counted })
	if !next.paused || worked > 0 && counted >= limit {
		next.ends = next.since.Add(time.Duration((limit-counted)*float64(time.Second)) + time.Millisecond)
	}
	// A turn that is past its limit and about to end is looked at no more often than this.
	if soonest := now.Add(100 * time.Millisecond); !next.ends.IsZero() && next.ends.Before(soonest) {
		next.ends = clock.Earlier(was.ends, soonest)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit == 0 {
		delete(b.watches, id)
		return
	}
	b.watches[id] = next
	if !next.ends.Equal(was.ends) {
		b.bell.Ring()
	}
}
