package turns

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// holdIn returns why an agent cannot work, if the error that ends one of its turns would end every other too.
func holdIn(failure error) (sessions.Hold, bool) {
	// What follows the first paragraph is the agent's own log.
	said, _, _ := strings.Cut(failure.Error(), "\n\n")
	hold := sessions.Hold{Reason: sessions.LoggedOut, Message: sessions.Cut(said, sessions.ExcerptLimit), At: sessions.Now()}
	if !errors.Is(failure, agent.ErrLimited) {
		return hold, errors.Is(failure, agent.ErrUnauthorized) || fault.KindOf(failure) == fault.Unauthorized
	}
	hold.Reason = sessions.UsageLimit
	if found := saysReset.FindStringSubmatch(said); found != nil {
		hold.Resets = found[1]
	}
	return hold, true
}

// holdIfBarred holds a session's queue if its agent cannot work, and those of the others that wait for the same account.
func (t *Turns) holdIfBarred(s *live.Session, turn sessions.Turn, failure error) {
	if turn.Local {
		return
	}
	if failure == nil {
		t.limitsMet.Delete(turn.SessionID)
		return
	}
	hold, barred := holdIn(failure)
	if !barred {
		LeaveHeld(s, sessions.Turn.CountsOnEarlier)
		return
	}
	if hold.Reason == sessions.UsageLimit {
		hold.ResetsAt = t.resetTime(s.State().Session, hold)
		hold.Resumes = t.resumes(hold)
	}
	own := hold
	own.TurnID = turn.ID
	holdQueue(s, own)
	account := t.accountOf(s.State())
	t.workers.Go(func() {
		t.options.Sessions.ChangeAll(func(other *live.Session) {
			state := other.State()
			if state.Session.ID != turn.SessionID && t.accountOf(state) == account && waitsSince(state, hold.At) {
				holdQueue(other, hold)
			}
		})
		t.holdsChanged.Ring()
	})
}

// waitsSince reports whether a session that is not held has a prompt which was queued before some time.
func waitsSince(state sessions.State, since time.Time) bool {
	return state.Session.Hold == nil && slices.ContainsFunc(state.Turns, func(turn sessions.Turn) bool {
		return turn.Status == sessions.Queued && turn.CreatedAt.Before(since)
	})
}

// accountOf tells apart those whose limits and logins are separate: each outside agent, and each provider.
func (t *Turns) accountOf(state sessions.State) string {
	name := state.Session.Agent
	if _, usesProviders := agents.As[agent.ProviderUser](t.options.Agents, name); !usesProviders {
		return name
	}
	provider, _, _ := strings.Cut(cmp.Or(state.Session.Model, state.Agent.Model), "/")
	return name + "/" + provider
}

func holdQueue(s *live.Session, hold sessions.Hold) {
	s.Update(func(session *sessions.Session) { session.Hold = &hold })
	HoldWithWork(s)
}

// HoldWithWork holds a session's queued prompts until GoOn, or a person, releases them.
func HoldWithWork(s *live.Session) {
	for _, turn := range s.State().Turns {
		if turn.Status != sessions.Queued || turn.Held {
			continue
		}
		_, err := s.Edit(turn.ID, func(turn *sessions.Turn) {
			turn.Held = true
			turn.HeldWithWork = true
		})
		// A steer that the agent has taken is held only if the turn ends before the model has had it.
		if err != nil && !turn.HeldWithWork {
			turn.HeldWithWork = true
			s.Emit(sessions.TurnQueued, sessions.Payload{Turn: &turn})
		}
	}
}

// LeaveHeld keeps some of the prompts that were held with a session's work from being released with it.
func LeaveHeld(s *live.Session, matches func(sessions.Turn) bool) {
	for _, turn := range s.State().Turns {
		if turn.HeldWithWork && turn.Held && matches(turn) {
			turn.HeldWithWork = false
			s.Emit(sessions.TurnQueued, sessions.Payload{Turn: &turn})
		}
	}
}

// endHold keeps only a hold that is going to release prompts by itself. The new prompt takes the place of the turn that failed.
func endHold(s *live.Session, run *live.Run) error {
	state := s.State()
	was := state.Session.Hold
	if was == nil || run.Turn.Local || run.Turn.ByAgent {
		return nil
	}
	var next *sessions.Hold
	if was.Resumes && run.Turn.Continues == "" && slices.ContainsFunc(state.Turns, heldWithWork) {
		next = new(*was)
		next.TurnID = ""
	}
	s.Update(func(session *sessions.Session) { session.Hold = next })
	return nil
}

// GiveUp keeps a turn that has failed from being continued when its agent is resumed. A hold with no other work ends.
func (t *Turns) GiveUp(sessionID, turnID string) error {
	return t.options.Sessions.Change(sessionID, func(s *live.Session) error {
		state := s.State()
		was := state.Session.Hold
		if was == nil || was.TurnID != turnID {
			return nil
		}
		var next *sessions.Hold
		if slices.ContainsFunc(state.Turns, heldWithWork) {
			next = new(*was)
			next.TurnID = ""
		}
		s.Update(func(session *sessions.Session) { session.Hold = next })
		return nil
	})
}

func heldWithWork(turn sessions.Turn) bool { return turn.Held && turn.HeldWithWork }

// Release puts a session's held and paused turns back in its queue, and returns them.
func (t *Turns) Release(_ context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.TurnsResult, error) {
	var result protocol.TurnsResult
	err := t.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		if err := s.State().Session.CheckNotTrashed(); err != nil {
			return err
		}
		result.Turns = release(s)
		return nil
	})
	return result, err
}

func release(s *live.Session) []sessions.Turn {
	s.Update(func(session *sessions.Session) { session.Hold = nil })
	released := []sessions.Turn{}
	shorten := sessions.TurnLister()
	for _, turn := range s.State().Turns {
		if !turn.Held && !turn.Paused() {
			continue
		}
		s.Update(func(session *sessions.Session) { session.Prompted("") })
		// The agent has not been offered one that is held or paused, so this cannot fail.
		turn, _ = s.Edit(turn.ID, func(turn *sessions.Turn) {
			turn.Held = false
			turn.HeldWithWork = false
			turn.PausedAt = time.Time{}
		})
		released = append(released, shorten(turn))
	}
	return released
}
