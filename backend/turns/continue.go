package turns

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const continuePrompt = "Your last turn was cut short. Check how far it got, and continue."

// notRefused is needed because some agents record a request that was withdrawn as one that the user has rejected.
const notRefused = " If a call or a question was still waiting, nobody has refused it, so make it again."

// Resume continues each turn of an agent's that a limit or a login stopped, and then its held prompts.
func (t *Turns) Resume(ctx context.Context, actor sessions.Actor, p protocol.ResumeParams) (protocol.CountResult, error) {
	var result protocol.CountResult
	held, err := t.options.Store.Held(ctx, t.options.MachineID)
	if err != nil {
		return result, err
	}
	var failures []error
	for _, was := range held {
		if was.Agent != p.Agent || !actor.Sees(was.Origin()) {
			continue
		}
		err := t.options.Sessions.Change(was.ID, func(s *live.Session) (err error) {
			hold := s.State().Session.Hold
			if hold == nil {
				return nil
			}
			if hold.TurnID != "" {
				err = t.takeUp(ctx, s, hold.TurnID)
			}
			release(s)
			result.Count++
			return err
		})
		failures = append(failures, err)
	}
	return result, errors.Join(failures...)
}

// Continue takes up a turn that failed or was interrupted, and then the session's held prompts.
func (t *Turns) Continue(ctx context.Context, actor sessions.Actor, p protocol.ContinueParams) (protocol.TurnResult, error) {
	var result protocol.TurnResult
	err := t.options.Sessions.Change(p.SessionID, func(s *live.Session) (err error) {
		if err := s.State().Session.CheckNotTrashed(); err != nil {
			return err
		}
		if actor.Device != sessions.System().Device && t.isRunsToContinue(s, p.TurnID) {
			return fault.Invalid.Errorf("this turn was a step of a team run: try it again from the run, or send the member a new prompt")
		}
		if err := t.takeUp(ctx, s, p.TurnID); err != nil {
			return err
		}
		release(s)
		result.Turn, err = s.Turn(t.ContinuingID(p.TurnID))
		return err
	})
	return result, err
}

// isRunsToContinue reports whether a turn is a member's step whose sequel no run would follow. A run waits for a held one.
func (t *Turns) isRunsToContinue(s *live.Session, turnID string) bool {
	session := s.State().Session
	if session.Member == nil || session.Hold != nil && session.Hold.TurnID == turnID {
		return false
	}
	if _, err := s.Turn(t.ContinuingID(turnID)); err == nil {
		return false
	}
	turn, err := s.Turn(turnID)
	return err == nil && !turn.OutsideRun && !turn.ByAgent
}

// ContinuingID returns the id of the turn that would continue another.
func (t *Turns) ContinuingID(turnID string) string {
	return sessions.DerivedID(t.options.MachineID, "continue", turnID)
}

// takeUp queues, once, the turn that continues another. A prompt to which nothing was answered is sent again.
func (t *Turns) takeUp(ctx context.Context, s *live.Session, turnID string) error {
	id := t.ContinuingID(turnID)
	if _, err := s.Turn(id); fault.KindOf(err) != fault.NotFound {
		return err
	}
	stopped, err := s.Turn(turnID)
	if err != nil {
		return err
	}
	if stopped.Status != sessions.Failed && stopped.Status != sessions.Interrupted {
		return fault.Invalid.Errorf("this turn is %s: only one that failed or was interrupted can be continued", stopped.Status)
	}
	next, err := t.sequelTo(ctx, stopped)
	if err == nil {
		s.Queue(next)
	}
	return err
}

// sequelTo returns the turn that continues another.
func (t *Turns) sequelTo(ctx context.Context, stopped sessions.Turn) (none sessions.Turn, _ error) {
	if stopped.Shell != nil {
		return none, fault.Invalid.Errorf("a shell command is not run again by itself: send it again")
	}
	if stopped.Text == "" && len(stopped.Attachments) == 0 && !stopped.ByAgent {
		return none, fault.Invalid.Errorf("this turn never began, so there is nothing to continue")
	}
	begun, err := t.GotUnderWay(ctx, stopped)
	if err != nil {
		return none, err
	}
	next := sessions.Turn{ID: t.ContinuingID(stopped.ID), Continues: stopped.ID, Options: stopped.Options, OutsideRun: stopped.OutsideRun}
	if begun {
		next.Text = continuePrompt
		if stopped.Status == sessions.Interrupted {
			next.Text += notRefused
		}
		next.Extras = sessions.Extras{Unremembered: true, Automatic: true}
	} else {
		next.Text = stopped.Text
		next.Attachments = stopped.Attachments
		next.Extras = stopped.Extras
	}
	return next, nil
}

// GotUnderWay reports whether the agent did or said anything in a turn, other than the error that ended it.
func (t *Turns) GotUnderWay(ctx context.Context, turn sessions.Turn) (bool, error) {
	const lookBack = 500
	if turn.Local || turn.ByAgent {
		return turn.ByAgent, nil
	}
	last, err := t.options.Store.Transcript(ctx, turn.SessionID, "", lookBack)
	return slices.ContainsFunc(last.Entries, func(e sessions.Entry) bool {
		replied := e.Kind == sessions.AssistantEntry && !strings.Contains(turn.Error, strings.TrimSpace(e.Text))
		return e.TurnID == turn.ID && (replied || e.Kind == sessions.ToolEntry)
	}), err
}
