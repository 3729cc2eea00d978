package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	queueLimit = 100
	// steerWait is how long Enqueue waits to learn whether the agent takes a steer.
	steerWait = 10 * time.Second
)

// Enqueue puts a prompt in its session's queue, unless check or a hook refuses it, and says what became of it.
// For a turn that the session has already, it only says that.
func (m *Sessions) Enqueue(ctx context.Context, turn sessions.Turn, check func(*Session) error) (protocol.StartStatus, error) {
	var (
		status  protocol.StartStatus
		offered *offer
		ended   <-chan struct{}
	)
	err := m.Change(turn.SessionID, func(s *Session) error {
		earlier, err := s.Turn(turn.ID)
		if fault.KindOf(err) != fault.NotFound {
			status = protocol.StartStatusOf(earlier)
			return err
		}
		if err := check(s); err != nil {
			return err
		}
		ended = s.done
		status, offered, err = s.enqueue(turn)
		return err
	})
	if err != nil {
		return "", err
	}
	line.Leave(ctx)
	if offered == nil {
		return status, nil
	}
	select {
	case <-offered.settled:
		if offered.taken {
			status = protocol.Steered
		}
	case <-ended:
	case <-time.After(steerWait):
	case <-ctx.Done():
	}
	return status, nil
}

// enqueue returns the offer of a steer, if what becomes of that is yet to be learnt.
func (s *Session) enqueue(turn sessions.Turn) (protocol.StartStatus, *offer, error) {
	if err := s.state.Session.CheckNotTrashed(); err != nil {
		return "", nil, err
	}
	if err := s.admit(&turn); err != nil {
		return "", nil, err
	}
	// With nothing in its way it starts at once, however many are held.
	if !s.mayStart() && s.queued() >= queueLimit {
		return "", nil, fault.TooLarge.Errorf("this session has reached the limit of %d queued prompts: wait, or cancel some", queueLimit)
	}
	turn = s.Queue(turn)
	if s.state.RunningTurnID == turn.ID {
		return protocol.Started, nil, nil
	}
	offered := s.offerSteer(turn)
	if _, takesAll := agentAs[agent.SteerTaker](s); takesAll && offered != nil {
		return protocol.Steered, nil, nil
	}
	return protocol.Queued, offered, nil
}

func (s *Session) queued() int {
	if s.turn != nil {
		return len(s.state.Turns) - 1
	}
	return len(s.state.Turns)
}

// Queue adds a turn that Switchboard itself has written, and starts it if it is next. It reopens a closed session.
func (s *Session) Queue(turn sessions.Turn) sessions.Turn {
	title := turn.Text
	if turn.Local {
		title = ""
	}
	s.Update(func(session *sessions.Session) { session.Prompted(title) })
	turn.SessionID = s.id
	turn.Status = sessions.Queued
	turn.CreatedAt = sessions.Now()
	s.emitTurn(sessions.TurnQueued, turn)
	s.advance()
	return turn
}

// Turn returns any turn of the session. One that finished in the present step is as it was before that.
func (s *Session) Turn(id string) (sessions.Turn, error) {
	if turn, found := s.state.Unfinished(id); found {
		return turn, nil
	}
	if err := s.writer.Sync(); err != nil {
		return sessions.Turn{}, err
	}
	return s.options.Store.Turn(s.machine.life, s.id, id)
}

// Edit changes a turn that the agent has not been given. It keeps its place. A steer is taken back meanwhile.
func (s *Session) Edit(id string, change func(*sessions.Turn)) (sessions.Turn, error) {
	turn, err := s.Turn(id)
	if err != nil {
		return turn, err
	}
	next := turn
	change(&next)
	if next.Text != turn.Text && turn.Status == sessions.Queued {
		if err := s.admit(&next); err != nil {
			return turn, err
		}
	}
	if turn.Status != sessions.Queued || turn.SteeredInto != "" || !s.revokeOffer(id) {
		return turn, fault.Busy.Errorf("this prompt has left the queue, and can no longer be changed")
	}
	s.emitTurn(sessions.TurnQueued, next)
	// A steer is meant for the turn during which it was sent.
	if s.turn != nil && next.CreatedAt.After(s.turn.Turn.StartedAt) {
		s.offerSteer(next)
	}
	return next, nil
}

// Cancel ends a queued turn, or begins to stop the running one. A finished turn stays as it is.
func (s *Session) Cancel(id string) (sessions.Turn, error) {
	turn, err := s.Turn(id)
	switch {
	case err != nil || turn.Finished():
		return turn, err
	case turn.Status == sessions.Running:
		return s.cancelRunning(turn), nil
	case turn.SteeredInto != "" || !s.revokeOffer(id):
		return turn, fault.Busy.Errorf("the agent is taking this prompt into the running turn: stop that turn instead")
	}
	place := slices.IndexFunc(s.state.Turns, func(t sessions.Turn) bool { return t.ID == id })
	turn = s.endTurn(turn, sessions.Canceled)
	s.holdFollowUps(s.state.Turns[place:])
	return turn, nil
}

func anyTurn(sessions.Turn) bool { return true }

// holdWhere holds the queued turns that match, except a steer that the agent is just taking.
func (s *Session) holdWhere(matches func(sessions.Turn) bool) {
	for _, turn := range slices.Clone(s.state.Turns) {
		if turn.Status == sessions.Queued && matches(turn) && s.revokeOffer(turn.ID) {
			s.hold(turn)
		}
	}
}

// holdFollowUps takes the turns behind one that did not complete. Each follow-up counts on the turn
// before it, so they are held up to the first prompt that stands alone.
func (s *Session) holdFollowUps(behind []sessions.Turn) {
	for _, next := range slices.Clone(behind) {
		if !next.Held && next.Behavior != sessions.FollowUp {
			return
		}
		s.hold(next)
	}
}

func (s *Session) hold(turn sessions.Turn) {
	if turn.Held {
		return
	}
	if turn.SteeredInto != "" {
		notice := sessions.Notice(fmt.Sprintf("The agent had not read %.80q, so that went back to the queue.", turn.Text))
		notice.SteerID = turn.ID
		s.Add(notice)
	}
	turn.Held = true
	turn.SteeredInto = ""
	s.emitTurn(sessions.TurnQueued, turn)
}

func (s *Session) emitTurn(kind sessions.EventType, turn sessions.Turn) {
	s.Emit(kind, sessions.Payload{Turn: &turn})
}
