package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// answer is a person's answer, as far as it can be checked without the request.
type answer struct {
	status     sessions.InteractionStatus
	resolution sessions.Resolution
	// mode is the one that was chosen, if any.
	mode      sessions.Mode
	commented bool
}

func statusOf(verdict protocol.Verdict) (sessions.InteractionStatus, error) {
	switch verdict {
	case protocol.Approve:
		return sessions.Approved, nil
	case protocol.Reject:
		return sessions.Rejected, nil
	}
	return "", fault.Invalid.Errorf(`the decision must be "approve" or "reject"`)
}

func readAnswer(actor sessions.Actor, p protocol.ResolveParams) (answer, error) {
	status, err := statusOf(p.Decision)
	if err != nil {
		return answer{}, err
	}
	given := answer{status: status, commented: len(p.Comments) > 0}
	if p.Mode != "" {
		given.mode, err = sessions.ParseMode(p.Mode)
		if err != nil {
			return answer{}, err
		}
	}
	given.resolution = sessions.Resolution{By: actor.Decider(), Feedback: feedbackOf(p), Answers: p.Answers}
	if !sessions.Fits(given.resolution) {
		return answer{}, fault.TooLarge.Errorf("the feedback and answers are past the limit of 1 MiB")
	}
	if status != sessions.Approved {
		given.resolution.Answers = nil
	}
	return given, nil
}

func feedbackOf(p protocol.ResolveParams) string {
	parts := []string{strings.TrimSpace(p.Feedback)}
	for _, c := range p.Comments {
		quote := "> " + strings.ReplaceAll(strings.TrimSpace(c.Quote), "\n", "\n> ")
		parts = append(parts, "On this part of the plan:\n"+quote+"\n\n"+strings.TrimSpace(c.Text))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// Resolve answers an interaction. The first answer wins.
func (a *Approvals) Resolve(_ context.Context, actor sessions.Actor, p protocol.ResolveParams) (protocol.InteractionResult, error) {
	var result protocol.InteractionResult
	given, err := readAnswer(actor, p)
	if err != nil {
		return result, err
	}
	err = a.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		i, _, err := s.Request(p.InteractionID)
		if err != nil {
			return err
		}
		session := s.State().Session
		if err := a.checkAnswer(session, i, given); err != nil {
			return err
		}
		if err := a.checkWayOut(actor, i, given.status); err != nil {
			return err
		}
		if i.Halt != nil && given.status == sessions.Approved {
			if err := a.options.CheckHalt(actor, s.State(), i, given.resolution.Answers); err != nil {
				return err
			}
		}
		resolution := given.resolution
		if i.Kind == sessions.PlanKind && given.status == sessions.Approved {
			resolution.Mode = cmp.Or(given.mode, a.modeAfterPlan(session))
		}
		result.Interaction = s.Settle(i.ID, given.status, resolution)
		s.Update(func(session *sessions.Session) { session.Mode = cmp.Or(resolution.Mode, session.Mode) })
		return nil
	})
	return result, err
}

func (a *Approvals) checkAnswer(s sessions.Session, i sessions.Interaction, given answer) error {
	isPlan := i.Kind == sessions.PlanKind
	switch {
	case !isPlan && (given.mode != "" || given.commented):
		return fault.Invalid.Errorf("a mode can be chosen, and comments made, only with a plan")
	case given.status != sessions.Approved:
		return nil
	case given.mode == sessions.ModePlan:
		return fault.Invalid.Errorf("approving a plan ends plan mode: choose ask, auto, sandbox or yolo, or reject the plan")
	case isPlan && a.limitsNow(s).MaxMode == sessions.ModePlan:
		return fault.Forbidden.Errorf("the profile allows only planning, so this plan cannot be carried out here: " +
			"reject it, and take it to another session")
	}
	if err := sessions.CheckAnswers(i.Questions, given.resolution.Answers); err != nil {
		return err
	}
	return a.CheckMode(s, given.mode)
}

// modeAfterPlan returns the mode to which an approved plan leads, unless the approver chooses one.
func (a *Approvals) modeAfterPlan(s sessions.Session) sessions.Mode {
	switch {
	case s.Mode != sessions.ModePlan:
		return s.Mode
	case a.options.Config.Get().DefaultMode == sessions.ModeSandbox:
		return a.limitsNow(s).Cap(sessions.ModeSandbox)
	}
	return sessions.ModeAsk
}

// checkWayOut keeps an actor who is held to the sandbox from letting a command out of it.
func (a *Approvals) checkWayOut(actor sessions.Actor, i sessions.Interaction, status sessions.InteractionStatus) error {
	if status != sessions.Approved || i.Tool == nil || !i.Tool.Outside {
		return nil
	}
	own, err := a.Limits(actor.Profiles...)
	if err == nil && own.Sandbox {
		return fault.Forbidden.Errorf("your profile requires the sandbox, so somebody else has to approve a command outside it")
	}
	return err
}

// ResolveAll answers several approvals at once.
func (a *Approvals) ResolveAll(_ context.Context, actor sessions.Actor, p protocol.ResolveAllParams) (protocol.CountResult, error) {
	var result protocol.CountResult
	status, err := statusOf(p.Decision)
	if err != nil {
		return result, err
	}
	err = a.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		for _, i := range s.State().Interactions {
			chosen := p.InteractionIDs == nil || slices.Contains(p.InteractionIDs, i.ID)
			if chosen && i.Kind == sessions.ApprovalKind && a.checkWayOut(actor, i, status) == nil {
				s.Settle(i.ID, status, sessions.Resolution{By: actor.Decider()})
				result.Count++
			}
		}
		return nil
	})
	return result, err
}

// RecordAttempt shows a call that an agent's process was refused in a session's transcript, and in the audit as a rejected request.
func (a *Approvals) RecordAttempt(_ context.Context, _ sessions.Actor, p protocol.AttemptParams) (protocol.None, error) {
	method := sessions.Cut(p.Method, sessions.NameLimit)
	title := "Call " + method + " as a person"
	notice := sessions.Notice("A process that an agent or Switchboard started tried to act as a person, with " + method + ". It was refused.")
	notice.Error = true
	return protocol.None{}, a.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		attempt := sessions.Interaction{
			ID: sessions.NewID(), SessionID: p.SessionID, TurnID: s.State().RunningTurnID, CreatedAt: sessions.Now(),
			Kind: sessions.ApprovalKind, Status: sessions.Pending, Title: title,
			Tool: &sessions.Tool{
				Name: "switchboard", Kind: sessions.ToolOther, Title: title, Status: sessions.ToolFailed, Input: json.RawMessage("{}"),
			},
		}
		s.Add(notice)
		s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &attempt})
		s.Settle(attempt.ID, sessions.Rejected, sessions.Resolution{By: sessions.SystemDecider("an agent's process may only read")})
		return nil
	})
}
