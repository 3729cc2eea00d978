package live

import (
	"context"
	"slices"

	"switchboard/sessions"
)

// ownWork is work that the agent has begun by itself, and that has no turn yet.
type ownWork struct {
	wait func(context.Context) error
	// begun is closed once its turn is durable.
	begun chan struct{}
}

func (h host) BeginTurn(wait func(context.Context) error) bool {
	work := &ownWork{wait: wait, begun: make(chan struct{})}
	err := h.Change(func(s *Session) error {
		hasPrompt := s.turn != nil && s.turn.Work == nil && !s.turn.Answered.Load()
		if hasPrompt || s.ownWork != nil {
			return ErrTurnRunning
		}
		s.ownWork = work
		return nil
	})
	if err != nil {
		return false
	}
	select {
	case <-work.begun:
		return true
	case <-h.run.ctx.Done():
		return false
	}
}

// beginOwnTurn goes before every queued prompt. No hook can refuse it, since the work has begun.
func (s *Session) beginOwnTurn() {
	work := s.ownWork
	s.ownWork = nil
	run := newRun(sessions.Turn{ID: sessions.NewID(), SessionID: s.id, ByAgent: true, CreatedAt: sessions.Now()})
	if err := s.begin(&run.Run); err != nil {
		s.notice("The agent has begun work by itself, although "+err.Error(), true)
	}
	run.Work = func(ctx context.Context, _ *Run) error { return work.wait(ctx) }
	s.start(run)
	s.afterCommit(func() { close(work.begun) })
}

func (h host) Background(all []sessions.Background) {
	h.post(func() {
		if !slices.Equal(all, h.session.state.Session.Background) {
			h.session.Update(func(session *sessions.Session) { session.Background = all })
		}
	})
}

// endBackground records that what the agent kept going has ended with it.
func (s *Session) endBackground() {
	ended := s.state.Session.Background
	if len(ended) == 0 {
		return
	}
	s.Update(func(session *sessions.Session) {
		session.EndedBackground = ended
		session.Background = nil
	})
	s.notice("This was ended together with the agent: "+sessions.DescribeAll(ended)+".", false)
}

// publishWork lets other goroutines see whether the session is at work.
func (s *Session) publishWork() {
	session := s.state.Session
	var named *string
	if len(session.Background) > 0 {
		named = new(session.Name + ": " + sessions.DescribeAll(session.Background))
	}
	s.background.Store(named)
	s.atWork.Store(len(s.waiting) > 0 || s.turn != nil || named != nil)
}
